//! Knowledge out of the room.

use super::browse::recall_all;
use crate::failure::Outcome;
use crate::{Context, output};
use relayroom_core::knowledge::{self, Format};
use relayroom_core::reveal;
use serde_json::json;
use std::io::IsTerminal;

pub(super) fn export(context: &Context, format: Format) -> Outcome {
    let (entries, retracted) = recall_all(context, None)?;
    eprint!("{}", output::retractions(&retracted));
    context.print(&json!({ "entries": entries }), |_| {
        let file = knowledge::export(&entries, format);
        if std::io::stdout().is_terminal() { reveal(&file) } else { file }
    })
}
