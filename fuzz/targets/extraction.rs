//! A message in a thread that is then closed. Nothing that it yields is trusted.
#![no_main]

use relayroom_core::Agent;
use relayroom_core::knowledge::RecallRequest;
use relayroom_core::mail::{CloseRequest, ReplyRequest};
use relayroom_fuzz::{Scene, accepted};

libfuzzer_sys::fuzz_target!(|body: &str| {
    let Scene { api, web, thread, .. } = Scene::new().unwrap();
    accepted(web.reply(ReplyRequest::new(thread, body)).wait());
    api.close(CloseRequest::new(thread)).wait().unwrap();
    assert_eq!(web.recall(RecallRequest::default()).wait().unwrap().entries.len(), 1);
});
