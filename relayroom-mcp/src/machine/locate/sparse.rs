//! What a sparse checkout leaves out. Only git's index knows, and git is too slow to run in every
//! hook, so its answers are kept until the index changes.

use super::{Worktree, git};
use crate::machine::state_file;
use serde::{Deserialize, Serialize};
use std::os::unix::fs::MetadataExt;
use std::{collections::BTreeMap, path::Path, time::SystemTime};

const FILE: &str = "left-out.json";

#[derive(Default, Serialize, Deserialize)]
struct Answers {
    /// The inode and time of the index that they came from.
    index: Option<(u64, SystemTime)>,
    by_path: BTreeMap<String, bool>,
}

/// Whether a sparse checkout leaves out the file, or any file in the folder.
pub(super) fn is_left_out(root: &Path, path: &str) -> bool {
    let Some(worktree) = Worktree::nearest(root) else { return false };
    let file = worktree.private_folder().join(FILE);
    let index = worktree.git_dir.join("index").metadata().ok();
    let index = index.and_then(|it| Some((it.ino(), it.modified().ok()?)));
    if let Ok(known) = state_file::load::<Answers>(&file)
        && known.index == index
        && let Some(&answer) = known.by_path.get(path)
    {
        return answer;
    }
    let Some(listed) = git::ask(root, &["ls-files", "-t", "--", path]) else { return false };
    let answer = listed.lines().any(|line| line.starts_with("S "));
    let kept = state_file::edit(&file, |known: &mut Answers| {
        if known.index != index {
            *known = Answers { index, by_path: BTreeMap::new() };
        }
        known.by_path.insert(path.into(), answer);
    });
    if let Err(error) = kept {
        tracing::debug!(%error, "git will be asked again");
    }
    answer
}
