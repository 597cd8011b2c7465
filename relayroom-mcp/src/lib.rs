//! RelayRoom's tools for coding agents, over the Model Context Protocol.
//!
//! - [`tools`] turns any [`Agent`](relayroom_core::Agent) into MCP tools, for a host to mount in a
//!   server of its own.
//! - [`stdio`] is the whole server that the `relayroom-mcp` binary runs.
//! - [`hub`] serves them over HTTP, and [`remote`] is its client.
//!
//! Nothing here ever holds a member's handle, so nothing here can promote an entry.

mod client_name;
pub mod hub;
#[doc(hidden)]
pub mod machine;
pub mod remote;
pub mod stdio;
pub mod tools;
