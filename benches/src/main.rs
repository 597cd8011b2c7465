//! RelayRoom's benchmarks. Run them with `cargo run --release -p relayroom-benches -- --help`.

mod knowledge;
mod measure;
mod retrieval;
mod rooms;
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
}

fn main() -> anyhow::Result<()> {
    anyhow::ensure!(
        !cfg!(debug_assertions),
        "a debug build measures nothing useful; add --release"
    );
    match Suite::parse() {
        Suite::Retrieval { folder } => retrieval::run(&folder),
        Suite::Knowledge => knowledge::run(),
    }
}
