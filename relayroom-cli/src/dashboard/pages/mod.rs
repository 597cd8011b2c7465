//! One module for each section.

mod agents;
mod charts;
mod checks;
mod compose;
mod entry;
mod events;
mod knowledge;
mod ledger;
mod overlaps;
mod overview;
mod part;
mod proposals;
pub(super) mod purge;
mod search;
mod settings;
mod situation;
mod thread;
mod threads;
mod triage;

use super::layout::{Frame, Page};
use super::{Fields, no_such_page};
use relayroom_core::Result;

pub(super) fn render(
    frame: &Frame,
    section: &str,
    id: Option<&str>,
    query: &Fields,
) -> Result<Page> {
    match (section, id) {
        ("", None) => overview::page(frame),
        ("agents", None) => agents::page(frame),
        ("agents", Some(name)) => part::page(frame, name.parse().map_err(|_| no_such_page())?),
        ("threads", None) => threads::page(frame, query),
        ("threads", Some(id)) => {
            thread::page(frame, id.parse().map_err(|_| no_such_page())?, query)
        }
        ("knowledge", None) => knowledge::page(frame, query),
        ("knowledge", Some(id)) => entry::page(frame, id.parse().map_err(|_| no_such_page())?),
        ("proposals", None) => proposals::page(frame, query),
        ("proposals", Some(id)) => proposals::one(frame, id.parse().map_err(|_| no_such_page())?),
        ("search", None) => search::page(frame, query),
        ("purge", None) => purge::page(frame, query),
        ("ledger", None) => ledger::page(frame, query),
        ("checks", None) => checks::page(frame, query),
        ("events", None) => events::page(frame, query),
        ("charts", None) => charts::page(frame),
        ("settings", None) => settings::page(frame),
        _ => Err(no_such_page()),
    }
}
