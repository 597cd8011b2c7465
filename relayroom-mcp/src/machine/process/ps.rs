//! The `ps` command, for systems such as macOS.

use super::{Process, ProcessId, Table};
use parking_lot::Mutex;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// A listing takes milliseconds, so a process that was in one counts as running for this long.
const FRESH_FOR: Duration = Duration::from_secs(1);

static LATEST: Mutex<Option<(Instant, Vec<Process>)>> = Mutex::new(None);

pub(super) struct Ps;

impl Table for Ps {
    /// Its start times are dates, which no other boot repeats.
    fn namespace(&self) -> String {
        String::new()
    }

    fn get(&self, pid: u32) -> Option<Process> {
        let find = |all: &[Process]| all.iter().find(|it| it.id.pid == pid).cloned();
        if pid == 0 {
            return None;
        }
        if let Some((at, all)) = &*LATEST.lock()
            && at.elapsed() < FRESH_FOR
            && let Some(process) = find(all)
        {
            return Some(process);
        }
        find(&self.all())
    }

    fn all(&self) -> Vec<Process> {
        let columns = ["pid=", "ppid=", "state=", "lstart=", "args="].map(|it| ["-o", it]);
        let listing = run("/bin/ps", &[&["-A", "-ww"], columns.as_flattened()].concat());
        let all: Vec<_> = listing.lines().filter_map(parse).collect();
        *LATEST.lock() = Some((Instant::now(), all.clone()));
        all
    }

    fn terminal(&self, pid: u32) -> Option<PathBuf> {
        let name = run("/bin/ps", &["-o", "tty=", "-p", &pid.to_string()]);
        let name = name.trim();
        name.starts_with(char::is_alphabetic).then(|| Path::new("/dev").join(name))
    }

    fn folder(&self, pid: u32) -> Option<PathBuf> {
        let fields = run("/usr/sbin/lsof", &["-a", "-d", "cwd", "-Fn", "-p", &pid.to_string()]);
        fields.lines().find_map(|line| line.strip_prefix('n')).map(PathBuf::from)
    }
}

/// Reads a line such as `71 1 S Wed Jan  6 06:25:48 2027 claude -p`.
fn parse(line: &str) -> Option<Process> {
    let fields: Vec<_> = line.split_whitespace().collect();
    let ([pid, parent, state, started @ ..], words) = fields.split_first_chunk::<8>()?;
    if state.starts_with('Z') {
        return None;
    }
    Some(Process {
        id: ProcessId::new(pid.parse().ok()?, started.join(" ")),
        parent: parent.parse().ok()?,
        words: words.iter().map(|&word| word.into()).collect(),
    })
}

/// Dates must read the same to every process, whatever its language and time zone.
fn run(program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    command.args(arguments).env_clear().env("TZ", "UTC").stdin(Stdio::null());
    match command.output() {
        Ok(output) => String::from_utf8_lossy(&output.stdout).into_owned(),
        Err(error) => {
            tracing::debug!(%error, program, "processes were not listed");
            String::new()
        }
    }
}
