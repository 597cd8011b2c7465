use crate::failure::Outcome;
use crate::setup::{self, Direction, Edit};
use crate::{Context, output};
use relayroom_core::agent::{Reply, Terms};
use relayroom_core::roster::{Identity as Whoami, WhoamiRequest};
use relayroom_core::{Code, Error, Result};
use relayroom_mcp::machine::locate::{
    Address, Bindings, Client, Destination, Identity, Location, Options, RoomAccess, variable,
};
use relayroom_mcp::machine::waker::Session;
use serde_json::json;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  relayroom connect claude
  relayroom connect codex --part reviewer     A second agent in the same worktree
  RELAYROOM_TOKEN=rrt_… relayroom connect gemini --url https://hub.example.com")]
pub(crate) struct Setup {
    #[arg(id = "connected_client", value_name = "CLIENT", ignore_case = true)]
    client: Client,
    /// Show what would be written, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Setup {
    pub(super) fn connect(self, context: &Context, moves: bool) -> Outcome {
        let options = Options { client: Some(self.client), ..context.options.clone() };
        let (origin, mut location) =
            if moves { plan_move(&options) } else { plan_alone(&options) }?;
        // Here a token in the environment is meant to replace the one that is bound.
        if let (RoomAccess::Hub { token, .. }, Some(new)) =
            (&mut location.access, variable("RELAYROOM_TOKEN"))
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

        let mut advice = format!(
            "{} is the part {} of {}.\n{}",
            self.client,
            me.part,
            output::line(&me.project.name),
            setup::approvals(self.client)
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
        advice.extend(setup::path_check().fix.map(|fix| {
            format!("\nrelayroom is not on the PATH, so clients cannot start it: {fix}.")
        }));
        self.report(
            context,
            &edits,
            json!({
                "part": me.part,
                "project": me.project,
                "next": setup::approvals(self.client),
            }),
            &advice,
        )
    }

    fn bind(&self, location: &Location, origin: &Address) -> Result<Whoami> {
        let agent = match location.remote()? {
            Some(remote) => std::sync::Arc::new(remote.in_background(Default::default())),
            None => location.join()?,
        };
        let Reply::Whoami(me) = agent
            .perform(WhoamiRequest {}.into(), Terms { peek: true, ..Terms::default() })
            .wait()?
            .result
        else {
            return Err(Error::new(Code::Unavailable, "the room gave another answer"));
        };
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
        Bindings::edit(&location.home, |bindings| {
            bindings.redirect(origin, &destination, &location.home);
            let identity = Identity { destination: Some(destination), part, token };
            bindings.bind(location.worktree_name(), self.client, identity)
        })?;
        Ok(me)
    }

    pub(super) fn disconnect(self, context: &Context) -> Outcome {
        let location = context.location()?;
        let edits = setup::plan(location.root(), self.client, Direction::Remove)?;
        if !self.dry_run {
            edits.iter().try_for_each(Edit::apply)?;
            Session::of(&location, self.client).register(None)?;
            if location.home.exists() {
                Bindings::edit(&location.home, |bindings| {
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
fn present(options: &Options) -> Result<Location> {
    Options { db: None, url: None, ..options.clone() }.locate()
}

/// The room whose other clients come along, and where this one goes. It keeps its part.
fn plan_move(options: &Options) -> Result<(Address, Location)> {
    if !options.names_a_room() {
        return Err(Error::invalid("--move needs --db or --url, to say where to"));
    }
    let before = present(options)?;
    Ok((before.address(), Location { access: options.locate()?.access, ..before }))
}

/// Nobody changes room but this client. Those that are already there get any new password.
fn plan_alone(options: &Options) -> Result<(Address, Location)> {
    let after = options.locate()?;
    let (target, bindings) = (after.address(), Bindings::load(&after.home)?);
    let is_left_behind = |before: Location| {
        let (origin, id) = (before.address(), |it: &Location| Some(it.project().ok()?.id()));
        !origin.is(&target, &after.home)
            && bindings.uses(&origin, &after.home)
            && id(&before).is_some_and(|project| id(&after) == Some(project))
    };
    if present(options).is_ok_and(is_left_behind) {
        return Err(Error::new(
            Code::Conflict,
            "that room has a copy of the project that this repository is connected to, and agents \
             in the two would not hear each other; add --move to take them all there",
        ));
    }
    Ok((target, after))
}
