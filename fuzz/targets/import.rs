//! A file of rules. Whatever it yields can be exported, and imports again as the same entries.
#![no_main]

use relayroom_core::Agent;
use relayroom_core::knowledge::{Format, RecallRequest, Rules, export};
use relayroom_fuzz::{Scene, accepted};

libfuzzer_sys::fuzz_target!(|file: &str| {
    let Some(rules) = accepted(Rules::parse(file, None)) else { return };
    let Scene { owner, web, .. } = Scene::new().unwrap();
    let imported = owner.import(rules, || {}).wait().unwrap();
    owner.confirm(imported.iter().map(|entry| entry.id).collect()).wait().unwrap();

    let trusted =
        web.recall(RecallRequest { limit: Some(20), ..Default::default() }).wait().unwrap();
    for format in [Format::JsonLines, Format::Markdown] {
        let exported = Rules::parse(&export(&trusted.entries, format), None).unwrap();
        let again = owner.import(exported, || {}).wait().unwrap();
        assert!(again.iter().map(|it| it.id).eq(trusted.entries.iter().map(|it| it.id)));
    }
});
