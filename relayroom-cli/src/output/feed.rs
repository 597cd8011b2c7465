//! What `watch` shows.

use super::{count, line, list, mark_names, quoted, time_of_day};
use console::{Color, StyledObject, style};
use relayroom_core::feed::{Happening, Item, Posted, Presence, TrustChange};
use relayroom_core::{Name, ThreadId, clip};

/// A longer message is cut, so that one pasted log does not scroll the rest away.
const BODY_LINES: usize = 8;
const BODY_CHARS: usize = 800;

const PART_COLOURS: [Color; 5] =
    [Color::Cyan, Color::Green, Color::Magenta, Color::Blue, Color::Yellow];

pub(crate) fn happening(item: &Item) -> String {
    let text = match &item.what {
        Happening::Message(it) => message(it),
        Happening::Thread(it) => format!("{} is {}", thread(it.thread_id, &it.subject), it.status),
        Happening::Wake(it) => {
            let again = if it.attempt > 1 { " again" } else { "" };
            format!("{} is woken{again} for {}", part(&it.part), thread(it.thread_id, &it.subject))
        }
        Happening::Presence(it) => presence(it),
        Happening::Trust(it) => trust(it),
        Happening::Missed { changes } => {
            let changes = count(*changes as usize, "earlier change is", "earlier changes are");
            style(format!("{changes} not shown: see `relayroom threads`")).red().to_string()
        }
        other => line(&format!("{other:?}")),
    };
    format!("{} {text}", style(time_of_day(item.at)).dim())
}

/// A part keeps its colour, on every machine.
fn part(name: &Name) -> StyledObject<&Name> {
    let sum: usize = name.as_str().bytes().map(usize::from).sum();
    style(name).fg(PART_COLOURS[sum % PART_COLOURS.len()])
}

fn thread(id: ThreadId, subject: &str) -> String {
    format!("{} {}", style(id).dim(), style(line(subject)).bold())
}

fn message(it: &Posted) -> String {
    let member = it.member.as_ref().map(|member| format!(" ({member})")).unwrap_or_default();
    let to = if it.to.is_empty() { "nobody".into() } else { list(it.to.iter().map(part)) };
    let marks: String = mark_names(it.marks)
        .chain(it.urgent.then_some("urgent"))
        .map(|mark| format!(" {}", style(format!("[{mark}]")).yellow().bold()))
        .collect();
    let body = it.body.trim();
    let start: String = clip(body, BODY_CHARS).split_inclusive('\n').take(BODY_LINES).collect();
    let mut text = format!(
        "{}{member} → {to}{marks}  {}\n{}",
        part(&it.from),
        thread(it.thread_id, &it.subject),
        quoted(&start)
    );
    if it.shortened || start != body {
        text += &style(format!("  The rest: relayroom show {}", it.thread_id)).dim().to_string();
    }
    text
}

fn presence(it: &Presence) -> String {
    let standing = match (&it.status, it.state) {
        (Some(status), _) => line(status),
        (None, Some(state)) => state.to_string(),
        (None, None) => if it.online { "online" } else { "offline" }.into(),
    };
    let client = it.client.as_ref().map(|name| format!(" ({})", line(name))).unwrap_or_default();
    format!("{} {}", part(&it.part), style(format!("is {standing}{client}")).dim())
}

fn trust(it: &TrustChange) -> String {
    let colour = if it.state == "trusted" { Color::Green } else { Color::Red };
    let state = style(line(&it.state)).fg(colour).bold();
    let by = it.by.as_ref().map(|by| format!(" by {}", line(by))).unwrap_or_default();
    let title = it.title.as_ref().map(|title| format!(": {}", line(title))).unwrap_or_default();
    format!("{} is {state}{by}{title}", it.entry_id)
}
