use crate::InvalidText;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fmt, ops, str::FromStr};

/// A moment, to the millisecond. As text it is RFC 3339 in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

/// The first moment of the year 9999, so that every time has four digits for its year.
const LATEST: i64 = 253_370_764_800_000;

impl Time {
    /// The moment this many milliseconds after 1970 began, kept within the years 1970 to 9999.
    pub fn from_millis(millis: i64) -> Self {
        Self(millis.clamp(0, LATEST))
    }

    /// Milliseconds since 1970 began.
    pub const fn millis(self) -> i64 {
        self.0
    }

    /// The midnight before it, in UTC.
    pub const fn start_of_day(self) -> Self {
        Self(self.0 - self.0 % (24 * 60 * 60 * 1_000))
    }

    /// The time from `earlier` to this moment, or zero if it was not earlier.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis((self.0 - earlier.0).max(0).unsigned_abs())
    }
}

fn millis(span: Duration) -> i64 {
    span.as_millis().try_into().unwrap_or(LATEST).min(LATEST)
}

impl ops::Add<Duration> for Time {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self::from_millis(self.0 + millis(span))
    }
}

impl ops::Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self::from_millis(self.0 - millis(span))
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        Self(millis(time.duration_since(UNIX_EPOCH).unwrap_or_default()))
    }
}

impl From<Time> for SystemTime {
    fn from(time: Time) -> Self {
        UNIX_EPOCH + time.since(Time(0))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let timestamp = jiff::Timestamp::from_millisecond(self.0).map_err(|_| fmt::Error)?;
        write!(f, "{timestamp:.3}")
    }
}

impl FromStr for Time {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        let invalid = |_| InvalidText("an RFC 3339 time, such as 2027-01-31T09:30:00Z".into());
        text.parse()
            .map(|at: jiff::Timestamp| Self::from_millis(at.as_millisecond()))
            .map_err(invalid)
    }
}

serde_as_text!(Time);
column!(Time as Integer, |time| time.0, |value| value.integer().map(Time::from_millis));
