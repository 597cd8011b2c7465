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
