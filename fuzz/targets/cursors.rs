//! Any cursor, given to every listing. It is refused, or the pages from there on fit and end.
#![no_main]

use relayroom_core::agent::{CallOptions, Request};
use relayroom_core::knowledge::{Kind, LearnRequest, RecallRequest};
use relayroom_core::mail::*;
use relayroom_core::{Agent, Result, roster::RosterRequest};
use relayroom_fuzz::{Scene, accepted};
use std::sync::LazyLock;

const PAGE_BYTES: usize = 4_000;

fn with_long_texts() -> Result<Scene> {
    let (scene, long) = (Scene::new()?, "cents é\"🦀 ".repeat(350));
    scene.api.reply(ReplyRequest::new(scene.thread, &long)).wait()?;
    let entry = scene.api.learn(LearnRequest::new(Kind::Fact, "Long", long)).wait()?.id;
    scene.owner.confirm(vec![entry]).wait()?;
    Ok(scene)
}

static SCENE: LazyLock<Scene> = LazyLock::new(|| with_long_texts().unwrap());

libfuzzer_sys::fuzz_target!(|start: &str| {
    let listings: [fn(Option<String>) -> Request; 7] = [
        |cursor| RosterRequest { cursor }.into(),
        |cursor| InboxRequest { cursor, limit: Some(1), ..Default::default() }.into(),
        |cursor| ThreadsRequest { cursor, ..Default::default() }.into(),
        |cursor| ShowRequest { cursor, ..ShowRequest::new(SCENE.thread) }.into(),
        |cursor| SearchRequest { cursor, ..SearchRequest::new("cents") }.into(),
        |cursor| RecallRequest { cursor, ..RecallRequest::new("cents") }.into(),
        |cursor| RecallRequest { cursor, ..Default::default() }.into(),
    ];
    let options = CallOptions { max_bytes: Some(PAGE_BYTES), ..CallOptions::default() };
    for listing in listings {
        let page = |cursor: &str| SCENE.web.perform(listing(Some(cursor.into())), options).wait();
        let pages = std::iter::successors(accepted(page(start)), |last| {
            serde_json::json!(last)["nextCursor"].as_str().map(|next| page(next).unwrap())
        });
        for (number, page) in pages.enumerate() {
            assert!(number < 20);
            assert!(serde_json::to_vec(&page).unwrap().len() <= PAGE_BYTES);
        }
    }
});
