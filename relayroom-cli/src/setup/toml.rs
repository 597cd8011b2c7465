//! Editing a user's TOML, keeping its comments, order and layout.

use super::Direction;
use relayroom_mcp::machine::clients::settings::{Addition, Content};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

/// The document's tables and flags. Any other value is `null`.
pub(super) fn read(source: &str) -> Option<serde_json::Value> {
    fn convert(item: &Item) -> serde_json::Value {
        match item.as_table_like() {
            Some(table) => table.iter().map(|(name, item)| (name, convert(item))).collect(),
            None => item.as_bool().into(),
        }
    }
    Some(convert(source.parse::<DocumentMut>().ok()?.as_item()))
}

/// The new text, or `None` if it is already as it should be. Only servers are ever in TOML.
pub(super) fn merge(
    source: &str,
    additions: &[Addition],
    direction: Direction,
) -> Result<Option<String>, String> {
    let mut document: DocumentMut =
        source.parse().map_err(|error: toml_edit::TomlError| error.to_string())?;
    let before = document.to_string();
    for Addition { keys, content } in additions {
        let (&[list, name], Content::Server(fields)) = (&keys[..], content) else { continue };
        match direction {
            Direction::Remove => {
                if let Some(servers) = document.get_mut(list).and_then(Item::as_table_like_mut) {
                    servers.remove(name);
                }
            }
            Direction::Add => {
                let server =
                    child(document.as_table_mut(), list).and_then(|servers| child(servers, name));
                let server = server.ok_or_else(|| format!("{list}.{name} is not a table"))?;
                for (field, wanted) in fields.as_object().into_iter().flatten() {
                    let wanted = value(wanted);
                    let found = server.get(field).and_then(Item::as_value);
                    if found.map(texts) != Some(texts(&wanted)) {
                        server.insert(field, wanted.into());
                    }
                }
            }
        }
    }
    Ok(Some(document.to_string()).filter(|after| *after != before))
}

fn child<'a>(table: &'a mut dyn TableLike, name: &str) -> Option<&'a mut dyn TableLike> {
    if !table.contains_key(name) {
        let mut new = Table::new();
        new.set_implicit(true);
        table.insert(name, new.into());
    }
    table.get_mut(name)?.as_table_like_mut()
}

/// Our fields are text, or lists of it.
fn value(json: &serde_json::Value) -> Value {
    match json.as_array() {
        Some(items) => items.iter().map(value).collect(),
        None => json.as_str().unwrap_or_default().into(),
    }
}

/// A value without its layout, for comparing.
fn texts(value: &Value) -> Vec<Option<&str>> {
    match value.as_array() {
        Some(items) => items.iter().map(Value::as_str).collect(),
        None => vec![value.as_str()],
    }
}
