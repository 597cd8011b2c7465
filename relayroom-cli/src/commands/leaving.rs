//! Taking agents away from a project. Whoever owns the place where they go decides what they trust,
//! so it needs an owner of the project that they leave, whichever command does it.

use crate::{Context, input, key, output, setup};
use relayroom_core::{Code, Error, Result};
use relayroom_mcp::machine::locate::{Bindings, Destination, Location, Presence};

/// A change to a repository's bindings that has not been made yet.
pub(super) struct Rebinding<'a> {
    pub(super) context: &'a Context,
    /// Where the client is.
    pub(super) current: &'a Location,
    /// Where the client will be.
    pub(super) location: &'a Location,
    /// The project there, unless the bindings are being forgotten.
    pub(super) target: Option<&'a Destination>,
    /// Whether the whole repository moves.
    pub(super) moves: bool,
}

impl Rebinding<'_> {
    /// Has each project that would lose agents by the change let them go.
    pub(super) fn authorise(&self, change: impl Fn(&mut Bindings)) -> Result<()> {
        let state_folder = &self.location.state_folder;
        let before = Bindings::load(state_folder)?;
        let mut after = before.clone();
        change(&mut after);

        let configured = setup::configured_clients(self.location);
        for origin in self.location.destinations_left(&before, &after, &configured) {
            self.leave(&origin)?;
        }
        if let Some(target) = self.target
            && !before.has_default()
        {
            let has_agents = self.moves || !configured.is_empty() || before.has_derived_parts();
            for origin in self.location.unbound_destinations() {
                if !origin.is(target, state_folder) {
                    self.leave_unbound(&origin, has_agents)?;
                }
            }
        }
        Ok(())
    }

    /// Agents that were set up by hand have no binding, but their work shows in the project.
    fn leave_unbound(&self, origin: &Destination, has_agents: bool) -> Result<()> {
        match self.location.at(origin)?.project() {
            Ok(project) if !has_agents && !project.is_used().wait()? => {
                project.release_unused(&self.whereto()).wait()
            }
            _ => self.leave(origin),
        }
    }

    fn leave(&self, origin: &Destination) -> Result<()> {
        let mut there = self.location.at(origin)?;
        // These hold the token, or a newer password.
        for known in [self.current, self.location] {
            if origin.room.is(&known.address(), &known.state_folder) {
                there.access = known.access.clone();
            }
        }
        let is_copy = self.target.is_some_and(|target| is_copy(&there, origin, target));
        match there.presence() {
            Presence::Gone => Ok(()),
            Presence::There => {
                let key = self.owners_key(origin)?;
                if !is_copy {
                    self.check_other_project_is_meant(origin)?;
                }
                there.release_agents(origin, &key, &self.whereto())
            }
            // A copy knows the same keys.
            Presence::Unknown(_) if is_copy => {
                self.location.release_agents(origin, &self.owners_key(origin)?, &self.whereto())
            }
            Presence::Unknown(error) => confirm_is_gone(origin, &error),
        }
    }

    /// `--move` follows a project to its copy. Anybody can give another project the same name.
    fn check_other_project_is_meant(&self, origin: &Destination) -> Result<()> {
        let Some(target) = self.target else { return Ok(()) };
        if !self.moves || self.context.options.project.is_some() {
            return Ok(());
        }
        Err(Error::new(
            Code::Conflict,
            format!(
                "{target} is not a copy of {origin}, and its owner would decide what the agents \
                 trust; if that is meant, add --project {}",
                target.name_or_id()
            ),
        ))
    }

    fn owners_key(&self, origin: &Destination) -> Result<String> {
        let need = format!("this takes agents away from {origin}, so it needs its owner's key");
        match (&self.context.key_file, key::can_prompt()) {
            (None, false) => {
                let advice = "typed on a terminal or read from --key-file; an agent should ask a \
                              person, with mail to \"human\"";
                return Err(Error::new(Code::Unauthorized, format!("{need}, {advice}")));
            }
            (None, true) => {
                eprintln!("Note: {}.", output::line(&format!("{need}. They go {}", self.whereto())))
            }
            (Some(_), _) => {}
        }
        key::read(self.context.key_file.as_deref())
    }

    fn whereto(&self) -> String {
        self.target.map_or("to no bound room".into(), |target| format!("to {target}"))
    }
}

/// A binding of the first release has no id, so its room is asked. Failing that, nothing is known.
fn is_copy(there: &Location, origin: &Destination, target: &Destination) -> bool {
    let id = origin.id.or_else(|| there.destination().ok()?.id);
    id.is_some() && id == target.id
}

/// A room that does not answer may only be down, or out of a sandbox's reach.
fn confirm_is_gone(origin: &Destination, error: &Error) -> Result<()> {
    let problem = format!("agents here are connected to {origin}, which cannot be asked: {error}");
    if key::can_prompt() {
        eprintln!("Note: {}.", output::line(&problem));
        if input::agrees("Is that room gone for good?")? {
            return Ok(());
        }
    }
    Err(Error::new(
        Code::Unavailable,
        format!(
            "{problem}; if it is gone for good, a person says so by running this on a terminal"
        ),
    ))
}
