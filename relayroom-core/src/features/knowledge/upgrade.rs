//! Holding the entries of an earlier format to today's rules.

use super::case::Case;
use super::{clock, contradict, likeness, reported};
use crate::Result;
use crate::base::{Action, Actor, Change};
use relayroom_store::records::{Dispute, Entry, Event, SignalRow};
use relayroom_trust::{Signal, State};

const ACTOR: &str = "migration";

pub(crate) fn upgrade(change: &mut Change<'_>) -> Result<()> {
    // Read first, with the likeness by which they came to share their blocks.
    let blocked = change.all(Entry::BY_BLOCK.within(change.now..))?;
    rehash(change)?;
    for entry in &blocked {
        end_blocks_of_former_twins(change, entry)?;
    }
    for entry in &blocked {
        let case = Case::find(change, entry.id)?;
        let dates = case.rows.iter().filter(|row| clock::end_of(row).is_some()).map(|row| row.at);
        let latest = dates.max().max(change.project.last_block_at);
        change.edit_project(|project| project.last_block_at = latest)?;
    }
    clock::redate_future_blocks(change)?;
    for entry in &blocked {
        let case = Case::find(change, entry.id)?;
        contradict::share_block(change, &case, ACTOR)?;
    }
    mention_globs(change)?;
    find_withdrawals(change)?;
    dispute_refused_reports(change)?;
    dispute_rival_revisions(change)
}

fn find_withdrawals(change: &Change<'_>) -> Result<()> {
    for entry in change.all(Entry::BY_STATE.is(&State::Contradicted))? {
        let Case { entry, rows, .. } = Case::of(change, entry)?;
        if let Some(item) = reported::withdrawal(&entry, &rows) {
            change.put(&Entry { withdrawn_at: Some(item.since), ..entry })?;
        }
    }
    Ok(())
}

/// Version 1 took a glob for the name of one file.
fn mention_globs(change: &Change<'_>) -> Result<()> {
    let mut with_globs = Vec::new();
    change.each([Entry::BY_STATE.is(&State::Trusted)], |entry| {
        if entry.files.iter().any(|file| crate::features::files::is_glob(&file.path)) {
            with_globs.push(entry.clone());
        }
    })?;
    with_globs.iter().try_for_each(|entry| super::consult::set_mentions(change, entry, true))
}

/// A purged entry has no text to hash again. Its digest still keeps that text out.
fn rehash(change: &Change<'_>) -> Result<()> {
    let mut changed = Vec::new();
    change.each([Entry::KEY], |entry| {
        let likeness = likeness::likeness(&entry.title, &entry.body);
        if !entry.purged && likeness != entry.likeness {
            changed.push((entry.id, likeness));
        }
    })?;
    for (id, likeness) in changed {
        change.put(&Entry { likeness, ..change.entry(id)? })?;
    }
    Ok(())
}

/// Ends a shared block whose contradiction was of a text that now counts as another.
fn end_blocks_of_former_twins(change: &mut Change<'_>, before: &Entry) -> Result<()> {
    let mut case = Case::find(change, before.id)?;
    let mut sources = change.all(Entry::BY_LIKENESS.is(&case.entry.likeness))?;
    // Nobody can tell any more whether a purged one was a twin, so its block stays.
    let formerly = change.all(Entry::BY_LIKENESS.is(&before.likeness))?;
    sources.extend(formerly.into_iter().filter(|entry| entry.purged));
    let signals = change.gather(sources.iter().map(|entry| SignalRow::KEY.is(&entry.id)))?;
    let contradictions =
        signals.iter().filter(|row| matches!(row.signal, Signal::Contradiction(_)));
    let ends: Vec<_> = contradictions.flat_map(|row| [clock::end_of(row), row.first_end]).collect();

    let now = change.now;
    for row in &mut case.rows {
        let end = clock::end_of(row);
        if let Signal::SharedBlock(block) = &mut row.signal
            && end > Some(now)
            && !ends.contains(&end)
        {
            block.until = now.into();
            change.put(row)?;
            change.log(ACTOR, Action::on_entry("block.end", before.id))?;
        }
    }
    let blocked_until = case.rows.iter().filter_map(clock::end_of).max();
    change.put(&Entry { blocked_until, ..case.entry })
}

/// Version 1 only listed a report that a limit refused.
fn dispute_refused_reports(change: &Change<'_>) -> Result<()> {
    for event in change.all(Event::BY_REFUSAL)? {
        let Some(entry) = event.contradicts else { continue };
        // A promotion since then was made with the report in view.
        if change.entry(entry)?.promoted_at <= Some(event.at) {
            let by = Actor::new(event.part.clone(), None).label();
            let evidence = contradict::evidence_of(&event);
            contradict::dispute(change, &Dispute { entry, by, at: event.at, evidence })?;
        }
        change.put(&Event { refused_at: None, ..event })?;
    }
    Ok(())
}

/// Version 1 could trust two revisions of one entry. Only a person knows which is right.
fn dispute_rival_revisions(change: &Change<'_>) -> Result<()> {
    for entry in change.all(Entry::BY_PREDECESSOR)? {
        if entry.state != State::Trusted {
            continue;
        }
        let id = entry.id;
        for rival in Case::of(change, entry)?.forerunners(change)? {
            if rival.state == State::Trusted {
                for (entry, other) in [(id, rival.id), (rival.id, id)] {
                    let evidence = format!("{other} revises the same entry, and is trusted too");
                    contradict::dispute(
                        change,
                        &Dispute { entry, by: ACTOR.into(), at: change.now, evidence },
                    )?;
                }
            }
        }
    }
    Ok(())
}
