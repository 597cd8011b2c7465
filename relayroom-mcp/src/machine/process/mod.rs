//! The processes of this machine, from `/proc` or, where there is none, from `ps`.

mod proc;
mod ps;

use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const SHELLS: [&str; 7] = ["sh", "bash", "dash", "zsh", "ksh", "ash", "fish"];
/// Programs that start a command for somebody else, and wait for it.
const LAUNCHERS: [&str; 8] = ["env", "timeout", "nice", "sudo", "cargo", "mise", "direnv", "time"];
/// Bounds a walk through a table that changes meanwhile.
const MAX_ANCESTORS: usize = 64;

/// What the system says of its processes.
trait Table: Sync {
    /// What tells this set of process ids from a container's, or from an earlier boot's.
    fn namespace(&self) -> String;
    fn get(&self, pid: u32) -> Option<Process>;
    fn all(&self) -> Vec<Process>;
    fn terminal(&self, pid: u32) -> Option<PathBuf>;
    fn folder(&self, pid: u32) -> Option<PathBuf>;
}

static TABLE: LazyLock<&dyn Table> =
    LazyLock::new(|| if Path::new("/proc/self/stat").exists() { &proc::Proc } else { &ps::Ps });
static NAMESPACE: LazyLock<String> = LazyLock::new(|| TABLE.namespace());

/// Names one process for good, even after its number has been given to another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ProcessId {
    pid: u32,
    started: String,
    namespace: String,
}

impl ProcessId {
    fn new(pid: u32, started: String) -> Self {
        Self { pid, started, namespace: NAMESPACE.clone() }
    }

    /// Whether it is running. That cannot be known of a process in another container.
    pub(super) fn is_running(&self) -> Option<bool> {
        (self.namespace == *NAMESPACE).then(|| TABLE.get(self.pid).is_some_and(|it| it.id == *self))
    }
}

/// A running process.
#[derive(Clone, Debug)]
pub(super) struct Process {
    pub(super) id: ProcessId,
    parent: u32,
    /// Its command line.
    pub(super) words: Vec<String>,
}

impl Process {
    /// Every process.
    pub(super) fn all() -> Vec<Self> {
        TABLE.all()
    }

    /// The process that wanted this one started, past any shell or launcher that did it.
    pub(super) fn starter() -> Option<Self> {
        Self::ancestors_of_this().find(|process| !process.is_go_between())
    }

    /// The ancestors of this process, nearest first.
    pub(super) fn ancestors_of_this() -> impl Iterator<Item = Self> {
        lineage(std::os::unix::process::parent_id())
    }

    /// Its ancestors, nearest first.
    pub(super) fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        lineage(self.parent)
    }

    /// The name of its program's file.
    pub(super) fn program(&self) -> &str {
        self.words.first().map_or("", |path| file_name(path))
    }

    /// The device of its terminal.
    pub(super) fn terminal(&self) -> Option<PathBuf> {
        TABLE.terminal(self.id.pid)
    }

    /// Its working directory.
    pub(super) fn folder(&self) -> Option<PathBuf> {
        TABLE.folder(self.id.pid)
    }

    fn is_go_between(&self) -> bool {
        if !SHELLS.contains(&self.program()) {
            return LAUNCHERS.contains(&self.program());
        }
        let arguments = &self.words[1..];
        let mut options = arguments.iter().take_while(|word| word.starts_with('-'));
        let runs_one_command = options.any(|it| !it.starts_with("--") && it.contains('c'));
        let wraps_us = arguments.first().is_some_and(|it| file_name(it).starts_with("relayroom"));
        runs_one_command || wraps_us
    }
}

fn lineage(pid: u32) -> impl Iterator<Item = Process> {
    let mut next = pid;
    let processes = std::iter::from_fn(move || {
        let process = TABLE.get(next)?;
        next = process.parent;
        Some(process)
    });
    processes.take(MAX_ANCESTORS)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::Command;

    #[test]
    fn each_table_follows_a_process_from_its_start_to_its_end() {
        for table in [*TABLE, &ps::Ps] {
            let mut child = Command::new("sleep").arg("60").env_clear().spawn().unwrap();
            // Its command line is set a moment after it starts.
            let is_ready = |it: &Process| it.id.pid == child.id() && it.words == ["sleep", "60"];
            assert!((0..100).any(|_| table.all().iter().any(is_ready)));
            let found = table.get(child.id()).unwrap();
            assert_eq!(found.parent, std::process::id());
            assert!(table.all().iter().any(|it| it.id == found.id));

            child.kill().unwrap();
            child.wait().unwrap();
            assert!(table.all().iter().all(|it| it.id != found.id));
            assert!(table.get(child.id()).is_none());
        }
    }

    #[test]
    fn a_number_that_is_used_again_names_another_process() {
        let this = TABLE.get(std::process::id()).unwrap().id;
        assert_eq!(this.is_running(), Some(true));
        let earlier = ProcessId { started: "earlier".into(), ..this.clone() };
        assert_eq!(earlier.is_running(), Some(false));
        let contained = ProcessId { namespace: "a container".into(), ..this };
        assert_eq!(contained.is_running(), None);
    }

    #[test]
    fn only_a_shell_that_runs_one_command_is_a_go_between() {
        let this = TABLE.get(std::process::id()).unwrap();
        for (line, expected) in [
            ("/bin/sh -c relayroom hook", true),
            ("zsh -lc relayroom", true),
            ("sh /opt/bin/relayroom mcp", true),
            ("timeout 5 relayroom", true),
            ("bash --norc", false),
            ("bash agent.sh -c", false),
            ("claude -c", false),
        ] {
            let words = line.split(' ').map(String::from).collect();
            assert_eq!(Process { words, ..this.clone() }.is_go_between(), expected, "{line}");
        }
    }
}
