//! Each tool's median through each interface. The new room has the large one's parts and just
//! enough mail to fill a page, so that the results are the same size and only the room's differs.

use crate::http::runtime;
use crate::measure::{Timings, timed};
use crate::rooms::{Bench, LARGE_PARTS};
use crate::words::text;
use anyhow::{Context, Result, ensure};
use relayroom_core::Agent;
use relayroom_core::knowledge::RecallRequest;
use relayroom_core::mail::{SendRequest, ShowRequest};
use serde_json::{Value, json};

const TOOLS: [&str; 15] = [
    "whoami",
    "roster",
    "note",
    "send",
    "reply",
    "inbox",
    "ack",
    "threads",
    "show",
    "close",
    "search",
    "event",
    "learn",
    "recall",
    "recall_used",
];
const INTERFACES: [&str; 4] = ["library", "stdio", "HTTP", "CLI"];
const RUNS: usize = 80;

/// One call by `p0`, as a tool's arguments and as a command's. Setting it up is not timed.
fn prepare(bench: &Bench, tool: &str) -> Result<(Value, Vec<String>)> {
    let me = bench.agent(0)?;
    let title = text(6);
    let body = text(60);
    let thread = || {
        let id = bench.agent(1)?.send(SendRequest::new(&title, &body).to(["p0"])).wait()?.thread_id;
        me.show(ShowRequest::new(id)).wait()?;
        anyhow::Ok(id.to_string())
    };
    let call = |arguments, words: &[&str]| {
        Ok((
            arguments,
            [tool, "--part", "p0", "--json"].iter().chain(words).map(ToString::to_string).collect(),
        ))
    };
    match tool {
        "note" => call(json!({ "text": body }), &[&body]),
        "send" => call(
            json!({ "to": ["p2"], "subject": title, "body": body }),
            &["--to", "p2", "--subject", &title, &body],
        ),
        "reply" => {
            thread().and_then(|id| call(json!({ "threadId": id, "body": body }), &[&id, &body]))
        }
        "ack" | "show" | "close" => thread().and_then(|id| call(json!({ "threadId": id }), &[&id])),
        "search" => Ok(text(2)).and_then(|query| call(json!({ "query": query }), &[&query])),
        "recall" => call(json!({ "query": title }), &[&title]),
        "event" => call(
            json!({ "type": "note", "detail": { "message": title } }),
            &["note", "--detail", &json!({ "message": title }).to_string()],
        ),
        "learn" => call(
            json!({ "kind": "fact", "title": title, "body": body }),
            &["--kind", "fact", "--title", &title, &body],
        ),
        "recall_used" => {
            let recalled = me.recall(RecallRequest::default()).wait()?;
            let query = recalled.query_id.to_string();
            let entry = recalled.entries[0].id.to_string();
            call(json!({ "queryId": query, "knowledgeId": entry }), &[&query, &entry])
        }
        _ => call(json!({}), &[]),
    }
}

/// Medians by tool, then by interface.
fn measure(bench: &Bench) -> Result<Vec<Vec<f64>>> {
    let agent = bench.agent(0)?;
    let mut stdio = bench.folder.stdio(0)?;
    let token = bench.token(0)?;
    let hub = bench.folder.serve()?;
    let runtime = runtime()?;
    let mut median = |tool: &str, interface| {
        let mut http = runtime.block_on(hub.connect())?;
        let definition = relayroom_mcp::tools::find(tool).context("no such tool")?;
        let mut once = |_| {
            let (arguments, words) = prepare(bench, tool)?;
            let (request, _) = definition.request(rmcp::model::object(arguments.clone()))?;
            let ((), took) = timed(|| match interface {
                "library" => Ok(agent.perform(request, Default::default()).wait().map(drop)?),
                "stdio" => {
                    let result = stdio.call(tool, arguments)?;
                    ensure!(result.get("error").is_none(), "{result}");
                    Ok(())
                }
                "HTTP" => runtime.block_on(http.call(&token, tool, &arguments)).map(drop),
                _ => bench
                    .folder
                    .run(&words.iter().map(String::as_str).collect::<Vec<_>>())
                    .map(drop),
            })?;
            Ok(took)
        };
        anyhow::Ok((0..RUNS).map(&mut once).collect::<Result<Timings>>()?.median())
    };
    TOOLS
        .iter()
        .map(|tool| INTERFACES.iter().map(|&interface| median(tool, interface)).collect())
        .collect()
}

pub(crate) fn run() -> Result<()> {
    let new = Bench::new("tools", LARGE_PARTS)?;
    new.owner.confirm(new.import(20)?).wait()?;
    for _ in 0..60 {
        new.agent(1)?.send(SendRequest::new(text(6), text(60)).to(["p0"])).wait()?;
    }
    let new = measure(&new)?;
    let large = measure(&Bench::large()?)?;

    println!("\nMedian ms in a new room, and how many times that in the large one\n");
    println!("| Tool | {} |\n|{}", INTERFACES.join(" | "), " --- |".repeat(INTERFACES.len() + 1));
    for ((tool, new), large) in TOOLS.iter().zip(new).zip(large) {
        let cells: Vec<_> = new
            .iter()
            .zip(large)
            .map(|(new, large)| format!("{new:.3} × {:.1}", large / new))
            .collect();
        println!("| `{tool}` | {} |", cells.join(" | "));
    }
    println!();
    Ok(())
}
