use crate::failure::Outcome;
use crate::setup::{self, Direction, Edit};
use crate::{Context, output};
use relayroom_core::roster::{Identity, WhoamiRequest};
use relayroom_core::{Agent, CallOptions, Code, Error, Result};
use relayroom_mcp::machine::locate::{
    Address, Binding, Bindings, Destination, Location, Options, RoomAccess, Token,
};
use relayroom_mcp::machine::{client_state::ClientState, clients::Client};
use serde_json::json;

#[derive(clap::Args)]
#[command(after_help = examples())]
pub(crate) struct Setup {
    #[arg(id = "connected_client", value_name = "CLIENT", ignore_case = true)]
    client: Client,
    /// Show what would be written, and change nothing
    #[arg(long)]
    dry_run: bool,
}

fn examples() -> String {
    let mut text = String::from("Examples:");
    for example in Client::ALL.iter().filter_map(|client| client.connect_example()) {
        text += &format!("\n  {example}");
    }
    text
}

impl Setup {
    pub(super) fn connect(self, context: &Context, moves: bool) -> Outcome {
        let options = Options { client: Some(self.client), ..context.options.clone() };
        let (origin, mut location) =
            if moves { plan_move(&options) } else { plan_alone(&options) }?;
        // Here a token in the environment is meant to replace the one that is bound.
        if let (RoomAccess::Hub { token, .. }, Some(new)) =
            (&mut location.access, Token::inherited())
        {
            *token = Some(new);
            location.part = context.options.part.clone();
            location.project = context.options.project.clone();
        }
        let edits = setup::plan(location.root(), self.client, Direction::Add)?;
        if self.dry_run {
            return self.report(context, &edits, json!({}), "");
        }
        let me = self.bind(&location, &origin)?;
        edits.iter().try_for_each(Edit::apply)?;

        let json =
            json!({ "part": me.part, "project": me.project, "next": self.client.next_step() });
        self.report(context, &edits, json, &self.advice(&me, &location, &edits, moves))
    }

    /// What the user is told after connecting.
    fn advice(&self, me: &Identity, location: &Location, edits: &[Edit], moves: bool) -> String {
        let mut advice = format!(
            "{} is the part {} of {}.\n{}",
            self.client,
            me.part,
            output::line(&me.project.name),
            self.client.next_step()
        );
        if !edits.is_empty() {
            advice += "\nThese files hold no identity or secret. Commit them, and each new \
                       worktree is a part of its own.";
        }
        if moves {
            advice += "\nThe repository's other clients and worktrees have moved there too. \
                       Restart any that are running; for a hub, connect each with its own token.";
        }
        if location.db().is_ok_and(|db| db.with_password().has_password()) {
            advice += "\nThe database's password is kept in git's folder, where agents can read \
                       it. To keep it from them, connect them to a hub with --url.";
        }
        if let Some(fix) = setup::path_check().fix {
            advice +=
                &format!("\nrelayroom is not on the PATH, so clients cannot start it: {fix}.");
        }
        advice
    }

    fn bind(&self, location: &Location, origin: &Address) -> Result<Identity> {
        let agent = match location.remote()? {
            Some(remote) => std::sync::Arc::new(remote.in_background(Default::default())),
            None => location.join()?,
        };
        let me = agent.call(WhoamiRequest {}, CallOptions::PEEK).wait()?.result;
        let token = match &location.access {
            RoomAccess::Hub { token, .. } => token.clone(),
            RoomAccess::Database(_) => {
                // So that no worktree of the same name derives this part later.
                location.project()?.claim_part(me.part.clone(), location.worktree_name()).wait()?;
                None
            }
        };
        let part = (location.part.is_some() || token.is_some()).then(|| me.part.to_string());
        let destination =
            Destination { room: location.address(), project: me.project.name.clone() };
        Bindings::edit(&location.state_folder, |bindings| {
            bindings.redirect(origin, &destination, &location.state_folder);
            let binding = Binding { destination: Some(destination), part, token };
            bindings.bind(location.worktree_name(), self.client, binding)
        })?;
        Ok(me)
    }

    pub(super) fn disconnect(self, context: &Context) -> Outcome {
        let location = context.location()?;
        let edits = setup::plan(location.root(), self.client, Direction::Remove)?;
        if !self.dry_run {
            edits.iter().try_for_each(Edit::apply)?;
            ClientState::of(&location, self.client).set_wake_target(None)?;
            if location.state_folder.exists() {
                Bindings::edit(&location.state_folder, |bindings| {
                    bindings.unbind(location.worktree_name(), self.client)
                })?;
            }
        }
        self.report(
            context,
            &edits,
            json!({}),
            &format!("{} is disconnected. Its part and its mail stay in the room.", self.client),
        )
    }

    fn report(
        &self,
        context: &Context,
        edits: &[Edit],
        mut json: serde_json::Value,
        advice: &str,
    ) -> Outcome {
        json["client"] = json!(self.client);
        json["dryRun"] = self.dry_run.into();
        if self.dry_run {
            json["contents"] = edits.iter().map(|edit| (edit.file, edit.content.clone())).collect();
        }
        json["files"] = edits.iter().map(|edit| edit.file).collect();
        let describe = |edit: &Edit| match (&edit.content, self.dry_run) {
            (Some(content), true) => {
                format!("Would write {}:\n{}", edit.file, output::quoted(content))
            }
            (None, true) => format!("Would delete {}\n", edit.file),
            (Some(_), false) => format!("Wrote {}\n", edit.file),
            (None, false) => format!("Deleted {}\n", edit.file),
        };
        let changes = if edits.is_empty() {
            "No file needs to change.\n".into()
        } else {
            edits.iter().map(describe).collect::<String>()
        };
        context.print(&json, |_| changes + if self.dry_run { "" } else { advice })
    }
}

/// Where the client is before any `--db` or `--url`.
fn current_location(options: &Options) -> Result<Location> {
    Options { db: None, url: None, ..options.clone() }.locate()
}

/// With `--move`: the room that every client leaves, and this client's new location. The client
/// keeps its part.
fn plan_move(options: &Options) -> Result<(Address, Location)> {
    if !options.names_a_room() {
        return Err(Error::invalid("--move needs --db or --url, to say where to"));
    }
    let before = current_location(options)?;
    Ok((before.address(), Location { access: options.locate()?.access, ..before }))
}

/// Without `--move`: only this client changes room. The address returned is the new room's own, so
/// that clients which are already bound to it get any new password.
fn plan_alone(options: &Options) -> Result<(Address, Location)> {
    let after = options.locate()?;
    let target = after.address();
    let bindings = Bindings::load(&after.state_folder)?;
    let project_id = |location: &Location| Some(location.project().ok()?.id());
    let is_left_behind = |before: Location| {
        let origin = before.address();
        !origin.is(&target, &after.state_folder)
            && bindings.uses(&origin, &after.state_folder)
            && project_id(&before).is_some_and(|id| project_id(&after) == Some(id))
    };
    if current_location(options).is_ok_and(is_left_behind) {
        return Err(Error::new(
            Code::Conflict,
            "that room has a copy of the project that this repository is connected to, and agents \
             in the two would not hear each other; add --move to take them all there",
        ));
    }
    Ok((target, after))
}
