//! What starting a process costs, and how processes that share a file get on.

use crate::measure::{Timings, cpu_percent, peak_memory, report, timed};
use crate::rooms::{Bench, Folder, isolated, output_of, part};
use crate::words::text;
use anyhow::{Context, Result, ensure};
use relayroom_mcp::machine::probe::Probe;
use serde_json::{Value, json};
use std::fs::{self, File};
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

const RUNS: usize = 200;
const SENDERS: usize = 16;
const CONTENTION: Duration = Duration::from_secs(4);

pub(crate) fn run() -> Result<()> {
    // Nothing else has the room open here, which is the slower case for a command.
    let closed = Bench::new("commands", 2)?.close();
    against_hcom(&closed)?;
    hooks(&closed)?;

    let bench = Bench::new("processes", SENDERS)?;
    let first_result = |_| {
        timed(|| {
            bench
                .folder
                .stdio(0)
                .and_then(|mut server| Ok((server.call("whoami", json!({}))?, server)))
        })
        .map(|(_, took)| took)
    };
    report(
        "relayroom-mcp, start to first result",
        (0..50).map(first_result).collect::<Result<Timings>>()?,
    );
    conversation(&bench)?;
    send_to_waiting_inbox(&bench)?;
    contention(&bench)
}

fn against_hcom(room: &Folder) -> Result<()> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let hcom =
        std::env::split_paths(&path).map(|folder| folder.join("hcom")).find(|file| file.is_file());
    let home = room.join("hcom");
    fs::create_dir_all(home.join(".tmp/flags"))?;
    // With a fresh flag and no PATH, it does not look for updates.
    File::create(home.join(".tmp/flags/update_check"))?;
    let run_hcom = |arguments: &[&str]| {
        let mut command = isolated(hcom.as_ref().context("hcom is not installed")?, &home);
        output_of(
            command
                .env("HCOM_DIR", &home)
                .env("HCOM_RELAY_ENABLED", "0")
                .env("PATH", "")
                .args(arguments),
        )
    };
    let peer_works =
        ["luna", "nova"].iter().try_for_each(|name| run_hcom(&["start", "--as", name]).map(drop));

    for (ours, theirs) in [
        (
            &["send", "--to", "p0", "--subject", "hello", "--json"][..],
            &["send", "@nova", "--name", "luna", "--json", "--"][..],
        ),
        (&["roster", "--json"], &["list", "--json"]),
    ] {
        let body = || (ours[0] == "send").then(|| text(4));
        let with_body = |run: &dyn Fn(&[&str]) -> Result<Vec<u8>>, words: &[&str]| {
            run(&words.iter().copied().chain(body().as_deref()).collect::<Vec<_>>())
        };
        let median = Timings::of(RUNS, || with_body(&|words| room.run(words), ours))?.median();
        let comparison = match &peer_works {
            Ok(()) => Timings::of(RUNS, || with_body(&run_hcom, theirs)).map(|it| {
                format!("{:.2} × hcom's ({:.2} ms)", median / it.median(), it.median())
            })?,
            Err(error) => error.to_string(),
        };
        report(
            &format!("relayroom {}, whole process", ours[0]),
            format_args!("median {median:.2} ms, {comparison}"),
        );
    }
    Ok(())
}

fn hooks(room: &Folder) -> Result<()> {
    let hook = |event: &str, arguments: &[&str]| {
        let input = room.join(event);
        if !input.exists() {
            fs::write(&input, json!({ "hook_event_name": event }).to_string())?;
        }
        let mut command = room.program("relayroom");
        command.args(["hook", "claude"]).args(arguments).stdin(File::open(input)?);
        anyhow::Ok(command)
    };
    report(
        "a hook with nothing to say, whole process",
        Timings::of(RUNS, || output_of(&mut hook("PostToolUse", &[])?))?,
    );

    output_of(&mut hook("SessionStart", &[])?)?;
    let server =
        Probe::start(room.program("relayroom").args(["mcp", "--client", "claude"]), "bench")?;
    let mut waiter = hook("SessionStart", &["--wait"])?.stderr(Stdio::piped()).spawn()?;
    let idle = cpu_percent(&[server.child.id(), waiter.id()], Duration::from_secs(20));
    ensure!(waiter.try_wait()?.is_none(), "the waiting hook ended");
    waiter.kill().and_then(|()| waiter.wait())?;
    report(
        "an idle agent: its server and its waiting hook",
        format_args!("{:.2}% of a core", idle?),
    );
    Ok(())
}

/// A 400-byte question and a 400-byte answer, read and closed.
fn conversation(bench: &Bench) -> Result<()> {
    let mut servers = [bench.folder.stdio(0)?, bench.folder.stdio(1)?];
    let mut bytes = 0;
    let list = servers[0].request("tools/list", json!({}))?.to_string().len();
    let mut call = |who: usize, tool, arguments: Value| {
        bytes += arguments.to_string().len();
        servers[who].call(tool, arguments).inspect(|result| bytes += result.to_string().len())
    };
    let thread = call(
        0,
        "send",
        json!({ "to": ["p1"], "subject": "Order totals", "body": "q".repeat(400) }),
    )?["threadId"]
        .take();
    call(1, "inbox", json!({}))?;
    call(1, "reply", json!({ "threadId": thread, "body": "a".repeat(400) }))?;
    call(0, "inbox", json!({}))?;
    call(0, "close", json!({ "threadId": thread }))?;
    report("tools/list", format_args!("{list} bytes"));
    report(
        "a question and its answer, in 5 calls",
        format_args!("{bytes} bytes of arguments and results"),
    );
    Ok(())
}

fn send_to_waiting_inbox(bench: &Bench) -> Result<()> {
    let mut sender = bench.folder.stdio(2)?;
    let mut receiver = bench.folder.stdio(3)?;
    let mut once = |_| {
        receiver.begin_call("inbox", json!({ "waitSeconds": 10, "limit": 1 }))?;
        thread::sleep(Duration::from_millis(5));
        let message = json!({ "to": ["p3"], "subject": text(6), "body": text(60) });
        let (_, took) = timed(|| {
            Ok(sender.begin_call("send", message).and_then(|()| receiver.finish_call())?)
        })?;
        sender.finish_call()?;
        Ok(took)
    };
    report(
        "from send to a waiting inbox in another process",
        (0..500).map(&mut once).collect::<Result<Timings>>()?,
    );
    report(
        "relayroom-mcp's peak memory",
        format_args!(
            "{:.1} MB",
            peak_memory(sender.child.id())?.max(peak_memory(receiver.child.id())?)
        ),
    );
    Ok(())
}

fn contention(bench: &Bench) -> Result<()> {
    let servers =
        (0..SENDERS).map(|number| bench.folder.stdio(number)).collect::<Result<Vec<_>>>()?;
    let start = Instant::now();
    let flat_out = |(number, mut server): (usize, Probe)| {
        let mut durations = Vec::new();
        while start.elapsed() < CONTENTION {
            let message = json!({
                "to": [part((number + 1) % SENDERS)],
                "subject": text(6),
                "body": text(60),
            });
            let (sent, took) = timed(|| Ok(server.call("send", message)?))?;
            ensure!(sent.get("error").is_none(), "{sent}");
            durations.push(took);
        }
        Ok(durations)
    };
    let durations = thread::scope(|scope| {
        let senders: Vec<_> = servers
            .into_iter()
            .enumerate()
            .map(|server| scope.spawn(move || flat_out(server)))
            .collect();
        senders
            .into_iter()
            .map(|sender| sender.join().expect("a sender does not panic"))
            .collect::<Result<Vec<_>>>()
    })?;
    let fewest = durations.iter().map(Vec::len).min().unwrap_or(0) as f64;
    let all: Timings = durations.into_iter().flatten().collect();
    let rate = all.count() as f64 / CONTENTION.as_secs_f64();
    let share = 100.0 * fewest * SENDERS as f64 / all.count() as f64;
    report(
        "16 stdio processes sending",
        format_args!("{rate:.0}/s, {all}; the slowest got {share:.0}% of an even share"),
    );
    Ok(())
}
