//! Looking at a project without being one of its parts. None of this writes.

use super::agent::{Credential, RECHECK};
use super::project::ProjectHandle;
use crate::base::Actor;
use crate::base::page::Page;
use crate::features::feed::{self, Feed, FeedRequest};
use crate::features::roster::{self, Roster, RosterRequest};
use crate::features::status::{self, Status};
use crate::{Call, Name, Result};
use std::time::{Duration, Instant};

impl ProjectHandle {
    /// How many parts are online, and how much waits for a person.
    pub fn status(&self) -> Call<Status> {
        self.call(|project| project.view(status::status))
    }

    /// The whole roster.
    pub fn roster(&self) -> Call<Roster> {
        let onlooker = Actor::new(Name::human(), None);
        let (all, unbounded) = (RosterRequest::default(), Page::new(None));
        self.call(move |project| {
            project.view(|view| roster::list(view, &onlooker, &all, unbounded))
        })
    }

    /// What has happened since a position, as soon as anything has. See [`feed`](crate::feed).
    pub fn feed(&self, request: FeedRequest) -> Call<Feed> {
        self.feed_for(None, request)
    }

    /// The wait ends if the reader's credential does.
    pub(super) fn feed_for(&self, reader: Option<Credential>, request: FeedRequest) -> Call<Feed> {
        let project = self.clone();
        Call::either(move |may_block| Call::future(project.await_feed(reader, request, may_block)))
    }

    async fn await_feed(
        self,
        reader: Option<Credential>,
        mut request: FeedRequest,
        may_block: bool,
    ) -> Result<Feed> {
        let deadline = Instant::now() + Duration::from_secs(request.seconds.into());
        let mut watch = run(self.watch(), may_block).await?;
        loop {
            let look = self.read_feed(reader.clone(), request.clone());
            let (feed, pause) = run(look, may_block).await?;
            let left = deadline.saturating_duration_since(Instant::now());
            if !feed.items.is_empty() || request.after.is_none() || left.is_zero() {
                return Ok(feed);
            }
            request.after = Some(feed.position);
            watch.changed(left.min(pause)).await;
        }
    }

    /// Also gives the longest to go without looking again.
    fn read_feed(
        &self,
        reader: Option<Credential>,
        request: FeedRequest,
    ) -> Call<(Feed, Duration)> {
        self.call(move |project| {
            project.view(|view| {
                if let Some(reader) = &reader {
                    reader.check(view)?;
                }
                let (feed, next_lapse) = feed::read(view, &request)?;
                Ok((feed, next_lapse.map_or(RECHECK, |at| at.since(view.now).min(RECHECK))))
            })
        })
    }
}

/// A caller that blocks does its own reading, since the pool's threads wake even when idle.
async fn run<T: Send + 'static>(call: Call<T>, may_block: bool) -> Result<T> {
    if may_block { call.wait() } else { call.await }
}
