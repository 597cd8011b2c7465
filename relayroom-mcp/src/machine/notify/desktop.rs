//! Desktop notifications. The programs that show them take text only as arguments, which any user
//! of the machine can read. So they say who needs what, and leave out the subject.

use super::{Digest, home, program};
use crate::machine::variable;
use nix::unistd::{Uid, User};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const BUS: &str = "DBUS_SESSION_BUS_ADDRESS";
const NO_DESKTOP: &str = "there is no desktop here";
const APPLE_SCRIPT: &str = "on run argv
    display notification (item 2 of argv) with title (item 1 of argv)
end run";

pub(super) fn show(digest: &Digest) -> Result<(), String> {
    let mut command = find()?;
    command.args(["RelayRoom", &digest.without_subjects()]);
    program::run(&mut command, "")
}

/// The command that takes a title and a body, or why there is none.
pub(super) fn find() -> Result<Command, &'static str> {
    if cfg!(target_os = "macos") {
        if !is_own_home() || variable("SSH_CONNECTION").is_some() {
            return Err(NO_DESKTOP);
        }
        let mut command = Command::new("/usr/bin/osascript");
        command.args(["-e", APPLE_SCRIPT]);
        return Ok(command);
    }
    let is_in_session = [BUS, "WAYLAND_DISPLAY", "DISPLAY"].iter().any(|it| variable(it).is_some());
    let bus = if is_in_session { None } else { Some(usual_bus().ok_or(NO_DESKTOP)?) };
    let mut command = Command::new(on_path("notify-send").ok_or("notify-send is not installed")?);
    command.envs(bus.map(|bus| (BUS, bus))).args(["--app-name=RelayRoom", "--"]);
    Ok(command)
}

/// For a server whose client has cleared its environment.
fn usual_bus() -> Option<String> {
    let socket = format!("/run/user/{}/bus", Uid::current());
    (is_own_home() && Path::new(&socket).exists()).then(|| format!("unix:path={socket}"))
}

/// A process that was given another home, as in a test, is not meant to reach the user's desktop.
fn is_own_home() -> bool {
    let user = User::from_uid(Uid::current()).ok().flatten();
    user.is_some_and(|user| home().is_ok_and(|home| home == user.dir))
}

fn on_path(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path).map(|it| it.join(name)).find(|it| it.is_absolute() && it.is_file())
}
