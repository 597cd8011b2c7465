//! The `relayroom` binary, as people, scripts and MCP clients use it.
#![allow(clippy::unwrap_used)]

mod commands;
mod daily_work;
mod real_clients;
mod sandbox;
mod stdio;
