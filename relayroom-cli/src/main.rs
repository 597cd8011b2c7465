//! `relayroom`: the command for people, and for agents that have a shell.

mod browser;
mod commands;
mod context;
mod dashboard;
mod failure;
mod help;
mod hook;
mod input;
mod key;
mod observer;
mod output;
mod setup;

use clap::{Parser, error::ErrorKind};
use commands::Command;
use context::Context;
use relayroom_mcp::machine::clients::Client;
use std::process::ExitCode;

/// A roster, mail and trusted knowledge for coding agents that share a codebase
#[derive(Parser)]
#[command(
    name = "relayroom",
    version,
    after_help = examples()
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    context: Context,
}

fn examples() -> String {
    let (client, other_clients) = Client::suggestions();
    format!(
        "\
Examples:
  relayroom                         Who is here, and what waits for you
  relayroom demo                    See it work, in a throw-away room
  relayroom init                    Make a room for this repository
  relayroom connect {client:<15} Connect this worktree's agent (or {other_clients})
  relayroom send --to web --subject \"Order API\" \"Is the total in cents?\"
  relayroom inbox --wait 30

Without a key this command is an agent. What needs a member's key asks for it on a terminal, or
reads it from --key-file."
    )
}

fn main() -> ExitCode {
    relayroom_mcp::machine::notify::enable();
    relayroom_mcp::machine::suspend_only_between_writes();
    match Cli::try_parse() {
        Ok(Cli { command: Some(command), context }) => {
            failure::exit(command.run(&context), context.json)
        }
        Ok(Cli { command: None, context }) => {
            failure::exit(commands::overview(&context), context.json)
        }
        Err(asked) if asked.kind() == ErrorKind::DisplayHelp => {
            failure::usage(&help::command().try_get_matches().err().unwrap_or(asked))
        }
        Err(usage) => failure::usage(&usage),
    }
}
