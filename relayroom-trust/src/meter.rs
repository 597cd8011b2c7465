use std::time::{Duration, SystemTime};

/// Uses that fall within one such share of the period are remembered together.
const SLOTS: u32 = 8;

/// At most `limit` uses in any `period`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    /// Uses allowed. Zero allows none.
    pub limit: u32,
    /// The length of the sliding window.
    pub period: Duration,
}

impl Rate {
    /// At most `limit` uses in any minute.
    pub const fn per_minute(limit: u32) -> Self {
        Self { limit, period: Duration::from_secs(60) }
    }

    /// At most `limit` uses in any hour.
    pub const fn per_hour(limit: u32) -> Self {
        Self { limit, period: Duration::from_secs(60 * 60) }
    }

    /// At most `limit` uses in any 24 hours.
    pub const fn per_day(limit: u32) -> Self {
        Self { limit, period: Duration::from_secs(24 * 60 * 60) }
    }
}

/// A sliding-window rate limit whose size and cost do not depend on the limit.
///
/// Nearby uses share a slot, which expires one period after the latest of them. So the limit is
/// never exceeded in any window, and a refusal lasts at most an eighth of a period too long.
///
/// ```
/// use relayroom_trust::{Meter, Rate};
/// use std::time::{Duration, UNIX_EPOCH};
///
/// let (mut meter, rate) = (Meter::default(), Rate::per_minute(1));
/// assert_eq!(meter.spend(rate, UNIX_EPOCH), Ok(()));
/// assert_eq!(meter.spend(rate, UNIX_EPOCH), Err(UNIX_EPOCH + Duration::from_secs(60)));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Meter {
    /// The time of each slot's latest use and its number of uses, oldest first. Store these.
    pub slots: Vec<(SystemTime, u32)>,
}

impl Meter {
    /// Says whether one more use fits now, or else when it will.
    pub fn check(&self, rate: Rate, now: SystemTime) -> Result<(), SystemTime> {
        let live = self.slots.iter().filter(|(latest, _)| *latest + rate.period > now);
        let mut used: u64 = live.clone().map(|&(_, uses)| u64::from(uses)).sum();
        if used < u64::from(rate.limit) {
            return Ok(());
        }
        for &(latest, uses) in live {
            used -= u64::from(uses);
            if used < u64::from(rate.limit) {
                return Err(latest + rate.period);
            }
        }
        Err(now + rate.period)
    }

    /// How many uses count against the limit now.
    pub fn used(&self, rate: Rate, now: SystemTime) -> u32 {
        let live = self.slots.iter().filter(|(latest, _)| *latest + rate.period > now);
        live.fold(0, |used, &(_, uses)| used.saturating_add(uses))
    }

    /// Records one use, or says when one will fit.
    pub fn spend(&mut self, rate: Rate, now: SystemTime) -> Result<(), SystemTime> {
        self.check(rate, now)?;
        self.record(rate, now);
        Ok(())
    }

    /// Records one use without checking that it fits.
    pub fn record(&mut self, rate: Rate, now: SystemTime) {
        self.slots.retain(|(latest, _)| *latest + rate.period > now);
        let slot_of = |time: SystemTime| {
            let elapsed = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            elapsed.as_millis() / (rate.period / SLOTS).as_millis().max(1)
        };
        match self.slots.last_mut() {
            Some((latest, uses)) if slot_of(*latest) >= slot_of(now) => {
                *latest = now.max(*latest);
                *uses = uses.saturating_add(1);
            }
            _ => self.slots.push((now, 1)),
        }
    }
}
