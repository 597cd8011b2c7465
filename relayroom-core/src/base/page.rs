//! Keeping a result within a size, and saying where the next one starts.

use crate::{Error, Result};
use serde::Serialize;
use std::io;

/// A page always takes this much of a text that it splits, so paging always gets somewhere.
const MIN_PIECE: usize = 256;

/// The most bytes in a list that lies within one item of a page, such as a thread's participants.
const MAX_INNER_LIST: usize = 3_000;

/// The bytes of JSON that a result may still use.
#[derive(Clone, Copy)]
pub(crate) struct Page {
    left: Option<usize>,
}

impl Page {
    pub(crate) fn new(bytes: Option<usize>) -> Self {
        Self { left: bytes }
    }

    /// Whether the result has a size to keep to.
    pub(crate) fn is_bounded(self) -> bool {
        self.left.is_some()
    }

    /// Cuts a list within an item, so that the item fits on a page. Says whether it had to.
    pub(crate) fn shorten<T: Serialize>(self, list: &mut Vec<T>) -> bool {
        let mut room = Self::new(self.left.map(|_| MAX_INNER_LIST));
        let overflow = list.iter().position(|item| !room.take(item));
        list.truncate(overflow.unwrap_or(usize::MAX));
        overflow.is_some()
    }

    /// Makes room for something that must be there.
    pub(crate) fn reserve(&mut self, value: &impl Serialize) {
        self.left = self.left.map(|left| left.saturating_sub(json_len(value) + 1));
    }

    /// Makes room for `value` if it fits.
    pub(crate) fn take(&mut self, value: &impl Serialize) -> bool {
        self.take_bytes(|| json_len(value))
    }

    /// Like [`take`](Self::take), for a value whose size is known without writing it.
    pub(crate) fn take_bytes(&mut self, size: impl FnOnce() -> usize) -> bool {
        let Some(left) = &mut self.left else { return true };
        left.checked_sub(size() + 1).map(|rest| *left = rest).is_some()
    }

    /// The first items that fit, up to `limit`, and whether any were left out.
    pub(crate) fn fill<T: Serialize>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        limit: usize,
    ) -> (Vec<T>, bool) {
        let mut taken = Vec::new();
        for item in items {
            if taken.len() == limit || !(self.take(&item) || taken.is_empty()) {
                return (taken, true);
            }
            taken.push(item);
        }
        (taken, false)
    }

    /// Fits the text of `item`, from the byte `offset` on, and says what became of it. Only the
    /// first item of a page is split; a later one that does not fit waits for the next page.
    pub(crate) fn place<T: Split>(
        &mut self,
        item: &mut T,
        offset: usize,
        first: bool,
    ) -> Result<Placed> {
        let (text, piece) = item.text();
        if !text.is_char_boundary(offset) {
            return Err(Cursor::invalid());
        }
        if offset > 0 {
            piece.offset = Some(text[..offset].chars().count());
            text.drain(..offset);
        }
        if self.take(item) {
            return Ok(Placed::Whole);
        } else if !first {
            return Ok(Placed::Not);
        }
        let (text, piece) = item.text();
        let mut rest = std::mem::take(text);
        *piece = Piece { offset: piece.offset.or(Some(0)), more: true };
        self.reserve(item);

        let mut left = self.left.unwrap_or(usize::MAX).max(MIN_PIECE);
        let overflows = |&(_, c): &(usize, char)| {
            left.checked_sub(json_len(&c) - 2).map(|it| left = it).is_none()
        };
        let end = rest.char_indices().find(overflows).map(|(end, _)| end);
        self.left = Some(0);
        rest.truncate(end.unwrap_or(rest.len()));
        let (text, piece) = item.text();
        (*text, piece.more) = (rest, end.is_some());
        Ok(end.map_or(Placed::Whole, |end| Placed::Until(offset + end)))
    }
}

/// An item whose text may be split over pages.
pub(crate) trait Split: Serialize {
    fn text(&mut self) -> (&mut String, &mut Piece);
}

pub(crate) enum Placed {
    Whole,
    /// Up to this byte of the whole text.
    Until(usize),
    Not,
}

/// Which piece of a body this is, when a body is split over pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Piece {
    /// How many characters of the body come before this piece.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<usize>,
    /// Whether the body goes on in the next page.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
}

/// At least the bytes that a text takes between its quotes.
pub(crate) fn escaped_len(text: &str) -> usize {
    let extra = |&byte: &u8| {
        u8::from(matches!(byte, b'"' | b'\\' | ..0x20)) + 4 * u8::from(byte < 0x20 && byte != b'\n')
    };
    // Summed in bytes, a chunk at a time, so that it compiles to vector instructions.
    let extras = text
        .as_bytes()
        .chunks(48)
        .map(|chunk| usize::from(chunk.iter().map(extra).fold(0, u8::wrapping_add)));
    text.len() + extras.sum::<usize>()
}

pub(crate) fn json_len(value: &impl Serialize) -> usize {
    struct Counter(usize);
    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).expect("results hold only maps with text keys");
    counter.0
}

/// Where a listing goes on. As text it starts with a letter for its listing, so that one from
/// another is refused.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    pub(crate) position: u32,
    /// Bytes of that item's text that were already given.
    pub(crate) offset: usize,
}

impl Cursor {
    pub(crate) fn at(position: u32) -> Self {
        Self { position, offset: 0 }
    }

    pub(crate) fn parse(listing: char, text: Option<&str>) -> Result<Option<Self>> {
        let parse = |text: &str| {
            let rest = text.strip_prefix(listing)?;
            let (position, offset) = rest.split_once('.').unwrap_or((rest, "0"));
            Some(Self { position: position.parse().ok()?, offset: offset.parse().ok()? })
        };
        text.filter(|text| !text.is_empty())
            .map(|text| parse(text).ok_or_else(Self::invalid))
            .transpose()
    }

    pub(crate) fn text(self, listing: char) -> String {
        match self.offset {
            0 => format!("{listing}{}", self.position),
            offset => format!("{listing}{}.{offset}", self.position),
        }
    }

    fn invalid() -> Error {
        Error::invalid(
            "this cursor is not from this listing; pass its last nextCursor, or none to start \
             again",
        )
    }
}
