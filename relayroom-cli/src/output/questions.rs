//! What waits for a person, and the thread around it.

use super::answers::sender;
use super::{count, line, list, quoted, time};
use console::style;
use relayroom_core::oversight::{Conversation, Message, Stage};
use relayroom_core::waiting::{Item, Topic};

/// An excerpt ends with this many messages, whether they wait or not.
const LATEST: usize = 3;

pub(crate) fn waiting(item: &Item) -> String {
    let id = match item.topic {
        Topic::Thread(id) => format!("{id}  "),
        _ => String::new(),
    };
    let subject = style(line(&item.subject)).bold();
    format!("{id}{subject}\n{} from {}, since {}\n", item.reason, item.from, time(item.since))
}

pub(crate) fn conversation(it: &Conversation) -> String {
    it.messages.iter().map(|(it, _)| message(it)).collect()
}

/// The first message, the latest and all that wait for a person, and whether that is all of them.
pub(crate) fn excerpt(it: &Conversation) -> (String, bool) {
    let (mut text, mut is_whole, mut left_out) = (String::new(), true, 0);
    for (position, (each, stages)) in it.messages.iter().enumerate() {
        let waits = stages.iter().any(|(part, stage)| part.is_human() && *stage != Stage::Read);
        if !waits && position > 0 && position + LATEST < it.messages.len() {
            left_out += 1;
            is_whole = false;
            continue;
        }
        if left_out > 0 {
            let gap = count(std::mem::take(&mut left_out), "more message", "more messages");
            text += &format!("\n{}\n", style(format!("({gap})")).dim());
        }
        text += &message(each);
    }
    (text, is_whole)
}

fn message(it: &Message) -> String {
    let from = sender(&it.from, it.member.as_ref());
    format!("\n{from} to {}, {}\n{}", list(&it.to), time(it.at), quoted(&it.body))
}
