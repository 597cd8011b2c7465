//! Asking git for the history of the knowledge file.

use relayroom_core::knowledge::{Commit, FileHistory};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// How many of the file's commits are read.
const COMMITS: usize = 300;

/// It is empty outside git, and for a file that was never committed.
pub(super) fn of(file: &Path) -> FileHistory {
    read(file)
        .inspect_err(|error| tracing::debug!(%error, "git gave no history of the file"))
        .unwrap_or_default()
}

fn read(file: &Path) -> io::Result<FileHistory> {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else {
        return Ok(FileHistory::default());
    };
    let log = git(folder)
        .args(["log", "--topo-order", "--raw", "--root", "--diff-merges=separate", "--no-abbrev"])
        .args(["--no-renames", "--no-color", "--no-show-signature"])
        .args(["--format=commit %H %P%x09%an", &format!("--max-count={COMMITS}"), "--"])
        .arg(name)
        .stdin(Stdio::null())
        .output()?;
    let mut edits = edits(&String::from_utf8_lossy(&log.stdout));
    if edits.is_empty() {
        return Ok(FileHistory::default());
    }
    let mut blobs = Blobs::open(folder)?;
    let mut history = FileHistory::new(&blobs.text(&format!("HEAD:./{}", name.display()))?);
    edits.sort_by_key(|edit| edit.is_merge);
    for Edit { commit, before, after, .. } in edits {
        history.add(&commit, &blobs.text(&before)?, &blobs.text(&after)?);
    }
    Ok(history)
}

/// A commit's change to the file, as the names of two blobs.
struct Edit {
    commit: Commit,
    is_merge: bool,
    before: String,
    after: String,
}

fn edits(log: &str) -> Vec<Edit> {
    let (mut edits, mut current) = (Vec::new(), None);
    for line in log.lines() {
        if let Some((hashes, author)) =
            line.strip_prefix("commit ").and_then(|rest| rest.split_once('\t'))
        {
            let mut hashes = hashes.split_whitespace();
            current = hashes.next().map(|hash| (Commit::new(hash, author), hashes.count()));
        } else if let Some((commit, parents)) = &current
            && let [_, _, before, after, ..] = line.split(' ').collect::<Vec<_>>()[..]
        {
            let (before, after) = (before.into(), after.into());
            edits.push(Edit { commit: commit.clone(), is_merge: *parents > 1, before, after });
        }
    }
    edits
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("--literal-pathspecs").current_dir(folder).stderr(Stdio::null());
    for inherited in ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(inherited);
    }
    git
}

/// One git process that gives every state of the file.
struct Blobs(Child);

impl Blobs {
    fn open(folder: &Path) -> io::Result<Self> {
        let mut git = git(folder);
        git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        git.spawn().map(Self)
    }

    /// A blob that is missing is empty.
    fn text(&mut self, name: &str) -> io::Result<String> {
        let (Some(input), Some(output)) = (&mut self.0.stdin, &mut self.0.stdout) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        writeln!(input, "{name}")?;
        let (mut output, mut header, mut bytes) = (BufReader::new(output), String::new(), vec![]);
        output.read_line(&mut header)?;
        if let Some(size) = header.split_whitespace().last().and_then(|it| it.parse::<u64>().ok()) {
            // A line feed follows the content.
            output.take(size + 1).read_to_end(&mut bytes)?;
        }
        Ok(String::from_utf8_lossy(&bytes).into())
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        self.0.stdout = None;
        if let Err(error) = self.0.wait() {
            tracing::debug!(%error, "git was not waited for");
        }
    }
}
