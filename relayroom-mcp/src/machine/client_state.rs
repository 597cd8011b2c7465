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
/// What the room was last told of the conversation's branch and state.
pub(super) const WORK_FILE: &str = "work.json";
/// The files that mean nothing once their conversation has ended.
pub(super) const CONVERSATION_FILES: [&str; 7] = [
    TARGET_FILE,
    BUSY_FILE,
    WORK_FILE,
    Mark::Woken.file(),
    Mark::HistoryUnread.file(),
    Mark::OwesBriefing.file(),
    Mark::Rebriefed.file(),
];
/// A turn with no hook for this long counts as over, since no hook ends an interrupted turn.
const TURN_SILENCE: Duration = Duration::from_secs(120);

/// Something that one hook notes for a later one.
#[derive(Clone, Copy, Debug)]
pub enum Mark {
    /// The client dropped its briefing, or could not be given one.
    OwesBriefing,
    /// The prompt of this turn brought the briefing that was owed.
    Rebriefed,
    /// A hook has parked the part.
    Parked,
    /// No person has prompted since a wake, which may have gone to a conversation off screen.
    Woken,
    /// The conversation has a history from before its start, which has yet to be read.
    HistoryUnread,
}

impl Mark {
    const fn file(self) -> &'static str {
        match self {
            Self::OwesBriefing => "owes-briefing",
            Self::Rebriefed => "rebriefed",
            Self::Parked => "parked",
            Self::Woken => "woken",
            Self::HistoryUnread => "history-unread",
        }
    }
}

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
        self.stamp(BUSY_FILE, busy.then(SystemTime::now));
    }

    /// Records that the turn is over after this long, unless a hook says otherwise.
    pub fn set_busy_for(&self, time: Duration) {
        self.stamp(BUSY_FILE, Some(SystemTime::now() - TURN_SILENCE.saturating_sub(time)));
    }

    /// Whether the mark is set.
    pub fn has(&self, mark: Mark) -> bool {
        self.modified(mark.file()).is_some()
    }

    /// Sets or clears the mark.
    pub fn set(&self, mark: Mark, is_set: bool) {
        self.stamp(mark.file(), is_set.then(SystemTime::now));
    }

    /// Clears the mark, and says whether it was set.
    pub fn take(&self, mark: Mark) -> bool {
        fs::remove_file(self.file(mark.file())).is_ok()
    }

    /// Gives an empty file this time, or removes it.
    fn stamp(&self, name: &str, time: Option<SystemTime>) {
        let file = self.file(name);
        let recorded = match time {
            Some(time) => state_file::open(&file).and_then(|file| file.set_modified(time)),
            None => fs::remove_file(file),
        };
        // At worst a wake comes in mid-turn, or late.
        if let Err(error) = recorded
            && error.kind() != io::ErrorKind::NotFound
        {
            tracing::debug!(%error, name, "the client's state was not recorded");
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
