//! Editing a user's JSON, keeping its comments, order and layout.

use super::{Direction, kept::Places};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use relayroom_mcp::machine::clients::settings::{Addition, Content};
use serde_json::Value;

pub(super) fn read(source: &str) -> Option<Value> {
    CstRootNode::parse(source, &ParseOptions::default()).ok()?.object_value()?.to_serde_value()
}

/// The new text, or `None` if it is already as it should be.
pub(super) fn merge(
    source: &str,
    additions: &[Addition],
    direction: Direction,
    kept: &Places,
) -> Result<Option<String>, String> {
    // Comments and trailing commas are what editors allow. Anything looser is a mistake.
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..Default::default()
    };
    let document = CstRootNode::parse(source, &options).map_err(|error| error.to_string())?;
    let root = document.object_value_or_create().ok_or("it is not an object")?;
    let before = root.to_serde_value();
    for Addition { keys, content } in additions {
        match direction {
            Direction::Add => add(&root, keys, content)
                .ok_or_else(|| format!("{} has an unexpected type", keys.join(".")))?,
            Direction::Remove => {
                let is_kept =
                    |below: usize| kept.iter().any(|it| *it == keys[..keys.len() - below]);
                remove(&root, keys, content, &is_kept);
            }
        }
    }
    Ok((root.to_serde_value() != before).then(|| document.to_string()))
}

/// Adds the content. `None` if something on the way to it has another type.
fn add(object: &CstObject, keys: &[&str], content: &Content) -> Option<()> {
    match (keys, content) {
        ([], Content::Server(fields)) => {
            for (name, value) in fields.as_object()? {
                match object.get(name) {
                    Some(field) if field.value()?.to_serde_value().as_ref() == Some(value) => {}
                    Some(field) => field.set_value(input(value)),
                    None => {
                        object.append(name, input(value));
                    }
                }
            }
        }
        ([name], Content::Item(item)) => {
            let list = object.array_value_or_create(name)?;
            if find_item(&list, item).is_none() {
                list.append(input(item));
            }
        }
        _ => add(&object.object_value_or_create(keys.first()?)?, &keys[1..], content)?,
    }
    Some(())
}

/// Removes the content, and any list or object that this leaves empty, unless it is kept.
/// `is_kept` is told how many keys lie below it. `None` if the content was not there.
fn remove(
    object: &CstObject,
    keys: &[&str],
    content: &Content,
    is_kept: &dyn Fn(usize) -> bool,
) -> Option<()> {
    let field = object.get(keys.first()?)?;
    let is_empty = match (keys, content) {
        ([_], Content::Server(_)) => true,
        ([_], Content::Item(item)) => {
            let list = field.array_value()?;
            find_item(&list, item)?.remove();
            list.elements().is_empty()
        }
        _ => {
            let inner = field.object_value()?;
            remove(&inner, &keys[1..], content, is_kept)?;
            inner.properties().is_empty()
        }
    };
    if is_empty && is_kept(keys.len() - 1) {
        // Anew, since the addition spread it over several lines.
        let is_list = field.array_value().is_some();
        field.set_value(if is_list {
            CstInputValue::Array(Vec::new())
        } else {
            CstInputValue::Object(Vec::new())
        });
    } else if is_empty {
        field.remove();
    }
    Some(())
}

fn find_item(list: &CstArray, ours: &Value) -> Option<CstNode> {
    let mut items = list.elements().into_iter();
    items
        .find(|item| item.to_serde_value().as_ref() == Some(ours))
        .or_else(|| find_hook(list, ours))
}

/// The hook of a group like ours, in any group of the list. It is known by its command, since the
/// user may have changed its time-out, or put their own hooks beside it. A group that has no other
/// is given whole.
fn find_hook(groups: &CstArray, ours: &Value) -> Option<CstNode> {
    let command = ours["hooks"][0].get("command")?;
    let is_ours =
        |hook: &&CstNode| hook.to_serde_value().is_some_and(|it| it["command"] == *command);
    groups.elements().into_iter().find_map(|group| {
        let hooks = group.as_object()?.array_value("hooks")?.elements();
        let hook = hooks.iter().find(is_ours)?;
        Some(if hooks.len() == 1 { group } else { hook.clone() })
    })
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, value)| (name.clone(), input(value))).collect(),
        ),
    }
}
