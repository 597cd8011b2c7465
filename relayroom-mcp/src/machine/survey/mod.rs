//! Keeping the room told of a worktree's uncommitted edits.
//!
//! Only git knows them, and in a large repository it takes far longer than a hook may. So a hook
//! reports the files that a tool has just edited on that tool's word, and asks for a survey, which
//! runs git in the background and puts the list right. Only when there is an overlap to tell of does
//! a hook wait for git, to be sure of it.

mod status;

use crate::machine::locate::{Client, Location, Worktree};
use crate::machine::{state_file, waker::Session};
use relayroom_core::agent::{Reply, Terms};
use relayroom_core::files::{Edits, Finding, Overlap, OverlapsRequest};
use relayroom_core::{Agent, RealWorld, Result, World};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::time::{Duration, Instant};
use std::{sync::mpsc, thread};

const ID_FILE: &str = "worktree.json";
/// It exists while a survey has been asked for and has not begun.
const DUE_FILE: &str = "survey.due";
/// Between surveys that follow each other, it rests this many times as long as it worked.
const REST: u32 = 4;
/// After this long, an overlap is told of unchecked.
const CHECK_TIME: Duration = Duration::from_secs(1);
const INDEX_POLL: Duration = Duration::from_secs(2);

/// One client's watch on its worktree.
#[derive(Clone)]
pub struct Survey {
    worktree: Worktree,
    session: Session,
}

fn id_of(worktree: &Worktree) -> Option<u32> {
    state_file::load(&worktree.private_folder().join(ID_FILE)).ok()?
}

impl Survey {
    /// There is none outside git.
    pub fn of(location: &Location, client: Client) -> Option<Self> {
        Some(Self { worktree: location.worktree.clone()?, session: Session::of(location, client) })
    }

    /// Reports files on a tool's word. Call [`ask`](Self::ask) first.
    pub fn report(
        &self,
        agent: &dyn Agent,
        finding: Finding,
        mut paths: Vec<String>,
    ) -> Result<()> {
        paths.retain(|path| !status::is_lock_file(path));
        if paths.is_empty() && finding != Finding::All {
            return Ok(());
        }
        let name = |id: &mut Option<u32>| *id.get_or_insert(RealWorld.random() as u32);
        let worktree = id_of(&self.worktree).map_or_else(
            || state_file::edit(&self.worktree.private_folder().join(ID_FILE), name),
            Ok,
        )?;
        agent.report_edits(Edits { worktree, finding, paths }).wait().map(drop)
    }

    /// Asks for a survey, and says whether somebody has to [`run`](Self::run) it.
    pub fn ask(&self) -> bool {
        state_file::open(&self.session.file(DUE_FILE)).is_ok() && self.lock().is_some()
    }

    /// Surveys until none is asked for, unless another process is doing so.
    pub fn run(&self, agent: &dyn Agent) -> Result<()> {
        let due = self.session.file(DUE_FILE);
        // One that is asked for just as the lock is let go is seen by the next round.
        while let Some(_lock) = due.exists().then(|| self.lock()).flatten() {
            let start = Instant::now();
            let Some(edited) =
                fs::remove_file(&due).ok().and_then(|()| status::edited(&self.worktree, &[]))
            else {
                break;
            };
            // A file that was reported meanwhile is not on this list, and must not be struck off.
            let is_outdated = due.exists();
            self.report(agent, if is_outdated { Finding::Some } else { Finding::All }, edited)?;
            // A rival whose agent has stopped runs no survey of its own.
            self.verify(agent, OverlapsRequest { all: true })?;
            if is_outdated {
                thread::sleep(start.elapsed() * REST);
            }
        }
        Ok(())
    }

    /// Surveys whenever git's index changes, as it does when a person commits beside an idle agent.
    /// It runs until the process ends.
    pub(crate) fn follow_index(&self, agent: &dyn Agent) {
        let modified =
            || fs::metadata(self.worktree.git_dir.join("index")).and_then(|it| it.modified()).ok();
        let mut last = modified();
        loop {
            thread::sleep(INDEX_POLL);
            if std::mem::replace(&mut last, modified()) != last && self.ask() {
                let _ = self
                    .run(agent)
                    .inspect_err(|error| tracing::debug!(%error, "edits were not reported"));
            }
        }
    }

    /// The overlaps of which the part has not been told, and now has.
    pub fn overlaps(&self, agent: &dyn Agent) -> Result<Vec<Overlap>> {
        self.verify(agent, OverlapsRequest::default())?;
        Ok(agent.overlaps(OverlapsRequest::default()).wait()?.result.overlaps)
    }

    /// Asks git about each side of those overlaps that is a worktree of this repository, since its
    /// edit may have been committed, or be to an ignored file.
    fn verify(&self, agent: &dyn Agent, those: OverlapsRequest) -> Result<()> {
        let peek = agent.perform(those.into(), Terms { peek: true, ..Terms::default() });
        let Reply::Overlaps(reported) = peek.wait()?.result else { return Ok(()) };
        let (sender, findings) = mpsc::channel();
        for worktree in self.worktree.all() {
            let Some(id) = id_of(&worktree) else { continue };
            let is_side =
                |it: &&Overlap| it.worktree == id || worktree.git_dir == self.worktree.git_dir;
            let paths: BTreeSet<_> =
                reported.overlaps.iter().filter(is_side).map(|it| it.path.clone()).collect();
            let (mut paths, sender) = (Vec::from_iter(paths), sender.clone());
            if !paths.is_empty() {
                thread::spawn(move || {
                    let edited = status::edited(&worktree, &paths)?;
                    paths.retain(|path| !edited.contains(path));
                    sender.send(Edits { worktree: id, finding: Finding::None, paths }).ok()
                });
            }
        }
        drop(sender);
        let deadline = Instant::now() + CHECK_TIME;
        while let Ok(clean) =
            findings.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            agent.report_edits(clean).wait()?;
        }
        Ok(())
    }

    fn lock(&self) -> Option<File> {
        state_file::open(&self.session.file("survey.lock"))
            .ok()
            .filter(|lock| lock.try_lock().is_ok())
    }
}
