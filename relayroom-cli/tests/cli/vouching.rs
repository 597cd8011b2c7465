//! What members are shown before and after they vouch, and how they settle disputes.

use crate::sandbox::*;

/// Trusted entries, in a room where every report by an agent is past its limit.
fn disputable<const N: usize>(s: &Sandbox, titles: [&str; N]) -> [String; N] {
    s.as_owner(&["config", "set", "contradictions-per-day", "0"]);
    titles.map(|title| {
        let id = s.learn(title, "Some rule.");
        s.as_owner(&["knowledge", "confirm", &id]);
        id
    })
}

fn report(id: &str) -> Value {
    json!({ "contradicts": id, "message": "CANARY" })
}

#[test]
fn paths_disputes_and_revisions_read_well() {
    pinned("vouching", &Sandbox::new().transcript(include_str!("transcripts/vouching.txt")));
}

#[test]
fn a_dispute_goes_through_a_hub_without_the_reporters_words() {
    let s = Sandbox::new();
    let [id] = disputable(&s, ["Totals"]);
    let (web, api) = (s.token("web"), s.token("api"));
    let hub = s.serve();
    let event = hub.call(&web, "event", json!({ "type": "error", "detail": report(&id) }));
    assert_eq!(event["contradiction"]["disputed"], true);

    let by_tool = || hub.call(&api, "recall", json!({ "query": "totals" }));
    let by_command = json_of(&mut s.remote(&hub, &api, &["recall", "totals", "--json"]));
    for recalled in [by_tool(), by_command] {
        assert_eq!(recalled["entries"][0]["disputed"], true);
        assert!(!recalled.to_string().contains("CANARY"));
    }
    s.as_owner(&["knowledge", "clear-dispute", &id]);
    let entry = by_tool()["entries"][0].take();
    assert_eq!((text(&entry["id"]), entry.get("disputed")), (&*id, None));
}

#[test]
#[ignore = "needs tmux"]
fn review_starts_with_disputes_and_settles_each_with_one_key() {
    let s = Sandbox::new();
    let ids = disputable(&s, ["Kept", "Wrong"]);
    for id in &ids {
        s.json(&["event", "error", "--detail", &report(id).to_string()]);
    }
    s.learn("Waits", "Another rule.");
    let terminal = s.terminal("relayroom review --key-file ../key; cat");
    for (prompt, key) in [("[x] contradict", "x"), ("2 left", "k"), ("[c] confirm", "nq")] {
        terminal.wait_for(prompt);
        terminal.type_keys(key);
    }
    terminal.wait_for("for a person: 1 contradicted entry, 1 candidate");
    let [kept, wrong] = ids.map(|id| s.as_owner(&["knowledge", "show", &id]));
    assert_eq!((text(&kept["state"]), &kept["disputes"]), ("trusted", &json!([])));
    assert!(text(&wrong["block"]["evidence"]).contains("CANARY"));
}
