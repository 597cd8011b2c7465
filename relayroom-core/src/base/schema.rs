//! JSON schemas for the store's types, which know nothing of schemas.

use relayroom_store::records::{Kind, ThreadStatus};
use schemars::{Schema, SchemaGenerator, json_schema};

fn one_of(words: &[&str]) -> Schema {
    json_schema!({ "type": "string", "enum": words })
}

pub(crate) fn kind(_: &mut SchemaGenerator) -> Schema {
    one_of(Kind::WORDS)
}

pub(crate) fn thread_status(_: &mut SchemaGenerator) -> Schema {
    one_of(ThreadStatus::WORDS)
}

pub(crate) fn closing_status(_: &mut SchemaGenerator) -> Schema {
    one_of(
        &[ThreadStatus::Closed, ThreadStatus::Canceled, ThreadStatus::Holding]
            .map(ThreadStatus::as_str),
    )
}

pub(crate) fn object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object" })
}

pub(crate) fn usage(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object", "properties": {
        "input_tokens": { "type": "integer" },
        "output_tokens": { "type": "integer" },
        "cache_tokens": { "type": "integer" },
        "model": { "type": "string" },
        "cost_usd": { "type": "number" },
    }})
}
