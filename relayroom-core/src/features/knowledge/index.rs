//! Entries as the text indexes know them.

use crate::base::View;
use crate::base::text::Passage;
use crate::{EntryId, Result};
use relayroom_store::records::{Entry, FileMark};

pub(crate) fn passage(entry: &Entry) -> Passage {
    passage_of(&entry.title, entry.when.as_deref(), &entry.body, &entry.files)
}

/// What an entry tells agents. Its `when` is left out, so that a new one hides no resemblance.
pub(super) fn claim(entry: &Entry) -> Passage {
    passage_of(&entry.title, None, &entry.body, &entry.files)
}

/// With its paths, so that an entry is found by the files that it is about. Its `when`
/// counts as part of its title.
pub(crate) fn passage_of(
    title: &str,
    when: Option<&str>,
    body: &str,
    files: &[FileMark],
) -> Passage {
    let title = when.map_or_else(|| title.to_owned(), |when| format!("{title}\n{when}"));
    Passage::new(&title, &files.iter().fold(body.to_owned(), |text, file| text + " " + &file.path))
}

/// The entries with these numbers, in the same order.
pub(crate) fn numbered(
    view: &View<'_>,
    numbers: impl IntoIterator<Item = u32>,
) -> Result<Vec<Entry>> {
    Ok(view.gather(
        numbers.into_iter().map(|number| Entry::KEY.within(EntryId::numbered(number)).limit(1)),
    )?)
}
