//! The trust engine alone: no room, no storage, and a clock that the caller holds.
//!
//! `cargo run -p relayroom-examples --example trust_engine`

use relayroom_trust::{Budgets, Decision, History, Policy, Support, Witness};
use std::time::SystemTime;

fn main() {
    let (policy, mut now) = (Policy::default(), SystemTime::now());
    let mut entry = History::new();
    let mut step = |what: &str, now, ask: &dyn Fn(&mut History) -> Decision| {
        let reason = ask(&mut entry).reason;
        println!("{what}: {reason}. It needs {}.", entry.needs(&policy, now));
    };

    step("CI passes", now, &|entry| entry.support(Support::check("unit", true), &policy, now));
    step("CI passes again", now, &|entry| {
        entry.support(Support::check("unit", true), &policy, now)
    });
    step("A reviewer agrees", now, &|entry| {
        entry.support(Support::member("reviewer"), &policy, now)
    });
    step("An agent sees it fail", now, &|entry| {
        entry.contradict(
            Witness::Part("api".into()),
            "totals came in dollars",
            &mut Budgets::default(),
            &policy,
            now,
        )
    });
    step("The owner insists", now, &|entry| entry.confirm("owner", now));
    now += policy.window;
    step("Thirty days later", now, &|entry| entry.confirm("owner", now));
}
