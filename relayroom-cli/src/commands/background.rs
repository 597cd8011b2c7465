//! Work on a room in a process that nobody waits for.

use relayroom_mcp::machine::locate::Database;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::{env, io};

/// Runs one of our own commands at the lowest priority. It gets the room from [`room`].
pub(super) fn spawn(command: &[&str], db: &Database) -> io::Result<()> {
    // A URL may hold a password, so it is not an argument.
    let (reader, writer) = io::pipe()?;
    serde_json::to_writer(writer, db)?;
    Command::new("nice")
        .args(["-n", "19"])
        .arg(env::current_exe()?)
        .args(command)
        .stdin(reader)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    Ok(())
}

/// The room that this process was started for.
pub(super) fn room() -> io::Result<Database> {
    Ok(serde_json::from_reader(io::stdin())?)
}
