//! Times, in the zone of this machine or of `TZ`. It is read when the first time is shown.

use jiff::{Timestamp, ZonedDateTime, tz::TimeZone};
use relayroom_core::Time;
use std::sync::LazyLock;

static ZONE: LazyLock<TimeZone> = LazyLock::new(|| {
    TimeZone::try_system().unwrap_or_else(|error| {
        tracing::debug!(%error, "the local time zone is unknown");
        TimeZone::UTC
    })
});

fn local(time: Time) -> ZonedDateTime {
    Timestamp::from_millisecond(time.millis())
        .unwrap_or(Timestamp::MAX)
        .to_zoned_datetime(ZONE.clone())
}

/// Such as "2027-01-31 10:30 CET".
pub(crate) fn time(time: Time) -> String {
    local(time).strftime("%Y-%m-%d %H:%M %Z").to_string()
}

pub(crate) fn time_of_day(time: Time) -> String {
    local(time).strftime("%H:%M:%S").to_string()
}
