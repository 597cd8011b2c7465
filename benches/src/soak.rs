//! A hub and a stdio server under steady, mixed load, to show what grows.

use crate::http::{Server, runtime};
use crate::measure::{Timings, memory, open_files, report, timed};
use crate::rooms::{Bench, part};
use crate::words::text;
use anyhow::{Context, Result, ensure};
use relayroom_core::{Agent, mail::ReplyRequest};
use serde_json::{Value, json};
use std::thread;
use std::time::{Duration, Instant};

const HTTP_CLIENTS: usize = 4;
const PERIODS: u32 = 6;
/// Each client holds a conversation this often, so the load does not depend on the speed.
const PACE: Duration = Duration::from_millis(200);

type Call<'a> = dyn FnMut(&str, Value) -> Result<Value> + 'a;

/// One turn at every tool that a working agent uses, with a member who answers.
fn converse(bench: &Bench, me: usize, call: &mut Call<'_>) -> Result<()> {
    let owner = &bench.owner;
    let sent = call("send", json!({ "to": ["human"], "subject": text(6), "body": text(60) }))?;
    let thread = &sent["threadId"];
    let answer = ReplyRequest::new(serde_json::from_value(thread.clone())?, text(60));
    owner.as_human().reply(answer).wait()?;
    call("inbox", json!({ "waitSeconds": 5 }))?;
    call("roster", json!({}))?;
    call("search", json!({ "query": text(2) }))?;
    call("recall", json!({ "query": text(4) }))?;
    call("event", json!({ "type": "note", "detail": { "message": text(10), "by": part(me) } }))?;
    call("close", json!({ "threadId": thread }))?;
    if fastrand::u8(..10) == 0 {
        let mut learned =
            call("learn", json!({ "kind": "fact", "title": text(6), "body": text(50) }))?;
        owner.confirm(vec![serde_json::from_value(learned["id"].take())?]).wait()?;
    }
    Ok(())
}

/// The time of each call.
fn keep_pace(
    bench: &Bench,
    me: usize,
    until: Instant,
    call: &mut Call<'_>,
) -> Result<Vec<Duration>> {
    let mut durations = Vec::new();
    while Instant::now() < until {
        let next = Instant::now() + PACE.mul_f64(0.5 + fastrand::f64());
        converse(bench, me, &mut |tool, arguments| {
            let (result, took) = timed(|| call(tool, arguments))?;
            ensure!(result.get("error").is_none(), "{result}");
            durations.push(took);
            Ok(result)
        })?;
        thread::sleep(next.saturating_duration_since(Instant::now()));
    }
    Ok(durations)
}

/// It connects anew now and then, as clients do.
fn over_http(bench: &Bench, hub: &Server, me: usize, until: Instant) -> Result<Vec<Duration>> {
    let runtime = runtime()?;
    let token = bench.token(me)?;
    let mut connection = runtime.block_on(hub.connect())?;
    keep_pace(bench, me, until, &mut |tool, arguments| {
        if fastrand::u8(..50) == 0 {
            connection = runtime.block_on(hub.connect())?;
        }
        let response: Value =
            serde_json::from_str(&runtime.block_on(connection.call(&token, tool, &arguments))?)?;
        Ok(serde_json::from_str(
            response["result"]["content"][0]["text"].as_str().context("no text")?,
        )?)
    })
}

pub(crate) fn run(minutes: u32) -> Result<()> {
    let bench = Bench::new("soak", HTTP_CLIENTS + 1)?;
    let hub = bench.folder.serve()?;
    let mut stdio = bench.folder.stdio(HTTP_CLIENTS)?;
    let period = Duration::from_mins(minutes.into()) / PERIODS;
    for number in 1..=PERIODS {
        let until = Instant::now() + period;
        let bench = &bench;
        let hub = &hub;
        let timings: Timings = thread::scope(|scope| {
            let clients: Vec<_> = (0..HTTP_CLIENTS)
                .map(|me| scope.spawn(move || over_http(bench, hub, me, until)))
                .collect();
            let local = keep_pace(bench, HTTP_CLIENTS, until, &mut |tool, arguments| {
                Ok(stdio.call(tool, arguments)?)
            });
            let remote =
                clients.into_iter().map(|client| client.join().expect("a client does not panic"));
            remote.chain([local]).collect::<Result<Vec<_>>>()
        })?
        .into_iter()
        .flatten()
        .collect();
        let usage = |pid| anyhow::Ok(format!("{:.1} MB, {} files", memory(pid)?, open_files(pid)?));
        report(
            &format!(
                "until minute {:.0}: {} calls",
                (period * number).as_secs_f64() / 60.0,
                timings.count()
            ),
            format_args!(
                "{timings}; hub {}; stdio {}",
                usage(hub.child.id())?,
                usage(stdio.child.id())?
            ),
        );
    }
    Ok(())
}
