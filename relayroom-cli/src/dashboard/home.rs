//! The repository that a hub runs in, and which entries are stale in it.
//!
//! Asking git takes far longer than a page may. So a page shows what was last found, and starts
//! another look if that is old.

use super::layout::Frame;
use relayroom_core::{Code, EntryId, Error, MemberHandle, ProjectId, Result};
use relayroom_mcp::machine::locate::Location;
use relayroom_mcp::machine::staleness::{self, Stale};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

const BETWEEN_LOOKS: Duration = Duration::from_secs(60);

pub(super) type StaleEntries = Arc<BTreeMap<EntryId, Stale>>;

pub(super) struct Home {
    location: Location,
    project: OnceLock<Option<ProjectId>>,
    survey: Mutex<Survey>,
}

#[derive(Default)]
struct Survey {
    found: Option<StaleEntries>,
    ended_at: Option<Instant>,
    is_running: bool,
    /// The entries that were dealt with since the latest look began.
    settled: Vec<EntryId>,
}

impl Home {
    pub(super) fn new(location: Location) -> Arc<Self> {
        Arc::new(Self { location, project: OnceLock::new(), survey: Mutex::default() })
    }

    /// What the latest look found, or `None` until the first has ended.
    pub(super) fn stale(self: &Arc<Self>, me: &MemberHandle) -> Option<StaleEntries> {
        let mut survey = self.survey();
        if !survey.is_running && survey.ended_at.is_none_or(|at| at.elapsed() > BETWEEN_LOOKS) {
            survey.is_running = true;
            survey.settled.clear();
            let (home, me) = (self.clone(), me.clone());
            std::thread::spawn(move || home.look(&me));
        }
        survey.found.clone()
    }

    fn look(&self, me: &MemberHandle) {
        let stale = staleness::stale_entries(&self.location, me);
        let mut survey = self.survey();
        survey.is_running = false;
        match stale {
            Ok(mut stale) => {
                stale.retain(|it| !survey.settled.contains(&it.id));
                survey.found = Some(Arc::new(stale.into_iter().map(|it| (it.id, it)).collect()));
                survey.ended_at = Some(Instant::now());
            }
            Err(error) => tracing::debug!(%error, "could not look for stale entries"),
        }
    }

    /// Says that an entry holds for its files, unless they are no longer as they were shown. Gives
    /// whether it was stale.
    pub(super) fn recheck(&self, owner: &MemberHandle, id: EntryId) -> Result<bool> {
        let shown = self.survey().found.as_ref().and_then(|found| found.get(&id).cloned());
        let Some(now) = staleness::stale_entry(&self.location, owner, id)? else {
            self.settle(id);
            return Ok(false);
        };
        if shown.is_none_or(|shown| shown.rechecked != now.rechecked) {
            Arc::make_mut(self.survey().found.get_or_insert_default()).insert(id, now);
            let message = format!("The files of {id} have changed since they were shown.");
            return Err(Error::new(Code::Conflict, message));
        }
        owner.set_files(id, now.rechecked).wait()?;
        self.settle(id);
        Ok(true)
    }

    /// Takes an entry off the stale ones, without waiting for the next look.
    pub(super) fn settle(&self, id: EntryId) {
        let mut survey = self.survey();
        if let Some(found) = &mut survey.found {
            Arc::make_mut(found).remove(&id);
        }
        survey.settled.push(id);
    }

    pub(super) fn start_afresh(&self, owner: &MemberHandle, revised: EntryId, new: EntryId) {
        staleness::start_afresh(&self.location, owner, revised, new);
    }

    fn survey(&self) -> MutexGuard<'_, Survey> {
        self.survey.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Frame {
    /// The hub's repository, if it is this project's.
    pub(super) fn home(&self) -> Option<&Arc<Home>> {
        let home = self.home.as_ref()?;
        let project = home.project.get_or_init(|| home.location.project().ok().map(|it| it.id()));
        (*project == Some(self.summary.project.id)).then_some(home)
    }

    pub(super) fn stale(&self) -> Option<StaleEntries> {
        self.home()?.stale(&self.me)
    }
}
