//! Which terminal a conversation is in, where one daemon runs the conversations of several.
//!
//! Such a client does not say. But a conversation first appears when a person has just typed its
//! prompt, and the system records when each terminal was last typed into.

use super::is_same_folder;
use super::register::Register;
use crate::machine::clients::Client;
use crate::machine::locate::Location;
use crate::machine::process::Process;
use std::os::unix::fs::MetadataExt;

/// Linux records a terminal's input only once in each period of this many seconds.
const INPUT_PERIOD: i64 = 8;

/// The client's process in the terminal that shows the conversation with this id.
pub(super) fn find(
    client: Client,
    id: Option<&str>,
    location: &Location,
    register: &Register,
) -> Option<Process> {
    let rank = |process: &Process| {
        let last_input = process.terminal()?.metadata().ok()?.atime() / INPUT_PERIOD;
        let shown = register.open().find(|it| it.process == process.id);
        let runs_its_own = shown.is_some_and(|it| it.host == process.id);
        let shows_it = shown.zip(id).is_some_and(|(it, id)| it.is_on_screen(id));
        let is_unused = shown.is_none_or(|it| it.ids.is_empty());
        let folder = process.folder()?;
        // A terminal can start a conversation in another worktree, though it seldom does.
        let is_in_sibling = location.sibling_around(&folder).is_some();
        let is_here =
            !is_in_sibling && folder.ancestors().any(|it| is_same_folder(it, location.root()));
        let is_candidate = !runs_its_own && (shows_it || is_here || is_in_sibling);
        is_candidate.then_some((shows_it, last_input, is_here, is_unused))
    };
    let of_client = Process::all()
        .into_iter()
        .filter(|process| process.program() == client.name() && !client.is_daemon(&process.words));
    let ranked = of_client.filter_map(|process| Some((rank(&process)?, process)));
    ranked.max_by_key(|(rank, _)| *rank).map(|(_, process)| process)
}
