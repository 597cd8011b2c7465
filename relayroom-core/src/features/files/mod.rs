//! What the room knows of the code: the files that entries are about, and those that parts are
//! editing.
//!
//! The room holds only paths and hashes. Files are read on the agent's side, by a [`Checkout`], so
//! this works through a hub too.
//!
//! ```
//! use relayroom_core::{Agent, Room, files::Checkout, knowledge::*};
//! # let room = Room::in_memory();
//! # let owner = room.sign_in(&room.init("shop").wait()?.owner_key).wait()?;
//! # let folder = tempfile::tempdir()?;
//! # let worktree = folder.path();
//!
//! let api = Checkout::new(worktree).attach(owner.project().join("api").wait()?);
//! std::fs::write(worktree.join("seed.sql"), "INSERT INTO orders …")?;
//! let lesson = LearnRequest::new(Kind::Pitfall, "Migrate first", "Seeding needs the tables.");
//! let id = api.learn(LearnRequest { paths: vec!["seed.sql".into()], ..lesson }).wait()?.id;
//! owner.confirm(vec![id]).wait()?;
//!
//! std::fs::write(worktree.join("seed.sql"), "CREATE TABLE orders …")?;
//! assert_eq!(api.recall(RecallRequest::new("seeding")).wait()?.entries[0].changed, ["seed.sql"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checkout;
pub(crate) mod commits;
mod edits;
mod fingerprint;
mod glob;
mod overlaps;
mod path;
mod walk;

pub use checkout::Checkout;
pub use commits::{Clash, Collision, Commits};
pub use edits::{Edits, Finding};
pub use fingerprint::{hash_of_content, hash_of_folder};
pub use glob::{covers, fixed_folder, is_glob};
pub use overlaps::{Overlap, Overlaps, OverlapsRequest};
pub use relayroom_store::records::FileMark;

pub(crate) use edits::{forget, plan, record};
pub(crate) use glob::packed;
pub(crate) use overlaps::{contested, has_news, note_told, overlaps};
pub use path::repository_path;
pub(crate) use path::{for_entry, stored_path};
pub(crate) use walk::is_vendored;
