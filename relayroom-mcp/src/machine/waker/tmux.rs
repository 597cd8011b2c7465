//! Typing a nudge into a tmux pane. Keys join a half-typed draft and answer an open dialog, so
//! nothing is typed unless the screen shows an empty prompt.

use crate::machine::{clients::Client, variable};
use relayroom_core::wake::NUDGE;
use serde::{Deserialize, Serialize};
use std::process::{Command, Stdio};
use std::time::Duration;

/// A client takes an Enter that follows text at once for part of a paste.
const BEFORE_ENTER: Duration = Duration::from_millis(500);
const PROMPTS: [char; 4] = ['>', '❯', '›', '*'];
/// A live prompt has at most a border and a footer beneath it.
const MAX_FOOTER_LINES: usize = 5;
const DIALOG_SIGNS: [&str; 9] =
    ["1. ", "allow", "approve", "do you", "y/n", "yes", "confirm", "proceed", "to cancel"];

/// A pane, by its server and its id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pane {
    socket: String,
    id: String,
    /// The server's and the pane's process ids, and the program in front. A pane's id is used
    /// again by the next server, and a shell takes over when the client ends.
    occupant: String,
}

#[derive(Debug, PartialEq)]
enum Input {
    Empty,
    /// An earlier nudge, whose Enter was swallowed.
    Nudge,
    Other,
}

impl Pane {
    /// The pane that this process runs in.
    pub fn current() -> Option<Self> {
        let socket = variable("TMUX")?.rsplitn(3, ',').last()?.to_owned();
        let pane = Self { socket, id: variable("TMUX_PANE")?, occupant: String::new() };
        Some(Self { occupant: pane.occupant()?, ..pane })
    }

    /// False if this process is known to run in another pane, or its server is gone.
    pub(super) fn may_be_ours(&self) -> bool {
        variable("TMUX_PANE").is_none_or(|id| id == self.id)
            && std::path::Path::new(&self.socket).exists()
    }

    pub(super) fn is_ready(&self) -> bool {
        self.input() != Input::Other
    }

    pub(super) fn nudge(&self) -> bool {
        if self.input() == Input::Empty {
            self.tmux("send-keys", &["-l", NUDGE]);
            std::thread::sleep(BEFORE_ENTER);
        }
        // Looked at again, since a person may have typed or a dialog opened meanwhile.
        self.input() == Input::Nudge && self.tmux("send-keys", &["Enter"]).is_some()
    }

    fn input(&self) -> Input {
        if self.occupant().as_ref() != Some(&self.occupant) {
            return Input::Other;
        }
        self.tmux("capture-pane", &["-p", "-J"]).map_or(Input::Other, |screen| read_input(&screen))
    }

    fn occupant(&self) -> Option<String> {
        // In copy mode, keys would go to tmux itself.
        self.tmux(
            "display-message",
            &["-p", "#{pid} #{pane_pid} #{pane_current_command}#{?pane_in_mode, scrolling,}"],
        )
    }

    fn tmux(&self, command: &str, arguments: &[&str]) -> Option<String> {
        let mut tmux = Command::new("tmux");
        let output = tmux
            .args(["-u", "-S", &self.socket, command, "-t", &self.id])
            .args(arguments)
            .stdin(Stdio::null())
            .output()
            .ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn read_input(screen: &str) -> Input {
    let is_frame = |c: char| c.is_whitespace() || ('\u{2500}'..='\u{259f}').contains(&c);
    let lines: Vec<_> = screen.trim_end().lines().map(|line| line.trim_matches(is_frame)).collect();
    let Some(at) = lines.iter().rposition(|line| line.starts_with(PROMPTS)) else {
        return Input::Other;
    };
    let typed: String = lines[at].chars().skip(1).collect();
    let below = &lines[at + 1..];

    let footer: Vec<_> =
        below.iter().filter(|line| !line.is_empty()).map(|line| line.to_lowercase()).collect();
    if footer.len() > MAX_FOOTER_LINES
        || footer.iter().any(|line| DIALOG_SIGNS.iter().any(|sign| line.contains(sign)))
    {
        return Input::Other;
    }
    // What is typed goes on in the lines beneath, up to a border or a blank one.
    let mut whole = typed.clone();
    whole.extend(below.iter().copied().take_while(|line| !line.is_empty()));
    let mut placeholders = Client::ALL.iter().filter_map(|client| client.prompt_placeholder());
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    if whole.trim().is_empty() || placeholders.any(|it| typed.trim_start().starts_with(it)) {
        Input::Empty
    } else if squeezed(&whole) == squeezed(NUDGE) {
        Input::Nudge
    } else {
        Input::Other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_empty_live_prompt_is_typed_into() {
        let (start, end) = NUDGE.split_at(30);
        let screens = [
            (
                " > hello\n✦ DONE\n\n >   Type your message or @path\n▀▀▀▀\n workspace  branch\n"
                    .into(),
                Input::Empty,
            ),
            ("────\n❯ \n────\n  ? for shortcuts\n".into(), Input::Empty),
            (format!("│ > {start} │\n│   {end} │\n╰──╯\n footer"), Input::Nudge),
            (format!(" > {NUDGE} and mine\n"), Input::Other),
            (" > half a dra\n\n footer".into(), Input::Other),
            (" >\n   a draft's second line\n\n footer".into(), Input::Other),
            (
                " >   Type your message\n\n│ Allow execution of rm? │\n│ ● 1. Allow once │".into(),
                Input::Other,
            ),
            ("Do you want to proceed?\n❯ 1. Yes\n  2. No".into(), Input::Other),
            ("user@host:~$ ".into(), Input::Other),
        ];
        for (screen, expected) in screens {
            assert_eq!(read_input(&screen), expected, "{screen}");
        }
    }
}
