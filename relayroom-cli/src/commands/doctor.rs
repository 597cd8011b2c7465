use crate::failure::{Failure, Outcome};
use crate::{Context, output};
use console::style;
use relayroom_core::agent::{Reply, Terms};
use relayroom_core::health::Check;
use relayroom_core::roster::{Roster, RosterRequest, RosterRow};
use relayroom_core::{Agent, Error, Result};
use relayroom_mcp::machine::locate::{Address, Database, Location, RoomAccess};
use std::{os::unix::fs::PermissionsExt, path::Path};

pub(super) fn run(context: &Context) -> Outcome {
    let unplaced = |error: Error| vec![Check::fail("room", "it cannot be found", error.message)];
    let checks = context.location().map_or_else(unplaced, |location| {
        let overruled = overruled(&location).filter(|_| !context.options.names_a_room());
        overruled.into_iter().chain(examine(&location)).collect()
    });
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
                Err(error) => return vec![Check::fail("room", "it cannot be read", error.message)],
            }
        }
    };
    let cannot_act =
        |error: Error| vec![Check::fail("identity", "this worktree cannot act", error.message)];
    checks.extend(
        location
            .sweep()
            .and_then(|()| location.agent())
            .and_then(|agent| roster(&*agent))
            .unwrap_or_else(cannot_act),
    );
    checks.extend(crate::setup::checks(location));
    checks
}

fn overruled(location: &Location) -> Option<Check> {
    let inherited = Address::inherited(&location.folder)?;
    (!inherited.is(&location.address(), &location.home)).then(|| {
        Check::fail(
            "room",
            "the environment names another room, and is ignored since `connect` bound this one",
            "unset RELAYROOM_DB and RELAYROOM_URL, or run `relayroom connect CLIENT --move` with \
             that room as --db or --url",
        )
    })
}

fn privacy(db: &Database) -> Check {
    match db.file().map(Path::metadata) {
        Some(Ok(file)) if file.permissions().mode() & 0o077 != 0 => {
            Check::fail("room", format!("other users can open {db}"), format!("chmod 600 {db}"))
        }
        _ => Check::pass("room", db.to_string()),
    }
}

fn roster(agent: &dyn Agent) -> Result<Vec<Check>> {
    // Peeking leaves any retraction for the agent to hear.
    let answer = agent
        .perform(RosterRequest::default().into(), Terms { peek: true, ..Terms::default() })
        .wait()?;
    let Reply::Roster(Roster { project, parts, .. }) = answer.result else { return Ok(Vec::new()) };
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
