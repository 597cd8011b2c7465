//! RelayRoom's benchmarks. Run them with `cargo run --release -p relayroom-benches -- --help`.

mod ceiling;
mod dashboard;
mod files;
mod hooks;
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
mod watch;
mod words;

use clap::Parser;
use std::path::PathBuf;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
enum Suite {
    /// How well recall and hooks find things, on folders with docs.jsonl and queries.jsonl
    Retrieval {
        #[arg(required = true)]
        folders: Vec<PathBuf>,
        /// Measure with the sentence model too, whose files are in this folder
        #[arg(long, value_name = "FOLDER")]
        model: Option<PathBuf>,
    },
    /// Import, confirm, recall, hooks and search, at size
    Knowledge {
        /// Measure with the sentence model too, whose files are in this folder
        #[arg(long, value_name = "FOLDER")]
        model: Option<PathBuf>,
    },
    /// Every tool through every interface, in a new room and a large one
    Tools,
    /// The hub's throughput against the ceiling's, and a thousand waiting agents
    Hub,
    /// Commands against hcom, if it is on the PATH; start-up, hooks, waits and contention
    Processes,
    /// How soon `watch` shows a message, and what it costs when idle
    Watch,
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
        Suite::Retrieval { folders, model } => retrieval::run(&folders, model.as_deref()),
        Suite::Knowledge { model } => knowledge::run(model.as_deref()),
        Suite::Tools => matrix::run(),
        Suite::Hub => hub::run(),
        Suite::Processes => processes::run(),
        Suite::Watch => watch::run(),
        Suite::Dashboard => dashboard::run(),
        Suite::Postgres => postgres::run(),
        Suite::Files => files::run(),
        Suite::Refusals => refusals::run(),
        Suite::Soak { minutes } => soak::run(minutes),
        Suite::All => [
            hub::run,
            processes::run,
            watch::run,
            matrix::run,
            || knowledge::run(None),
            dashboard::run,
            refusals::run,
            files::run,
        ]
        .iter()
        .try_for_each(|run| run()),
        Suite::Ceiling { db } => ceiling::serve(&db),
    }
}
