//! The agent's side of a machine. **This is not public API:** it is shared by RelayRoom's own
//! binaries, tests and benchmarks, and may change in any release.

pub mod locate;
pub mod logging;
pub mod probe;
pub mod state_file;
pub mod survey;
pub mod waker;
