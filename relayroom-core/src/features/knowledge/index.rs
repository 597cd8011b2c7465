//! Entries as the text indexes know them.

use crate::base::View;
use crate::base::text::Passage;
use crate::{EntryId, Result};
use relayroom_store::records::{Entry, FileMark};

pub(crate) fn passage(entry: &Entry) -> Passage {
    passage_of(&entry.title, &entry.body, &entry.files)
}

/// With its paths, so that an entry is found by the files that it is about.
pub(crate) fn passage_of(title: &str, body: &str, files: &[FileMark]) -> Passage {
    Passage::new(title, &files.iter().fold(body.to_owned(), |text, file| text + " " + &file.path))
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
