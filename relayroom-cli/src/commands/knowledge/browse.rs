//! Reading entries. Without a key these go through `recall`, and so show nothing that it would not.

use crate::failure::Outcome;
use crate::{Context, output};
use relayroom_core::knowledge::{
    EntryFilter, EntryRow, RecallRequest, Retraction, State, TrustedEntry,
};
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
                whole: true,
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
    const HEADINGS: [&str; 4] = ["ID", "STATE", "KIND", "TITLE"];
    if state == Some(State::Trusted) && context.key_file.is_none() {
        let (mut entries, retracted) = recall_all(context, None)?;
        entries.reverse();
        let row = |it: &TrustedEntry| {
            [
                it.id.to_string(),
                standing(State::Trusted, it.disputed),
                it.kind.to_string(),
                it.title.clone(),
            ]
        };
        let table = output::table(
            HEADINGS,
            entries.iter().filter(|_| !context.json).map(row),
            "No entries.",
        );
        let json = json!({ "entries": entries.iter().map(with_state).collect::<Vec<_>>() });
        return print_with_news(context, json, table, &retracted);
    }

    let entries =
        context.member()?.entries(EntryFilter { state, ..EntryFilter::default() }).wait()?;
    context.print(&json!({ "entries": entries }), |_| {
        // An id from this list may be confirmed next, so those that can be are shown whole.
        let (open, settled): (Vec<_>, Vec<_>) = entries
            .iter()
            .partition(|it| matches!(it.state, State::Candidate | State::Contradicted));
        let mut blocks: Vec<_> = open.into_iter().map(output::entry).collect();
        if blocks.is_empty() || !settled.is_empty() {
            let row = |it: &EntryRow| {
                [
                    it.id.to_string(),
                    standing(it.state, it.disputed) + if it.pinned { ", pinned" } else { "" },
                    it.kind.to_string(),
                    it.title.clone(),
                ]
            };
            blocks.push(output::table(HEADINGS, settled.into_iter().map(row), "No entries."));
        }
        blocks.join("\n")
    })
}

fn standing(state: State, disputed: bool) -> String {
    if disputed { format!("{state}, disputed") } else { state.to_string() }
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
