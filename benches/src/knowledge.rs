use crate::measure::{Timings, report, timed};
use crate::rooms::{Bench, rules_file};
use crate::words::text;
use anyhow::Result;
use relayroom_core::{Agent, knowledge::RecallRequest, mail::SearchRequest};
use serde_json::Value;

pub(crate) fn run() -> Result<()> {
    let small = Bench::new("knowledge", 1)?;
    std::fs::write(small.folder.join("rules.jsonl"), rules_file(10_000))?;
    let (imported, took) = timed(|| {
        small.folder.run(&["knowledge", "import", "rules.jsonl", "--key-file", "key", "--json"])
    })?;
    report("knowledge import, 10,000 entries", format_args!("{took:.2?}"));

    let imported: Value = serde_json::from_slice(&imported)?;
    let ids = imported["entries"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|entry| entry["id"].as_str());
    let confirm: Vec<_> =
        ["knowledge", "confirm", "--key-file", "key"].into_iter().chain(ids).collect();
    report(
        "knowledge confirm, 10,000 entries",
        format_args!("{:.2?}", timed(|| small.folder.run(&confirm))?.1),
    );

    let large = Bench::large()?;
    for (size, bench) in [("10,000", &small), ("100,000", &large)] {
        let agent = bench.agent(0)?;
        report(
            &format!("recall, {size} entries"),
            Timings::of(1_000, || Ok(agent.recall(RecallRequest::new(text(6))).wait()?))?,
        );
    }
    report(
        "relayroom recall, 100,000 entries, whole process",
        Timings::of(200, || large.folder.run(&["recall", &text(6)]))?,
    );
    let agent = large.agent(1)?;
    for words in [2, 6] {
        let search = || Ok(agent.search(SearchRequest::new(text(words))).wait()?);
        report(&format!("search, 1,000,000 messages, {words} words"), Timings::of(300, search)?);
    }
    Ok(())
}
