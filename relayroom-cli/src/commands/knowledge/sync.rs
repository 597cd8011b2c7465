//! The knowledge file: syncing it, saying when it differs, and offering it to a new room.

use super::history;
use crate::failure::{Failure, Outcome, cannot};
use crate::{Context, input, key, output};
use relayroom_core::files::Checkout;
use relayroom_core::health::Check;
use relayroom_core::knowledge::{
    Difference, Incoming, InventoryRequest, KNOWLEDGE_FILE, KnowledgeFile, SyncReport,
};
use relayroom_core::{Agent, MemberHandle, Result};
use relayroom_mcp::machine::locate::Location;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

pub(super) fn run(context: &Context, named: Option<PathBuf>) -> Outcome {
    let (me, location) = (context.member()?, context.location()?.recognised());
    let path = match named {
        Some(path) => std::path::absolute(&path).map_err(cannot("find", &path))?,
        None => KNOWLEDGE_FILE.into(),
    };
    let file = read(&checkout(&location), &real(path))?;
    context.print(&me.sync(file).wait()?, describe)
}

fn read(checkout: &Checkout, path: &Path) -> Result<KnowledgeFile> {
    let file = checkout.knowledge_file(path)?;
    let history = history::of(file.path());
    Ok(file.with_history(history))
}

/// The path without `..` in its folder, so that one which leaves the worktree is seen to.
fn real(path: PathBuf) -> PathBuf {
    let folder = path.parent().filter(|it| it.is_absolute()).and_then(|it| it.canonicalize().ok());
    folder.zip(path.file_name()).map(|(folder, name)| folder.join(name)).unwrap_or(path)
}

fn checkout(location: &Location) -> Checkout {
    location.checkout().unwrap_or_else(|| Checkout::new(&location.folder))
}

fn entries(count: usize) -> String {
    output::count(count, "entry", "entries")
}

fn candidate(it: &Incoming) -> String {
    let from = output::line(&it.arrival.to_string());
    let masked = if it.redacted { "  A secret was masked. The file still has it.\n" } else { "" };
    format!("{}  From: {from}\n{masked}\n", output::entry(&it.entry))
}

fn describe(report: &SyncReport) -> String {
    let SyncReport { file, changed, trusted, candidates, offers, withdrawn, .. } = report;
    let mut text: String = candidates.iter().filter(|it| it.new).map(candidate).collect();
    text.extend(offers.iter().map(output::offer));
    if !withdrawn.is_empty() {
        let lines = if withdrawn.len() == 1 { "line" } else { "lines" };
        text += &format!(
            "Took out what is replaced, blocked, retired or purged here: {lines} {}.\n",
            output::list(withdrawn)
        );
    }
    let (file, trusted) = (output::line(file), entries(*trusted));
    text += &if *changed {
        format!("Wrote {file}, with {trusted} that this room trusts. Commit it to share them.\n")
    } else {
        format!("{file} is unchanged, with {trusted} that this room trusts.\n")
    };
    if candidates.len() + offers.len() > 0 {
        let changes =
            output::count(candidates.len() + offers.len(), "change waits", "changes wait");
        text += &format!("{changes} for `relayroom review`.");
    }
    text
}

fn differences(location: &Location, agent: &dyn Agent) -> Result<Vec<Difference>> {
    let inventory = agent.inventory(InventoryRequest {}).wait()?.result;
    Ok(checkout(&location.clone().recognised()).differences(&inventory))
}

/// Whether each knowledge file here agrees with the room and, if not, what to do about it.
pub(in crate::commands) fn checks(location: &Location, agent: &dyn Agent) -> Vec<Check> {
    let differences = differences(location, agent)
        .inspect_err(|error| tracing::debug!(%error, "the knowledge file was not compared"));
    differences.unwrap_or_default().iter().map(check).collect()
}

/// A sentence for each knowledge file here that differs from the room.
pub(in crate::commands) fn reminders(location: &Location, me: &MemberHandle) -> Vec<String> {
    let sentence = |it: Check| Some(output::line(&format!("{}; {}.", it.detail, it.fix?)));
    checks(location, &me.as_human()).into_iter().filter_map(sentence).collect()
}

fn check(difference: &Difference) -> Check {
    let Difference { file, only_in_file, only_in_room, problem, .. } = difference;
    let named = if file == KNOWLEDGE_FILE { String::new() } else { format!(" {file}") };
    let sync = format!("`relayroom knowledge sync{named}`");
    if let Some(problem) = problem {
        return Check::fail("sync", problem, format!("put that right, and run {sync}"));
    } else if difference.is_none() {
        return Check::pass("sync", format!("{file} agrees with the room"));
    }
    let (theirs, ours) = (entries(*only_in_file), entries(*only_in_room));
    Check::fail(
        "sync",
        format!("{file} and the room differ: {theirs} only in the file, {ours} only in the room"),
        format!("run {sync}, and review what it takes in"),
    )
}

/// Shows a new room's owner what the repository's file holds, and confirms it if they agree.
pub(in crate::commands) fn offer(context: &Context, owner_key: &str) -> Outcome {
    let location = context.location()?.recognised();
    let checkout = checkout(&location);
    if context.json || !checkout.has_file(KNOWLEDGE_FILE) {
        return Ok(());
    }
    let file = read(&checkout, KNOWLEDGE_FILE.as_ref())?;
    if file.count() == 0 {
        return Ok(());
    }
    output::print(&format!("\n{KNOWLEDGE_FILE} holds {}.", entries(file.count())))?;
    if !key::can_prompt() || !std::io::stdout().is_terminal() {
        return Ok(output::print("Run `relayroom knowledge sync`, and then `relayroom review`.")?);
    }
    let owner = location.room()?.sign_in(owner_key).wait()?;
    confirm_all(&owner, &owner.take_in(file).wait()?.candidates)
}

fn confirm_all(owner: &MemberHandle, candidates: &[Incoming]) -> Result<(), Failure> {
    output::print(&format!("\n{}", candidates.iter().map(candidate).collect::<String>()))?;
    if !input::agrees("\nAnybody who can commit could have written these. Confirm them all?")? {
        return Ok(output::print("They wait for `relayroom review`.")?);
    }
    let rulings = owner.confirm(candidates.iter().map(|it| it.entry.id).collect()).wait()?;
    rulings.iter().filter_map(|it| it.error.as_ref()).for_each(crate::failure::complain);
    let confirmed = rulings.iter().filter(|it| it.error.is_none()).count();
    Ok(output::print(&format!(
        "Confirmed {}. Your owner's key is above them.",
        entries(confirmed)
    ))?)
}
