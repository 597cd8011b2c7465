//! Keeping the roster in step with git: a worktree is a part from when git has it until git has
//! removed it.

use super::bindings::{Address, Binding, Bindings, WorktreeBindings};
use super::{Location, Worktree, jj};
use crate::machine::state_file;
use relayroom_core::roster::Departure;
use relayroom_core::{AgentHandle, Code, Name, ProjectHandle, Result};
use std::path::PathBuf;

const LOCK_FILE: &str = "sweep.lock";

impl Location {
    /// Takes the parts of removed worktrees off the roster, and puts new worktrees on it.
    pub fn sweep(&self) -> Result<()> {
        if let Err(error) = self.sweep_conversations() {
            tracing::debug!(%error, "ended conversations were not swept");
        }
        let Some(here) = &self.worktree else { return Ok(()) };
        let mut bindings = Bindings::load(&self.state_folder)?;
        if bindings.worktrees.iter().any(|(name, bound)| is_removed(here, name, bound)) {
            self.drop_removed(here)?;
            bindings = Bindings::load(&self.state_folder)?;
        }
        let mut new = here.linked_names();
        new.retain(|name| bindings.worktrees.get(name).is_none_or(|it| !it.is_stamped));
        if new.is_empty() { Ok(()) } else { self.add_worktrees(here, &new) }
    }

    /// Puts all of the repository's worktrees on the roster of a project that is new to it.
    pub fn introduce_worktrees(&self) -> Result<()> {
        let Some(here) = &self.worktree else { return Ok(()) };
        self.sweep()?;
        self.add_worktrees(here, &here.linked_names())
    }

    /// Whether what is bound to this worktree's name was bound to an earlier one's.
    pub(super) fn has_predecessor(&self, bindings: &Bindings) -> bool {
        let (Some(here), Some(name)) = (&self.worktree, self.worktree_name()) else { return false };
        bindings.worktrees.get(&name).is_some_and(|bound| is_removed(here, &name, bound))
    }

    fn drop_removed(&self, here: &Worktree) -> Result<()> {
        // Or a slow process could take a new worktree's part for that of its predecessor.
        let _lock = state_file::lock(&self.state_folder.join(LOCK_FILE))?;
        let bindings = Bindings::load(&self.state_folder)?;
        let Some(home) = self.home(&bindings)? else { return Ok(()) };
        let (removed, live): (Vec<_>, Vec<_>) =
            bindings.worktrees.iter().partition(|(name, bound)| is_removed(here, name, bound));
        let mut in_use: Vec<_> =
            live.iter().flat_map(|(_, it)| it.parts()).filter_map(|it| it.part).collect();
        if !here.is_bare() {
            in_use.push(Name::main().to_string());
        }
        for (name, worktree) in removed {
            for binding in worktree.parts() {
                if binding.part.as_ref().is_some_and(|part| !in_use.contains(part)) {
                    home.depart(binding)?;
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

    fn add_worktrees(&self, here: &Worktree, names: &[String]) -> Result<()> {
        let bindings = Bindings::load(&self.state_folder)?;
        let Some(home) = self.home(&bindings)? else { return Ok(()) };
        // On a hub, only a member's token makes a part.
        let project = home.db().is_ok().then(|| home.project()).transpose()?;
        if let Some(project) = &project {
            home.seat_main(project)?;
        }
        let clone = self.clone_mark()?;
        for name in names {
            let is_named = bindings.worktrees.get(name).is_some_and(WorktreeBindings::is_named);
            let key = home.worktree_key(Some(name)).filter(|_| !is_named);
            let joined =
                project.as_ref().zip(key).map(|(it, key)| it.join_worktree_of(clone, &key).wait());
            let part = match joined.transpose() {
                Ok(agent) => agent.map(|it| it.part()),
                Err(error) if error.code == Code::Removed => None,
                Err(error) => return Err(error),
            };
            self.record(here, name, |bound| {
                if part.is_some() {
                    bound.is_unused |= bound.derived.is_none();
                    bound.derived = part;
                }
            })?;
        }
        Ok(())
    }

    /// Where an agent in a new worktree would go. There is none if this process was merely pointed
    /// at some room, whose roster is not this repository's to keep.
    fn home(&self, bindings: &Bindings) -> Result<Option<Self>> {
        if let Some(destination) = &bindings.default {
            return self.at(destination)?.with_known_repository().map(Some);
        }
        let inherited = Address::inherited(&self.folder);
        let is_home = self.is_own_room()
            || inherited.is_some_and(|it| it.is(&self.address(), &self.state_folder))
            || self.membership()?.is_some();
        Ok(is_home.then(|| self.clone()))
    }

    fn seat_main(&self, project: &ProjectHandle) -> Result<()> {
        match self.worktree.as_ref().filter(|it| self.repository.is_none() && it.is_bare()) {
            Some(here) => project.seat_main(here.leading_name()).wait(),
            None => Ok(()),
        }
    }

    /// The part that is named after this worktree. It is recorded, so that a sweep can find it.
    pub(super) fn derived_agent(&self, project: &ProjectHandle) -> Result<AgentHandle> {
        let name = self.worktree_name();
        let Some(key) = self.worktree_key(name.as_deref()) else { return project.agent("main") };
        let (Some(here), Some(name)) = (&self.worktree, name) else {
            return project.join_worktree(&key).wait();
        };
        let known = Bindings::load(&self.state_folder)?.worktrees.remove(&name).unwrap_or_default();
        if known.derived.is_none() {
            self.seat_main(project)?;
        }
        let agent = project.join_worktree_of(self.clone_mark()?, &key).wait()?;
        let part = Some(agent.part());
        if (known.derived != part || known.is_unused)
            && let Err(error) = self.record(here, &name, |bound| {
                bound.derived = part;
                bound.is_unused = false;
            })
        {
            tracing::debug!(%error, "the worktree's part was not recorded");
        }
        Ok(agent)
    }

    /// Changes what is bound to a linked worktree, and stamps git's record of it.
    fn record(
        &self,
        here: &Worktree,
        name: &str,
        change: impl FnOnce(&mut WorktreeBindings),
    ) -> Result<()> {
        Bindings::edit(&self.state_folder, |bindings| {
            let bound = bindings.worktrees.entry(name.into()).or_default();
            // A stamp that is missing is the only sign that a sweep is due.
            if !is_removed(here, name, bound) {
                bound.is_stamped = state_file::open(&stamp(here, name)).is_ok();
            }
            change(bound);
        })
    }
}

/// An empty file in git's record of a worktree. A later worktree of the same name lacks it.
fn stamp(here: &Worktree, name: &str) -> PathBuf {
    here.record_of(name).join("relayroom/stamp")
}

/// What this process is not allowed to look at counts as there.
fn is_removed(here: &Worktree, name: &str, bound: &WorktreeBindings) -> bool {
    let sign = if bound.is_stamped { stamp(here, name) } else { here.record_of(name) };
    !name.is_empty() && !jj::names_a_workspace(name) && matches!(sign.try_exists(), Ok(false))
}
