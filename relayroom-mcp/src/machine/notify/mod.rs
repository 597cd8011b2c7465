//! Telling this machine's user that something waits for them, with no daemon.
//!
//! The process whose write made an item begin to wait adds it to a queue in the user's home. If no
//! courier is at work, it starts one: a copy of itself that nobody waits for. The courier runs the
//! user's [`Notifier`]s, and ends when the queue stays empty.

mod courier;
mod desktop;
mod digest;
mod notifier;
mod program;
mod settings;
mod unheard;
mod webhook;

pub use digest::Digest;
pub use notifier::Notifier;
pub use settings::{Settings, last_failures};
pub use unheard::unheard;
pub use webhook::{Format, Webhook};

use crate::machine::variable;
use relayroom_core::store::ownership;
use relayroom_core::{Code, Error, Result, Room};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{env, process};

/// How long one notifier may take.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// Only a program that has called [`enable`] can be started as a courier.
static IS_ENABLED: AtomicBool = AtomicBool::new(false);

/// Makes the rooms that this program opens notify its user. Call it first in `main`: if the
/// process was started as a courier, it does that work and exits.
pub fn enable() {
    if env::args_os().nth(1).is_some_and(|argument| argument == courier::ARGUMENT) {
        process::exit(i32::from(courier::run().is_err()));
    }
    IS_ENABLED.store(true, Relaxed);
}

pub(crate) fn attach(room: &Room) {
    // A process with no home has no user to tell.
    if IS_ENABLED.load(Relaxed) && home().is_ok() {
        room.set_notifier(|notification| {
            if let Err(error) = courier::hand_over(&notification) {
                tracing::warn!(%error, "a notification was not sent");
            }
        });
    }
}

/// Only `HOME` counts, since some clients give their servers no other variable.
fn home() -> Result<PathBuf> {
    let home = variable("HOME").map(PathBuf::from).filter(|home| home.is_absolute());
    home.ok_or_else(|| Error::invalid("notifiers are kept in your home folder; set HOME"))
}

fn state_path(name: &str) -> Result<PathBuf> {
    Ok(home()?.join(".local/state/relayroom").join(name))
}

/// The path, once its folder is there.
fn writable(path: PathBuf) -> Result<PathBuf> {
    let folder = path.parent().unwrap_or(&path);
    ownership::create_folders(folder, 0o700).map_err(|error| {
        Error::new(Code::Storage, format!("cannot make {}: {error}", folder.display()))
    })?;
    Ok(path)
}
