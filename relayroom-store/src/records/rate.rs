use super::Setting;
use crate::Time;
use crate::column::{from_json, to_json};

table! {
    /// Recent uses of something that is rate-limited.
    RateMeter in "meters", wide: false {
        /// A part's name, or empty for the whole project.
        holder: String,
        /// The setting that holds the limit.
        setting: Setting,
        /// The uses.
        uses: Uses,
    }
    KEY(holder: String, setting: Setting);
}

/// A [`Meter`](relayroom_trust::Meter) at rest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Uses {
    /// Its slots.
    pub slots: Vec<(Time, u32)>,
    /// The clock that their times are by.
    pub boot: Option<Boot>,
}

/// One run of one machine. Comparing two readings shows how far its clock was set between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Boot {
    /// Tells it from every other.
    pub id: u32,
    /// When it began: the time now, less the time that has really passed since.
    pub at: Time,
}

/// Every send writes one, so its times are numbers and its fields have no names.
type StoredUses = (Vec<(i64, u32)>, Option<(u32, i64)>);

column!(
    Uses as Text,
    |uses| {
        let slots = uses.slots.iter().map(|&(at, count)| (at.millis(), count)).collect();
        let stored: StoredUses = (slots, uses.boot.map(|boot| (boot.id, boot.at.millis())));
        to_json(&stored).into()
    },
    |value| {
        let (slots, boot): StoredUses = from_json(&value)?;
        Some(Uses {
            slots: slots.into_iter().map(|(at, count)| (Time::from_millis(at), count)).collect(),
            boot: boot.map(|(id, at)| Boot { id, at: Time::from_millis(at) }),
        })
    }
);
