//! Editing a user's JSON, keeping its comments, order and layout.

use super::Direction;
use super::recipe::{Addition, What};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

/// The new text, or `None` if it is already as it should be.
pub(super) fn merge(
    source: &str,
    additions: &[Addition],
    direction: Direction,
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
    for Addition { path, what } in additions {
        match direction {
            Direction::Add => add(&root, path, what)
                .ok_or_else(|| format!("{} has an unexpected type", path.join(".")))?,
            Direction::Remove => drop(remove(&root, path, what)),
        }
    }
    Ok((root.to_serde_value() != before).then(|| document.to_string()))
}

fn add(object: &CstObject, path: &[&str], what: &What) -> Option<()> {
    match (path, what) {
        ([], What::Server(fields)) => {
            for (name, value) in fields.as_object()? {
                match object.get(name) {
                    Some(field) if field.value()?.to_serde_value().as_ref() == Some(value) => {}
                    Some(field) => field.set_value(input(value)),
                    None => drop(object.append(name, input(value))),
                }
            }
        }
        ([name], What::Item(item)) => {
            let list = object.array_value_or_create(name)?;
            if !list
                .elements()
                .iter()
                .any(|it| it.to_serde_value().is_some_and(|it| is_ours(&it, item)))
            {
                list.append(input(item));
            }
        }
        _ => add(&object.object_value_or_create(path.first()?)?, &path[1..], what)?,
    }
    Some(())
}

/// `Some` if ours was there. Whatever held only that goes too.
fn remove(object: &CstObject, path: &[&str], what: &What) -> Option<()> {
    let field = object.get(path.first()?)?;
    let is_empty = match (path, what) {
        ([_], What::Server(_)) => true,
        ([_], What::Item(item)) => {
            let list = field.array_value()?;
            list.elements()
                .into_iter()
                .find(|it| it.to_serde_value().is_some_and(|it| is_ours(&it, item)))?
                .remove();
            list.elements().is_empty()
        }
        _ => {
            let inner = field.object_value()?;
            remove(&inner, &path[1..], what)?;
            inner.properties().is_empty()
        }
    };
    if is_empty {
        field.remove();
    }
    Some(())
}

/// A hook is known by its command, so that a time-out which the user has changed is kept.
fn is_ours(found: &Value, ours: &Value) -> bool {
    let command = |group: &Value| match group["hooks"].as_array().map(Vec::as_slice) {
        Some([only]) => Some(only["command"].clone()),
        _ => None,
    };
    found == ours || command(ours).is_some_and(|ours| command(found) == Some(ours))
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
