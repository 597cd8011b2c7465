//! A repository's conversations, in one file. Nothing has to say that a conversation has ended,
//! so a kill leaves nothing to clean up.

use super::{Conversation, Origin, Stage};
use crate::machine::locate::Location;
use crate::machine::process::Process;
use crate::machine::{client_state, state_file, waker};
use relayroom_core::roster::Departure;
use relayroom_core::{Agent, Code, Result, ThreadId};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

pub(super) const FILE: &str = "conversations.json";
/// A conversation's server holds a lock on this file, among the conversation's state.
pub(super) const SERVER_LOCK: &str = "server";
/// Every hook reads the register, so it remembers only this many that have ended.
const MAX_ENDED: usize = 32;

pub(super) struct Register {
    pub(super) state_folder: PathBuf,
    /// In the order in which they began.
    pub(super) conversations: Vec<Conversation>,
}

impl Register {
    /// One that cannot be read counts as empty, since each conversation enters it again.
    pub(super) fn load(state_folder: &Path) -> Self {
        let conversations = state_file::load(&state_folder.join(FILE)).unwrap_or_else(|error| {
            tracing::debug!(%error, "the conversations were not read");
            Vec::new()
        });
        Self { state_folder: state_folder.into(), conversations }
    }

    /// Changes it while no other process does. Those that have ended are marked so first.
    pub(super) fn edit<T>(
        state_folder: &Path,
        change: impl FnOnce(&mut Self) -> T,
    ) -> Result<(T, Self)> {
        let file = state_folder.join(FILE);
        let _lock = state_file::lock(&file)?;
        let mut register = Self::load(state_folder);
        let before = register.conversations.clone();
        for conversation in &before {
            if conversation.stage == Stage::Live && !register.is_live(conversation) {
                register.end(conversation.key);
            }
        }
        let result = change(&mut register);
        register.forget_oldest();
        if register.conversations != before {
            state_file::save(&file, &register.conversations)?;
        }
        Ok((result, register))
    }

    pub(super) fn get(&self, key: u64) -> Option<&Conversation> {
        self.conversations.iter().find(|it| it.key == key)
    }

    pub(super) fn get_mut(&mut self, key: u64) -> Option<&mut Conversation> {
        self.conversations.iter_mut().find(|it| it.key == key)
    }

    /// Those that are not known to have ended, the latest first.
    pub(super) fn open(&self) -> impl Iterator<Item = &Conversation> {
        self.conversations.iter().rev().filter(|it| it.stage == Stage::Live)
    }

    /// Those of this project whose numbered parts have yet to leave the roster.
    fn leaving(&self, origin: &Origin) -> Vec<Conversation> {
        let leaving = self.conversations.iter().filter(|it| it.stage == Stage::Leaving);
        leaving.filter(|it| it.origin.shares_project(origin)).cloned().collect()
    }

    /// The conversation that has or had this id.
    pub(super) fn with_id(&self, id: &str, origin: &Origin) -> Option<&Conversation> {
        let all = || self.conversations.iter().filter(|it| it.has_id(id) && it.origin.is(origin));
        // One conversation can be resumed in two terminals.
        let is_ambiguous = all().filter(|it| it.stage == Stage::Live).count() > 1;
        let ancestors: Vec<_> =
            if is_ambiguous { Process::ancestors_of_this().collect() } else { Vec::new() };
        all().max_by_key(|it| {
            (it.stage == Stage::Live, ancestors.iter().any(|process| process.id == it.process))
        })
    }

    /// Records which other worktree a conversation works in, if that has changed.
    pub(super) fn follow(&self, key: u64, entered: Option<&Path>) {
        if self.get(key).is_none_or(|it| it.entered.as_deref() == entered) {
            return;
        }
        let recorded = Self::edit(&self.state_folder, |register| {
            if let Some(conversation) = register.get_mut(key) {
                conversation.entered = entered.map(PathBuf::from);
            }
        });
        if let Err(error) = recorded {
            tracing::debug!(%error, "the conversation's worktree was not recorded");
        }
    }

    pub(super) fn is_live(&self, conversation: &Conversation) -> bool {
        let is_attended = || {
            self.is_locked(conversation, SERVER_LOCK)
                || self.is_locked(conversation, waker::LOCK_FILE)
        };
        conversation.stage == Stage::Live
            && match conversation.process.is_running() {
                Some(is_running) => is_running && (!conversation.is_served || is_attended()),
                None => is_attended(),
            }
    }

    /// Whether it must leave its part's mail to another: one that started it, or one with a user.
    pub(super) fn is_guest(&self, conversation: &Conversation) -> bool {
        self.open().any(|other| {
            let comes_first = conversation.parent == Some(other.key)
                || (conversation.is_headless && !other.is_headless);
            comes_first && other.shares_part(conversation) && self.is_live(other)
        })
    }

    pub(super) fn is_locked(&self, conversation: &Conversation, file: &str) -> bool {
        File::open(conversation.state_folder(&self.state_folder).join(file))
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub(super) fn end(&mut self, key: u64) {
        let Some(conversation) = self.conversations.iter_mut().find(|it| it.key == key) else {
            return;
        };
        let has_own_part = conversation.number.is_some();
        conversation.stage = if has_own_part { Stage::Leaving } else { Stage::Ended };
        // The next conversation gets the same folder.
        for file in client_state::CONVERSATION_FILES {
            let file = conversation.state_folder(&self.state_folder).join(file);
            if file.exists()
                && let Err(error) = fs::remove_file(file)
            {
                tracing::debug!(%error, "an ended conversation's state stays");
            }
        }
    }

    fn forget_oldest(&mut self) {
        let ended = self.conversations.iter().filter(|it| it.stage == Stage::Ended).count();
        let mut excess = ended.saturating_sub(MAX_ENDED);
        self.conversations.retain(|it| {
            let is_forgotten = it.stage == Stage::Ended && (excess > 0 || it.ids.is_empty());
            excess = excess.saturating_sub(is_forgotten.into());
            !is_forgotten
        });
    }
}

impl Location {
    /// Takes the numbered parts of conversations that have ended off the roster.
    pub(in crate::machine) fn sweep_conversations(&self) -> Result<()> {
        let origin = Origin::of(self);
        let register = Register::load(&self.state_folder);
        if register.leaving(&origin).is_empty() && register.open().all(|it| register.is_live(it)) {
            return Ok(());
        }
        Register::edit(&self.state_folder, |register| self.release_names(register))?.0
    }

    /// The same under the register's lock, so that no conversation takes a name as it is leaving.
    pub(super) fn release_names(&self, register: &mut Register) -> Result<()> {
        for conversation in register.leaving(&Origin::of(self)) {
            let mut unread = Vec::new();
            if !register.open().any(|it| it.shares_part(&conversation)) {
                unread = self.take_off_roster(&conversation.part)?;
            }
            if let Some(conversation) = register.get_mut(conversation.key) {
                conversation.stage = Stage::Ended;
                conversation.unread = unread;
            }
        }
        Ok(())
    }

    /// Gives the mail that the part leaves unread.
    fn take_off_roster(&self, part: &str) -> Result<Vec<(ThreadId, u32)>> {
        let project = self.project()?;
        let agent = project.agent(part)?;
        match agent.depart(Departure {}).wait() {
            Err(error) if matches!(error.code, Code::Unavailable | Code::Storage) => {
                return Err(error);
            }
            Err(error) => tracing::debug!(%error, "the part is not on the roster anyway"),
            Ok(_) => {}
        }
        project.unread_mail(agent.part()).wait()
    }
}
