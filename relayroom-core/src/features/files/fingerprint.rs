//! One number that changes when a file or a folder does.

use super::path::is_private;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::UNIX_EPOCH;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

/// A recall or a hook must not wait for a data set. Past this many bytes, a file's length and time
/// stand for its content: they may report a change that is none, which is the safer mistake.
const BUDGET: u64 = 256 * 1024 * 1024;
/// Opening a file takes about as long as reading this many bytes.
const COST_OF_OPENING: u64 = 64 * 1024;

pub(super) fn fingerprint(path: &Path) -> io::Result<u64> {
    let mut budget = BUDGET;
    if !path.symlink_metadata()?.is_dir() {
        return of_file(path, &mut budget);
    }
    let folder = path.canonicalize()?;
    let mut names = known_to_git(&folder).map_or_else(|| walk(&folder, Path::new("")), Ok)?;
    names.sort_unstable();
    names.dedup();
    let mut hash = Xxh3Default::new();
    for name in names {
        let file = folder.join(&name);
        // Git also lists a deleted file, and one whose folder has become a link to elsewhere.
        let is_inside =
            file.parent().is_some_and(|it| it.canonicalize().is_ok_and(|real| real == it));
        if is_inside && file.symlink_metadata().is_ok() {
            let content = of_file(&file, &mut budget).unwrap_or_default();
            let name = name.as_os_str().as_encoded_bytes();
            hash.update(&xxh3_64_with_seed(name, content).to_le_bytes());
        }
    }
    Ok(hash.digest())
}

/// The files in a folder that git does not ignore, unless it is outside git.
fn known_to_git(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut git = Command::new("git");
    git.args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).current_dir(folder);
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    let output = git.stdin(Stdio::null()).output().ok().filter(|it| it.status.success())?;
    let names = String::from_utf8_lossy(&output.stdout);
    Some(names.split_terminator('\0').map(PathBuf::from).collect())
}

fn walk(top: &Path, within: &Path) -> io::Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for item in fs::read_dir(top.join(within))? {
        let item = item?;
        let name = within.join(item.file_name());
        if !item.file_type()?.is_dir() {
            names.push(name);
        } else if !is_private(&item.file_name().to_string_lossy()) {
            names.extend(walk(top, &name)?);
        }
    }
    Ok(names)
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
        return of_content(file);
    }
    let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    Ok(xxh3_64_with_seed(&modified.as_nanos().to_le_bytes(), metadata.len()))
}

/// Closing a SQLite file drops this process's locks on it, and it may be the room's own.
pub(super) fn is_open_database(file: &Path) -> bool {
    let name = file.to_string_lossy();
    Path::new(&format!("{}-wal", name.trim_end_matches("-shm"))).exists()
}

/// The same whatever the line endings, and with or without a byte-order mark.
fn of_content(file: &Path) -> io::Result<u64> {
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    let mut content = BufReader::with_capacity(64 * 1024, File::open(file)?);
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
