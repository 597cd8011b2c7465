//! What hooks say to an agent. It holds part names and trusted titles, and nothing else that a peer wrote.

use crate::output::{count, list};
use relayroom_core::Answer;
use relayroom_core::knowledge::Retraction;
use relayroom_core::stats::Waiting;
use relayroom_core::wake::{Briefing, Notice};

/// With the library's bound on headlines, this keeps a briefing under 2 KB.
const NAME_BYTES: usize = 250;

/// As many of the items as fit, and how many do not.
fn some_of(items: Vec<String>, mut bytes: usize) -> String {
    let shown = items
        .iter()
        .take_while(|item| bytes.checked_sub(item.len() + 2).map(|left| bytes = left).is_some())
        .count();
    list(
        items[..shown]
            .iter()
            .cloned()
            .chain((shown < items.len()).then(|| format!("{} more", items.len() - shown))),
    )
}

pub(super) fn briefing(answer: &Answer<Briefing>) -> String {
    let Briefing { you, others, knowledge, waiting } = &answer.result;
    let mut lines = vec![format!(
        "RelayRoom: you are the part \"{}\" in the project {}.",
        you.part,
        relayroom_core::clip(&you.project.name, 32)
    )];
    let others: Vec<_> = others
        .iter()
        .map(|(part, online)| format!("{part}{}", if *online { " (online)" } else { "" }))
        .collect();
    lines.push(if others.is_empty() {
        "No other part has joined yet.".into()
    } else {
        format!("Other parts: {}.", some_of(others, NAME_BYTES))
    });
    lines.extend((answer.unread > 0).then(|| {
        format!(
            "You have {}: call inbox.",
            count(answer.unread as usize, "unread message", "unread messages")
        )
    }));
    lines.extend(
        (!knowledge.is_empty())
            .then(|| "Most used trusted knowledge (recall an id for its text):".into()),
    );
    lines.extend(knowledge.iter().map(|it| format!("- {} {}: {}", it.id, it.kind, it.title)));
    lines.extend((*waiting != Waiting::default()).then(|| format!("Waiting {waiting}.")));
    lines.join("\n")
}

pub(super) fn news(answer: &Answer<Notice>) -> Option<String> {
    let when = if answer.urgent {
        "It is urgent: call inbox now."
    } else {
        "Call inbox before you go on."
    };
    let mail = (answer.messages > 0).then(|| {
        format!("RelayRoom: {}. {when}", count(answer.messages, "new message", "new messages"))
    });
    let retracted = |Retraction { id, title, state }: &Retraction| {
        format!(
            "RelayRoom: stop relying on {id}{}. It is now {state}.",
            title.as_ref().map(|title| format!(" ({title})")).unwrap_or_default()
        )
    };
    mail.into_iter()
        .chain(answer.retracted.iter().map(retracted))
        .reduce(|text, line| text + "\n" + &line)
}
