//! The entries in a conversation's history. A fork has another id and often another part, so the
//! room cannot know that it was given them.

use super::text::STOP_RELYING;
use relayroom_core::knowledge::Inheritance;
use relayroom_core::{Agent, EntryId, Error, Result};
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::{fs::File, path::Path};

const ID_PREFIX: &str = "kno_";

/// Makes retractions follow the entries that the transcript names.
pub(super) fn inherit(transcript: &Path, agent: &dyn Agent) -> Result<()> {
    let file = File::open(transcript)
        .map_err(|error| Error::invalid(format!("cannot read {transcript:?}: {error}")))?;
    let entries = Vec::from_iter(relied_on(BufReader::new(file)));
    for some in entries.chunks(Inheritance::MAX_ENTRIES) {
        agent.inherit(Inheritance { entries: some.into() }).wait()?;
    }
    Ok(())
}

/// The entries that it names, except those that it last names in a hook's retraction.
fn relied_on(transcript: impl BufRead) -> BTreeSet<EntryId> {
    let mut entries = BTreeSet::new();
    for line in transcript.split(b'\n').map_while(std::io::Result::ok) {
        let line = String::from_utf8_lossy(&line);
        for (start, _) in line.match_indices(ID_PREFIX) {
            let (before, rest) = line.split_at(start);
            let word = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
            let Some(id) = word.and_then(|word| word.parse().ok()) else { continue };
            if before.trim_end().ends_with(STOP_RELYING) {
                entries.remove(&id);
            } else {
                entries.insert(id);
            }
        }
    }
    entries
}
