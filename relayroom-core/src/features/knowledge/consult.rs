//! Trusted entries that come unasked, because an agent has used a file that they are about.

use super::given::Conversation;
use super::trusted::TrustedEntry;
use crate::base::page::{Page, Placed};
use crate::base::{Actor, Change, View};
use crate::features::files::{covers, is_glob, stored_path};
use crate::{EntryId, Name, Result, limits};
use relayroom_store::records::{Entry, Handout, Mention};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Only this many of the newest entries about one path come unasked.
const MAX_PER_PATH: usize = 100;
/// A glob is also mentioned behind a prefix that no path has, so one read finds them all.
const GLOB_KEYS: Range<&str> = "/*/".."/*0";

/// Asks for the trusted entries about some files that a conversation has not been given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConsultRequest {
    /// Any text that tells the conversation from the part's others.
    pub conversation: String,
    /// At most 20 files, each from the top of the repository.
    pub paths: Vec<String>,
}

/// The result of a [`ConsultRequest`]. Retractions follow these entries as they do a recall's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Consulted {
    /// Each entry, with the file or folder for which it is given.
    pub entries: Vec<(String, TrustedEntry)>,
    /// How many did not fit. They come when the file is next used.
    pub more: usize,
}

/// The newest trusted entries about each of these files, each folder above one, and each glob that
/// covers one.
pub(super) fn mentions(view: &View<'_>, files: &[String]) -> Result<Vec<Mention>> {
    let mut paths = BTreeSet::new();
    for file in files {
        let path = stored_path(file)?;
        paths.extend(path.match_indices('/').map(|(end, _)| path[..end].to_owned()));
        paths.insert(path);
    }
    let newest = |path| Mention::KEY.is(path).descending().limit(MAX_PER_PATH);
    let mut mentions = matching_globs(view, files)?;
    mentions.extend(view.gather(paths.iter().map(newest))?);
    Ok(mentions)
}

pub(crate) fn due(
    view: &View<'_>,
    part: &Name,
    request: &ConsultRequest,
) -> Result<BTreeMap<EntryId, String>> {
    limits::at_most("paths", request.paths.len(), limits::LIST_ITEMS, "items")?;
    let mentions = mentions(view, &request.paths)?;
    let mut due: BTreeMap<_, _> = mentions.into_iter().map(|it| (it.entry, it.path)).collect();
    let conversation = Conversation::new(&request.conversation);
    for handout in view.gather(due.keys().map(|entry| Handout::KEY.is(entry).is(part)))? {
        if conversation.has(&handout, true) {
            due.remove(&handout.entry);
        }
    }
    Ok(due)
}

fn matching_globs(view: &View<'_>, files: &[String]) -> Result<Vec<Mention>> {
    let paths = files.iter().map(|file| stored_path(file)).collect::<Result<Vec<_>>>()?;
    let globs =
        view.all(Mention::KEY.within(GLOB_KEYS.start.to_owned()..GLOB_KEYS.end.to_owned()))?;
    let mut matching = Vec::new();
    for mentions in globs.chunk_by(|a, b| a.path == b.path) {
        let glob = &mentions[0].path[GLOB_KEYS.start.len()..];
        if paths.iter().any(|path| covers(glob, path)) {
            let newest = mentions.iter().rev().take(MAX_PER_PATH);
            matching.extend(newest.map(|it| Mention { path: glob.into(), entry: it.entry }));
        }
    }
    Ok(matching)
}

pub(crate) fn consult(
    change: &Change<'_>,
    me: &Actor,
    request: &ConsultRequest,
    mut page: Page,
) -> Result<Consulted> {
    let (due, mut entries) = (due(change, &me.part, request)?, Vec::new());
    for (&id, path) in due.iter().rev() {
        let mut entry = TrustedEntry::with_files(change.entry(id)?);
        page.reserve(path);
        match page.place(&mut entry, 0, entries.is_empty())? {
            Placed::Whole | Placed::Until(_) => entries.push((path.clone(), entry)),
            Placed::Not => break,
        }
    }

    let given: Vec<_> = entries.iter().map(|(_, entry)| entry.id).collect();
    Conversation::new(&request.conversation).note_given(change, me, &given, true)?;
    Ok(Consulted { more: due.len() - entries.len(), entries })
}

/// The entry has become trusted, or has stopped being so. Only trusted ones are ever mentioned.
pub(super) fn set_mentions(change: &Change<'_>, entry: &Entry, is_trusted: bool) -> Result<()> {
    let paths = entry.files.iter().map(|file| file.path.clone());
    let globs = paths.clone().filter(|path| is_glob(path));
    let mut keys = paths.chain(globs.map(|glob| format!("{}{glob}", GLOB_KEYS.start)));
    keys.try_for_each(|path| match is_trusted {
        true => change.put(&Mention { path, entry: entry.id }),
        false => change.delete(Mention::KEY.is(&path).is(&entry.id)),
    })
}
