//! Which of a project's repositories this one is. Finding out takes git and the room, so `init`,
//! `connect` and a server's first start do it, and keep the answer for hooks and commands.

use super::{Database, Location, RoomAccess, Worktree, git};
use crate::machine::state_file;
use relayroom_core::roster::{Enrolment, WhoamiRequest};
use relayroom_core::{Agent, CallOptions, Error, Name, ProjectId, RealWorld, Result, World};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{collections::BTreeSet, path::Path, time::Duration};

const FILE: &str = "repository.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    /// It tells this clone from all others, even before it has a commit.
    own_mark: Option<u64>,
    /// The latest first.
    memberships: Vec<Membership>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Membership {
    /// Its address, without any password.
    room: String,
    project: ProjectId,
    repository: Option<Name>,
    /// Whether the room has been told anything that other clones have too.
    is_settled: bool,
}

impl Location {
    /// Sets [`repository`](Self::repository) to what was last found.
    pub fn with_known_repository(mut self) -> Result<Self> {
        self.repository = self.membership()?.and_then(|it| it.repository);
        Ok(self)
    }

    /// Makes this repository one of the project's, unless it is a clone of one. `name` overrides
    /// that judgement.
    pub fn enrol(&mut self, name: Option<Name>) -> Result<()> {
        if name.is_some() && self.worktree.is_none() {
            return Err(Error::invalid("--repository needs a git repository, and this is none"));
        }
        self.introduce(name, true)
    }

    /// Asks the room which repository this is, unless that is known. It adds none but the first.
    pub fn recognised(mut self) -> Self {
        let is_settled = self.membership().is_ok_and(|it| it.is_some_and(|it| it.is_settled));
        if !is_settled && let Err(error) = self.introduce(None, false) {
            tracing::debug!(%error, "the repository was not recognised");
        }
        self
    }

    /// What the room calls a linked worktree of this repository or, given `None`, its main one.
    pub fn worktree_key(&self, name: Option<&str>) -> Option<String> {
        match (&self.repository, name) {
            (None, name) => name.map(String::from),
            (Some(repository), Some(name)) => Some(format!("{repository}/{name}")),
            (Some(repository), None) => Some(format!("{repository}:main")),
        }
    }

    fn introduce(&mut self, name: Option<Name>, may_add: bool) -> Result<()> {
        let Some(worktree) = &self.worktree else { return Ok(()) };
        let describe_own = || {
            let (clone, is_settled) = describe(worktree, &self.state_folder)?;
            Ok::<_, Error>((Enrolment { name, may_add, ..clone }, is_settled))
        };
        // The room is reached first, so that nothing is written here if there is none.
        let (project, enrolled, is_settled) = if let Some(remote) = self.remote()? {
            let agent = remote.in_background(Duration::ZERO);
            let me = agent.call(WhoamiRequest {}, CallOptions::PEEK).wait()?.result;
            let (clone, is_settled) = describe_own()?;
            (me.project.id, agent.enrol(clone).wait()?.result, is_settled)
        } else {
            let project = self.project()?;
            // The repository that holds the room is the first, even if it has not said so yet.
            if let Some((host, state_folder)) = self.host() {
                project.enrol(describe(&host, state_folder)?.0).wait()?;
            }
            let (clone, is_settled) = describe_own()?;
            (project.id(), project.enrol(clone).wait()?, is_settled)
        };
        self.repository = enrolled.repository;
        let (room, repository) = (self.room_text(), self.repository.clone());
        state_file::edit(&self.state_folder.join(FILE), |stored: &mut Stored| {
            stored.memberships.retain(|it| it.project != project || it.room != room);
            stored.memberships.insert(0, Membership { room, project, repository, is_settled });
        })
    }

    /// The other repository in whose state folder the room is, and that folder.
    fn host(&self) -> Option<(Worktree, &Path)> {
        let RoomAccess::Database(Database::File(file)) = &self.access else { return None };
        let state_folder = file.parent().filter(|it| *it != self.state_folder)?;
        Some((holder_of(state_folder)?, state_folder))
    }

    /// What tells this clone from the others that use the room, once it has been enrolled.
    pub(in crate::machine) fn clone_mark(&self) -> Result<Option<u64>> {
        Ok(state_file::load::<Stored>(&self.state_folder.join(FILE))?.own_mark)
    }

    pub(super) fn membership(&self) -> Result<Option<Membership>> {
        let stored: Stored = state_file::load(&self.state_folder.join(FILE))?;
        Ok(stored.memberships.into_iter().find(|it| match self.project_id {
            Some(id) => it.project == id,
            None => it.room == self.room_text(),
        }))
    }

    fn room_text(&self) -> String {
        match &self.access {
            RoomAccess::Database(db) => db.relative_to(&self.state_folder).to_string(),
            RoomAccess::Hub { url, .. } => url.as_str().into(),
        }
    }
}

/// Hashes of what a repository has in common with its clones. Outside git there are none.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lineage {
    marks: BTreeSet<u64>,
    /// The mark of its `origin`, if that is on another machine.
    origin: Option<u64>,
}

impl Lineage {
    fn of(worktree: &Worktree) -> Self {
        let mut shared = shared_marks(worktree);
        let url = origin(worktree);
        // A shallow clone of a repository on this machine has only its path in common with it.
        let path =
            url.as_ref().map(|it| worktree.main_root().join(it.trim_start_matches("file://")));
        if let Some(source) = path.filter(|it| it.is_dir()).and_then(|it| Worktree::nearest(&it)) {
            shared.extend(shared_marks(&source));
        }
        let origin = url.and_then(|url| host_and_path(&url)).map(|it| hash(&it));
        Self { marks: shared.iter().map(|text| hash(text)).collect(), origin }
    }

    /// That of the repository in whose state folder this room is, or would be.
    pub(crate) fn of_room(room: &Path) -> Self {
        room.parent().and_then(holder_of).map(|it| Self::of(&it)).unwrap_or_default()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    /// Whether they are clones of one repository. Forks, and repositories that were made from one
    /// template, share a first commit but not an origin.
    pub(crate) fn is_shared_with(&self, other: &Self) -> bool {
        match self.origin.zip(other.origin) {
            Some((one, other)) => one == other,
            None => !self.marks.is_disjoint(&other.marks),
        }
    }
}

/// The repository whose state folder this is. The folder need not exist yet.
fn holder_of(state_folder: &Path) -> Option<Worktree> {
    let unmade =
        || Some(state_folder.parent()?.canonicalize().ok()?.join(state_folder.file_name()?));
    let real = state_folder.canonicalize().ok().or_else(unmade)?;
    Worktree::nearest(&real).filter(|it| it.common_dir.join("relayroom") == real)
}

/// The clone as the room knows it, and whether other clones can share any of its marks.
fn describe(worktree: &Worktree, state_folder: &Path) -> Result<(Enrolment, bool)> {
    let own_mark = state_file::edit(&state_folder.join(FILE), |stored: &mut Stored| {
        *stored.own_mark.get_or_insert_with(|| RealWorld.random())
    })?;
    let shared = Lineage::of(worktree).marks;
    let marks = shared.iter().copied().chain([own_mark]).collect();
    let clone = Enrolment { marks, folder: worktree.repository_name(), name: None, may_add: false };
    Ok((clone, !shared.is_empty()))
}

/// What clones have in common: the first commit, and where they came from.
fn shared_marks(worktree: &Worktree) -> Vec<String> {
    let first_commit = || {
        // By first parents, since another repository's history may have been merged in.
        let arguments =
            ["--git-dir=.", "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"];
        git::ask(&worktree.common_dir, &arguments)
            .or_else(|| git::ask(&worktree.git_dir, &arguments))
    };
    let is_whole = !worktree.common_dir.join("shallow").exists();
    let first_commit = is_whole.then(first_commit).flatten();
    first_commit.into_iter().chain(origin(worktree).and_then(|url| host_and_path(&url))).collect()
}

fn origin(worktree: &Worktree) -> Option<String> {
    git::ask(&worktree.common_dir, &["--git-dir=.", "config", "remote.origin.url"])
}

/// The same for each way of writing a remote's address. A local path has none.
fn host_and_path(url: &str) -> Option<String> {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':').filter(|(host, _)| !host.contains('/'))?,
    };
    let host = authority.rsplit('@').next()?.split(':').next().filter(|it| !it.is_empty())?;
    Some(format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git")).to_lowercase())
}

fn hash(text: &str) -> u64 {
    Sha256::digest(text).iter().take(8).fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::host_and_path;

    #[test]
    fn a_remote_is_the_same_however_it_is_reached() {
        for url in [
            "git@example.com:Acme/shop.git",
            "https://kim:secret@example.com/acme/shop/",
            "ssh://git@example.com:2222/acme/shop.git",
        ] {
            assert_eq!(host_and_path(url).as_deref(), Some("example.com/acme/shop"), "{url}");
        }
        for url in ["/srv/shop.git", "file:///srv/shop", "../a:b"] {
            assert_eq!(host_and_path(url), None, "{url}");
        }
    }
}
