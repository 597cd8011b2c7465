//! The tools' results, for a person.

use super::{count, line, list, quoted, table, time, trusted_entry};
use console::style;
use relayroom_core::agent::Reply;
use relayroom_core::knowledge::Retraction;
use relayroom_core::wake::Wake;
use relayroom_core::{Answer, Name, mail, roster};

pub(crate) fn answer(answer: &Answer<Reply>) -> String {
    let mut text =
        reply(&answer.result).trim_end().to_owned() + "\n" + &retractions(&answer.retracted);
    if answer.unread > 0 && !matches!(answer.result, Reply::Inbox(_)) {
        text += &format!(
            "{} unread: relayroom inbox\n",
            count(answer.unread as usize, "message", "messages")
        );
    }
    text
}

pub(crate) fn retractions(retracted: &[Retraction]) -> String {
    let tell = |Retraction { id, title, state }: &Retraction| {
        format!(
            "{} {id} is now {state}: {}\n",
            style("Retracted:").red().bold(),
            line(title.as_deref().unwrap_or("(purged)"))
        )
    };
    retracted.iter().map(tell).collect()
}

fn reply(reply: &Reply) -> String {
    match reply {
        Reply::Whoami(me) => {
            let main = if me.main { ", the main part" } else { "" };
            let crowd = me
                .connections
                .map(|n| format!("\n{n} servers are connected under this name."))
                .unwrap_or_default();
            format!(
                "You are {}{main}, in {} ({}).{crowd}",
                style(&me.part).bold(),
                line(&me.project.name),
                me.project.id
            )
        }
        Reply::Roster(it) => roster(it),
        Reply::Send(it) | Reply::Reply(it) => sent(it),
        Reply::Inbox(it) => inbox(it) + &more(&it.next_cursor),
        Reply::Ack(it) => {
            format!("Marked {} as read.", count(it.acked as usize, "message", "messages"))
        }
        Reply::Threads(it) => {
            let row = |it: &mail::ThreadRow| {
                [
                    it.thread_id.to_string(),
                    it.status.to_string(),
                    time(it.updated_at),
                    it.subject.clone(),
                ]
            };
            table(
                ["THREAD", "STATUS", "UPDATED", "SUBJECT"],
                it.threads.iter().map(row),
                "No threads.",
            ) + &more(&it.next_cursor)
        }
        Reply::Show(it) => transcript(it),
        Reply::Close(it) => closed(it),
        Reply::Search(it) if it.threads.is_empty() => "No thread matches.".into(),
        Reply::Search(it) => {
            let row = |it: &mail::Match| {
                format!(
                    "{}  {}  {}\n{}",
                    it.thread_id,
                    it.status,
                    style(line(&it.subject)).bold(),
                    quoted(&it.snippet)
                )
            };
            it.threads.iter().map(row).collect::<String>() + &more(&it.next_cursor)
        }
        Reply::Event(it) => match &it.contradiction {
            None => format!("Recorded {}.", it.event_id),
            Some(outcome) => match &outcome.reason {
                None => format!("Recorded {}. The entry is contradicted.", it.event_id),
                Some(reason) => format!(
                    "Recorded {}. The contradiction was not applied: {}.",
                    it.event_id,
                    line(reason)
                ),
            },
        },
        Reply::Learn(it) => match it.remark() {
            Some(remark) if it.duplicate => format!("{}: {remark}.", it.id),
            Some(remark) => format!("{} is a candidate, but {}.", it.id, line(&remark)),
            None => format!("{} is a candidate. Agents will see it once it is trusted.", it.id),
        },
        Reply::Recall(it) if it.entries.is_empty() => "No trusted entry matches.".into(),
        Reply::Recall(it) => {
            let entries: Vec<_> = it.entries.iter().map(trusted_entry).collect();
            format!(
                "{}\nIf one helps: relayroom recall_used {} ID\n{}",
                entries.join("\n"),
                it.query_id,
                more(&it.next_cursor)
            )
        }
        _ => "Done.".into(),
    }
}

fn more(cursor: &Option<String>) -> String {
    cursor
        .as_ref()
        .map(|cursor| format!("There are more: add --cursor {cursor}\n"))
        .unwrap_or_default()
}

fn roster(roster: &roster::Roster) -> String {
    let row = |row: &roster::RosterRow| {
        let presence = row
            .status
            .clone()
            .unwrap_or_else(|| if row.online { "online" } else { "offline" }.into());
        let roles = [
            row.main.then(|| "main".into()),
            row.you.then(|| "you".into()),
            row.unresponsive.then(|| "not answering wakes".into()),
            row.connections.map(|n| format!("{n} servers")),
        ];
        let client =
            row.agent.as_ref().map(|it| format!("{}, since {}", it.name, time(it.connected_at)));
        [
            row.part.to_string(),
            presence,
            list(roles.into_iter().flatten()),
            client.unwrap_or_default(),
        ]
    };
    table(["PART", "STATUS", "", "CLIENT"], roster.parts.iter().map(row), "No parts.")
}

fn sent(sent: &mail::Sent) -> String {
    let recipient = |it: &mail::Recipient| match (it.part.is_human(), it.online, it.wake) {
        (true, ..) => it.part.to_string(),
        (_, online, Wake::None) => {
            format!("{} ({})", it.part, if online { "online" } else { "offline" })
        }
        (.., wake) => format!("{} ({wake})", it.part),
    };
    let verb = if sent.duplicate { "Already sent" } else { "Sent" };
    format!(
        "{verb} {} in {} to {}.",
        sent.message_id,
        sent.thread_id,
        list(sent.delivery.iter().map(recipient))
    )
}

fn sender(from: &Name, member: Option<&Name>) -> String {
    style(member.map_or_else(|| from.to_string(), |member| format!("{from} ({member})")))
        .cyan()
        .to_string()
}

fn inbox(inbox: &mail::Inbox) -> String {
    let message = |it: &mail::InboxMessage| {
        let marks = [
            if it.urgent { ", urgent" } else { "" },
            if it.quiet { ", thread gone quiet" } else { "" },
            if it.unread { "" } else { ", read" },
        ]
        .concat();
        let (subject, from) =
            (style(line(&it.subject)).bold(), sender(&it.from, it.member.as_ref()));
        let body = quoted(it.body.as_deref().or(it.preview.as_deref()).unwrap_or_default());
        format!(
            "{} {}  {subject}\nfrom {from}, {}{marks}\n{body}",
            it.thread_id,
            it.message_id,
            time(it.at)
        )
    };
    let messages: Vec<_> = inbox.messages.iter().map(message).collect();
    if messages.is_empty() { "No mail.".into() } else { messages.join("\n") }
}

fn transcript(mail::Transcript { thread, messages, .. }: &mail::Transcript) -> String {
    let tags = if thread.tags.is_empty() {
        String::new()
    } else {
        format!("; tagged {}", line(&list(&thread.tags)))
    };
    let subject = style(line(&thread.subject)).bold();
    let mut text = format!(
        "{}  {subject}\n{}; between {}{tags}\n",
        thread.thread_id,
        thread.status,
        list(&thread.participants)
    );
    for it in messages {
        let unread = if it.unread_by.is_empty() {
            String::new()
        } else {
            format!(", unread by {}", list(&it.unread_by))
        };
        text += &format!(
            "\n{} from {}, {}{unread}\n{}",
            it.message_id,
            sender(&it.from, it.member.as_ref()),
            time(it.at),
            quoted(&it.body)
        );
    }
    text
}

fn closed(closed: &mail::Closed) -> String {
    let mut text = format!("{} is {}.\n", closed.thread_id, closed.status);
    match closed.lesson.as_ref().map(|lesson| (lesson.id, &lesson.reason)) {
        Some((Some(id), None)) => text += &format!("Its lesson is the candidate {id}.\n"),
        Some((Some(id), Some(remark))) => text += &format!("Its lesson is {id}: {remark}.\n"),
        Some((None, reason)) => {
            text += &format!(
                "Its lesson was not recorded: {}.\n",
                reason.as_deref().unwrap_or_default()
            )
        }
        None => {}
    }
    if !closed.extracted.is_empty() {
        text += &format!("Its conclusions are now entries: {}.\n", list(&closed.extracted));
    }
    text
}
