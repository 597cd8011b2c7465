//! `relayroom-mcp`: the tools over stdio.

use clap::Parser;
use relayroom_mcp::machine::{locate::Options, logging};
use relayroom_mcp::stdio;
use std::process::ExitCode;

/// Serves RelayRoom's tools to one coding agent over stdio. An MCP client starts it.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(flatten)]
    options: Options,
}

fn main() -> ExitCode {
    relayroom_mcp::machine::notify::enable();
    let Arguments { options } = Arguments::parse();
    logging::to_stderr();
    relayroom_mcp::machine::suspend_only_between_writes();
    match stdio::run(&options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("relayroom-mcp: {}", relayroom_mcp::advice::advised(error));
            ExitCode::FAILURE
        }
    }
}
