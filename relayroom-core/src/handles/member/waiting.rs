//! What waits for a person, and the three ways to deal with it.

use super::handle::MemberHandle;
use crate::base::Actor;
use crate::base::page::Page;
use crate::features::mail::{self, CloseRequest, Closed, Excerpt, Letter, ReplyRequest, Sent};
use crate::features::waiting::{self, Item, Topic};
use crate::{Call, ThreadId};
use std::collections::BTreeMap;

impl MemberHandle {
    /// All that waits for a person, by its reason and then oldest first. It marks nothing.
    pub fn waiting_items(&self) -> Call<Vec<Item>> {
        self.first_waiting_items(usize::MAX)
    }

    /// The first `limit` of the [`waiting_items`](Self::waiting_items).
    pub fn first_waiting_items(&self, limit: usize) -> Call<Vec<Item>> {
        self.view(move |view| waiting::items_with_titles(view, limit))
    }

    /// How the most pressing message begins, in each of these threads that waits.
    pub fn waiting_excerpts(&self, threads: Vec<ThreadId>) -> Call<BTreeMap<ThreadId, Excerpt>> {
        self.view(move |view| mail::waiting_excerpts(view, &threads))
    }

    /// Replies as `human`, for a member who was shown this [version](Item::version) of the thread.
    /// What waited in that version is cleared, and anything newer goes on waiting.
    pub fn reply(&self, request: ReplyRequest, version: i64) -> Call<Sent> {
        self.change(move |change, me| {
            mail::post(change, &viewing(me, version), Letter::replying(request)?, Page::new(None))
        })
    }

    /// Changes a thread's status. Ending it clears what waited, as [`reply`](Self::reply) does.
    pub fn close(&self, request: CloseRequest, version: i64) -> Call<Closed> {
        self.change(move |change, me| mail::close(change, &viewing(me, version), request))
    }

    /// Clears an item with no answer, for a member who was shown this version of it. A thread that
    /// ran away goes on, a disputed entry stands, and a withdrawn one stays out of use.
    ///
    /// Gives false if something newer goes on waiting.
    pub fn dismiss(&self, topic: Topic, version: i64) -> Call<bool> {
        self.change(move |change, me| waiting::dismiss(change, me, &topic, version))
    }
}

fn viewing(me: &Actor, version: i64) -> Actor {
    Actor { in_view: Some(version), ..Actor::new(me.part.clone(), me.member.clone()) }
}
