//! Naming the process that keeps others from writing.

use crate::StoreError;
use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::{io, path::Path, sync::LazyLock};

/// Every signature has this length, so that one overwrites another whole.
const SIGNATURE_BYTES: usize = 64;

/// The byte of the `-shm` file that SQLite locks in order to write.
const WRITE_LOCK_BYTE: &str = "120";

/// This process's id and program. Its arguments are left out, since they may hold secrets.
static SIGNATURE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let command = std::env::args_os().next().unwrap_or_default();
    let program = Path::new(&command).file_name().unwrap_or_default();
    let mut signature = format!("{} {}", std::process::id(), program.display()).into_bytes();
    signature.resize(SIGNATURE_BYTES, b' ');
    signature
});

/// Records in a file that this process has just locked it.
pub(super) fn sign(lock: &File) {
    let mut previous = [0; SIGNATURE_BYTES];
    let is_signed = lock.read_exact_at(&mut previous, 0).is_ok() && previous[..] == SIGNATURE[..];
    if !is_signed && let Err(error) = lock.write_all_at(&SIGNATURE, 0) {
        tracing::debug!(%error, "cannot sign a lock");
    }
}

/// The error for having waited in vain for whoever [signed](sign) this file.
pub(super) fn of_lock(lock: &Path) -> StoreError {
    held_by(fs::read(lock).map(|signature| {
        let signature = String::from_utf8_lossy(&signature);
        let (id, program) = signature.split_once(' ')?;
        Some(describe(id.parse().ok()?, program))
    }))
}

/// The error for having waited in vain for a program that takes no turns, such as a SQLite shell.
/// Only Linux says which it is.
pub(super) fn of_database(log_index: &Path) -> StoreError {
    let find = || {
        let file = format!(":{}", fs::metadata(log_index)?.ino());
        let locks = fs::read_to_string("/proc/locks")?;
        let id =
            locks.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
                [_, "POSIX", _, "WRITE", id, at, WRITE_LOCK_BYTE, _] if at.ends_with(&file) => {
                    id.parse().ok()
                }
                _ => None,
            });
        let Some(id) = id else { return Ok(None) };
        Ok(Some(describe(id, &fs::read_to_string(format!("/proc/{id}/comm"))?)))
    };
    held_by(find())
}

fn held_by(holder: io::Result<Option<String>>) -> StoreError {
    let holder = holder.inspect_err(|error| tracing::debug!(%error, "cannot name a holder"));
    holder.ok().flatten().map_or(StoreError::Busy, StoreError::Held)
}

fn describe(id: u32, program: &str) -> String {
    let program = program.trim().replace(char::is_control, "");
    let status = fs::read_to_string(format!("/proc/{id}/status"));
    let is_suspended = status.is_ok_and(|status| status.contains("\nState:\tT"));
    format!("process {id} ({program}{})", if is_suspended { ", suspended" } else { "" })
}
