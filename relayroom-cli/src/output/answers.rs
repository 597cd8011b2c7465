//! The tools' results, for a person.

use super::{count, line, list, quoted, table, time, trusted_entry};
use console::style;
use relayroom_core::agent::{Done, Tool};
use relayroom_core::knowledge::Retraction;
use relayroom_core::wake::Wake;
use relayroom_core::{Answer, Name, clip, event, knowledge, mail, roster};
use serde::Deserialize;
use serde_json::Value;

/// The most of a list of parts that a table's cell shows.
const NAMES_CHARS: usize = 40;

/// A tool whose result can be shown to a person.
pub(crate) trait Print: Tool {
    /// Whether the result already shows that there is unread mail.
    const SHOWS_MAIL: bool = false;

    fn print(result: &Self::Output) -> String;
}

/// A tool's name, and how to show the JSON that it answered with.
type Printer = (&'static str, fn(&Value) -> Option<String>);

/// With this list, a tool that has no printer does not compile.
const PRINTERS: &[Printer] = &relayroom_core::for_each_tool!(printer);

const fn printer<T: Print>() -> Printer {
    (T::NAME, |json| Some(answer::<T>(&Answer::deserialize(json).ok()?)))
}

/// A tool's answer, given as the JSON that a model would get.
pub(crate) fn answer_from_json(tool: &str, json: &Value) -> Option<String> {
    let (_, print) = PRINTERS.iter().find(|(name, _)| *name == tool)?;
    print(json)
}

pub(crate) fn answer<T: Print>(answer: &Answer<T::Output>) -> String {
    let mut text = T::print(&answer.result).trim_end().to_owned() + "\n";
    text += &retractions(&answer.retracted);
    if answer.unread > 0 && !T::SHOWS_MAIL {
        let unread = count(answer.unread as usize, "message", "messages");
        let new = if answer.new > 0 { format!("{} new", answer.new) } else { "none new".into() };
        text += &format!("{unread} unread, {new}: relayroom inbox\n");
    }
    text
}

pub(crate) fn retractions(retracted: &[Retraction]) -> String {
    let tell = |Retraction { id, title, state, .. }: &Retraction| {
        format!(
            "{} {id} is now {state}: {}\n",
            style("Retracted:").red().bold(),
            line(title.as_deref().unwrap_or("(purged)"))
        )
    };
    retracted.iter().map(tell).collect()
}

fn more(cursor: &Option<String>) -> String {
    cursor
        .as_ref()
        .map(|cursor| format!("There are more: add --cursor {cursor}\n"))
        .unwrap_or_default()
}

pub(super) fn sender(from: &Name, member: Option<&Name>) -> String {
    style(member.map_or_else(|| from.to_string(), |member| format!("{from} ({member})")))
        .cyan()
        .to_string()
}

/// What sort of message it is, as words that follow its time.
fn sort(marks: mail::Marks) -> String {
    mark_names(marks).map(|name| format!(", {name}")).collect()
}

pub(crate) fn mark_names(marks: mail::Marks) -> impl Iterator<Item = &'static str> {
    let names =
        [(marks.done, "done"), (marks.task, "task"), (marks.fyi, "fyi"), (marks.notice, "notice")];
    names.into_iter().filter_map(|(is_set, name)| is_set.then_some(name))
}

impl Print for roster::NoteRequest {
    fn print(_: &Done) -> String {
        "Noted.".into()
    }
}

impl Print for roster::WhoamiRequest {
    fn print(me: &roster::Identity) -> String {
        let main = if me.main { ", the main part" } else { "" };
        let part = style(&me.part).bold();
        let mut text =
            format!("You are {part}{main}, in {} ({}).", line(&me.project.name), me.project.id);
        if let Some(servers) = me.connections {
            text += &format!("\n{servers} servers are connected under this name.");
        }
        for (verb, threads) in [("owe", &me.owes), ("wait for", &me.awaits)] {
            if !threads.is_empty() {
                text += &format!("\nYou {verb} a result in {}.", list(threads));
            }
        }
        if let Some(note) = &me.note {
            text += &format!("\nYour note:\n{}", quoted(note));
        }
        text
    }
}

impl Print for roster::RosterRequest {
    fn print(roster: &roster::Roster) -> String {
        let row = |row: &roster::RosterRow| {
            let presence = row
                .status
                .clone()
                .or(row.state.map(|state| state.to_string()))
                .unwrap_or_else(|| if row.online { "online" } else { "offline" }.into());
            let roles = [
                row.main.then(|| "main".into()),
                row.you.then(|| "you".into()),
                row.wakeable.then(|| "wakeable".into()),
                row.unresponsive.then(|| "not answering wakes".into()),
                row.connections.map(|n| format!("{n} servers")),
            ];
            let client = row
                .agent
                .as_ref()
                .map(|it| format!("{}, since {}", it.name, time(it.connected_at)));
            [
                row.part.to_string(),
                presence,
                list(roles.into_iter().flatten()),
                client.unwrap_or_default(),
                row.branch.clone().unwrap_or_default(),
                list(&row.tasks),
                row.note.clone().unwrap_or_default(),
            ]
        };
        let headings = ["PART", "STATUS", "", "CLIENT", "BRANCH", "OWES", "NOTE"];
        table(headings, roster.parts.iter().map(row), "No parts.")
    }
}

impl Print for mail::SendRequest {
    fn print(sent: &mail::Sent) -> String {
        let recipient = |it: &mail::Recipient| match (it.part.is_human(), it.online, it.wake) {
            (true, ..) => it.part.to_string(),
            (_, online, Wake::None) => {
                format!(
                    "{} ({})",
                    it.part,
                    if online { "online, cannot be woken" } else { "offline" }
                )
            }
            (.., wake) => format!("{} ({wake})", it.part),
        };
        let verb = if sent.duplicate { "Already sent" } else { "Sent" };
        let to = match &sent.delivery[..] {
            [] => "nobody, since the others have left".into(),
            delivery => list(delivery.iter().map(recipient)),
        };
        format!("{verb} {} in {} to {to}.", sent.message_id, sent.thread_id)
    }
}

impl Print for mail::ReplyRequest {
    fn print(sent: &mail::Sent) -> String {
        mail::SendRequest::print(sent)
    }
}

impl Print for mail::InboxRequest {
    const SHOWS_MAIL: bool = true;

    fn print(inbox: &mail::Inbox) -> String {
        let message = |it: &mail::InboxMessage| {
            let marks = [
                &*sort(it.marks),
                if it.new { ", new" } else { "" },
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
        if messages.is_empty() {
            "No mail.".into()
        } else {
            messages.join("\n") + &more(&inbox.next_cursor)
        }
    }
}

impl Print for mail::AckRequest {
    fn print(acked: &mail::Acked) -> String {
        format!("Marked {} as read.", count(acked.acked as usize, "message", "messages"))
    }
}

impl Print for mail::ThreadsRequest {
    fn print(page: &mail::Threads) -> String {
        let row = |it: &mail::ThreadRow| {
            [
                it.thread_id.to_string(),
                it.status.to_string(),
                time(it.updated_at),
                it.last_writer.as_ref().map(Name::to_string).unwrap_or_default(),
                clip(&list(&it.participants), NAMES_CHARS).into_owned(),
                clip(&list(&it.owed_by), NAMES_CHARS).into_owned(),
                list(&it.tags),
                it.subject.clone(),
            ]
        };
        let headings =
            ["THREAD", "STATUS", "UPDATED", "BY", "BETWEEN", "OWED BY", "TAGS", "SUBJECT"];
        table(headings, page.threads.iter().map(row), "No threads.") + &more(&page.next_cursor)
    }
}

impl Print for mail::ShowRequest {
    fn print(mail::Transcript { thread, messages, .. }: &mail::Transcript) -> String {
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
        if !thread.owed_by.is_empty() {
            text += &format!("A result is owed by {}.\n", list(&thread.owed_by));
        }
        for it in messages {
            let unread = if it.unread_by.is_empty() {
                String::new()
            } else {
                format!(", unread by {}", list(&it.unread_by))
            };
            text += &format!(
                "\n{} from {}, {}{}{unread}\n{}",
                it.message_id,
                sender(&it.from, it.member.as_ref()),
                time(it.at),
                sort(it.marks),
                quoted(&it.body)
            );
        }
        text
    }
}

impl Print for mail::CloseRequest {
    fn print(closed: &mail::Closed) -> String {
        let mut text = format!("{} is {}.\n", closed.thread_id, closed.status);
        match closed.lesson.as_ref().map(|lesson| (lesson.id, &lesson.reason)) {
            Some((Some(id), None)) => text += &format!("Its lesson is the candidate {id}.\n"),
            Some((Some(id), Some(remark))) => text += &format!("Its lesson is {id}: {remark}.\n"),
            Some((None, reason)) => {
                text += &format!(
                    "Its lesson is not a candidate: {}.\n",
                    reason.as_deref().unwrap_or_default()
                )
            }
            None => {}
        }
        if !closed.extracted.is_empty() {
            text += &format!("Its conclusions are now entries: {}.\n", list(&closed.extracted));
        }
        for left in &closed.not_extracted {
            let conclusions = count(left.count as usize, "conclusion is", "conclusions are");
            let yet = if left.deferred_until.is_some() { " yet" } else { "" };
            text += &format!("{conclusions} not extracted{yet}: {}.\n", line(&left.reason));
            text += &quoted(&left.titles.join("\n"));
        }
        text
    }
}

impl Print for mail::SearchRequest {
    fn print(page: &mail::Matches) -> String {
        if page.threads.is_empty() {
            return "No thread matches.".into();
        }
        let row = |it: &mail::Match| {
            let subject = style(line(&it.subject)).bold();
            format!("{}  {}  {subject}\n{}", it.thread_id, it.status, quoted(&it.snippet))
        };
        page.threads.iter().map(row).collect::<String>() + &more(&page.next_cursor)
    }
}

impl Print for event::EventRequest {
    fn print(recorded: &event::Recorded) -> String {
        let id = recorded.event_id;
        let Some(outcome) = &recorded.contradiction else { return format!("Recorded {id}.") };
        let effect = match &outcome.reason {
            Some(reason) => format!("The contradiction was not applied: {}.", line(reason)),
            None if outcome.already_withdrawn => "The entry was already withdrawn.".into(),
            None => "The entry is contradicted.".into(),
        };
        let next = outcome.next.as_ref().map(|next| format!("\nNext: {}.", line(next)));
        format!("Recorded {id}. {effect}{}", next.unwrap_or_default())
    }
}

impl Print for knowledge::LearnRequest {
    fn print(learned: &knowledge::Learned) -> String {
        let id = learned.id;
        match learned.remark() {
            Some(remark) if learned.duplicate => format!("{id}: {}.", line(&remark)),
            Some(remark) => format!("{id} is a candidate, but {}.", line(&remark)),
            None => format!("{id} is a candidate. Agents will see it once it is trusted."),
        }
    }
}

impl Print for knowledge::RecallRequest {
    fn print(page: &knowledge::Recalled) -> String {
        if page.entries.is_empty() {
            return "No trusted entry matches.".into();
        }
        let entries: Vec<_> = page.entries.iter().map(trusted_entry).collect();
        let advice = if page.unrecorded {
            "The room is read-only here. To hear if one is retracted, use the MCP tool `recall`."
                .into()
        } else {
            format!("If one helps: relayroom recall_used {} ID", page.query_id)
        };
        format!("{}\n{advice}\n{}", entries.join("\n"), more(&page.next_cursor))
    }
}

impl Print for knowledge::RecallUsedRequest {
    fn print(_: &Done) -> String {
        "Done.".into()
    }
}
