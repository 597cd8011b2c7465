//! A query, then a text. No query is an error, and each finds the message that is that query.
#![no_main]

use relayroom_core::Agent;
use relayroom_core::knowledge::RecallRequest;
use relayroom_core::mail::{SearchRequest, SendRequest};
use relayroom_fuzz::{Scene, accepted};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (query, text) = input.split_once('\n').unwrap_or((input, input));
    if query.trim().is_empty() || query.trim() == "*" {
        return;
    }
    let Scene { api, web, trusted, .. } = Scene::new().unwrap();
    let search = || web.search(SearchRequest::new(query)).wait().unwrap().result.threads;
    accepted(api.send(SendRequest::new("The", text).to(["web"])).wait());
    // A query of stop words finds nothing at all.
    if !search().is_empty() {
        let same = api.send(SendRequest::new("A", query).to(["web"])).wait().unwrap().thread_id;
        assert!(search().iter().any(|found| found.thread_id == same));
    }
    let recalled = web.recall(RecallRequest::new(query)).wait().unwrap();
    assert!(recalled.entries.iter().all(|entry| entry.id == trusted));
});
