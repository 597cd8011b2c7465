//! Arguments as models send them: whatever obviously means a value of the right type becomes one.

use relayroom_core::{Error, Result, clip};
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::Value;

const MAX_IGNORED: usize = 8;

/// Coerces each argument to its type in `schema`. Unknown ones are removed, and their names given.
pub(super) fn tidy(arguments: &mut JsonObject, schema: &JsonObject) -> Vec<String> {
    let Some(properties) = schema.get("properties") else { return Vec::new() };
    let mut ignored = Vec::new();
    arguments.retain(|name, value| {
        let Some(Value::Object(property)) = properties.get(name) else {
            ignored.push(clip(name, 32).into_owned());
            return false;
        };
        coerce(value, property);
        if let Value::Object(fields) = value {
            ignored
                .extend(tidy(fields, property).into_iter().map(|field| format!("{name}.{field}")));
        }
        let required = schema
            .get("required")
            .and_then(Value::as_array)
            .is_some_and(|names| names.iter().any(|it| it == name));
        !(value.is_null() || (*value == "" && !required))
    });
    ignored.truncate(MAX_IGNORED);
    ignored
}

fn coerce(value: &mut Value, schema: &JsonObject) {
    let wanted = schema.get("type").and_then(Value::as_str).unwrap_or_default();
    if let Some(text) =
        value.as_str().map(str::trim).filter(|text| wanted != "string" && !text.is_empty())
    {
        *value = match (wanted, serde_json::from_str(text)) {
            ("boolean", _) if text.eq_ignore_ascii_case("true") => true.into(),
            ("boolean", _) if text.eq_ignore_ascii_case("false") => false.into(),
            ("array", Ok(parsed @ (Value::Array(_) | Value::Null))) => parsed,
            ("array", _) => {
                text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
            }
            (_, Ok(parsed)) => parsed,
            (_, Err(_)) => return,
        };
    }
    match (wanted, &*value) {
        ("string", Value::Number(number)) => *value = number.to_string().into(),
        ("integer", Value::Number(number)) => {
            if let Some(whole) = number.as_f64().filter(|it| number.is_f64() && it.fract() == 0.0) {
                *value = (whole as i64).into();
            }
        }
        _ => {}
    }
}

pub(super) fn parse<R: DeserializeOwned>(arguments: JsonObject) -> Result<R> {
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| {
        let problem = error.inner().to_string();
        // The message quotes the value, and ends with what was expected.
        let problem = match problem.rsplit_once(", expected") {
            Some((found, expected)) => format!(
                "{}, expected{}",
                clip(found, 80),
                expected.replace("u32", "a whole number, 0 or more")
            ),
            None => problem,
        };
        Error::invalid(match error.path().iter().next() {
            Some(_) => format!("{}: {problem}", error.path()),
            None => format!("{problem}; add it and call again"),
        })
    })
}
