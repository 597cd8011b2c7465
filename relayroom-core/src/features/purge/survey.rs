//! Finding what a purge would erase and leave. It reads all of the project's text, so it runs
//! before the write and holds up nobody.

use super::erase::{quotes_left, was_left_in};
use super::words::{Finder, Phrases};
use super::{Link, Place, Purge, Purged, Trace};
use crate::base::View;
use crate::features::reflection;
use crate::{Code, EntryId, Error, ProposalId, Result};
use relayroom_store::records::{
    Deferred, Dispute, Entry, Event, Failure, Message, Origin, Proposal, SignalRow, Thread, Work,
};
use relayroom_trust::{Signal, State};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Says whether any project in a backup passes a test.
pub(crate) type Search = fn(&Path, &dyn Fn(&View<'_>) -> Result<bool>) -> Result<bool>;

/// The copies of the room that its store knows of.
pub(crate) struct Backups {
    /// A person may need these to undo a migration or a restore, so they go only if asked for.
    pub(crate) kept: Vec<PathBuf>,
    /// These would bring the words back with a lost room, so they always go.
    pub(crate) routine: Vec<PathBuf>,
}

pub(crate) fn survey(
    view: &View<'_>,
    request: &Purge,
    backups: Backups,
    search: Search,
) -> Result<Purged> {
    let mut survey = Survey::of(view);
    let mut phrases = Phrases::default();
    for place in &request.places {
        survey.ask(place, &mut phrases)?;
    }
    let finder = phrases.finder()?;
    survey.find_relatives(&finder)?;
    survey.find_quotes(&finder)?;
    survey.find_backups(backups, search, &finder)?;
    survey.report(request)
}

struct Survey<'a> {
    view: &'a View<'a>,
    asked: BTreeMap<Place, Link>,
    elsewhere: BTreeMap<Place, Link>,
}

impl<'a> Survey<'a> {
    fn of(view: &'a View<'a>) -> Self {
        Self { view, asked: BTreeMap::new(), elsewhere: BTreeMap::new() }
    }

    fn ask(&mut self, place: &Place, phrases: &mut Phrases) -> Result<()> {
        let view = self.view;
        match *place {
            Place::Entry(id) => {
                let entry = view.entry(id)?;
                phrases.add_titled(&entry.title, &entry.body);
                phrases.add_keys(&text_of(&entry));
            }
            Place::Evidence(id) => _ = view.entry(id)?,
            Place::Thread(id) => {
                phrases.add_message(&view.thread(id)?.subject);
                view.each([Message::KEY.is(&id)], |message| phrases.add_message(&message.body))?;
                view.each([Deferred::KEY.is(&id)], |it| phrases.add_titled(&it.title, &it.body))?;
                // A revision names its entry's thread, but its words are a member's.
                for entry in view.all(Entry::BY_THREAD.is(&id))? {
                    if entry.origin != Origin::Revision {
                        phrases.add_titled(&entry.title, &entry.body);
                        phrases.add_keys(&text_of(&entry));
                        self.asked.entry(entry.id.into()).or_insert(Link::Derived);
                    }
                }
            }
            Place::Proposal(id) => {
                let proposal = reflection::find(view, id)?;
                phrases.add_titled(&proposal.title, reflection::failure_text(&proposal));
                self.note_events_of(id)?;
            }
            Place::Event(id) => {
                let missing = || Error::new(Code::NotFound, format!("there is no event {id}"));
                let event = view.first(Event::KEY.is(&id))?.ok_or_else(missing)?;
                event.detail.iter().flat_map(strings).for_each(|text| phrases.add_message(text));
            }
            Place::Note(ref part) => {
                let missing = || Error::new(Code::NotFound, format!("{part} has no note"));
                let note = view.first(Work::KEY.is(part))?.and_then(|it| it.note);
                phrases.add_message(&note.ok_or_else(missing)?);
            }
            Place::Backup(_) => {
                return Err(Error::invalid("a backup is deleted only by purging everywhere"));
            }
        }
        self.asked.insert(place.clone(), Link::Asked);
        Ok(())
    }

    /// The first link that is found is the closest.
    fn note(&mut self, place: impl Into<Place>, link: Link) {
        self.elsewhere.entry(place.into()).or_insert(link);
    }

    fn note_events_of(&mut self, id: ProposalId) -> Result<()> {
        let (view, signature) = (self.view, reflection::find(self.view, id)?.signature);
        view.each([Event::BY_FAILURE.is(&signature)], |it| self.note(it.id, Link::Source))?;
        Ok(())
    }

    /// A proposal that only reports against the entry led to is a copy of their evidence. One that
    /// merely shares their error message is about something else too.
    fn note_proposals_against(&mut self, id: EntryId) -> Result<()> {
        let reports = self.view.all(Event::BY_ENTRY.is(&id))?;
        for signature in reports.iter().filter_map(|it| it.signature).collect::<BTreeSet<_>>() {
            let events = self.view.all(Event::BY_FAILURE.is(&signature))?;
            let failure = self.view.first(Failure::KEY.is(&signature))?;
            if let Some(proposal) = failure.and_then(|it| it.proposal)
                && events.iter().all(|event| event.contradicts == Some(id))
            {
                self.note(proposal, Link::Derived);
            }
        }
        Ok(())
    }

    fn find_relatives(&mut self, finder: &Finder) -> Result<()> {
        let view = self.view;
        let asked = self.asked.keys().filter_map(Place::entry).map(|id| Entry::KEY.is(&id));
        for entry in view.gather(asked)? {
            for twin in view.all(Entry::BY_LIKENESS.is(&entry.likeness))? {
                self.note(twin.id, Link::LookAlike);
            }
            for place in quotes_left(view, entry.id)? {
                self.note(place, Link::Quote);
            }
            for revision in line_of(view, entry.id)? {
                let link = if finder.is_in(&text_of(&revision)) {
                    Link::Quote
                } else if revision.state == State::Trusted && revision.id > entry.id {
                    Link::Correction
                } else {
                    Link::Revision
                };
                self.note(revision.id, link);
            }
            self.note_proposals_against(entry.id)?;
            if let Some(thread) = entry.thread {
                self.note(thread, Link::Source);
            }
            if let Some(proposal) = entry.proposal {
                self.note(proposal, Link::Source);
                self.note_events_of(proposal)?;
            }
        }
        Ok(())
    }

    fn find_quotes(&mut self, finder: &Finder) -> Result<()> {
        let view = self.view;
        view.each([Entry::KEY], |entry| {
            if entry.proposal.is_some_and(|id| self.asked.contains_key(&id.into())) {
                self.note(entry.id, Link::Derived);
            } else if finder.is_in(&text_of(&entry)) {
                self.note(entry.id, Link::Quote);
            }
        })?;
        let mut check = |place: Place, text: &str| {
            if !self.elsewhere.contains_key(&place) && finder.is_in(text) {
                self.note(place, Link::Quote);
            }
        };
        view.each([Message::KEY], |it| {
            check(it.thread.into(), &format!("{} {}", it.subject, it.body));
        })?;
        view.each([Deferred::KEY], |it| {
            let when = it.when.unwrap_or_default();
            check(it.thread.into(), &format!("{} {} {when}", it.title, it.body));
        })?;
        view.each([Proposal::KEY], |it| check(it.id.into(), &format!("{} {}", it.title, it.body)))?;
        view.each([Event::KEY], |it| {
            it.detail.iter().flat_map(strings).for_each(|text| check(it.id.into(), text));
        })?;
        view.each([Work::KEY], |it| check(Place::Note(it.part), &it.note.unwrap_or_default()))?;
        view.each([Dispute::KEY], |it| check(Place::Evidence(it.entry), &it.evidence))?;
        view.each([SignalRow::KEY], |it| {
            if let Signal::Contradiction(block) | Signal::SharedBlock(block) = &it.signal {
                check(Place::Evidence(it.entry), &block.evidence);
            }
        })?;
        Ok(())
    }

    /// A backup is passed over only if it was searched, and has neither the records nor the words.
    fn find_backups(&mut self, backups: Backups, search: Search, finder: &Finder) -> Result<()> {
        let asked: Vec<_> = self.asked.keys().cloned().collect();
        let has_any = |view: &View<'_>| {
            for place in &asked {
                if describe(view, place)?.is_some() {
                    return Ok(true);
                }
            }
            let mut there = Survey::of(view);
            there.find_quotes(finder)?;
            Ok(!there.elsewhere.is_empty())
        };
        for file in backups.kept.iter().chain(&backups.routine) {
            let mut may_have_any = search(file, &has_any)
                .inspect_err(|error| tracing::debug!(%error, "a backup was not searched"))
                .unwrap_or(true);
            for id in asked.iter().filter_map(Place::entry) {
                may_have_any |= was_left_in(self.view, id, file)?;
            }
            let place = Place::Backup(file.clone());
            if may_have_any && backups.routine.contains(file) {
                self.asked.insert(place, Link::Backup);
            } else if may_have_any {
                self.note(place, Link::Backup);
            }
        }
        Ok(())
    }

    fn report(mut self, request: &Purge) -> Result<Purged> {
        // The evidence against an entry goes with it, and so is no place of its own.
        for id in self.asked.keys().filter_map(Place::entry) {
            self.elsewhere.remove(&Place::Evidence(id));
            for event in self.view.all(Event::BY_ENTRY.is(&id))? {
                self.elsewhere.remove(&event.id.into());
            }
        }
        self.elsewhere.retain(|place, _| !self.asked.contains_key(place));

        let mut purged = Purged { dry_run: request.dry_run, ..Purged::default() };
        for (place, link) in self.asked {
            let what = describe(self.view, &place)?.unwrap_or_else(|| "already erased".into());
            purged.erased.push(Trace { place, link, what });
        }
        for (place, link) in self.elsewhere {
            let Some(what) = describe(self.view, &place)? else { continue };
            let goes = request.everywhere && link != Link::Correction;
            let list = if goes { &mut purged.erased } else { &mut purged.remaining };
            list.push(Trace { place, link, what });
        }
        let threads = purged.erased.iter().filter_map(|it| it.place.thread());
        let threads = self.view.gather(threads.map(|id| Thread::KEY.is(&id)))?;
        Ok(Purged {
            entries: purged.erased.iter().filter_map(|it| it.place.entry()).collect(),
            messages: threads.iter().map(|thread| thread.length).sum(),
            remaining_threads: purged.remaining.iter().filter_map(|it| it.place.thread()).collect(),
            remaining_entries: purged.remaining.iter().filter_map(|it| it.place.entry()).collect(),
            ..purged
        })
    }
}

/// What the place is, unless it holds no text any more.
fn describe(view: &View<'_>, place: &Place) -> Result<Option<String>> {
    Ok(match place {
        Place::Entry(id) => view
            .first(Entry::KEY.is(id))?
            .filter(|it| !it.purged)
            .map(|it| format!("{} entry", it.state)),
        Place::Evidence(_) => Some("evidence against an entry".into()),
        Place::Thread(id) => view.first(Thread::KEY.is(id))?.map(|it| match it.length {
            1 => "thread of 1 message".into(),
            length => format!("thread of {length} messages"),
        }),
        Place::Proposal(id) => view
            .first(Proposal::KEY.is(id))?
            .filter(|it| !it.body.is_empty())
            .map(|it| format!("{} proposal", it.status)),
        Place::Event(id) => view
            .first(Event::KEY.is(id))?
            .filter(|it| it.detail.is_some())
            .map(|it| format!("event of {}", it.part)),
        Place::Note(part) => view
            .first(Work::KEY.is(part))?
            .and_then(|it| it.note)
            .map(|_| format!("note of {part}")),
        Place::Backup(_) => Some("copy of the whole room".into()),
    })
}

/// The entry with all that it revises or is revised by, at any remove.
fn line_of(view: &View<'_>, id: EntryId) -> Result<Vec<Entry>> {
    let (mut line, mut seen, mut next) = (Vec::new(), BTreeSet::new(), vec![id]);
    while let Some(id) = next.pop() {
        if seen.insert(id) {
            let entry = view.entry(id)?;
            next.extend(entry.predecessor.into_iter().chain(entry.successor));
            next.extend(view.all(Entry::BY_PREDECESSOR.is(&id))?.iter().map(|it| it.id));
            line.push(entry);
        }
    }
    Ok(line)
}

fn text_of(entry: &Entry) -> String {
    let paths = entry.files.iter().map(|file| file.path.as_str());
    [entry.title.as_str(), &entry.body]
        .into_iter()
        .chain(entry.when.as_deref())
        .chain(paths)
        .collect::<Vec<_>>()
        .join(" ")
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
