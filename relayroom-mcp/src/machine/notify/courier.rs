//! The queue of notifications, and the short-lived process that empties it.
//!
//! A courier holds a lock for as long as it will look at the queue again. That lock is only taken
//! or given up under the queue's own, so nothing is left in the queue with no courier to find it.

use super::{Digest, Settings, state_path, writable};
use crate::machine::state_file;
use relayroom_core::waiting::Notification;
use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

/// What makes a program a courier.
pub(super) const ARGUMENT: &str = "--deliver-notifications";

/// What arrives for this long after a notification is gathered into the next.
const SHORTEST_PAUSE: Duration = Duration::from_millis(600);
/// The pause doubles up to this, for as long as a burst lasts.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Queues the notification. It runs inside a send, so it waits for no disk and no notifier.
pub(super) fn hand_over(notification: &Notification) -> io::Result<()> {
    let settings = Settings::load().map_err(io::Error::other)?;
    if settings.notifiers.values().all(|notifier| notifier.why_idle().is_some()) {
        return Ok(());
    }
    let path = queue_path().and_then(|path| writable(path).map_err(io::Error::other))?;
    let mut queue = state_file::open(&path)?;
    queue.lock()?;
    queue.seek(SeekFrom::End(0))?;
    queue.write_all(format!("\n{}", serde_json::to_string(notification)?).as_bytes())?;

    let duty = state_file::open(&path.with_extension("lock"))?;
    match duty.try_lock() {
        Ok(()) => start(duty),
        Err(TryLockError::WouldBlock) => Ok(()),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn queue_path() -> io::Result<PathBuf> {
    state_path("notifications.jsonl").map_err(io::Error::other)
}

/// The courier inherits its lock as its standard input.
fn start(duty: File) -> io::Result<()> {
    // On Linux this works even once an upgrade has replaced the program's file.
    let own = PathBuf::from("/proc/self/exe");
    let mut courier = Command::new(if own.exists() { own } else { env::current_exe()? })
        .arg0("relayroom")
        .arg(ARGUMENT)
        .env_remove("RELAYROOM_TOKEN")
        .env_remove("PGPASSWORD")
        .current_dir("/")
        .stdin(duty)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    // A hub lives long, and would otherwise collect zombies.
    thread::Builder::new().spawn(move || courier.wait())?;
    Ok(())
}

/// The courier's work. Each notifier has a thread, so that a slow one holds up no other.
pub(super) fn run() -> io::Result<()> {
    let duty = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    thread::scope(|scope| {
        let mut pause = SHORTEST_PAUSE;
        while let Some(digest) = take_or_resign(&duty)? {
            pause = if digest.len() > 1 { LONGEST_PAUSE.min(pause * 2) } else { SHORTEST_PAUSE };
            for (id, notifier) in Settings::load().map_err(io::Error::other)?.notifiers {
                if notifier.why_idle().is_none() {
                    let digest = digest.clone();
                    scope.spawn(move || notifier.run(&id, &digest));
                }
            }
            thread::sleep(pause);
        }
        Ok(())
    })
}

fn take_or_resign(duty: &File) -> io::Result<Option<Digest>> {
    let path = queue_path()?;
    let queue = state_file::open(&path)?;
    queue.lock()?;
    let lines = fs::read(&path)?;
    queue.set_len(0)?;
    // A writer that was killed can leave half a line.
    let whole = lines.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice);
    let digest = Digest::of(whole.collect());
    if digest.is_none() {
        duty.unlock()?;
    }
    Ok(digest)
}
