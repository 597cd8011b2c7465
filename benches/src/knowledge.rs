use crate::hooks;
use crate::measure::{Timings, report, timed};
use crate::rooms::{Bench, rules_file};
use crate::words::text;
use anyhow::{Result, ensure};
use relayroom_core::knowledge::{Kind, LearnRequest, RecallRequest};
use relayroom_core::{Agent, mail::SearchRequest};
use serde_json::{Value, json};
use std::path::Path;

const HOOK_RUNS: usize = 100;
const ERROR: &str = "Error: connect ECONNREFUSED 127.0.0.1:6379";

pub(crate) fn run(model: Option<&Path>) -> Result<()> {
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

    let pitfall = LearnRequest::new(Kind::Pitfall, "Start Redis before the tests", ERROR);
    small.owner.confirm(vec![small.agent(0)?.learn(pitfall).wait()?.id]).wait()?;
    server_and_hooks(&small, "by words")?;
    if let Some(model) = model {
        let (_, took) = timed(|| small.folder.install_model(model))?;
        report("model install, embedding 10,000 entries", format_args!("{took:.2?}"));
        server_and_hooks(&small, "with the model")?;
    }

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

fn server_and_hooks(bench: &Bench, how: &str) -> Result<()> {
    let mut server = bench.folder.stdio(0)?;
    let mut recall = || {
        let result =
            server.call("recall", json!({ "query": format!("how is the {}", text(4)) }))?;
        ensure!(result.get("error").is_none(), "{result}");
        Ok(())
    };
    report(
        &format!("a server's first recall, {how}"),
        format_args!("{:.2?}", timed(&mut recall)?.1),
    );
    report(&format!("a running server's recall, {how}"), Timings::of(1_000, recall)?);

    let log = megabyte_of_output();
    let task = format!("Start Redis before the tests, and then mend the {}", text(12));
    for (what, input, speaks) in [
        ("a failure's hook, 1 MB", hooks::failure("npm test", &log), true),
        ("a success's hook, 1 MB", hooks::success("npm test", &log), false),
        ("a prompt's hook", hooks::prompt(&task), true),
        ("a hook with nothing to match", json!({ "hook_event_name": "PostToolUse" }), false),
    ] {
        let once = |_| {
            let (said, took) = hooks::run(&bench.folder, input.clone())?;
            ensure!(said.contains("Start Redis") == speaks, "{what} said {said:?}");
            Ok(took)
        };
        report(&format!("{what}, {how}"), (0..HOOK_RUNS).map(once).collect::<Result<Timings>>()?);
    }
    Ok(())
}

/// A test run's log, with an error in the middle.
fn megabyte_of_output() -> String {
    let mut half = String::new();
    while half.len() < 500_000 {
        half += &format!("test {} ... ok\n[{}] INFO {}\n", text(3), half.len(), text(8));
    }
    format!("{half}{ERROR}\n{half}")
}
