//! Ids are a record's number within its project, followed by random bits.
//!
//! So they sort by age and append to an index, yet a mistyped one, or one from another project,
//! names nothing.

use crate::InvalidText;
use std::{fmt, str::FromStr};

const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const MAX_DIGITS: usize = 12;
const RANDOM_BITS: u32 = 30;

fn write_id(prefix: &str, mut bits: i64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut digits = [0; MAX_DIGITS];
    for digit in digits.iter_mut().rev() {
        *digit = DIGITS[(bits & 31) as usize];
        bits >>= 5;
    }
    f.write_str(prefix)?;
    f.write_str(str::from_utf8(&digits).map_err(|_| fmt::Error)?.trim_start_matches('0'))
}

fn parse_id(prefix: &str, text: &str) -> Option<i64> {
    let digits = text.strip_prefix(prefix)?;
    if digits.is_empty() || digits.len() > MAX_DIGITS || digits.starts_with('0') {
        return None;
    }
    digits.bytes().try_fold(0, |bits, digit| {
        Some(bits << 5 | DIGITS.iter().position(|&known| known == digit)? as i64)
    })
}

macro_rules! ids {
    ($($name:ident = $prefix:literal, $of:literal;)+) => {$(
        #[doc = concat!("The id of ", $of, ". As text it starts with `", $prefix, "`.")]
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(i64);

        impl $name {
            /// The id of the record with this number, which must be from 1 to 2³⁰ − 1.
            pub const fn new(number: u32, random: u64) -> Self {
                Self::from_bits((number as u64) << RANDOM_BITS | random & ((1 << RANDOM_BITS) - 1))
            }

            /// The id made of the low 60 of these bits.
            pub const fn from_bits(bits: u64) -> Self {
                Self((bits & ((1 << (5 * MAX_DIGITS)) - 1)) as i64)
            }

            /// The record's number.
            pub const fn number(self) -> u32 {
                (self.0 >> RANDOM_BITS) as u32
            }

            /// The range that holds the id of the record with this number, and no other.
            pub const fn numbered(number: u32) -> std::ops::RangeInclusive<Self> {
                Self::new(number, 0)..=Self::new(number, u64::MAX)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write_id($prefix, self.0, f)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl FromStr for $name {
            type Err = InvalidText;

            fn from_str(text: &str) -> Result<Self, InvalidText> {
                let form = concat!("the id of ", $of, ", which starts with ", $prefix);
                parse_id($prefix, text.trim()).map(Self).ok_or_else(|| InvalidText(form.into()))
            }
        }

        serde_as_text!($name);
        column!($name as Integer, |id| id.0, |value| value.integer().map($name));
    )+};
}

ids! {
    ProjectId = "prj_", "a project";
    ThreadId = "thr_", "a thread";
    MessageId = "msg_", "a message";
    EntryId = "kno_", "a knowledge entry";
    SignalId = "sig_", "a signal";
    RecallId = "qry_", "a recall";
    EventId = "evt_", "an event";
    ProposalId = "prp_", "a proposal";
    CiKeyId = "cik_", "a CI key";
}

impl ProjectId {
    /// The scope of what belongs to the room and to no project: its list of projects.
    pub const ROOM: Self = Self(0);
}
