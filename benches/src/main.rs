//! RelayRoom's benchmarks. Run them with `cargo run --release -p relayroom-benches -- --help`.

mod ceiling;
mod dashboard;
mod files;
mod http;
mod hub;
mod knowledge;
mod matrix;
mod measure;
mod postgres;
mod processes;
mod refusals;
mod retrieval;
mod rooms;
mod soak;
mod words;

use clap::Parser;
use std::path::PathBuf;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
enum Suite {
    /// How well recall finds things, on a folder with docs.jsonl and queries.jsonl
    Retrieval { folder: PathBuf },
    /// Import, confirm, recall and search, at size
    Knowledge,
    /// Every tool through every interface, in a new room and a large one
    Tools,
    /// The hub's throughput against the ceiling's, and a thousand waiting agents
    Hub,
    /// Commands against hcom, if it is on the PATH; start-up, hooks, waits and contention
    Processes,
    /// Each page of the dashboard, in the large room
    Dashboard,
    /// Hooks and recall in a repository of 100,000 files
    Files,
    /// Input far past the limits, under a 256 MB memory cap
    Refusals,
    /// All of the above but retrieval
    All,
    /// One hub and two on PostgreSQL; run it under .ci/postgres
    Postgres,
    /// Memory, open files and latency under steady, mixed load
    Soak {
        #[arg(default_value_t = 30)]
        minutes: u32,
    },
    /// Serve the ceiling, for the other suites
    #[command(hide = true)]
    Ceiling { db: PathBuf },
}

fn main() -> anyhow::Result<()> {
    anyhow::ensure!(
        !cfg!(debug_assertions),
        "a debug build measures nothing useful; add --release"
    );
    match Suite::parse() {
        Suite::Retrieval { folder } => retrieval::run(&folder),
        Suite::Knowledge => knowledge::run(),
        Suite::Tools => matrix::run(),
        Suite::Hub => hub::run(),
        Suite::Processes => processes::run(),
        Suite::Dashboard => dashboard::run(),
        Suite::Postgres => postgres::run(),
        Suite::Files => files::run(),
        Suite::Refusals => refusals::run(),
        Suite::Soak { minutes } => soak::run(minutes),
        Suite::All => [
            hub::run,
            processes::run,
            matrix::run,
            knowledge::run,
            dashboard::run,
            refusals::run,
            files::run,
        ]
        .iter()
        .try_for_each(|run| run()),
        Suite::Ceiling { db } => ceiling::serve(&db),
    }
}
