//! What `whoami` and `roster` say.

use super::presence::{Client, Presence};
use super::{parts, work};
use crate::base::page::{Cursor, Page, json_len};
use crate::base::{Actor, View, text};
use crate::features::wake;
use crate::{Name, ProjectRef, Result, ThreadId, Time, clip};
use relayroom_store::records::{Part, PartStatus, Task, WakeState, Work, WorkState};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The most of a note's first line that a roster shows, and the least to which it is cut.
const NOTE_CHARS: usize = 120;
const MIN_NOTE_CHARS: usize = 24;
/// What a roster aims at, so that six parts and the result's frame stay under 1,500 bytes.
const ROW_BYTES: usize = 222;
const ROWS_AT_EASE: usize = 6;

/// A report that a part is busy or idle stands this long with no server to keep the part online.
const STATE_LEASE: Duration = Duration::from_secs(12);

/// Your part name, your note and your tasks. Call if you got no briefing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WhoamiRequest {}

/// Which part the caller is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// The project.
    pub project: ProjectRef,
    /// The caller's address.
    pub part: Name,
    /// Whether it is the main part.
    pub main: bool,
    /// How many servers are live under this name, when more than one is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connections: Option<usize>,
    /// Its own note, whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The threads in which it owes a result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub owes: Vec<ThreadId>,
    /// The threads in which it waits for one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub awaits: Vec<ThreadId>,
    /// Whether these lists were cut to fit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shortened: bool,
}

/// Every part, what it is doing and the tasks it owes. Offline parts still get mail.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RosterRequest {
    /// The last nextCursor.
    #[schemars(description = "")]
    pub cursor: Option<String>,
}

/// The project's parts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Roster {
    /// The project.
    pub project: ProjectRef,
    /// Its parts, by name.
    pub parts: Vec<RosterRow>,
    /// Addresses that are not parts.
    pub reserved: Vec<Name>,
    /// Where the list goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// One part of a [`Roster`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RosterRow {
    /// Its address.
    pub part: Name,
    /// Whether a wake can plausibly reach it now.
    pub online: bool,
    /// Whether it is the main part.
    pub main: bool,
    /// Whether it is the caller.
    pub you: bool,
    /// Its client, while it is online.
    pub agent: Option<Client>,
    /// Whether mail can wake it.
    #[serde(default)]
    pub wakeable: bool,
    /// Whether it is in a turn, if its hooks have said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<WorkState>,
    /// The git branch that it was last on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The first line of its note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The threads in which it owes a result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<ThreadId>,
    /// Whether that list was cut to fit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shortened: bool,
    /// `paused` or `parked`, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// Whether it was woken and has not looked at its mail.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unresponsive: bool,
    /// How many servers are live under its name, when more than one is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connections: Option<usize>,
}

pub(crate) fn whoami(view: &View<'_>, me: &Actor, page: Page) -> Result<Identity> {
    let mut owes = threads_of(&view.all(Task::BY_DEBTOR.is(&me.part))?);
    let mut awaits = threads_of(&view.all(Task::BY_SENDER.is(&me.part))?);
    Ok(Identity {
        shortened: page.shorten(&mut owes) | page.shorten(&mut awaits),
        owes,
        awaits,
        note: work::of(view, &me.part)?.note,
        project: view.project_ref(),
        part: me.part.clone(),
        main: view.project.main == me.part,
        connections: Presence::of(view, [&me.part])?.crowd(&me.part),
    })
}

pub(crate) fn list(
    view: &View<'_>,
    me: &Actor,
    request: &RosterRequest,
    mut page: Page,
) -> Result<Roster> {
    let start = Cursor::parse('p', request.cursor.as_deref())?.unwrap_or_default().position;
    let presence = Presence::of_all(view)?;
    let (mut parked, mut unresponsive) = (Vec::new(), Vec::new());
    for state in view.all(WakeState::KEY)? {
        parked.extend(wake::parked_until(view, &state).map(|_| state.part.clone()));
        unresponsive.extend(wake::has_failed(view, &state)?.then_some(state.part));
    }
    let parts = view.all(Part::KEY)?.into_iter().filter(parts::is_listed).skip(start as usize);
    let all_work = view.all(Work::KEY)?;
    let all_tasks = view.all(Task::BY_DEBTOR)?;
    let rows = parts.map(move |part| {
        let work = all_work.binary_search_by(|it| it.part.cmp(&part.name));
        let work = work.ok().map(|at| &all_work[at]);
        let first_task = all_tasks.partition_point(|it| it.debtor < part.name);
        let mut tasks =
            threads_of(all_tasks[first_task..].iter().take_while(|it| it.debtor == part.name));
        let agent = presence.client(&part.name).filter(|_| part.status == PartStatus::Active);
        RosterRow {
            online: agent.is_some(),
            wakeable: agent.is_some() && presence.wakes(&part.name),
            state: work.and_then(|it| it.state.filter(|_| agent.is_some() || is_fresh(view, it))),
            branch: work.and_then(|it| it.branch.clone()),
            note: work.and_then(|it| it.note.as_deref()).map(first_line),
            shortened: page.shorten(&mut tasks),
            tasks,
            main: part.name == view.project.main,
            you: part.name == me.part,
            agent,
            status: (part.status == PartStatus::Paused)
                .then_some("paused")
                .or(parked.contains(&part.name).then_some("parked"))
                .map(String::from),
            unresponsive: unresponsive.contains(&part.name),
            connections: presence.crowd(&part.name),
            part: part.name,
        }
    });
    let (mut parts, more) = page.fill(rows, usize::MAX);
    if page.is_bounded() {
        compact(&mut parts);
    }
    let next_cursor = more.then(|| Cursor::at(start + parts.len() as u32).text('p'));
    Ok(Roster { project: view.project_ref(), parts, reserved: vec![Name::human()], next_cursor })
}

/// Each thread once, given tasks in the order of their threads.
pub(crate) fn threads_of<'a>(tasks: impl IntoIterator<Item = &'a Task>) -> Vec<ThreadId> {
    let mut threads: Vec<_> = tasks.into_iter().map(|task| task.thread).collect();
    threads.dedup();
    threads
}

fn is_fresh(view: &View<'_>, work: &Work) -> bool {
    view.now.since(work.reported_at) < STATE_LEASE
}

fn first_line(note: &str) -> String {
    clip(&text::one_line(note.lines().next().unwrap_or_default()), NOTE_CHARS).into_owned()
}

/// A roster is read often, so a crowded one gives up what matters least: when each client
/// connected, and then the ends of long notes and branch names.
fn compact(rows: &mut [RosterRow]) {
    let budget = ROW_BYTES * rows.len().max(ROWS_AT_EASE);
    if json_len(&rows) <= budget {
        return;
    }
    for client in rows.iter_mut().filter_map(|row| row.agent.as_mut()) {
        client.connected_at = Time::default();
    }
    for chars in (MIN_NOTE_CHARS..NOTE_CHARS).step_by(8).rev() {
        if json_len(&rows) <= budget {
            return;
        }
        for text in rows.iter_mut().flat_map(|row| [&mut row.note, &mut row.branch]).flatten() {
            *text = clip(text, chars).into_owned();
        }
    }
}
