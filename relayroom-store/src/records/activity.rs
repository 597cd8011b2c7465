use super::{Tallies, Usage};
use crate::Time;
use serde::{Deserialize, Serialize};
use std::ops::{Add, Sub};

table! {
    /// A project's totals as a day began. Two such rows say what happened between them, so a chart
    /// costs nothing per message.
    Day in "days", wide: false {
        /// Midnight, in UTC.
        start: Time,
        /// Everything before it.
        before: Totals,
    }
    KEY(start: Time);
}

/// How much has happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Totals {
    /// Messages.
    pub messages: u32,
    /// Events.
    pub events: u32,
    /// Model tokens.
    pub usage: TokenUse,
    /// Entries written.
    pub written: u32,
    /// Promotions.
    pub promoted: u32,
    /// Recalls with a query.
    pub asked: u32,
    /// Those that found something.
    pub found: u32,
}

/// Model tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TokenUse {
    /// Input that did not come from a cache.
    pub input: u64,
    /// Output.
    pub output: u64,
    /// Input read from or written to a cache.
    pub cache: u64,
}

json_columns!(Totals, TokenUse);

impl Tallies {
    /// Everything so far.
    pub fn totals(&self) -> Totals {
        let Self { messages, events, usage, entries: written, learning, .. } = *self;
        Totals {
            messages,
            events,
            usage,
            written,
            promoted: learning.promoted,
            asked: learning.asked,
            found: learning.found,
        }
    }
}

impl TokenUse {
    /// All three kinds together.
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output).saturating_add(self.cache)
    }

    fn combine(self, other: Self, with: fn(u64, u64) -> u64) -> Self {
        Self {
            input: with(self.input, other.input),
            output: with(self.output, other.output),
            cache: with(self.cache, other.cache),
        }
    }
}

impl From<&Usage> for TokenUse {
    fn from(usage: &Usage) -> Self {
        Self { input: usage.input_tokens, output: usage.output_tokens, cache: usage.cache_tokens }
    }
}

impl Add for TokenUse {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, u64::saturating_add)
    }
}

impl Sub for TokenUse {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        self.combine(earlier, u64::saturating_sub)
    }
}

impl Sub for Totals {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            messages: self.messages - earlier.messages,
            events: self.events - earlier.events,
            usage: self.usage - earlier.usage,
            written: self.written - earlier.written,
            promoted: self.promoted - earlier.promoted,
            asked: self.asked - earlier.asked,
            found: self.found - earlier.found,
        }
    }
}
