//! Reporting a worktree's uncommitted edits and its commits to the room.
//!
//! Only git knows them all, and in a large repository it takes far longer than a hook may. So a
//! hook reports the files that a tool says it has edited, and asks for a survey. The survey runs
//! `git status` in the background and corrects the list. A hook waits for git only to check an
//! overlap before it warns of it, and briefly when a briefing has to choose among the entries.
//!
//! The survey then compares the worktree's branch with the others. No hook waits for that.

mod branches;
pub(super) mod history;
mod status;

use super::locate::{Location, Worktree};
use super::{client_state::ClientState, clients::Client, state_file};
use relayroom_core::agent::{CallOptions, Operation};
use relayroom_core::files::{Edits, Finding, Overlap, Overlaps, OverlapsRequest};
use relayroom_core::{Agent, RealWorld, Result, World, limits};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::time::{Duration, Instant};
use std::{path::Path, sync::mpsc, thread};

const ID_FILE: &str = "worktree.json";
/// It exists while a survey has been asked for and has not begun.
const DUE_FILE: &str = "survey.due";
/// Between surveys that follow each other, it rests this many times as long as it worked.
const REST: u32 = 4;
/// After this long, an overlap is reported without git's check.
const CHECK_TIME: Duration = Duration::from_secs(1);
/// After this long, a briefing does without what git has not yet said.
const BRANCH_TIME: Duration = Duration::from_millis(250);
/// A briefing looks at no more of a branch's uncommitted files, nor of its committed ones.
const MAX_BRANCH_FILES: usize = 200;
/// Git's files, of which one changes with each commit, checkout or fetch.
const WATCHED: [&str; 4] = ["index", "HEAD", "logs/HEAD", "FETCH_HEAD"];
const INDEX_POLL: Duration = Duration::from_secs(2);

/// Finds and reports the edits in one client's worktree.
#[derive(Clone, Debug)]
pub struct Survey {
    location: Location,
    worktree: Worktree,
    state: ClientState,
}

fn id_of(worktree: &Worktree) -> Option<u32> {
    state_file::load(&worktree.private_folder().join(ID_FILE)).ok()?
}

/// The number that a file keeps. It is drawn on first use.
fn id_in(file: &Path) -> Result<u32> {
    if let Ok(Some(id)) = state_file::load(file) {
        return Ok(id);
    }
    state_file::edit(file, |id: &mut Option<u32>| *id.get_or_insert(RealWorld.random() as u32))
}

fn report_all(
    agent: &dyn Agent,
    worktree: u32,
    finding: Finding,
    paths: Vec<String>,
) -> Result<()> {
    let mut batches = Edits::in_batches(worktree, finding, paths).into_iter();
    batches.try_for_each(|edits| agent.report_edits(edits).wait().map(drop))
}

/// How many files a survey of the worktree would report.
pub fn count_edits(worktree: &Worktree) -> usize {
    status::edited(worktree, &[]).map_or(0, |paths| paths.len())
}

impl Survey {
    /// There is none outside git.
    pub fn of(location: &Location, client: Client) -> Option<Self> {
        Some(Self {
            worktree: location.working_tree().cloned().filter(Worktree::has_status)?,
            state: ClientState::of(location, client),
            location: location.clone(),
        })
    }

    /// A conversation may have entered another worktree since this survey was made.
    fn where_it_is_now(&self) -> Option<Self> {
        let location = match &self.location.conversation {
            Some(conversation) => self.location.clone().in_conversation(conversation.key()),
            None => self.location.clone(),
        };
        Self::of(&location, self.state.client())
    }

    /// Reports files without asking git. Call [`ask`](Self::ask) first.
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
        report_all(agent, self.own_id()?, finding, paths)
    }

    /// The number by which the room knows this worktree.
    fn own_id(&self) -> Result<u32> {
        id_in(&self.worktree.private_folder().join(ID_FILE))
    }

    /// Asks for a survey, and says whether somebody has to [`run`](Self::run) it.
    pub fn ask(&self) -> bool {
        state_file::open(&self.state.file(DUE_FILE)).is_ok() && self.lock().is_some()
    }

    /// Surveys until none is asked for, unless another process is doing so.
    pub fn run(&self, agent: &dyn Agent) -> Result<()> {
        let due = self.state.file(DUE_FILE);
        // The lock is released after each round, so a request that comes just then is not missed.
        while due.exists() {
            let Some(_lock) = self.lock() else { break };
            let start = Instant::now();
            if let Err(error) = fs::remove_file(&due) {
                tracing::debug!(%error, "the request for a survey was not taken");
                break;
            }
            let Some(survey) = self.where_it_is_now() else { break };
            survey.run_once(agent)?;
            if due.exists() {
                thread::sleep(start.elapsed() * REST);
            }
        }
        Ok(())
    }

    fn run_once(&self, agent: &dyn Agent) -> Result<()> {
        let Some(edited) = status::edited(&self.worktree, &[]) else { return Ok(()) };
        let edited = edited.into_iter().take(limits::FOLLOWED_FILES).collect();
        // A file that was reported meanwhile is not on this list, and must not be struck off.
        let is_outdated = self.state.file(DUE_FILE).exists();
        self.report(agent, if is_outdated { Finding::Some } else { Finding::All }, edited)?;
        // The other side of an overlap runs no survey of its own if its agent has stopped.
        self.verify(agent, OverlapsRequest { all: true })?;
        // An older hub refuses this.
        if let Err(error) = branches::report(agent, &self.worktree, self.own_id()?) {
            tracing::debug!(%error, "commits were not reported");
        }
        Ok(())
    }

    /// Surveys whenever the index or a branch moves, as when a person commits beside an idle agent.
    /// It runs for as long as `is_wanted` holds.
    pub(crate) fn follow_index(&self, agent: &dyn Agent, is_wanted: impl Fn() -> bool) {
        let modified = || {
            let git_dir = self.where_it_is_now()?.worktree.git_dir;
            Some(
                WATCHED.map(|name| git_dir.join(name).metadata().and_then(|it| it.modified()).ok()),
            )
        };
        let mut last = modified();
        loop {
            thread::sleep(INDEX_POLL);
            if !is_wanted() {
                return;
            }
            let now = modified();
            if now == last {
                continue;
            }
            last = now;
            if self.ask()
                && let Err(error) = self.run(agent)
            {
                tracing::debug!(%error, "edits were not reported");
            }
        }
    }

    /// The files that the branch touches, committed or not, as far as git tells them in time.
    pub fn branch_files(&self) -> Vec<String> {
        let (sender, findings) = mpsc::channel();
        let questions: [fn(&Worktree) -> _; 2] =
            [status::committed, |it| status::edited(it, &[]).map(Vec::from_iter)];
        for ask in questions {
            let worktree = self.worktree.clone();
            let sender = sender.clone();
            thread::spawn(move || {
                if sender.send(ask(&worktree).unwrap_or_default()).is_err() {
                    tracing::debug!("git answered too late for the briefing");
                }
            });
        }
        drop(sender);
        let deadline = Instant::now() + BRANCH_TIME;
        let mut files = Vec::new();
        while let Ok(found) =
            findings.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            files.extend(found.into_iter().take(MAX_BRANCH_FILES));
        }
        files
    }

    /// The overlaps that are new to the part. The room then counts them as told.
    pub fn overlaps(&self, agent: &dyn Agent) -> Result<Overlaps> {
        self.verify(agent, OverlapsRequest::default())?;
        let mut news = agent.overlaps(OverlapsRequest::default()).wait()?.result;
        if !news.collisions.is_empty() {
            // A name that only the other side has is a peer's words, which no hook passes on.
            let changed = branches::changed_files(&self.worktree);
            let is_here = |path| self.worktree.root.join(path).symlink_metadata().is_ok();
            for collision in &mut news.collisions {
                collision.clash.paths.retain(|it| changed.contains_key(it) || is_here(it.clone()));
            }
        }
        Ok(news)
    }

    /// Asks git about each side of those overlaps that is a worktree of this repository, since its
    /// edit may have been committed, or be to an ignored file. A side that is elsewhere cannot be
    /// asked, so its word lapses once its agent has stopped.
    fn verify(&self, agent: &dyn Agent, those: OverlapsRequest) -> Result<()> {
        let reported = those.call_on(agent, CallOptions::PEEK).wait()?.result;
        let (sender, findings) = mpsc::channel();
        let mut lapsed = BTreeMap::<_, Vec<_>>::new();
        for overlap in reported.overlaps.iter().filter(|it| it.stale) {
            lapsed.entry(overlap.worktree).or_default().push(overlap.path.clone());
        }
        for worktree in self.worktree.all() {
            let Some(id) = id_of(&worktree) else { continue };
            lapsed.remove(&id);
            let is_side =
                |it: &&Overlap| it.worktree == id || worktree.git_dir == self.worktree.git_dir;
            let paths: BTreeSet<_> =
                reported.overlaps.iter().filter(is_side).map(|it| it.path.clone()).collect();
            if paths.is_empty() {
                continue;
            }
            let mut paths = Vec::from_iter(paths);
            let sender = sender.clone();
            thread::spawn(move || {
                let Some(edited) = status::edited(&worktree, &paths) else { return };
                paths.retain(|path| !edited.contains(path));
                if sender.send((id, paths)).is_err() {
                    tracing::debug!("git answered too late to check an overlap");
                }
            });
        }
        drop(sender);
        for (id, paths) in lapsed {
            report_all(agent, id, Finding::None, paths)?;
        }
        let deadline = Instant::now() + CHECK_TIME;
        while let Ok((id, clean)) =
            findings.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            report_all(agent, id, Finding::None, clean)?;
        }
        Ok(())
    }

    fn lock(&self) -> Option<File> {
        state_file::open(&self.state.file("survey.lock"))
            .ok()
            .filter(|lock| lock.try_lock().is_ok())
    }
}
