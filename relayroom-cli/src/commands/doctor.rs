use crate::failure::{Failure, Outcome};
use crate::{Context, output};
use console::style;
use relayroom_core::agent::{Reply, Terms};
use relayroom_core::health::Check;
use relayroom_core::roster::WhoamiRequest;
use relayroom_core::{Agent, Error, Result};
use relayroom_mcp::locate::{Location, Place};
use std::{os::unix::fs::PermissionsExt, path::Path};

pub(super) fn run(context: &Context) -> Outcome {
    let checks = examine(&context.location()?);
    context
        .print(&serde_json::json!({ "checks": checks }), |_| checks.iter().map(render).collect())?;
    if checks.iter().all(|check| check.ok) { Ok(()) } else { Err(Failure::Reported) }
}

fn examine(location: &Location) -> Vec<Check> {
    let mut checks = match &location.place {
        Place::Hub { url, .. } => {
            vec![Check::pass("room", format!("on the hub at {}", url.as_str()))]
        }
        Place::File(db) => match location.project().and_then(|project| project.health().wait()) {
            Ok(health) => [privacy(db)].into_iter().chain(health).collect(),
            Err(error) => return vec![Check::fail("room", "it cannot be read", error.message)],
        },
    };
    let cannot_act =
        |error: Error| Check::fail("identity", "this worktree cannot act", error.message);
    checks.push(location.agent().and_then(|agent| identity(&*agent)).unwrap_or_else(cannot_act));
    checks
}

fn privacy(path: &Path) -> Check {
    let db = path.display();
    match path.metadata() {
        Ok(file) if file.permissions().mode() & 0o077 != 0 => {
            Check::fail("room", format!("other users can open {db}"), format!("chmod 600 {db}"))
        }
        _ => Check::pass("room", db.to_string()),
    }
}

fn identity(agent: &dyn Agent) -> Result<Check> {
    // Peeking leaves any retraction for the agent to hear.
    let answer =
        agent.perform(WhoamiRequest {}.into(), Terms { peek: true, ..Terms::default() }).wait()?;
    Ok(match answer.result {
        Reply::Whoami(me) if let Some(servers) = me.connections => Check::fail(
            "identity",
            format!("{servers} servers are connected as {}, and share its mail", me.part),
            "give each agent its own worktree, or its own --part",
        ),
        Reply::Whoami(me) => Check::pass("identity", format!("{} in {}", me.part, me.project.name)),
        _ => Check::fail(
            "identity",
            "the room gave another answer",
            "use the same release of RelayRoom throughout",
        ),
    })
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
