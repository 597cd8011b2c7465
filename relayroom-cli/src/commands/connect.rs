use super::leaving::Rebinding;
use crate::failure::Outcome;
use crate::setup::{self, Direction, Edit};
use crate::{Context, output};
use relayroom_core::roster::{Identity, WhoamiRequest};
use relayroom_core::{Agent, CallOptions, Code, Error, Name, Result};
use relayroom_mcp::machine::locate::{
    Binding, Bindings, Destination, Location, Options, Presence, RoomAccess, Token,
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
    pub(super) fn connect(
        self,
        context: &Context,
        moves: bool,
        repository: Option<Name>,
    ) -> Outcome {
        let options = Options { client: Some(self.client), ..context.options.clone() };
        let mut location = if moves { plan_move(&options) } else { plan_alone(&options) }?;
        // Here a token in the environment is meant to replace the one that is bound.
        if let (RoomAccess::Hub { token, .. }, Some(new)) =
            (&mut location.access, Token::inherited())
        {
            *token = Some(new);
            location.part = context.options.part.clone();
            location.project = context.options.project.clone();
            location.project_id = None;
        }
        let edits = setup::plan(location.root(), self.client, Direction::Add)?;
        if self.dry_run {
            return self.report(context, &edits, json!({}), "");
        }
        let me = self.bind(context, &mut location, moves, repository)?;
        setup::kept::remember(&location, self.client)?;
        edits.iter().try_for_each(Edit::apply)?;

        let mut json =
            json!({ "part": me.part, "project": me.project, "next": self.client.next_step() });
        if let Some(repository) = &location.repository {
            json["repository"] = json!(repository);
        }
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
        if let Some(repository) = &location.repository {
            advice += &format!(
                "\nThis is the repository {repository}, with parts and files apart from those of \
                 the project's others."
            );
        }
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

    fn bind(
        &self,
        context: &Context,
        location: &mut Location,
        moves: bool,
        repository: Option<Name>,
    ) -> Result<Identity> {
        let state_folder = &location.state_folder.clone();
        let worktree = location.worktree_name();
        let target = location.destination()?;
        let origin = Bindings::load(state_folder)?
            .resolve(worktree.as_deref(), Some(self.client))
            .destination;
        // Nobody can stay with a project that its room no longer has.
        let left = origin.filter(|origin| moves || was_replaced(location, origin));
        let token = match &location.access {
            RoomAccess::Hub { token, .. } => token.clone(),
            RoomAccess::Database(_) => None,
        };
        let rebind = |bindings: &mut Bindings, part: Option<String>| {
            // Those who are there already get any new password.
            let follows = |it: &Destination| {
                left.iter().chain([&target]).any(|other| other.is(it, state_folder))
            };
            bindings.redirect(follows, &target);
            let binding = Binding { destination: Some(target.clone()), part, token: token.clone() };
            bindings.bind(worktree.clone(), self.client, binding);
        };
        let options = Options { client: Some(self.client), ..context.options.clone() };
        let current = current_location(&options).unwrap_or_else(|_| location.clone());
        let rebinding =
            Rebinding { context, current: &current, location, target: Some(&target), moves };
        rebinding.authorise(|bindings| rebind(bindings, location.part.clone()))?;

        location.enrol(repository)?;
        let me = join(location)?;
        let part = (location.part.is_some() || token.is_some()).then(|| me.part.to_string());
        Bindings::edit(state_folder, |bindings| rebind(bindings, part))?;
        if let Err(error) = location.introduce_worktrees() {
            tracing::debug!(%error, "the other worktrees were not put on the roster");
        }
        Ok(me)
    }

    pub(super) fn disconnect(self, context: &Context, forget: bool) -> Outcome {
        let location = context.location()?;
        let edits = setup::plan_undoing(&location, self.client)?;
        if !self.dry_run {
            let unbind = |bindings: &mut Bindings| {
                bindings.unbind(location.worktree_name(), self.client);
                if forget {
                    bindings.forget();
                }
            };
            if forget {
                let location = &location;
                Rebinding { context, current: location, location, target: None, moves: false }
                    .authorise(unbind)?;
            }
            edits.iter().try_for_each(Edit::apply)?;
            setup::kept::forget(&location, self.client);
            ClientState::of(&location, self.client).set_wake_target(None)?;
            if location.state_folder.exists() {
                Bindings::edit(&location.state_folder, unbind)?;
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
            json["contents"] =
                edits.iter().map(|edit| (&edit.file, edit.content.clone())).collect();
        }
        json["files"] = edits.iter().map(|edit| edit.file.as_str()).collect();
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

/// Puts the part on the roster, and says who it is.
fn join(location: &Location) -> Result<Identity> {
    let agent = match location.remote()? {
        Some(remote) => std::sync::Arc::new(remote.in_background(Default::default())),
        None => location.join()?,
    };
    let me = agent.call(WhoamiRequest {}, CallOptions::PEEK).wait()?.result;
    if location.db().is_ok() {
        // So that no worktree of the same name derives this part later.
        let worktree = location.worktree_key(location.worktree_name().as_deref());
        location.project()?.claim_part(me.part.clone(), worktree).wait()?;
    }
    Ok(me)
}

/// Whether `origin` was in the database at `location`, and is there no more.
fn was_replaced(location: &Location, origin: &Destination) -> bool {
    location.db().is_ok()
        && origin.room.is(&location.address(), &location.state_folder)
        && location.at(origin).is_ok_and(|there| matches!(there.presence(), Presence::Gone))
}

/// The location or, if its room lacks the project that was bound, that room's only project.
fn or_only_project(location: Location, options: &Options) -> Location {
    if options.project.is_none()
        && location.db().is_ok()
        && matches!(location.presence(), Presence::Gone)
        && location.project_id.is_some()
    {
        return Location { project: None, project_id: None, ..location };
    }
    location
}

/// With `--move`: this client's new location. It keeps its part, and its project if that is there.
fn plan_move(options: &Options) -> Result<Location> {
    if !options.names_a_room() && options.project.is_none() {
        return Err(Error::invalid("--move needs --db, --url or --project, to say where to"));
    }
    let before = current_location(options)?;
    Ok(or_only_project(Location { access: options.locate()?.access, ..before }, options))
}

/// Without `--move`: only this client changes room.
fn plan_alone(options: &Options) -> Result<Location> {
    let after = or_only_project(options.locate()?, options);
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
    Ok(after)
}
