//! The other files that a client reads: what they already hold, and what they turn off.

use super::{BOM, json, toml};
use relayroom_mcp::machine::clients::{Client, settings::Switch};
use serde_json::Value;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The text of a file that may well not exist.
pub(super) fn text_of(path: &Path) -> Option<String> {
    Some(fs::read_to_string(path).ok()?.trim_start_matches(BOM).into())
}

pub(super) fn settings_in(path: &Path) -> Option<Value> {
    let is_toml = path.extension().is_some_and(|it| it == "toml");
    if is_toml { toml::read(&text_of(path)?) } else { json::read(&text_of(path)?) }
}

pub(super) fn value_at<'a>(settings: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().try_fold(settings, |value, key| value.get(key))
}

pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|it| (it.dev(), it.ino()));
    identity(a).is_some() && identity(a) == identity(b)
}

/// The other client, and its file, if `path` is a link to that file and starts RelayRoom as it.
pub(super) fn other_owner(
    root: &Path,
    path: &Path,
    client: Client,
) -> Option<(Client, &'static str)> {
    let settings = settings_in(path)?;
    let starts_as = |keys: &[&str], client: Client| {
        let arguments = value_at(&settings, keys).and_then(|server| server["args"].as_array());
        arguments.is_some_and(|all| all.iter().any(|argument| argument == client.name()))
    };
    let own = client.settings();
    let is_in_the_way =
        |keys: &[&str]| own.iter().flat_map(|it| &it.additions).any(|it| it.keys == keys);
    for &other in Client::ALL.iter().filter(|&&other| other != client) {
        for file in other.settings().iter().filter(|it| is_same_file(path, &root.join(it.path))) {
            if file.additions.iter().any(|it| is_in_the_way(&it.keys) && starts_as(&it.keys, other))
            {
                return Some((other, file.path));
            }
        }
    }
    None
}

/// The setting that turns RelayRoom off for the client, and its file.
pub(super) fn obstacle(root: &Path, client: Client) -> Option<(String, PathBuf)> {
    let layers: Vec<_> = client
        .settings_layers()
        .into_iter()
        .filter_map(|file| Some((settings_in(&root.join(&file))?, file)))
        .collect();
    client.switches().iter().find_map(|&switch| {
        let (Switch::Flag(keys, _) | Switch::DenyList(keys) | Switch::AllowList(keys)) = switch;
        let mut values = layers.iter().filter_map(|(it, file)| Some((value_at(it, keys)?, file)));
        let (_, file) = match switch {
            Switch::Flag(_, off) => values.next().filter(|(flag, _)| **flag == off)?,
            Switch::DenyList(_) => values.find(|(list, _)| names_us(list))?,
            Switch::AllowList(_) if values.clone().any(|(list, _)| names_us(list)) => return None,
            Switch::AllowList(_) => values.find(|(list, _)| list.is_array())?,
        };
        Some((keys.join("."), file.clone()))
    })
}

fn names_us(value: &Value) -> bool {
    match value {
        Value::String(name) => {
            matches!(name.as_str(), "relayroom" | "mcp__relayroom" | "mcp__relayroom__*" | "mcp__*")
                || name.starts_with("relayroom hook ")
        }
        Value::Array(items) => items.iter().any(names_us),
        Value::Object(fields) => fields.values().any(names_us),
        _ => false,
    }
}
