//! One hub and then two, on the PostgreSQL that `.ci/postgres` provides.

use crate::http::{Server, runtime};
use crate::hub::{PARTS, load, per_second};
use crate::measure::{Timings, report, timed};
use crate::rooms::Bench;
use crate::words::text;
use anyhow::{Context, Result};
use serde_json::json;
use std::sync::Arc;
use std::time::{Duration, Instant};

fn new_url() -> Result<String> {
    let database = std::env::var("TEST_POSTGRES").context("run this under .ci/postgres")?;
    Ok(format!("{database}?schema=bench_{}", fastrand::u64(..)))
}

pub(crate) fn run() -> Result<()> {
    let bench = Bench::new("postgres", PARTS)?;
    bench.owner.confirm(bench.import(10_000)?).wait()?;
    let tokens: Arc<[_]> = (0..PARTS).map(|number| bench.token(number)).collect::<Result<_>>()?;
    let url = new_url()?;
    let other_url = new_url()?;
    let copy = |to: &str| bench.folder.run(&["copy", "--key-file", "key", "--to", to]);
    report(
        "copy to PostgreSQL, 10,000 trusted entries",
        format_args!("{:.2?}", timed(|| copy(&url))?.1),
    );
    copy(&other_url)?;

    let serve = |url: &str| {
        Server::start(bench.folder.program("relayroom").args([
            "serve",
            "--listen",
            "127.0.0.1:0",
            "--json",
            "--db",
            url,
        ]))
    };
    let one = serve(&url)?;
    let two = serve(&url)?;
    let apart = serve(&other_url)?;
    let sqlite = bench.folder.serve()?;
    report("from send on one hub to a waiting inbox on another", across(&one, &two, &tokens)?);
    for tool in ["send", "recall"] {
        let [ours, file] = [&one, &sqlite].map(|hub| load(hub, &tokens, tool, 1));
        let ours = ours?;
        let file = file?.median();
        report(
            &format!("{tool}, 1 connection"),
            format_args!("{ours}; {:.1} × SQLite's median", ours.median() / file),
        );
    }
    for tool in ["send", "whoami", "roster", "inbox"] {
        let [ours, file] = [&one, &sqlite].map(|hub| load(hub, &tokens, tool, 32).map(per_second));
        let ours = ours?;
        let file = file?;
        report(
            &format!("{tool}, 32 connections"),
            format_args!("{ours:.0}/s, {:.0}% of SQLite's", 100.0 * ours / file),
        );
    }
    for (what, hubs) in [("one project", [&one, &two]), ("a project each", [&one, &apart])] {
        let total: f64 = std::thread::scope(|scope| {
            let loads = hubs.map(|hub| scope.spawn(|| load(hub, &tokens, "send", 16)));
            loads
                .into_iter()
                .map(|load| load.join().expect("a load does not panic").map(per_second))
                .sum::<Result<_>>()
        })?;
        report(&format!("send, 32 connections, two hubs, {what}"), format_args!("{total:.0}/s"));
    }
    Ok(())
}

fn across(one: &Server, other: &Server, tokens: &[String]) -> Result<Timings> {
    runtime()?.block_on(async {
        let mut sender = one.connect().await?;
        let mut receiver = other.connect().await?;
        let mut durations = Vec::new();
        for _ in 0..300 {
            let wait = async {
                receiver
                    .call(&tokens[1], "inbox", &json!({ "waitSeconds": 10, "limit": 1 }))
                    .await
                    .map(|_| Instant::now())
            };
            let send = async {
                tokio::time::sleep(Duration::from_millis(10)).await;
                let message = json!({ "to": ["p1"], "subject": text(6), "body": text(60) });
                let start = Instant::now();
                sender.call(&tokens[0], "send", &message).await.map(|_| start)
            };
            let (end, start) = tokio::try_join!(wait, send)?;
            durations.push(end - start);
        }
        Ok(durations.into_iter().collect())
    })
}
