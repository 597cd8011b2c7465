//! A clock that is set forward or back.

use crate::scene::*;
use relayroom_core::{RealWorld, wake::ClaimWake};

const YEAR: Duration = Duration::from_secs(365 * 86_400);

fn note(s: &Scene) -> Call<relayroom_core::Answer<Recorded>> {
    s.api.event(EventRequest { kind: "note".into(), ..EventRequest::default() })
}

on_every_store!(
    fn a_rate_limit_ends_when_its_time_has_really_passed(s: &Scene) {
        s.owner.set(Setting::EventsPerMinute, 1).wait()?;
        for jump in
            [|now| now + YEAR, |now| now - YEAR, |now| now + MINUTE, |now: Time| now - MINUTE]
        {
            note(s).wait()?;
            s.pass(MINUTE / 2);
            s.set_clock(jump(s.world.now()));
            assert_eq!(
                refused(note(s), Code::RateLimited).retry_at,
                Some(s.world.now() + MINUTE / 2)
            );
            s.pass(MINUTE / 2);
        }
    }

    fn a_clock_set_back_across_a_restart_holds_a_limit_for_one_period(s: &Scene) {
        s.owner.set(Setting::EventsPerMinute, 1).wait()?;
        note(s).wait()?;
        s.reboot(s.world.now() - YEAR);
        refused(note(s), Code::RateLimited);
        s.pass(MINUTE);
        note(s).wait()?;
    }

    fn law_10_a_block_from_the_future_lasts_one_window_from_when_it_is_seen(s: &Scene) {
        let twins = [s.trusted("Totals", "In cents."), s.trusted("totals", "in cents")];
        let today = s.world.now();
        s.set_clock(today + YEAR * 10);
        contradict(&s.web, twins[0]);
        s.set_clock(today);
        // An agent's call is enough to see it.
        s.recall("totals");
        s.pass(DAY * 29);
        for ruling in s.owner.confirm(twins.into()).wait()? {
            assert_eq!(ruling.error.unwrap().retry_at, Some(today + DAY * 30));
        }
        s.pass(DAY);
        s.owner.confirm(twins.into()).wait()?;
        assert_eq!(s.recall("totals").len(), 2);
        assert!(s.owner.project().health().wait()?.iter().all(|check| check.ok));
    }

    fn law_10_a_spell_of_a_slow_clock_ends_no_block(s: &Scene) {
        let id = s.trusted("Totals", "In cents.");
        let today = s.world.now();
        contradict(&s.web, id);
        s.set_clock(today - YEAR * 10);
        s.recall("totals");
        s.set_clock(today + DAY);
        for id in [s.candidate("totals", "in cents"), id] {
            let refusal = s.owner.confirm(vec![id]).wait()?.remove(0).error.unwrap();
            assert_eq!(refusal.retry_at, Some(today + DAY * 30));
        }
        assert!(s.owner.project().health().wait()?.iter().all(|check| check.ok));
    }

    fn a_clock_set_forward_buys_no_demotion_and_no_wake(s: &Scene) {
        s.owner.set(Setting::ContradictionsPerDay, 1).wait()?;
        s.owner.set(Setting::WakesPerHour, 1).wait()?;
        let try_both = |title| {
            s.ask(title, "x");
            (
                contradict(&s.api, s.trusted(title, "x")).applied,
                s.web.claim_wake(ClaimWake {}).wait().unwrap().ok,
            )
        };
        assert_eq!(try_both("First"), (true, true));
        s.set_clock(s.world.now() + YEAR);
        assert_eq!(try_both("Second"), (false, false));
        s.set_clock(s.world.now() - YEAR * 2);
        s.pass(DAY);
        assert_eq!(try_both("Third"), (true, true));
    }
);

#[test]
fn the_real_world_keeps_to_one_boot() {
    let [first, second] = [(); 2].map(|()| RealWorld.boot().unwrap());
    assert_eq!(first.id, second.id);
    assert!(first.at < RealWorld.now());
}
