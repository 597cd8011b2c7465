//! RelayRoom's tools for coding agents, over the Model Context Protocol.
//!
//! Open a room with [`relayroom_core`], take an [`Agent`](relayroom_core::Agent) from it, and serve
//! that agent. This is a whole MCP server, for a client to start:
//!
//! ```no_run
//! use relayroom_core::Room;
//!
//! #[tokio::main]
//! async fn main() -> relayroom_core::Result<()> {
//!     let room = Room::in_memory(); // or Room::open("room.db")?, to share one between processes
//!     room.init("shop").await?;
//!     let agent = room.project(None).await?.join("api").await?;
//!     relayroom_mcp::stdio::serve(agent).await;
//!     Ok(())
//! }
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Serve one agent on stdin and stdout | [`stdio::serve`] |
//! | Put the tools in an MCP server of your own | [`tools`] |
//! | Serve a room over HTTP, to agents on other machines | [`hub`] |
//! | Act as an agent on such a hub | [`remote`] |
//! | Find entries by their meaning too | [`model`] |
//!
//! The `postgres` feature adds rooms on PostgreSQL.
//!
//! Nothing here ever holds a member's handle, so nothing here can promote an entry.

pub mod advice;
pub mod hub;
mod json;
#[doc(hidden)]
pub mod machine;
#[cfg(feature = "model")]
pub mod model;
pub mod remote;
mod rpc;
pub mod stdio;
pub mod tools;
