//! How soon `relayroom watch` shows a message, and what it costs while there is none.

use crate::measure::{Timings, cpu_percent, report, timed};
use crate::rooms::{Bench, part};
use crate::words::text;
use anyhow::{Context, Result};
use relayroom_core::{Agent, mail::SendRequest};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

const MESSAGES: usize = 200;
const IDLE: Duration = Duration::from_secs(10);

pub(crate) fn run() -> Result<()> {
    let bench = Bench::new("watch", 16)?;
    measure(&bench, "a file", bench.folder.program("relayroom"))?;

    let hub = bench.folder.serve()?;
    let mut remote = bench.folder.program("relayroom");
    remote.args(["--url", &format!("http://{}", hub.address)]);
    remote.env("RELAYROOM_TOKEN", bench.token(2)?);
    measure(&bench, "a hub", remote)
}

fn measure(bench: &Bench, source: &str, mut relayroom: Command) -> Result<()> {
    let mut watch = relayroom
        .args(["watch", "--json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut notices = BufReader::new(watch.stderr.take().context("no stderr")?).lines();
    let mut lines = BufReader::new(watch.stdout.take().context("no stdout")?).lines();
    notices.next().context("watch did not start")??;

    let sender = bench.agent(0)?;
    let once = |_| {
        std::thread::sleep(Duration::from_millis(10));
        let (_, took) = timed(|| {
            sender.send(SendRequest::new(text(6), text(60)).to([part(1)])).wait()?;
            Ok(lines.next().context("watch ended")??)
        })?;
        Ok(took)
    };
    let timings = (0..MESSAGES).map(once).collect::<Result<Timings>>();
    let idle = cpu_percent(&[watch.id()], IDLE);
    watch.kill().and_then(|()| watch.wait())?;

    report(&format!("from send to watch's line, from {source}"), timings?);
    report(&format!("an idle watch of {source}"), format_args!("{:.2}% of a core", idle?));
    Ok(())
}
