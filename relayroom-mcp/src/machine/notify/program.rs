//! Running a notifier's program, within a time limit.

use super::{TIME_LIMIT, home};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;

/// So much of what a failing program says is kept.
const COMPLAINT_BYTES: u64 = 300;

/// Runs it in the user's home, where no repository can put a file in its way.
pub(super) fn run(command: &mut Command, input: &str) -> Result<(), String> {
    command.current_dir(home().map_err(|error| error.message)?);
    try_run(command, input).unwrap_or_else(|error| Err(format!("it could not be run: {error}")))
}

fn try_run(command: &mut Command, input: &str) -> io::Result<Result<(), String>> {
    // With files and not pipes, a program that reads nothing or leaves a child blocks nobody.
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut stderr = tempfile::tempfile()?;
    let mut child = command
        .stdin(stdin)
        .stdout(Stdio::null())
        .stderr(stderr.try_clone()?)
        .process_group(0)
        .spawn()?;

    let group = Pid::from_raw(child.id().cast_signed());
    let (ended, ending) = mpsc::channel();
    thread::Builder::new().spawn(move || ended.send(child.wait()))?;
    let Ok(status) = ending.recv_timeout(TIME_LIMIT) else {
        killpg(group, Signal::SIGKILL)?;
        return Ok(Err(format!("it was stopped after {} seconds", TIME_LIMIT.as_secs())));
    };
    let status = status?;
    if status.success() {
        return Ok(Ok(()));
    }
    let mut complaint = Vec::new();
    stderr.rewind()?;
    stderr.take(COMPLAINT_BYTES).read_to_end(&mut complaint)?;
    Ok(Err(match String::from_utf8_lossy(&complaint).trim() {
        "" => status.to_string(),
        complaint => format!("{complaint} ({status})"),
    }))
}
