use crate::base::Storage;
use crate::base::watch::Watchers;
use crate::base::write_queue::WriteQueue;
use crate::features::knowledge::Meanings;
use crate::features::migration::MigratingStore;
use crate::features::projects::{self, NewProject};
use crate::features::upkeep::{self, Progress};
use crate::features::waiting::Notification;
use crate::{Call, Embedder, ProjectRef, RealWorld, Result, World};
use parking_lot::Mutex;
use relayroom_store::{MemoryStore, Store};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// One database of projects. Clones share it, and it is safe to use from many threads.
#[derive(Clone)]
pub struct Room(pub(super) Arc<Shared>);

pub(super) struct Shared {
    storage: Storage,
    pub(super) watchers: Watchers,
    pub(super) writes: Arc<WriteQueue>,
    meanings: Mutex<Option<Arc<Meanings>>>,
}

impl fmt::Debug for Room {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Room").finish_non_exhaustive()
    }
}

impl Room {
    /// The room that `store` holds. If an earlier release wrote it, the first call migrates it.
    pub fn new(store: impl Store + 'static) -> Self {
        Self::in_world(Arc::new(store), Arc::new(RealWorld))
    }

    /// The room that `store` holds, with time and randomness from `world`.
    pub fn in_world(store: Arc<dyn Store>, world: Arc<dyn World>) -> Self {
        let store = Arc::new(MigratingStore::new(Storage::new(store, world.clone())));
        Self(Arc::new(Shared {
            storage: Storage::new(store, world),
            watchers: Watchers::default(),
            writes: Arc::default(),
            meanings: Mutex::default(),
        }))
    }

    /// An empty room that lasts as long as its handles.
    pub fn in_memory() -> Self {
        Self::new(MemoryStore::new())
    }

    /// Opens the room in a SQLite file, which other processes may have open too. This blocks for
    /// as long as reading the file's schema takes. If an earlier release wrote the room, the first
    /// call migrates it.
    #[cfg(feature = "sqlite")]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        Ok(Self::new(relayroom_store::SqliteStore::open(path)?))
    }

    /// Like [`open`](Self::open), but makes an empty room if there is none.
    #[cfg(feature = "sqlite")]
    pub fn open_or_create(path: impl AsRef<std::path::Path>) -> Result<Self> {
        Ok(Self::new(relayroom_store::SqliteStore::open_or_create(path)?))
    }

    /// Has this room and its clones find entries by their meaning too. It reads and embeds nothing
    /// until a search needs it.
    pub fn set_embedder(&self, embedder: impl Embedder + 'static) {
        let meanings = Meanings::new(self.storage().clone(), Box::new(embedder));
        *self.0.meanings.lock() = Some(Arc::new(meanings));
    }

    /// Has this room and its clones call `notify` when one of their writes makes something begin
    /// to [wait for a person](crate::waiting). Only the process that made the write is told, so
    /// each item notifies once.
    ///
    /// It is called after the commit, and the write's caller waits for it. So pass slow work on:
    ///
    /// ```
    /// use relayroom_core::{Agent, Room, mail::SendRequest};
    /// # let room = Room::in_memory();
    /// # room.init("shop").wait()?;
    /// # let api = room.project(None).wait()?.join("api").wait()?;
    ///
    /// let (sender, notifications) = std::sync::mpsc::channel();
    /// room.set_notifier(move |notification| drop(sender.send(notification)));
    ///
    /// api.send(SendRequest::new("May I drop it?", "It is unused.").to(["human"])).wait()?;
    /// assert_eq!(notifications.recv().unwrap().item.subject, "May I drop it?");
    /// # Ok::<(), relayroom_core::Error>(())
    /// ```
    pub fn set_notifier(&self, notify: impl Fn(Notification) + Send + Sync + 'static) {
        self.storage().notifier.set(Arc::new(notify));
    }

    /// Makes the room's first project, with the part `main` and the member `owner`. Further
    /// projects need an owner: see [`add_project`](crate::MemberHandle::add_project).
    pub fn init(&self, name: impl Into<String>) -> Call<NewProject> {
        let name = name.into();
        self.call(move |room| projects::create(room.storage(), &name, true))
    }

    /// The room's projects, by name.
    pub fn projects(&self) -> Call<Vec<ProjectRef>> {
        self.call(|room| projects::list(room.storage()))
    }

    /// Copies the whole room, as it is at one moment, to a new file that opens as a room.
    pub fn backup(&self, file: impl Into<PathBuf>) -> Call<()> {
        let file = file.into();
        self.call(move |room| Ok(room.storage().store.backup(&file)?))
    }

    /// How far the room's knowledge has come, which tells cheaply whether a backup is behind.
    pub fn progress(&self) -> Call<Progress> {
        self.call(|room| upkeep::progress(room.storage()))
    }

    pub(super) fn meanings(&self) -> Option<Arc<Meanings>> {
        self.0.meanings.lock().clone()
    }

    pub(super) fn storage(&self) -> &Storage {
        &self.0.storage
    }

    pub(super) fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let room = self.clone();
        Call::blocking(move || work(&room))
    }
}
