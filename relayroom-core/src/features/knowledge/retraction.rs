//! Who was given each entry, so that all of them hear, once, when it stops being trusted.

use crate::base::page::Page;
use crate::base::{Actor, Change, Done, Listener, View};
use crate::{EntryId, Result, limits};
use relayroom_store::records::{Entry, Handout, Mailbox};
use relayroom_store::state_as_text;
use relayroom_trust::State;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// An entry's retraction follows it to this many of a part's latest conversations.
const MAX_UNTOLD: usize = 64;
/// How long a retraction waits for a conversation that has ended, in case it is resumed.
const RESUMABLE_FOR: Duration = Duration::from_hours(30 * 24);

/// News that an entry which a part was given is no longer trusted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Retraction {
    /// The entry.
    pub id: EntryId,
    /// The title that the part saw, unless it has been purged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Its state now.
    #[serde(with = "state_as_text")]
    pub state: State,
}

/// Says that a conversation has the history of another, as a fork does. Retractions then follow the
/// entries there to this one too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inheritance {
    /// The entries that the history names: at most [`MAX_ENTRIES`](Self::MAX_ENTRIES).
    pub entries: Vec<EntryId>,
}

impl Inheritance {
    /// The most entries in one request.
    pub const MAX_ENTRIES: usize = 1_000;
}

pub(crate) fn inherit(change: &Change<'_>, me: &Actor, history: &Inheritance) -> Result<Done> {
    limits::at_most("entries", history.entries.len(), Inheritance::MAX_ENTRIES, "items")?;
    for entry in change.gather(history.entries.iter().map(|id| Entry::KEY.is(id)))? {
        // A retraction shows a title, so it is only for an entry that agents have been given.
        if change.first(Handout::KEY.is(&entry.id))?.is_none() {
            continue;
        }
        let own = || change.first(Handout::KEY.is(&entry.id).is(&me.part));
        let was_pending = own()?.is_some_and(|it| it.retracted_at.is_some());
        note_handouts(change, me, &[entry.id])?;
        if entry.state != State::Trusted
            && let Some(handout) = own()?
        {
            change.edit_mailbox(&me.part, |it| it.retractions += u32::from(!was_pending))?;
            change.put(&Handout { retracted_at: Some(change.now), ..handout })?;
        }
    }
    Ok(Done { ok: true })
}

/// Records that the actor's part, and its conversation if that is known, were given the entries.
pub(crate) fn note_handouts(change: &Change<'_>, me: &Actor, entries: &[EntryId]) -> Result<()> {
    let part = &me.part;
    let known = change.gather(entries.iter().map(|entry| Handout::KEY.is(entry).is(part)))?;
    for &entry in entries {
        let before = known.iter().find(|it| it.entry == entry);
        let mut handout = match before {
            Some(before) if !before.told => before.clone(),
            _ => Handout {
                entry,
                part: part.clone(),
                at: change.now,
                retracted_at: None,
                told: false,
                conversations: Vec::new(),
                untold: before.map(|it| it.untold.clone()).unwrap_or_default(),
            },
        };
        if let Some(conversation) = me.listener.conversation()
            && !handout.untold.contains(&conversation)
        {
            handout.untold.insert(0, conversation);
            handout.untold.truncate(MAX_UNTOLD);
        }
        if before != Some(&handout) {
            change.put(&handout)?;
        }
    }
    Ok(())
}

fn has_anyone_to_tell(handout: &Handout) -> bool {
    !handout.told || !handout.untold.is_empty()
}

/// The part's holder hears first, since it may have been given the entry by an unknown route.
fn is_news_to(listener: Listener, handout: &Handout) -> bool {
    (listener.holds_part() && !handout.told)
        || listener.conversation().is_some_and(|it| handout.untold.contains(&it))
}

/// Whether [`tell_retractions`] has anything to say.
pub(crate) fn is_owed_retraction(view: &View<'_>, me: &Actor, mailbox: &Mailbox) -> Result<bool> {
    if mailbox.retractions == 0 {
        return Ok(false);
    }
    let pending = view.all(Handout::BY_RETRACTION.is(&me.part))?;
    Ok(pending.iter().any(|handout| is_news_to(me.listener, handout)))
}

/// The entry has stopped being trusted.
pub(super) fn issue(change: &Change<'_>, entry: EntryId) -> Result<()> {
    for handout in change.all(Handout::KEY.is(&entry))?.into_iter().filter(has_anyone_to_tell) {
        change.edit_mailbox(&handout.part, |mailbox| mailbox.retractions += 1)?;
        change.put(&Handout { retracted_at: Some(change.now), ..handout })?;
    }
    Ok(())
}

/// The entry is trusted again, so those who have not yet heard that it fell need not.
pub(super) fn cancel(change: &Change<'_>, entry: EntryId) -> Result<()> {
    for handout in
        change.all(Handout::KEY.is(&entry))?.into_iter().filter(|it| it.retracted_at.is_some())
    {
        change.edit_mailbox(&handout.part, |mailbox| {
            mailbox.retractions = mailbox.retractions.saturating_sub(1)
        })?;
        change.put(&Handout { retracted_at: None, ..handout })?;
    }
    Ok(())
}

/// As many of the listener's retractions as fit. The rest wait for its next result.
pub(crate) fn tell_retractions(
    change: &Change<'_>,
    me: &Actor,
    mailbox: Mailbox,
    mut page: Page,
) -> Result<Vec<Retraction>> {
    let pending = change.all(Handout::BY_RETRACTION.is(&me.part))?;
    let owed = pending.iter().filter(|handout| is_news_to(me.listener, handout));
    let entries = change.gather(owed.map(|handout| Entry::KEY.is(&handout.entry)))?;
    let news = entries.into_iter().map(|it| Retraction {
        id: it.id,
        title: (!it.purged).then_some(it.title),
        state: it.state,
    });
    let told: Vec<_> = news.take_while(|retraction| page.take(retraction)).collect();

    let mut still_pending = 0;
    for before in pending {
        let mut handout = before.clone();
        if told.iter().any(|it| it.id == handout.entry) {
            handout.told |= me.listener.holds_part();
            handout.untold.retain(|&it| Some(it) != me.listener.conversation());
        }
        if handout.retracted_at.is_some_and(|at| change.now.since(at) > RESUMABLE_FOR) {
            handout.untold.clear();
        }
        if has_anyone_to_tell(&handout) {
            still_pending += 1;
        } else {
            handout.retracted_at = None;
        }
        if handout != before {
            change.put(&handout)?;
        }
    }
    change.put(&Mailbox { retractions: still_pending, ..mailbox })?;
    Ok(told)
}
