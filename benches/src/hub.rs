use crate::http::{Server, runtime};
use crate::measure::{Timings, cpu_percent, peak_memory, report};
use crate::rooms::{Bench, isolated, part};
use crate::words::text;
use anyhow::{Result, ensure};
use serde_json::json;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::task::JoinSet;

pub(crate) const PARTS: usize = 64;
const RUN: Duration = Duration::from_secs(4);
const WAITERS: usize = 1_000;

fn arguments(tool: &str, turn: usize) -> serde_json::Value {
    match tool {
        "send" => json!({ "subject": text(6), "body": text(60), "to": [part((turn + 1) % PARTS)] }),
        "search" => json!({ "query": text(2) }),
        "recall" => json!({ "query": text(6) }),
        _ => json!({}),
    }
}

pub(crate) fn per_second(load: Timings) -> f64 {
    load.count() as f64 / RUN.as_secs_f64()
}

/// Calls one tool flat out, as each part in turn.
pub(crate) fn load(
    server: &Server,
    tokens: &Arc<[String]>,
    tool: &'static str,
    connections: usize,
) -> Result<Timings> {
    runtime()?.block_on(async {
        let mut clients = JoinSet::new();
        let start = Instant::now();
        for first in 0..connections {
            let mut connection = server.connect().await?;
            let tokens = tokens.clone();
            clients.spawn(async move {
                let mut durations = Vec::new();
                for turn in (first..).take_while(|_| start.elapsed() < RUN) {
                    let arguments = arguments(tool, turn);
                    let sent = Instant::now();
                    connection.call(&tokens[turn % PARTS], tool, &arguments).await?;
                    durations.push(sent.elapsed());
                }
                anyhow::Ok(durations)
            });
        }
        Ok(clients
            .join_all()
            .await
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    })
}

pub(crate) fn run() -> Result<()> {
    let bench = Bench::new("hub", PARTS)?;
    let tokens: Arc<[_]> = (0..PARTS).map(|number| bench.token(number)).collect::<Result<_>>()?;
    let mut hub = bench.folder.serve()?;
    let mut ceiling = Server::start(
        isolated(&std::env::current_exe()?, &bench.folder.0).args(["ceiling", "ceiling.db"]),
    )?;
    let rate = |server, tool| load(server, &tokens, tool, 32).map(per_second);
    let compare = |tool, (name, most): (&str, f64)| {
        let ours = rate(&hub, tool)?;
        report(
            &format!("{tool} over HTTP, 32 connections"),
            format_args!(
                "{ours:.0}/s, {:.0}% of the ceiling's {name} ({most:.0}/s)",
                100.0 * ours / most
            ),
        );
        anyhow::Ok(())
    };

    let most = load(&ceiling, &tokens, "send", 1)?.median();
    let ours = load(&hub, &tokens, "send", 1)?.median();
    report(
        "send over HTTP, 1 connection",
        format_args!("median {ours:.2} ms, {:.2} × the ceiling's ({most:.2} ms)", ours / most),
    );
    compare("send", ("send", rate(&ceiling, "send")?))?;
    let whoami = ("whoami", rate(&ceiling, "whoami")?);
    ["whoami", "roster", "inbox"].into_iter().try_for_each(|tool| compare(tool, whoami))?;
    report(
        "the WAL's peak under sends and searches",
        format_args!("{:.0} MB", peak_log(&bench, &hub, &tokens)?),
    );
    report(
        "the hub's peak memory",
        format_args!(
            "{:.0} MB (the ceiling's: {:.0} MB)",
            peak_memory(hub.child.id())?,
            peak_memory(ceiling.child.id())?
        ),
    );

    (hub.in_2026, ceiling.in_2026) = (true, true);
    for tool in ["send", "whoami"] {
        let [ours, most] = [&hub, &ceiling].map(|it| load(it, &tokens, tool, 32).map(per_second));
        let ours = ours?;
        let most = most?;
        report(
            &format!("{tool} in the 2026 revision, 32 connections"),
            format_args!("{ours:.0}/s, {:.0}% of the ceiling's ({most:.0}/s)", 100.0 * ours / most),
        );
    }
    waiting_agents()
}

/// In MB. Readers that overlap are what keeps SQLite from starting its log afresh.
fn peak_log(bench: &Bench, hub: &Server, tokens: &Arc<[String]>) -> Result<f64> {
    std::thread::scope(|scope| {
        let loads = ["send", "search"].map(|tool| scope.spawn(move || load(hub, tokens, tool, 16)));
        let mut peak = 0;
        while !loads.iter().all(std::thread::ScopedJoinHandle::is_finished) {
            peak = peak.max(bench.folder.join("room.db-wal").metadata()?.len());
            std::thread::sleep(Duration::from_millis(10));
        }
        loads
            .into_iter()
            .try_for_each(|load| load.join().expect("a load does not panic").map(drop))?;
        Ok(peak as f64 / 1e6)
    })
}

fn waiting_agents() -> Result<()> {
    let bench = Bench::new("waiters", WAITERS)?;
    let tokens: Vec<_> = (0..WAITERS).map(|number| bench.token(number)).collect::<Result<_>>()?;
    let hub = bench.folder.serve()?;
    runtime()?.block_on(async {
        let mut waits = JoinSet::new();
        for token in tokens.clone() {
            let mut connection = hub.connect().await?;
            waits.spawn(async move {
                connection.call(&token, "inbox", &json!({ "waitSeconds": 50 })).await
            });
        }
        tokio::time::sleep(Duration::from_secs(2)).await;
        // Long enough to take in the look that every wait has without a hint.
        let idle = cpu_percent(&[hub.child.id()], Duration::from_secs(25))?;

        let mut sender = hub.connect().await?;
        for to in 0..WAITERS {
            sender
                .call(
                    &tokens[(to + 1) % WAITERS],
                    "send",
                    &json!({ "to": [part(to)], "subject": "Wake", "body": "up" }),
                )
                .await?;
        }
        let answered = waits
            .join_all()
            .await
            .into_iter()
            .flatten()
            .filter(|inbox| inbox.contains("Wake"))
            .count();
        ensure!(answered == WAITERS, "only {answered} waits were answered");
        report(
            "1,000 agents waiting, all answered",
            format_args!(
                "{idle:.2}% of a core while idle, peak {:.0} MB",
                peak_memory(hub.child.id())?
            ),
        );
        Ok(())
    })
}
