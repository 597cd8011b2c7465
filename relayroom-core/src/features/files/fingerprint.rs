//! One number that changes when a file or a folder does.

use super::path::is_private;
use ignore::{DirEntry, Walk, WalkBuilder};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::time::UNIX_EPOCH;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

/// A recall or a hook must not wait for a data set. Past this many bytes, a file's length and time
/// stand for its content: they may report a change that is none, which is the safer mistake.
const BUDGET: u64 = 256 * 1024 * 1024;
/// Opening a file takes about as long as reading this many bytes.
const COST_OF_OPENING: u64 = 64 * 1024;
/// Nor for an endless tree, so no more of a folder's files and subfolders are looked at.
const MAX_NAMES: usize = 50_000;

pub(super) fn fingerprint(path: &Path) -> io::Result<u64> {
    let mut budget = BUDGET;
    if !path.symlink_metadata()?.is_dir() {
        return of_file(path, &mut budget);
    }
    let folder = path.canonicalize()?;
    let items = walk(&folder).take(MAX_NAMES).filter_map(|item| {
        item.inspect_err(|error| tracing::debug!(%error, "a part of a folder was not read")).ok()
    });
    Ok(hash_of_folder(items.filter(|item| !is_folder(item)).map(|item| {
        let name = item.path().strip_prefix(&folder).unwrap_or(item.path());
        (name.to_owned(), of_file(item.path(), &mut budget).unwrap_or_default())
    })))
}

/// What a folder holds, in order, but for what its repository ignores and for other repositories.
/// A user's own ignore file does not count, since the hash must be the same for everyone.
fn walk(folder: &Path) -> Walk {
    let is_repository = |item: &DirEntry| is_folder(item) && item.path().join(".git").exists();
    WalkBuilder::new(folder)
        .hidden(false)
        .ignore(false)
        .git_global(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(move |it| {
            !is_private(&it.file_name().to_string_lossy()) && !is_repository(it)
        })
        .build()
}

fn is_folder(item: &DirEntry) -> bool {
    item.file_type().is_some_and(|it| it.is_dir())
}

fn of_file(file: &Path, budget: &mut u64) -> io::Result<u64> {
    let metadata = file.symlink_metadata()?;
    if metadata.is_symlink() {
        return Ok(xxh3_64_with_seed(fs::read_link(file)?.as_os_str().as_encoded_bytes(), 0));
    } else if !metadata.is_file() || is_open_database(file) {
        return Err(io::Error::other("it is not safe to open"));
    }
    if let Some(left) = budget.checked_sub(metadata.len().max(COST_OF_OPENING)) {
        *budget = left;
        return hash_of_content(BufReader::with_capacity(64 * 1024, File::open(file)?));
    }
    let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    Ok(xxh3_64_with_seed(&modified.as_nanos().to_le_bytes(), metadata.len()))
}

/// Closing a SQLite file drops this process's locks on it, and it may be the room's own.
pub(super) fn is_open_database(file: &Path) -> bool {
    let name = file.to_string_lossy();
    Path::new(&format!("{}-wal", name.trim_end_matches("-shm"))).exists()
}

/// The hash of a folder, from each file's path within it and hash, in the order of those paths.
pub fn hash_of_folder(files: impl IntoIterator<Item = (impl AsRef<Path>, u64)>) -> u64 {
    let mut hash = Xxh3Default::new();
    for (name, content) in files {
        let name = name.as_ref().as_os_str().as_encoded_bytes();
        hash.update(&xxh3_64_with_seed(name, content).to_le_bytes());
    }
    hash.digest()
}

/// The hash of a file with this content. Line endings and a byte-order mark make no difference.
pub fn hash_of_content(mut content: impl BufRead) -> io::Result<u64> {
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    if content.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        content.consume(BYTE_ORDER_MARK.len());
    }
    let mut hash = WithoutReturns(Xxh3Default::new());
    io::copy(&mut content, &mut hash).map(|_| hash.0.digest())
}

struct WithoutReturns(Xxh3Default);

impl Write for WithoutReturns {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let line = &bytes[..memchr::memchr(b'\r', bytes).unwrap_or(bytes.len())];
        self.0.update(line);
        Ok(bytes.len().min(line.len() + 1))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
