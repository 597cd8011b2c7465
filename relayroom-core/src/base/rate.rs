//! Rate limits. They go by the time that has really passed, whatever is done to the clock.

use crate::base::change::Change;
use crate::base::view::View;
use crate::{Code, Error, Result, Time};
use relayroom_store::records::{RateMeter, Setting, Uses};
use relayroom_trust::Meter;
use std::time::Duration;

/// Two readings of when a machine started differ a little even if nobody set its clock.
const JITTER: Duration = Duration::from_secs(1);
/// How far another machine's clock may be ahead.
pub(crate) const SKEW: Duration = Duration::from_secs(300);

impl View<'_> {
    pub(crate) fn meter(&self, holder: &str, setting: Setting) -> Result<Meter> {
        let stored = self.first(RateMeter::KEY.is(&holder.to_owned()).is(&setting))?;
        Ok(stored.map(|it| self.to_meter(&it.uses)).unwrap_or_default())
    }

    /// The uses, with their times as the clock would give them now.
    pub(crate) fn to_meter(&self, uses: &Uses) -> Meter {
        let boot = uses.slots.first().and_then(|_| self.world.boot());
        let by_this_clock = |at: Time| match (uses.boot, boot) {
            (Some(then), Some(now)) if then.id == now.id => {
                let (forward, back) = (now.at.since(then.at), then.at.since(now.at));
                if forward + back < JITTER { at } else { at + forward - back }
            }
            // The clock was set back across a restart, and the use came before that restart.
            _ if at > self.now + SKEW => boot.map_or_else(Time::default, |boot| boot.at),
            _ => at,
        };
        let slots = uses.slots.iter().map(|&(at, count)| (by_this_clock(at).into(), count));
        Meter { slots: slots.collect() }
    }

    pub(crate) fn to_uses(&self, meter: Meter) -> Uses {
        let slots = meter.slots.into_iter().map(|(at, count)| (at.into(), count)).collect();
        Uses { slots, boot: self.world.boot() }
    }
}

impl Change<'_> {
    pub(crate) fn put_meter(&self, holder: &str, setting: Setting, meter: Meter) -> Result<()> {
        self.put(&RateMeter { holder: holder.into(), setting, uses: self.to_uses(meter) })
    }

    /// Uses up one of the holder's allowance, or refuses.
    pub(crate) fn spend(&self, holder: &str, setting: Setting) -> Result<()> {
        let (mut meter, rate) = (self.meter(holder, setting)?, self.rate(setting));
        match (meter.spend(rate, self.now.into()).map_err(Time::from), rate.limit) {
            (Ok(()), _) => self.put_meter(holder, setting, meter),
            (Err(_), 0) => {
                let message = format!("an owner has turned this off: {setting} = 0");
                Err(Error::new(Code::RateLimited, message))
            }
            (Err(retry_at), limit) => {
                let message = format!(
                    "{holder} has reached its limit, {setting} = {limit}; try again at {retry_at}"
                );
                Err(Error::new(Code::RateLimited, message).until(retry_at))
            }
        }
    }
}
