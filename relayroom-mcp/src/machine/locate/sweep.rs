//! Taking the parts of deleted worktrees off the roster.

use super::Location;
use super::bindings::{Binding, Bindings};
use relayroom_core::{Code, Name, Result, roster::Departure};

impl Location {
    /// Takes the parts of the repository's deleted worktrees off the roster.
    pub fn sweep(&self) -> Result<()> {
        let Some(here) = &self.worktree else { return Ok(()) };
        let worktrees = Bindings::load(&self.state_folder)?.worktrees;
        let (live, deleted): (Vec<_>, Vec<_>) =
            worktrees.iter().partition(|(name, _)| name.is_empty() || here.has_sibling(name));
        let in_use: Vec<_> = live.iter().flat_map(|(_, worktree)| worktree.parts()).collect();
        for (name, worktree) in deleted {
            for binding in worktree.parts() {
                if in_use.iter().all(|other| other.part != binding.part) {
                    self.depart(binding)?;
                }
            }
            Bindings::edit(&self.state_folder, |bindings| {
                bindings.worktrees.remove(name);
            })?;
        }
        Ok(())
    }

    fn depart(&self, binding: Binding) -> Result<()> {
        let mut there = Self { part: binding.part, ..self.clone() };
        if let Some(destination) = binding.destination {
            there.access = destination.room.access(&self.state_folder, binding.token)?;
            there.project = Some(destination.project);
            there.project_id = destination.id;
        }
        match there.agent().and_then(|agent| agent.depart(Departure {}).wait()) {
            Err(error)
                if matches!(error.code, Code::Unavailable | Code::Unconfirmed | Code::Storage) =>
            {
                return Err(error);
            }
            Err(error) => tracing::debug!(%error, "the part is not on the roster anyway"),
            Ok(_) => {}
        }
        Ok(())
    }

    /// Records the part that a worktree was given, so that a later sweep can find it.
    pub(super) fn remember_derived(&self, worktree: &str, part: Name) {
        let is_known = Bindings::load(&self.state_folder).is_ok_and(|bindings| {
            bindings.worktrees.get(worktree).is_some_and(|it| it.derived.as_ref() == Some(&part))
        });
        if is_known {
            return;
        }
        let recorded = Bindings::edit(&self.state_folder, |bindings| {
            bindings.worktrees.entry(worktree.into()).or_default().derived = Some(part);
        });
        if let Err(error) = recorded {
            tracing::debug!(%error, "the worktree's part was not recorded");
        }
    }
}
