//! What every use case stands on. Nothing here imports a feature or a handle.

pub(crate) mod action;
pub(crate) mod actor;
pub(crate) mod call;
pub(crate) mod change;
pub(crate) mod done;
pub(crate) mod embedder;
pub(crate) mod error;
pub(crate) mod item;
pub mod limits;
pub(crate) mod listener;
pub(crate) mod mailbox;
pub(crate) mod mask;
pub(crate) mod page;
pub(crate) mod rate;
pub(crate) mod schema;
pub(crate) mod secret;
pub(crate) mod setting;
pub(crate) mod storage;
pub(crate) mod text;
pub(crate) mod view;
pub(crate) mod watch;
pub(crate) mod world;
pub(crate) mod write_queue;

pub(crate) use action::Action;
pub(crate) use actor::Actor;
pub(crate) use change::Change;
pub(crate) use done::Done;
pub(crate) use listener::Listener;
pub(crate) use storage::Storage;
pub(crate) use view::View;
