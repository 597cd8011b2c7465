//! What a host holds. A handle settles who is acting, opens a transaction, and hands over to a
//! feature. It holds no rule of its own.

pub mod agent;
pub(crate) mod ci;
pub(crate) mod member;
mod observe;
pub(crate) mod project;
#[cfg(feature = "sqlite")]
pub(crate) mod restore;
pub(crate) mod room;
