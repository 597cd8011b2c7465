//! Reading entries. Without a key these go through `recall`, and so show nothing that it would not.

use crate::failure::Outcome;
use crate::{Context, output};
use relayroom_core::knowledge::{EntryFilter, RecallRequest, Retraction, State, TrustedEntry};
use relayroom_core::{EntryId, Result};
use serde_json::{Value, json};

/// Every trusted entry that matches, and the retractions that came with them.
pub(super) fn recall_all(
    context: &Context,
    query: Option<String>,
) -> Result<(Vec<TrustedEntry>, Vec<Retraction>)> {
    let agent = context.agent()?;
    let mut entries = Vec::new();
    let mut retracted = Vec::new();
    let mut cursor = None;
    loop {
        let page = agent
            .recall(RecallRequest {
                query: query.clone(),
                kind: None,
                limit: Some(u32::MAX),
                cursor,
                ..RecallRequest::default()
            })
            .wait()?;
        entries.extend(page.result.entries);
        retracted.extend(page.retracted);
        cursor = page.result.next_cursor;
        if cursor.is_none() {
            return Ok((entries, retracted));
        }
    }
}

fn with_state(entry: &TrustedEntry) -> Value {
    let mut entry = json!(entry);
    entry["state"] = State::Trusted.as_str().into();
    entry
}

fn print_with_news(
    context: &Context,
    mut json: Value,
    text: String,
    retracted: &[Retraction],
) -> Outcome {
    if !retracted.is_empty() {
        json["retracted"] = json!(retracted);
    }
    context.print(&json, |_| text + &output::retractions(retracted))
}

pub(super) fn list(context: &Context, state: Option<State>) -> Outcome {
    let (entries, retracted) = if state == Some(State::Trusted) && context.key_file.is_none() {
        let (entries, retracted) = recall_all(context, None)?;
        (entries.iter().rev().map(with_state).collect(), retracted)
    } else {
        (
            json!(
                context
                    .member()?
                    .entries(EntryFilter { state, ..EntryFilter::default() })
                    .wait()?
            ),
            Vec::new(),
        )
    };
    let cells = |entry: &Value| {
        ["id", "state", "kind", "title"]
            .map(|field| entry[field].as_str().unwrap_or_default().to_owned())
    };
    let rows = entries.as_array().into_iter().flatten().filter(|_| !context.json).map(cells);
    let table = output::table(["ID", "STATE", "KIND", "TITLE"], rows, "No entries.");
    print_with_news(context, json!({ "entries": entries }), table, &retracted)
}

pub(super) fn show(context: &Context, id: EntryId) -> Outcome {
    if context.key_file.is_none() {
        let (entries, retracted) = recall_all(context, Some(id.to_string()))?;
        if let Some(entry) = entries.first() {
            return print_with_news(
                context,
                with_state(entry),
                output::trusted_entry(entry),
                &retracted,
            );
        }
        eprint!("{}", output::retractions(&retracted));
    }
    context.print(&context.member()?.entry(id).wait()?, output::dossier)
}
