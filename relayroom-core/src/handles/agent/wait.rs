//! Waiting. It holds no thread, and looks at the store only when a hint or a time says to.

use super::handle::AgentHandle;
use crate::base::{Actor, View};
use crate::features::wake::{self, WakeDecision};
use crate::{Call, Result};
use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

/// How often a wait looks again without a hint, in case a writer died before giving one or a
/// debtor has been absent for too long.
pub(crate) const RECHECK: Duration = Duration::from_secs(25);

/// What was waited for, or else the longest to go without looking again.
type Look<T> = fn(&View<'_>, &Actor) -> Result<ControlFlow<T, Duration>>;

impl AgentHandle {
    pub(super) async fn mail_arrives(&self, seconds: u32, peeks: bool) -> Result<bool> {
        let look: Look<_> =
            |view, me| Ok(wake::worth_a_look(view, me)?.map_or(Continue(RECHECK), Break));
        let Some(delivery) = self.wait_for(seconds, look).await? else { return Ok(false) };
        if !peeks && delivery.position > 0 && !delivery.part.is_human() {
            let charged = self.queue(move |change, me| wake::charge_wait(change, me, &delivery));
            charged
                .await
                .or_else(|error| if error.is_read_only() { Ok(()) } else { Err(error) })?;
        }
        Ok(true)
    }

    pub(super) async fn wake_is_due(&self, seconds: u32) -> Result<bool> {
        let look: Look<()> = |view, me| {
            Ok(match wake::decide(view, &me.part)? {
                WakeDecision::Due { .. } => Break(()),
                WakeDecision::Held(_, until) => {
                    Continue(until.map_or(RECHECK, |until| until.since(view.now)))
                }
            })
        };
        Ok(self.wait_for(seconds, look).await?.is_some())
    }

    async fn wait_for<T: Send + 'static>(&self, seconds: u32, look: Look<T>) -> Result<Option<T>> {
        let deadline = Instant::now() + Duration::from_secs(seconds.into());
        let part = self.part();
        let mut watch = self.project.call(|project| project.watch_part(Some(part))).await?;
        loop {
            let agent = self.clone();
            let pause = match Call::blocking(move || agent.view_mail(look)).await? {
                Break(found) => return Ok(Some(found)),
                Continue(pause) => pause,
            };
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                return Ok(None);
            };
            watch.changed(left.min(pause).min(RECHECK)).await;
        }
    }
}
