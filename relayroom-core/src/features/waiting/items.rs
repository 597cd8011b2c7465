//! Listing the items, and dismissing one.

use super::stuck;
use crate::base::item::{Item, Topic};
use crate::base::{Action, Actor, Change, View};
use crate::features::{knowledge, mail};
use crate::{EntryId, ProjectRef, Result};
use relayroom_store::records::Entry;
use serde::{Deserialize, Serialize};

/// Asks what waits for a person. It marks nothing, and gives no text of an untrusted entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItemsRequest {}

/// What waits for a person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Items {
    /// Where it waits.
    pub project: ProjectRef,
    /// The items, by their reason and then oldest first.
    pub items: Vec<Item>,
}

pub(crate) fn items(view: &View<'_>) -> Result<Items> {
    Ok(Items { project: view.project_ref(), items: first_items(view, usize::MAX)? })
}

fn first_items(view: &View<'_>, limit: usize) -> Result<Vec<Item>> {
    let mut items = stuck::stuck_parts(view)?;
    let mut threads = Vec::from_iter(mail::waiting_threads(view)?.into_values());
    threads.sort_by_key(|waiting| (waiting.iter().map(|it| it.reason).min(), waiting[0].message));
    for waiting in threads.iter().take(limit) {
        items.extend(mail::item(view, waiting)?);
    }
    let withdrawn = view.all(Entry::BY_WITHDRAWAL.limit(limit))?;
    for entry in withdrawn.iter().chain(&view.all(Entry::BY_DISPUTE.limit(limit))?) {
        items.extend(knowledge::item(view, entry)?);
    }
    items.sort_by_key(|item| (item.reason, item.since));
    items.truncate(limit);
    Ok(items)
}

/// The first items as a member may see them.
pub(crate) fn items_with_titles(view: &View<'_>, limit: usize) -> Result<Vec<Item>> {
    let mut items = first_items(view, limit)?;
    for item in &mut items {
        if let Topic::Entry(id) = item.topic {
            item.subject = view.entry(id)?.title;
        }
    }
    Ok(items)
}

/// Says whether the topic has stopped waiting.
pub(crate) fn dismiss(
    change: &mut Change<'_>,
    me: &Actor,
    topic: &Topic,
    version: i64,
) -> Result<bool> {
    match topic {
        Topic::Thread(id) => mail::dismiss(change, *id, version),
        Topic::Entry(id) => dismiss_entry(change, me, *id, version),
        Topic::Part(part) => stuck::dismiss(change, part, version),
    }
}

fn dismiss_entry(change: &mut Change<'_>, me: &Actor, id: EntryId, version: i64) -> Result<bool> {
    let entry = change.entry(id)?;
    let Some(item) = knowledge::item(change, &entry)? else { return Ok(true) };
    if item.version != version {
        return Ok(false);
    }
    if entry.withdrawn_at.is_some() {
        change.put(&Entry { withdrawn_at: None, ..entry })?;
        change.log(&me.label(), Action::on_entry("withdrawal.accept", id))?;
    } else {
        knowledge::clear_dispute(change, me, &[id])?;
    }
    Ok(true)
}
