//! Flat JSON schemas. Some clients drop every tool over one `$ref`, `anyOf` or type array, and
//! others strip bounds and defaults, so those go in the descriptions.

use rmcp::model::JsonObject;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;
use std::sync::Arc;

#[derive(Debug)]
pub(super) struct Described {
    pub(super) description: String,
    pub(super) input: Arc<JsonObject>,
}

pub(super) fn describe<R: JsonSchema>() -> Described {
    let generator = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator();
    let mut input = flatten(generator.into_root_schema_for::<R>().as_value());
    input.entry("properties").or_insert_with(|| JsonObject::new().into());
    let description = input.shift_remove("description");
    Described {
        description: description.as_ref().and_then(Value::as_str).unwrap_or_default().into(),
        input: Arc::new(input),
    }
}

fn flatten(schema: &Value) -> JsonObject {
    let keywords = schema.as_object().into_iter().flatten();
    let kept = keywords.filter_map(|(keyword, value)| {
        let value = match (keyword.as_str(), value) {
            ("type", Value::Array(types)) => types.iter().find(|name| *name != "null")?.clone(),
            ("type" | "enum" | "required", value) => value.clone(),
            ("description", Value::String(text)) if !text.is_empty() => {
                text.replace('\n', " ").into()
            }
            ("items", items) => flatten(items).into(),
            ("properties", Value::Object(properties)) => properties
                .iter()
                .map(|(name, schema)| (name.clone(), Value::from(flatten(schema))))
                .collect(),
            _ => return None,
        };
        Some((keyword.clone(), value))
    });
    kept.collect()
}
