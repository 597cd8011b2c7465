//! RelayRoom's tools for coding agents, over the Model Context Protocol.
//!
//! - [`tools`] turns any [`Agent`](relayroom_core::Agent) into MCP tools, for a host to mount in a
//!   server of its own.
//! - [`stdio`] is the whole server that the `relayroom-mcp` binary runs.
//! - [`hub`] serves them over HTTP, and [`remote`] is its client.
//! - [`waker`] delivers wakes to a client on this machine.
//! - [`survey`] keeps the room told of a worktree's uncommitted edits.
//! - [`locate`] finds the room and the part from a working directory.
//!
//! Nothing here ever holds a member's handle, so nothing here can promote an entry.

mod client_name;
pub mod hub;
pub mod locate;
pub mod logging;
pub mod probe;
pub mod remote;
pub mod state_file;
pub mod stdio;
pub mod survey;
pub mod tools;
pub mod waker;
