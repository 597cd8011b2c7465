//! Editing a user's TOML, keeping its comments, order and layout.

use super::Direction;
use super::recipe::{Addition, What};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

/// The new text, or `None` if it is already as it should be. Only servers are ever in TOML.
pub(super) fn merge(
    source: &str,
    additions: &[Addition],
    direction: Direction,
) -> Result<Option<String>, String> {
    let mut document: DocumentMut =
        source.parse().map_err(|error: toml_edit::TomlError| error.to_string())?;
    let before = document.to_string();
    for Addition { path, what } in additions {
        let (&[list, name], What::Server(fields)) = (&path[..], what) else { continue };
        match direction {
            Direction::Remove => drop(
                document
                    .get_mut(list)
                    .and_then(Item::as_table_like_mut)
                    .and_then(|servers| servers.remove(name)),
            ),
            Direction::Add => {
                let server =
                    child(document.as_table_mut(), list).and_then(|servers| child(servers, name));
                let server = server.ok_or_else(|| format!("{list}.{name} is not a table"))?;
                for (field, wanted) in fields.as_object().into_iter().flatten() {
                    if server.get(field).and_then(Item::as_value).map(texts)
                        != Some(texts(&value(wanted)))
                    {
                        server.insert(field, value(wanted).into());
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
    json.as_array().map_or_else(
        || json.as_str().unwrap_or_default().into(),
        |items| items.iter().map(value).collect(),
    )
}

fn texts(value: &Value) -> Vec<Option<&str>> {
    value
        .as_array()
        .map_or_else(|| vec![value.as_str()], |items| items.iter().map(Value::as_str).collect())
}
