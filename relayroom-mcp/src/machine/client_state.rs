//! The files that one conversation's hooks and its MCP server share.

use super::clients::Client;
use super::locate::Location;
use super::{state_file, waker::WakeTarget};
use relayroom_core::Result;
use std::time::{Duration, SystemTime};
use std::{fs, io, path::PathBuf};

const TARGET_FILE: &str = "target.json";
/// It exists during a turn, and its time is that of the turn's latest hook.
const BUSY_FILE: &str = "busy";
/// Its time is that of the latest compaction.
const COMPACTED_FILE: &str = "compacted";
/// It exists from a wake until a person's next prompt.
const WOKEN_FILE: &str = "woken";
/// It exists until the history of a fork or a resumed conversation has been read.
const HISTORY_FILE: &str = "history-unread";
/// The files that mean nothing once their conversation has ended.
pub(super) const CONVERSATION_FILES: [&str; 4] = [TARGET_FILE, BUSY_FILE, WOKEN_FILE, HISTORY_FILE];
/// A turn with no hook for this long counts as over, since no hook ends an interrupted turn.
const TURN_SILENCE: Duration = Duration::from_secs(120);

/// What is known of one client in one worktree.
#[derive(Clone, Debug)]
pub struct ClientState {
    client: Client,
    folder: PathBuf,
}

/// The folder that holds the state of every conversation that starts in the location's worktree.
pub(super) fn folder_of_all(location: &Location) -> PathBuf {
    match &location.worktree {
        Some(worktree) => worktree.private_folder(),
        None => location.state_folder.clone(),
    }
}

impl ClientState {
    /// The state of the location's conversation or, if it has none, of the first one there.
    pub fn of(location: &Location, client: Client) -> Self {
        match &location.conversation {
            Some(own) => Self { client, folder: own.state_folder(&location.state_folder) },
            None => Self::shared(location, client),
        }
    }

    /// The state that all of the client's conversations in the worktree have in common.
    pub fn shared(location: &Location, client: Client) -> Self {
        Self { client, folder: folder_of_all(location).join(client.name()) }
    }

    /// Whose state it is.
    pub fn client(&self) -> Client {
        self.client
    }

    /// The path of one of its files.
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// How the client is woken.
    pub fn wake_target(&self) -> Option<WakeTarget> {
        state_file::load(&self.file(TARGET_FILE)).unwrap_or_else(|error| {
            tracing::debug!(%error, "the wake target was not read");
            None
        })
    }

    /// Records how the client is woken, or that it cannot be.
    pub fn set_wake_target(&self, target: Option<WakeTarget>) -> Result<()> {
        if self.wake_target() == target {
            return Ok(());
        }
        state_file::edit(&self.file(TARGET_FILE), |stored| *stored = target)
    }

    /// Whether the client is in a turn. Its hooks then tell it of mail, and it needs no wake.
    pub(super) fn is_busy(&self) -> bool {
        let silence = self.modified(BUSY_FILE).and_then(|at| at.elapsed().ok());
        silence.is_some_and(|silence| silence < TURN_SILENCE)
    }

    /// Records that the client is in a turn, or that the turn is over.
    pub fn set_busy(&self, busy: bool) {
        let file = self.file(BUSY_FILE);
        let recorded = if busy {
            state_file::open(&file).and_then(|file| file.set_modified(SystemTime::now()))
        } else {
            fs::remove_file(file)
        };
        // At worst a wake comes in mid-turn, or late.
        if let Err(error) = recorded
            && error.kind() != io::ErrorKind::NotFound
        {
            tracing::debug!(%error, "the turn's state was not recorded");
        }
    }

    /// Records a wake that may have gone to a conversation which is no longer on screen.
    pub(super) fn set_woken(&self) {
        self.raise(WOKEN_FILE);
    }

    /// Whether there has been such a wake since this was last asked.
    pub fn take_woken(&self) -> bool {
        fs::remove_file(self.file(WOKEN_FILE)).is_ok()
    }

    /// Records that the conversation has a history from before its start.
    pub fn set_history_unread(&self) {
        self.raise(HISTORY_FILE);
    }

    /// Whether that has been recorded since this was last asked.
    pub fn take_history_unread(&self) -> bool {
        fs::remove_file(self.file(HISTORY_FILE)).is_ok()
    }

    fn raise(&self, flag: &str) {
        if let Err(error) = state_file::open(&self.file(flag)) {
            tracing::debug!(%error, flag, "it was not recorded");
        }
    }

    /// When the client last compacted a conversation.
    pub fn compacted_at(&self) -> Option<SystemTime> {
        self.modified(COMPACTED_FILE)
    }

    /// Records that the client has just compacted a conversation.
    pub fn set_compacted(&self) {
        let file = state_file::open(&self.file(COMPACTED_FILE));
        if let Err(error) = file.and_then(|mut file| io::Write::write_all(&mut file, b"x")) {
            tracing::debug!(%error, "the compaction was not recorded");
        }
    }

    fn modified(&self, name: &str) -> Option<SystemTime> {
        fs::metadata(self.file(name)).and_then(|file| file.modified()).ok()
    }
}
