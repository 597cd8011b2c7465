use crate::http::runtime;
use crate::measure::{Timings, report};
use crate::rooms::Bench;
use crate::words::text;
use anyhow::Result;
use relayroom_core::knowledge::State;
use relayroom_core::{Agent, mail::ThreadsRequest};

pub(crate) fn run() -> Result<()> {
    let bench = Bench::large()?;
    let runtime = runtime()?;
    let hub = bench.folder.serve()?;
    let project = bench.owner.project().id();
    let cookie = format!("cookie: relayroom_{project}={}\r\n", bench.owner.open_session().wait()?);
    let threads = bench.owner.as_human().threads(ThreadsRequest::default()).wait()?.result.threads;
    let entries = bench.owner.most_wanted(State::Trusted, 50).wait()?;

    let mut connection = runtime.block_on(hub.connect())?;
    let pages = [
        "",
        "/agents",
        "/agents/p0",
        "/agents/main",
        "/threads",
        "/threads?waiting=true",
        "/threads?owed=true",
        "/threads?part=main",
        "/threads?part=p7&q=WORDS",
        "/threads?q=WORDS",
        "/threads?status=holding&q=WORDS",
        "/threads/THREAD",
        "/threads/THREAD?raw=0",
        "/knowledge?state=trusted",
        "/knowledge?state=trusted&q=WORDS",
        "/knowledge?state=candidate&q=WORDS",
        "/knowledge?q=WORDS",
        "/knowledge/ENTRY",
        "/proposals",
        "/ledger",
        "/ledger?action=promote&actor=ci",
        "/checks",
        "/events",
        "/events?type=error&part=p0",
        "/charts",
        "/settings",
    ];
    for page in pages {
        let get = || {
            let path = page
                .replace("WORDS", &text(2).replace(' ', "+"))
                .replace("THREAD", &threads[fastrand::usize(..threads.len())].thread_id.to_string())
                .replace("ENTRY", &entries[fastrand::usize(..entries.len())].id.to_string());
            runtime.block_on(connection.request(&format!("GET /p/{project}{path}"), &cookie, ""))
        };
        report(&format!("dashboard {page}"), Timings::of(50, get)?);
    }
    Ok(())
}
