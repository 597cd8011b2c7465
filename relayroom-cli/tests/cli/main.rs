//! The `relayroom` binary, as people, scripts and MCP clients use it.
#![allow(clippy::unwrap_used)]

mod client;
mod commands;
mod connect;
mod conversations;
mod crowd;
mod daily_work;
mod dashboard;
mod durability;
mod files;
mod hooks;
mod hub;
mod importing;
mod kills;
mod layouts;
mod leaving;
mod locks;
mod model;
mod moving;
mod outside;
mod own_files;
mod postgres;
mod protocol;
mod purging;
mod real_clients;
mod replacing;
mod repositories;
mod sandbox;
mod served;
mod stdio;
mod suggestions;
mod syncing;
mod turns;
mod upgrading;
mod vouching;
mod worktrees;
