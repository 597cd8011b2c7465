use crate::lane::Lanes;
use crate::member::{self, MemberHandle};
use crate::watch::Watchers;
use crate::{
    Call, Code, Error, ProjectHandle, ProjectRef, RealWorld, Result, World, clip, limits, roster,
};
use relayroom_store::records::{Listing, Project, Role, Tallies};
use relayroom_store::{MemoryStore, Name, ProjectId, Store};
use serde::Serialize;
use std::sync::Arc;

/// One database of projects. Clones share it, and it is safe to use from many threads.
#[derive(Clone)]
pub struct Room(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) world: Arc<dyn World>,
    pub(crate) watchers: Watchers,
    pub(crate) lanes: Lanes,
}

/// A project that has just been made.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NewProject {
    /// The project.
    pub project: ProjectRef,
    /// Its owner's key. Only a hash is kept, so this is the one time that it can be shown.
    pub owner_key: String,
}

impl Room {
    /// The room that `store` holds.
    pub fn new(store: impl Store + 'static) -> Self {
        Self::in_world(Arc::new(store), Arc::new(RealWorld))
    }

    /// The room that `store` holds, with time and randomness from `world`.
    pub fn in_world(store: Arc<dyn Store>, world: Arc<dyn World>) -> Self {
        Self(Arc::new(Shared {
            store,
            world,
            watchers: Watchers::default(),
            lanes: Lanes::default(),
        }))
    }

    /// An empty room that lasts as long as its handles.
    pub fn in_memory() -> Self {
        Self::new(MemoryStore::new())
    }

    /// Opens the room in a SQLite file, which other processes may have open too. This blocks for
    /// as long as reading the file's schema takes.
    #[cfg(feature = "sqlite")]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        Ok(Self::new(relayroom_store::SqliteStore::open(path)?))
    }

    /// Like [`open`](Self::open), but makes an empty room if there is none.
    #[cfg(feature = "sqlite")]
    pub fn open_or_create(path: impl AsRef<std::path::Path>) -> Result<Self> {
        Ok(Self::new(relayroom_store::SqliteStore::open_or_create(path)?))
    }

    /// Makes the room's first project, with the part `main` and the member `owner`. Further
    /// projects need an owner: see [`MemberHandle::add_project`].
    pub fn init(&self, name: impl Into<String>) -> Call<NewProject> {
        let name = name.into();
        self.call(move |room| room.create_project(&name, true))
    }

    /// The room's projects, by name.
    pub fn projects(&self) -> Call<Vec<ProjectRef>> {
        self.call(Self::listings)
    }

    /// The project with this name or id or, given `None`, the only one.
    pub fn project(&self, name_or_id: Option<&str>) -> Call<ProjectHandle> {
        let wanted = name_or_id.map(str::to_owned);
        self.call(move |room| {
            let projects = room.listings()?;
            let named = |it: &&ProjectRef| {
                wanted
                    .as_ref()
                    .is_none_or(|name| same_name(name, &it.name) || name.parse() == Ok(it.id))
            };
            let names =
                || projects.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
            match (&projects.iter().filter(named).collect::<Vec<_>>()[..], &wanted) {
                ([only], _) => Ok(room.handle(only.id)),
                _ if projects.is_empty() => {
                    Err(Error::new(Code::NoRoom, "the room has no project; run `relayroom init`"))
                }
                (_, Some(name)) => Err(Error::new(
                    Code::NotFound,
                    format!("there is no project {:?}; the room has: {}", clip(name, 64), names()),
                )),
                (_, None) => Err(Error::invalid(format!(
                    "the room has several projects; choose one with --project: {}",
                    names()
                ))),
            }
        })
    }

    /// The handle of the member whose key this is.
    pub fn sign_in(&self, key: &str) -> Call<MemberHandle> {
        let key = key.trim().to_owned();
        self.call(move |room| member::sign_in(room, &key))
    }

    pub(crate) fn handle(&self, id: ProjectId) -> ProjectHandle {
        ProjectHandle { room: self.clone(), id }
    }

    pub(crate) fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let room = self.clone();
        Call::blocking(move || work(&room))
    }

    fn listings(&self) -> Result<Vec<ProjectRef>> {
        let mut listings = self.0.store.read(ProjectId::ROOM, |tx| tx.all(Listing::KEY))?;
        listings.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(listings.into_iter().map(|Listing { id, name }| ProjectRef { id, name }).collect())
    }

    pub(crate) fn create_project(&self, name: &str, must_be_first: bool) -> Result<NewProject> {
        let name = limits::PROJECT_NAME.line("the project's name", name)?;
        // With the top bit set, every project's id has the same length.
        let id = ProjectId::from_bits(self.0.world.random() | 1 << 59);
        self.0.store.write(ProjectId::ROOM, |tx| {
            let listings = tx.all(Listing::KEY)?;
            if must_be_first && !listings.is_empty() {
                let message = "there is already a room here; an owner can add a project to it \
                               with `relayroom project add NAME`";
                return Err(Error::new(Code::Conflict, message));
            }
            if listings.iter().any(|listing| same_name(&listing.name, &name)) {
                return Err(Error::new(
                    Code::Conflict,
                    format!("there is already a project {name:?}; choose another name"),
                ));
            }
            tx.put(&Listing { id, name: name.clone() })?;

            let tx = tx.of_new_project(id);
            tx.put(&Tallies::default())?;
            tx.put(&Project {
                name: name.clone(),
                created_at: self.0.world.now(),
                main: Name::main(),
                settings: Default::default(),
                recovery_requested_at: None,
            })?;
            let owner_key = self.handle(id).change_in(tx, |change| {
                roster::register(change, &Name::main(), None)?;
                member::enrol(change, "init", &Name::owner(), Role::Owner)
            })?;
            Ok(NewProject { project: ProjectRef { id, name }, owner_key })
        })
    }
}

pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}
