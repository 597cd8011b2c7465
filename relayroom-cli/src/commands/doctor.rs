use super::knowledge::sync;
use crate::failure::{Failure, Outcome};
use crate::{Context, output};
use console::style;
use relayroom_core::health::{Check, TryWrite};
use relayroom_core::roster::{Roster, RosterRequest, RosterRow};
use relayroom_core::{Agent, CallOptions, Result, limits};
use relayroom_mcp::advice::advised;
use relayroom_mcp::machine::locate::{Address, Bindings, Database, Location, RoomAccess};
use relayroom_mcp::machine::survey;
use std::os::unix::fs::PermissionsExt;

pub(super) fn run(context: &Context) -> Outcome {
    let mut checks = Vec::new();
    match context.location() {
        Ok(location) => {
            if !context.options.names_a_room() {
                checks.extend(ignored_environment(&location));
                checks.extend(deserted_room(&location));
            }
            checks.extend(examine(&location));
        }
        Err(error) => {
            checks.push(Check::fail("room", "it cannot be found", advised(error).message))
        }
    }
    context
        .print(&serde_json::json!({ "checks": checks }), |_| checks.iter().map(render).collect())?;
    if checks.iter().all(|check| check.ok) { Ok(()) } else { Err(Failure::Reported) }
}

fn examine(location: &Location) -> Vec<Check> {
    let mut checks = match &location.access {
        RoomAccess::Hub { url, .. } => {
            vec![Check::pass("room", format!("on the hub at {}", url.as_str()))]
        }
        RoomAccess::Database(db) => {
            match location.project().and_then(|project| project.health().wait()) {
                Ok(health) => [privacy(db)].into_iter().chain(health).collect(),
                Err(error) => {
                    return vec![Check::fail("room", "it cannot be read", advised(error).message)];
                }
            }
        }
    };
    match roster(location) {
        Ok(found) => checks.extend(found.into_iter().chain(unwritable_hub(location))),
        Err(error) => {
            checks.push(Check::fail(
                "identity",
                "this worktree cannot act",
                advised(error).message,
            ));
        }
    }
    // A hub embeds for its agents.
    if let RoomAccess::Database(_) = location.access {
        checks.push(super::model::check());
    }
    checks.extend(super::backups::check(location));
    checks.extend(knowledge_files(location));
    checks.extend(unfollowed_edits(location));
    checks.extend(crate::setup::checks(location));
    checks
}

/// A room that is opened directly tries a write among its own checks.
fn unwritable_hub(location: &Location) -> Option<Check> {
    let RoomAccess::Hub { .. } = location.access else { return None };
    let written = location.agent().and_then(|agent| agent.try_write(TryWrite {}).wait());
    written.err().map(Check::unwritable)
}

fn knowledge_files(location: &Location) -> Vec<Check> {
    // If the room cannot be asked, the check of identity has said why.
    location.agent().map(|agent| sync::checks(location, &*agent)).unwrap_or_default()
}

fn unfollowed_edits(location: &Location) -> Option<Check> {
    let (edited, followed) =
        (survey::count_edits(location.worktree.as_ref()?), limits::FOLLOWED_FILES);
    (edited > followed).then(|| {
        Check::fail(
            "edits",
            format!("{edited} files are edited here, and only {followed} are followed"),
            "commit them, or have git ignore those that a tool made",
        )
    })
}

/// Fails if the environment names a room other than the one that is bound.
fn ignored_environment(location: &Location) -> Option<Check> {
    let inherited = Address::inherited(&location.folder)?;
    (!inherited.is(&location.address(), &location.state_folder)).then(|| {
        Check::fail(
            "room",
            "the environment names another room, and is ignored since `connect` bound this one",
            "unset RELAYROOM_DB and RELAYROOM_URL, or run `relayroom connect CLIENT --move` with \
             that room as --db or --url",
        )
    })
}

/// Fails if agents are bound away from the repository's own room, which has no record of that.
fn deserted_room(location: &Location) -> Option<Check> {
    let state_folder = &location.state_folder;
    let bindings = Bindings::load(state_folder).ok()?;
    let own = location.own_room();
    if !bindings.has_default() || own.address().is(&location.address(), state_folder) {
        return None;
    }
    let bound = location.destination().ok()?;
    let room = own.room().ok()?;
    let projects = room.projects().wait().ok()?;
    for project in &projects {
        let handle = room.project(Some(&project.id.to_string())).wait().ok()?;
        if bound.id == Some(project.id) || handle.has_released_agents().wait().ok()? {
            return None;
        }
    }
    let db = own.db().ok()?;
    let name = &projects.first()?.name;
    Some(Check::fail(
        "room",
        format!("agents go to {bound}, but the owner of {name} in {db} never let them go"),
        format!(
            "if that other room is not yours, delete it and run `relayroom connect CLIENT --move \
             --db {db}`; if the move was meant, put {db} away"
        ),
    ))
}

fn privacy(db: &Database) -> Check {
    if let Database::File(file) = db
        && file.metadata().is_ok_and(|file| file.permissions().mode() & 0o077 != 0)
    {
        return Check::fail(
            "room",
            format!("other users can open {db}"),
            format!("chmod 600 {db}"),
        );
    }
    Check::pass("room", db.to_string())
}

fn roster(location: &Location) -> Result<Vec<Check>> {
    location.sweep()?;
    let agent = location.agent()?;
    // Peeking leaves any retraction for the agent to hear.
    let answer = agent.call(RosterRequest::default(), CallOptions::PEEK).wait()?;
    let Roster { project, parts, .. } = answer.result;
    let those = |wanted: fn(&RosterRow) -> bool| {
        output::list(parts.iter().filter(|row| wanted(row)).map(|row| &row.part))
    };
    let identity = match those(|row| row.connections.is_some()).as_str() {
        "" => Check::pass("identity", format!("{} in {}", those(|row| row.you), project.name)),
        crowded => Check::fail(
            "identity",
            format!("several servers are connected as {crowded}, and share its mail"),
            "give each agent its own worktree, or its own part: relayroom connect CLIENT --part \
             NAME",
        ),
    };
    let wakes = match those(|row| row.unresponsive).as_str() {
        "" => Check::pass("wakes", "none has gone unanswered"),
        silent => Check::fail(
            "wakes",
            format!("unconfirmed: {silent} was woken and has not looked at its mail"),
            "look at its terminal for a prompt or a dialog, and tell it to call inbox",
        ),
    };
    Ok(vec![identity, wakes])
}

fn render(check: &Check) -> String {
    let mark = if check.ok { style("ok  ").green() } else { style("FAIL").red().bold() };
    let fix = check.fix.as_ref().map(|fix| format!("{:17}fix: {}\n", "", output::line(fix)));
    format!(
        "{mark} {:<11} {}\n{}",
        check.name,
        output::line(&check.detail),
        fix.unwrap_or_default()
    )
}
