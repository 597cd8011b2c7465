//! The `relayroom` binary, as people, scripts and MCP clients use it.
#![allow(clippy::unwrap_used)]

mod commands;
mod daily_work;
mod dashboard;
mod hub;
mod real_clients;
mod sandbox;
mod served;
mod stdio;
