//! An owner's word on when an entry is needed, which files it is about, and that it holds for them
//! as they are.

use super::draft::checked_when;
use super::index::passage;
use super::{consult, meaning};
use crate::base::{Action, Actor, Change, View};
use crate::features::files::{self, Checkout};
use crate::{Code, EntryId, Error, Result, Time};
use relayroom_store::records::{Corpus, Entry, FileMark, LedgerRow, Origin};
use relayroom_trust::State;

const RECHECK: &str = "recheck";

/// The files that an entry is about, as they were when it was last said to hold for them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Marks {
    /// The entry.
    pub entry: EntryId,
    /// How it came to be written.
    pub origin: Origin,
    /// Its files.
    pub files: Vec<FileMark>,
    /// When it was written, or last rechecked.
    pub at: Time,
}

pub(crate) fn marks(view: &View<'_>, entry: Entry) -> Result<Marks> {
    let ledger = view.all(LedgerRow::BY_ENTRY.is(&entry.id))?;
    let at = ledger.iter().rfind(|row| row.action == RECHECK).map_or(entry.created_at, |it| it.at);
    Ok(Marks { entry: entry.id, origin: entry.origin, files: entry.files, at })
}

pub(crate) fn all_marks(view: &View<'_>) -> Result<Vec<Marks>> {
    let trusted = view.all(Entry::BY_STATE.is(&State::Trusted))?.into_iter();
    trusted.filter(|entry| !entry.files.is_empty()).map(|entry| marks(view, entry)).collect()
}

fn paths_of(entry: &Entry) -> impl Iterator<Item = &String> {
    entry.files.iter().map(|file| &file.path)
}

fn own_path<'a>(checkout: &Checkout, entry: EntryId, stored: &'a str) -> Result<&'a str> {
    checkout.to_own(stored).ok_or_else(|| {
        let message = format!(
            "{stored} is in another of the project's repositories; recheck {entry} there, or give \
             its paths in this one"
        );
        Error::new(Code::Conflict, message)
    })
}

fn present(checkout: &Checkout, entry: EntryId, path: &str) -> Result<FileMark> {
    let (file, is_there) = checkout.mark(path)?;
    is_there.then_some(file).ok_or_else(|| {
        let message = format!(
            "this worktree has no {path}; recheck {entry} where it is, give its right paths, or \
             retire it"
        );
        Error::new(Code::Conflict, message)
    })
}

/// An entry is found by its paths and its `when`, so the indexes follow them.
fn reindex(change: &mut Change<'_>, old: &Entry, new: &Entry) -> Result<()> {
    let is_trusted = new.state == State::Trusted;
    for corpus in [Corpus::Entries].into_iter().chain(is_trusted.then_some(Corpus::Trusted)) {
        change.unindex(corpus, &[old.id.number()], &[passage(old)])?;
        change.index(corpus, new.id.number(), 0, &passage(new))?;
    }
    consult::set_mentions(change, old, false)?;
    consult::set_mentions(change, new, is_trusted)
}

pub(crate) fn recheck(
    change: &mut Change<'_>,
    me: &Actor,
    entries: Vec<EntryId>,
    paths: &[String],
    checkout: &Checkout,
) -> Result<()> {
    for id in entries {
        let entry = change.entry(id)?;
        let own = paths_of(&entry).filter(|_| paths.is_empty());
        let own = own.map(|stored| present(checkout, id, own_path(checkout, id, stored)?));
        let marks = own.chain(paths.iter().map(|path| present(checkout, id, path)));
        let files: Vec<_> = marks.collect::<Result<_>>()?;
        if files.is_empty() && !entry.purged {
            return Err(nothing_to_recheck(id, "has no paths"));
        }
        set_files(change, me, id, files)?;
    }
    Ok(())
}

fn nothing_to_recheck(id: EntryId, lack: &str) -> Error {
    Error::new(Code::Conflict, format!("{id} {lack}, so there is nothing to recheck"))
}

pub(crate) fn set_files(
    change: &mut Change<'_>,
    me: &Actor,
    id: EntryId,
    files: Vec<FileMark>,
) -> Result<()> {
    let entry = change.entry(id)?;
    if entry.purged {
        return Err(nothing_to_recheck(id, "is purged"));
    }
    let new = Entry { files: files::for_entry(files)?, ..entry.clone() };
    if !paths_of(&entry).eq(paths_of(&new)) {
        reindex(change, &entry, &new)?;
    }
    // Where a hash is lacking, only the time says what has been rechecked.
    if new.files != entry.files || new.files.iter().any(|file| file.hash.is_none()) {
        change.put(&new)?;
        change.log(&me.label(), Action::on_entry(RECHECK, id))?;
    }
    Ok(())
}

pub(crate) fn set_when(
    change: &mut Change<'_>,
    me: &Actor,
    entries: Vec<EntryId>,
    when: &str,
) -> Result<Option<String>> {
    let (when, _) = checked_when(when, &[])?;
    for id in entries {
        let entry = change.entry(id)?;
        if entry.state == State::Retired {
            return Err(Error::new(Code::Conflict, format!("{id} is retired, which is final")));
        }
        if entry.when != when {
            let new = Entry { when: when.clone(), ..entry.clone() };
            reindex(change, &entry, &new)?;
            meaning::forget(change, id)?;
            change.put(&new)?;
            change.log(&me.label(), Action::on_entry(RECHECK, id))?;
        }
    }
    Ok(when)
}
