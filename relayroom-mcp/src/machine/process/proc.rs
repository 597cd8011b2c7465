//! Linux's `/proc`.

use super::{Process, ProcessId, Table};
use std::{fs, path::PathBuf};

/// The start time's position among the fields of `stat` that follow the program's name.
const START_FIELD: usize = 19;

pub(super) struct Proc;

impl Table for Proc {
    fn namespace(&self) -> String {
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
        let pids = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
        format!("{} {}", boot.trim(), pids.display())
    }

    fn get(&self, pid: u32) -> Option<Process> {
        let stat = read(pid, "stat")?;
        // The program's name may hold spaces and brackets.
        let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
        let [state, parent, ..] = fields[..] else { return None };
        if matches!(state, "Z" | "X") {
            return None;
        }
        Some(Process {
            id: ProcessId::new(pid, (*fields.get(START_FIELD)?).into()),
            parent: parent.parse().ok()?,
            words: read(pid, "cmdline")?.split_terminator('\0').map(String::from).collect(),
        })
    }

    fn all(&self) -> Vec<Process> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| self.get(entry.file_name().to_str()?.parse().ok()?)).collect()
    }

    fn terminal(&self, pid: u32) -> Option<PathBuf> {
        let input = fs::read_link(format!("/proc/{pid}/fd/0")).ok()?;
        let name = input.to_str()?;
        (name.starts_with("/dev/pts/") || name.starts_with("/dev/tty")).then_some(input)
    }

    fn folder(&self, pid: u32) -> Option<PathBuf> {
        fs::read_link(format!("/proc/{pid}/cwd")).ok()
    }
}

fn read(pid: u32, file: &str) -> Option<String> {
    let bytes = fs::read(format!("/proc/{pid}/{file}")).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
