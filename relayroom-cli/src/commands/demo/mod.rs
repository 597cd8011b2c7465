//! The main job, played through real MCP server processes in a throw-away room.

mod workday;

use super::serve;
use crate::failure::{Failure, Outcome};
use crate::{Context, output};
use console::style;
use relayroom_core::{Code, EntryId, Error, MemberHandle, Room};
use relayroom_mcp::hub::Exposure;
use relayroom_mcp::machine::probe::Probe;
use relayroom_mcp::model::SentenceModel;
use serde_json::{Value, json};
use std::{net::SocketAddr, path::Path, process::Command};
use workday::Workday;

#[derive(clap::Args)]
pub(crate) struct Demo {
    /// Keep the room open, with scripted agents at work, and serve its dashboard
    #[arg(long)]
    serve: bool,
    /// The dashboard's address and port
    #[arg(long, value_name = "ADDR", requires = "serve", default_value = serve::DEFAULT_ADDRESS)]
    listen: SocketAddr,
}

impl Demo {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let folder = tempfile::tempdir()?;
        let db = folder.path().join("room.db");
        let room = Room::open_or_create(&db)?;
        if let Some(model) = SentenceModel::of_user() {
            room.set_embedder(model);
        }
        let owner_key = room.init("shop").wait()?.owner_key;
        let owner = room.sign_in(&owner_key).wait()?;
        if self.serve {
            Exposure::new(self.listen, None, false)?;
            let listener = serve::bind(self.listen)?;
            let day = Workday::begin(&db, &owner)?;
            std::thread::spawn(|| day.carry_on());
            let exposure = Exposure::new(listener.local_addr()?, None, false)?;
            let advice = "Sign in with this key. Ctrl-C ends the demo and deletes its room.";
            return serve::run_hub(
                context,
                room,
                None,
                listener,
                exposure,
                Some((advice, owner_key)),
            );
        }
        let mut stage = Stage { quiet: context.json, steps: Vec::new() };
        play(&mut stage, &db, &owner)?;
        context.print(&json!({ "steps": stage.steps }), |_| {
            "\nThat room is now deleted. Make your own with `relayroom init`.".into()
        })
    }
}

fn play(stage: &mut Stage, db: &Path, owner: &MemberHandle) -> Outcome {
    let mut web = Player::enter(db, "web", "Web agent")?;
    let mut api = Player::enter(db, "api", "API agent")?;

    stage.scene("Two agents, each with its own MCP server, find each other.")?;
    stage.call(&mut web, "roster", json!({}))?;

    stage.scene("web asks, and api answers: four calls.")?;
    let question = json!({
        "to": ["api"],
        "subject": "Order totals",
        "body": "Is `total` in cents or dollars?",
    });
    let thread = stage.call(&mut web, "send", question)?["threadId"].take();
    stage.call(&mut api, "inbox", json!({}))?;
    stage.call(&mut api, "reply", json!({ "threadId": thread, "body": "Cents, always." }))?;
    stage.call(&mut web, "inbox", json!({ "waitSeconds": 10 }))?;
    stage.call(&mut web, "close", json!({ "threadId": thread }))?;

    play_task(stage, &mut web, &mut api)?;

    stage.scene(
        "api writes down what it told web. That is only a claim, so web cannot recall it.",
    )?;
    let fact = json!({
        "kind": "fact",
        "title": "Order totals are in cents",
        "body": "Divide by 100 to show one.",
    });
    let entry = entry_of(stage.call(&mut api, "learn", fact)?)?;
    let recall = json!({ "query": "order totals" });
    stage.call(&mut web, "recall", recall.clone())?;

    stage.scene("The owner confirms it, and now web can.")?;
    stage.confirm(owner, entry)?;
    stage.call(&mut web, "recall", recall.clone())?;

    stage.scene("api sees it fail. It is withdrawn at once, and web is told.")?;
    stage.call(
        &mut api,
        "event",
        json!({
            "type": "error",
            "detail": { "contradicts": entry, "message": "v2 returns dollars" },
        }),
    )?;
    stage.call(&mut web, "recall", recall)?;

    stage.scene("Not even the owner can wave a contradiction away.")?;
    stage.confirm(owner, entry)
}

fn play_task(stage: &mut Stage, web: &mut Player, api: &mut Player) -> Outcome {
    stage.scene("web gives api a task. The roster shows who owes it, and how far it has got.")?;
    let task = json!({
        "to": ["api"],
        "subject": "Add tax",
        "body": "Orders need a `tax` field.",
        "task": true,
    });
    let thread = stage.call(web, "send", task)?["threadId"].take();
    stage.call(api, "inbox", json!({}))?;
    stage.call(api, "note", json!({ "text": "Tax: the tests are left" }))?;
    stage.call(web, "roster", json!({}))?;

    stage.scene("api finishes, and owes nothing.")?;
    stage.call(api, "reply", json!({ "threadId": thread, "body": "Merged.", "done": true }))?;
    stage.call(web, "inbox", json!({ "waitSeconds": 10 }))?;
    stage.call(web, "close", json!({ "threadId": thread })).map(drop)
}

fn entry_of(mut learned: Value) -> Result<EntryId, Failure> {
    Ok(serde_json::from_value(learned["id"].take()).map_err(std::io::Error::from)?)
}

struct Player {
    part: &'static str,
    server: Probe,
}

impl Player {
    fn enter(db: &Path, part: &'static str, client: &str) -> Result<Self, Failure> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .env_clear()
            .env("RELAYROOM_BACKUPS", "off")
            .args(["mcp", "--part", part, "--db"])
            .arg(db);
        Ok(Self { part, server: Probe::start(&mut command, client)? })
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, Failure> {
        let result = self.server.call(tool, arguments)?;
        match result.get("error") {
            Some(error) => {
                Err(Error::new(Code::Unavailable, format!("{tool} failed: {error}")).into())
            }
            None => Ok(result),
        }
    }
}

struct Stage {
    quiet: bool,
    steps: Vec<Value>,
}

impl Stage {
    fn say(&self, text: &str) -> Outcome {
        Ok(if self.quiet { Ok(()) } else { output::print(text) }?)
    }

    fn scene(&self, title: &str) -> Outcome {
        self.say(&format!("\n{}", style(title).bold()))
    }

    fn step(
        &mut self,
        who: &str,
        action: &str,
        arguments: &Value,
        result: &Value,
        shown: &str,
    ) -> Outcome {
        self.steps.push(
            json!({ "who": who, "action": action, "arguments": arguments, "result": result }),
        );
        let shown: String = shown.lines().map(|line| format!("\n         {line}")).collect();
        self.say(&format!(
            "  {:<6} {} {}{shown}",
            style(who).cyan(),
            style(action).green(),
            style(arguments).dim()
        ))
    }

    fn call(
        &mut self,
        player: &mut Player,
        tool: &str,
        arguments: Value,
    ) -> Result<Value, Failure> {
        let result = player.call(tool, arguments.clone())?;
        let shown = output::answer_from_json(tool, &result).unwrap_or_else(|| result.to_string());
        self.step(player.part, tool, &arguments, &result, &shown)?;
        Ok(result)
    }

    fn confirm(&mut self, owner: &MemberHandle, entry: EntryId) -> Outcome {
        let rulings = owner.confirm(vec![entry]).wait()?;
        let refusal = rulings.iter().find_map(|ruling| ruling.error.as_ref());
        let shown =
            refusal.map_or_else(|| output::rulings(&rulings), |error| format!("Refused: {error}"));
        self.step("owner", "confirm", &json!(entry), &json!(rulings), &shown)
    }
}
