//! The room at a glance: `status` in one line, and `relayroom` alone in a few.

use crate::failure::Outcome;
use crate::observer::Observer;
use crate::output::{self, Print};
use crate::{Context, help};
use console::style;
use relayroom_core::roster::RosterRequest;
use relayroom_core::status::Status;
use relayroom_core::waiting::{Item, Topic};
use relayroom_core::{Code, stats::Waiting};
use serde_json::json;

/// So that the roster stays on the screen.
const MAX_LISTED: usize = 15;

/// The line holds only numbers and our own words, since prompts and tmux expand what they get.
pub(super) fn line(context: &Context) -> Outcome {
    let status = Observer::at(&context.location()?)?.status()?;
    context.print(&status, |Status { online, waiting, for_a_person, .. }| {
        let mut line = format!("{online} online, {waiting} waiting");
        let to_review = for_a_person.candidates + for_a_person.proposals;
        if to_review > 0 {
            line += &format!(", {to_review} to review");
        }
        line
    })
}

/// Outside a room it gives the help.
pub(crate) fn overview(context: &Context) -> Outcome {
    let location = context.location()?;
    let may_be_new_here = !context.json && !context.options.names_a_room();
    let observer = match Observer::at(&location) {
        Err(error) if error.code == Code::NoRoom && may_be_new_here => {
            return Ok(help::command().print_help()?);
        }
        observer => observer?,
    };
    if let Err(error) = location.sweep() {
        tracing::debug!(%error, "the worktrees were not swept");
    }
    let roster = observer.roster()?;
    let status = observer.status()?;
    let items = observer.waiting_items()?;
    let mut json = json!(status);
    json["parts"] = json!(roster.parts);
    json["items"] = json!(items);
    context.print(&json, |_| {
        let blocks = [
            RosterRequest::print(&roster),
            what_waits(&status, &items),
            "`relayroom watch` follows the room, and `relayroom --help` lists the commands.".into(),
        ];
        blocks.join("\n")
    })
}

fn what_waits(status: &Status, items: &[Item]) -> String {
    let name = style(output::line(&status.project.name)).bold();
    let waiting = status.for_a_person;
    let next = if waiting == Waiting::default() { "" } else { " Run `relayroom review`." };
    let mut text = format!("In {name}, {waiting}.{next}\n");
    if !items.is_empty() {
        let headings = ["WHY", "FROM", "SINCE", "ID", "SUBJECT"];
        text += &output::table(headings, items.iter().take(MAX_LISTED).map(cells), "");
    }
    if items.len() > MAX_LISTED {
        text += &format!("And {} more.\n", items.len() - MAX_LISTED);
    }
    text
}

fn cells(item: &Item) -> [String; 5] {
    let id = match item.topic {
        Topic::Thread(id) => id.to_string(),
        Topic::Entry(id) => id.to_string(),
        _ => String::new(),
    };
    let since = output::time(item.since);
    [item.reason.to_string(), item.from.to_string(), since, id, item.subject.clone()]
}
