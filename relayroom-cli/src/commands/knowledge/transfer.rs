//! Knowledge into the room and out of it.

use super::browse::recall_all;
use crate::failure::Outcome;
use crate::{Context, input, output};
use indicatif::ProgressBar;
use relayroom_core::knowledge::{self, Format, Rules};
use relayroom_core::{Error, reveal};
use serde_json::json;
use std::io::IsTerminal;
use std::path::Path;

const MAX_FILE_BYTES: usize = 256 * 1024 * 1024;
/// An import of more rules than this shows its progress, and not each rule.
const MANY: usize = 500;

pub(super) fn import(context: &Context, file: &Path) -> Outcome {
    let me = context.member()?;
    let format = file.extension().and_then(|extension| extension.to_str()?.parse().ok());
    let rules = Rules::parse(&input::read(file, MAX_FILE_BYTES)?, format).map_err(|error| {
        Error::new(error.code, format!("{}: {error}; nothing was imported", file.display()))
    })?;
    let progress = if rules.count() > MANY {
        ProgressBar::new(rules.count() as u64)
    } else {
        ProgressBar::hidden()
    };
    let entries = me.import(rules, move || progress.inc(1)).wait()?;

    context.print(&json!({ "entries": entries }), |_| {
        let row = |it: &knowledge::Imported| {
            [it.id.to_string(), if it.duplicate { "known" } else { "new" }.into(), it.title.clone()]
        };
        let table = if entries.len() > MANY {
            String::new()
        } else {
            output::table(["ID", "", "TITLE"], entries.iter().map(row), "")
        };
        let new = output::count(
            entries.iter().filter(|it| !it.duplicate).count(),
            "new candidate",
            "new candidates",
        );
        let masked: Vec<_> = entries.iter().filter(|it| it.redacted).map(|it| it.id).collect();
        let masked = if masked.is_empty() {
            String::new()
        } else {
            format!("Secrets were masked in {}.\n", output::list(masked))
        };
        format!(
            "{table}{masked}{new} of {}. Go through them with `relayroom review`.",
            output::count(entries.len(), "rule", "rules")
        )
    })
}

pub(super) fn export(context: &Context, format: Format) -> Outcome {
    let (entries, retracted) = recall_all(context, None)?;
    eprint!("{}", output::retractions(&retracted));
    context.print(&json!({ "entries": entries }), |_| {
        let file = knowledge::export(&entries, format);
        if std::io::stdout().is_terminal() { reveal(&file) } else { file }
    })
}
