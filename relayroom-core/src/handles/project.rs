use crate::base::write_queue::Job;
use crate::base::{Change, Storage, View};
use crate::features::health::{self, Check};
use crate::features::member::Pass;
use crate::features::settings::{self, SettingValue};
use crate::features::stats::{self, Waiting};
use crate::features::waiting::{self, Item};
use crate::features::{knowledge, projects};
use crate::handles::room::Room;
use crate::{Call, EntryId, Name, ProjectId, Result, Watch};
use relayroom_store::Hint;
use std::fmt;
use std::ops::ControlFlow::{Break, Continue};

/// One project of a room, as its host sees it. It hands out the handles of agents and members, so
/// it is not for agents themselves.
#[derive(Clone)]
pub struct ProjectHandle {
    room: Room,
    pub(super) id: ProjectId,
    /// The member whose handle this came from. It then has no more say over members than they do.
    pub(super) on_behalf_of: Option<Pass>,
}

impl Room {
    /// The project with this name or id or, given `None`, the only one.
    pub fn project(&self, name_or_id: Option<&str>) -> Call<ProjectHandle> {
        let wanted = name_or_id.map(str::to_owned);
        self.call(move |room| Ok(room.handle(projects::find(room.storage(), wanted.as_deref())?)))
    }

    pub(super) fn handle(&self, id: ProjectId) -> ProjectHandle {
        ProjectHandle { room: self.clone(), id, on_behalf_of: None }
    }
}

impl ProjectHandle {
    /// The project's id.
    pub fn id(&self) -> ProjectId {
        self.id
    }

    /// Subscribes to changes in the project.
    pub fn watch(&self) -> Call<Watch> {
        self.call(|project| project.watch_part(None))
    }

    /// Checks that the storage is sound and takes a write, and that the ledger and the signals
    /// account for every entry's state.
    pub fn health(&self) -> Call<Vec<Check>> {
        self.call(|project| health::check(project.storage(), project.id))
    }

    /// Every setting, with its value.
    pub fn settings(&self) -> Call<Vec<SettingValue>> {
        self.call(|project| project.view(|view| Ok(settings::all(view))))
    }

    /// What waits for a person.
    pub fn waiting(&self) -> Call<Waiting> {
        self.call(|project| project.view(stats::waiting))
    }

    /// The items that wait for a person, without the text of any entry that is not trusted.
    pub fn waiting_items(&self) -> Call<Vec<Item>> {
        self.call(|project| Ok(project.view(waiting::items)?.items))
    }

    /// How many trusted entries wait for the room's [`Embedder`](crate::Embedder).
    pub fn unembedded(&self) -> Call<usize> {
        self.call(|project| match project.room.meanings() {
            Some(meanings) => meanings.waiting(project.id),
            None => Ok(0),
        })
    }

    /// Embeds those entries now, so that no search has to, and says how many there were.
    /// `progress` is told how many are done, of how many.
    pub fn embed(&self, progress: impl Fn(usize, usize) + Send + 'static) -> Call<usize> {
        self.call(move |project| match project.room.meanings() {
            Some(meanings) => meanings.catch_up(project.id, &progress),
            None => Ok(0),
        })
    }

    /// This runs the model, so it must not be called inside a transaction.
    pub(super) fn closeness(&self, text: &str) -> knowledge::Closeness {
        self.room.meanings().map(|meanings| meanings.closeness(self.id, text)).unwrap_or_default()
    }

    /// This too runs the model.
    pub(super) fn resemblance(&self, entry: EntryId) -> Result<knowledge::Resemblance> {
        let Some(meanings) = self.room.meanings() else { return Ok(Default::default()) };
        let (text, blocked) = self.view(|view| knowledge::texts_to_compare(view, entry))?;
        Ok(knowledge::Resemblance {
            to_trusted: meanings.closeness(self.id, &text),
            to_blocked: meanings.compare(&text, blocked),
        })
    }

    pub(super) fn watch_part(&self, part: Option<Name>) -> Result<Watch> {
        self.room.0.watchers.watch(&*self.storage().store, Hint { project: self.id, part })
    }

    pub(super) fn storage(&self) -> &Storage {
        self.room.storage()
    }

    pub(super) fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let project = self.clone();
        Call::blocking(move || work(&project))
    }

    pub(super) fn view<T>(&self, job: impl FnOnce(&View<'_>) -> Result<T>) -> Result<T> {
        let first_look = self.storage().view(self.id, |view| {
            Ok(if knowledge::is_behind(view) { Continue(job) } else { Break(job(view)?) })
        })?;
        match first_look {
            Break(result) => Ok(result),
            Continue(job) => {
                // A room that cannot be written can still be read.
                if let Err(error) = self.change(|_| Ok(())) {
                    tracing::debug!(%error, "blocks were not redated");
                }
                self.storage().view(self.id, job)
            }
        }
    }

    pub(super) fn change<T>(&self, job: impl FnOnce(&mut Change<'_>) -> Result<T>) -> Result<T> {
        self.storage().change(self.id, |change| {
            knowledge::catch_up(change)?;
            job(change)
        })
    }

    /// A write that shares its commit with others. `prepare` does what needs no transaction, and
    /// gives the rest.
    pub(super) fn queue<T: Send + 'static>(
        &self,
        prepare: impl FnOnce() -> Result<Job<T>> + Send + 'static,
    ) -> Call<T> {
        self.room.0.writes.clone().write(self.storage().clone(), self.id, Box::new(prepare))
    }
}

impl fmt::Debug for ProjectHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProjectHandle").field("id", &self.id).finish_non_exhaustive()
    }
}
