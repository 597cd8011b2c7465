//! `relayroom hook`. It sits in an agent's loop, so whatever is wrong it ends quickly with status 0.

mod answer;
mod files;
mod input;
mod text;
mod transcript;
pub(crate) mod usage;

use crate::failure::Outcome;
use crate::{Context, output};
use input::Input;
use nix::poll::{PollFd, PollFlags, poll};
use relayroom_core::agent::{Reply, Terms};
use relayroom_core::wake::{BriefingRequest, CheckIn, ClaimWake, NUDGE};
use relayroom_core::{Agent, Error, Result};
use relayroom_mcp::machine::locate::{Client, Location, Opening, Options, variable};
use relayroom_mcp::machine::survey::Survey;
use relayroom_mcp::machine::waker::{Pane, Session, Target};
use serde::Deserialize;
use std::io::{self, Write};
use std::os::{fd::AsFd, unix::process::parent_id};
use std::{path::PathBuf, process, sync::Arc, thread, time::Duration};

/// A hook gives up after this long, on a locked room or a hub that does not answer.
const TIME_LIMIT: Duration = Duration::from_secs(3);
/// A survey that is still going after this long is stuck.
const SURVEY_LIMIT: Duration = Duration::from_mins(10);
/// Enough for the longest retraction. More wait for the next hook.
const NEWS_BYTES: usize = 1_500;
/// The status with which a waiting hook wakes Claude Code.
const REWAKE: i32 = 2;

#[derive(clap::Args)]
pub(crate) struct Hook {
    #[arg(id = "hook_client", value_name = "CLIENT", ignore_case = true)]
    client: Client,
    /// Wait for mail, then wake Claude Code
    #[arg(long)]
    wait: bool,
    /// Report the worktree's uncommitted edits; a hook starts this
    #[arg(long, hide = true)]
    survey: bool,
}

impl Hook {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        std::panic::set_hook(Box::new(|_| process::exit(0)));
        let (wait, limit) = (self.wait, if self.survey { SURVEY_LIMIT } else { TIME_LIMIT });
        let _ = thread::Builder::new().spawn(move || {
            if wait {
                client_ends()
            } else {
                thread::sleep(limit)
            }
            answer::print_and_exit()
        });
        if let Err(error) = self.answer(&context.options) {
            let _ = writeln!(io::stderr(), "relayroom: {}", output::line(&error.message));
        }
        answer::print_and_exit()
    }

    fn answer(&self, options: &Options) -> Result<()> {
        if self.survey {
            let (location, agent) = self.connect(options, None)?;
            return Survey::of(&location, self.client).map_or(Ok(()), |survey| survey.run(&*agent));
        }
        let input =
            Input::deserialize(&mut serde_json::Deserializer::from_reader(io::stdin().lock()));
        let input = input
            .map_err(|error| Error::invalid(format!("the hook's input is malformed: {error}")))?;
        let (location, agent) = self.connect(options, input.cwd.clone())?;
        let session = Session::of(&location, self.client);
        let moment = Moment { client: self.client, location, session, agent, input };
        match moment.input.hook_event_name.as_str() {
            "UserPromptSubmit" | "BeforeAgent" | "PostToolUse" | "AfterTool" if !self.wait => {
                moment.during_turn()
            }
            _ if moment.is_in_sub_agent() => Ok(()),
            _ if self.wait => moment.wait(),
            "SessionStart" => moment.start(),
            "Stop" | "AfterAgent" => moment.end_of_turn(),
            _ => Ok(()),
        }
    }

    /// The agent may have changed folder, but its part is that of the folder where it started.
    fn connect(
        &self,
        options: &Options,
        folder: Option<PathBuf>,
    ) -> Result<(Location, Arc<dyn Agent>)> {
        let started_in = match self.client {
            Client::Claude => variable("CLAUDE_PROJECT_DIR"),
            Client::Gemini => variable("GEMINI_PROJECT_DIR"),
            _ => None,
        };
        let options = Options { client: Some(self.client), ..options.clone() };
        let folder = started_in.map(PathBuf::from).or(folder);
        let location =
            folder.map_or_else(|| options.locate(), |folder| options.locate_from(folder))?;
        let location = Location { opening: Opening::AsItIs, ..location };
        let agent = match location.remote()? {
            Some(remote) => location.attach(remote.in_background(Duration::ZERO)),
            None => location.agent()?,
        };
        Ok((location, agent))
    }
}

/// Returns once the process that started this one has ended, or has stopped reading it.
fn client_ends() {
    let (parent, stderr) = (parent_id(), io::stderr());
    let mut hang_up = [PollFd::new(stderr.as_fd(), PollFlags::POLLHUP)];
    while parent_id() == parent && !poll(&mut hang_up, 1_000u16).is_ok_and(|ready| ready > 0) {}
}

struct Moment {
    client: Client,
    location: Location,
    session: Session,
    agent: Arc<dyn Agent>,
    input: Input,
}

impl Moment {
    fn start(&self) -> Result<()> {
        // Compaction can come in the middle of a turn.
        match self.input.source.as_deref() {
            Some("compact") => self.note_compaction(),
            _ => self.session.set_busy(false),
        }
        let _ = self.register().and(self.location.sweep()).and(self.report_edits(&[]));
        let briefing = self.agent.briefing(BriefingRequest {}).wait()?;
        if self.input.source.as_deref() == Some("resume") {
            self.transcript()
                .inspect(|transcript| usage::skip_history(&self.session, self.client, transcript));
        }
        self.add_context([text::briefing(&briefing)]);
        Ok(())
    }

    fn during_turn(&self) -> Result<()> {
        let files = self.files();
        let _ = self.report_edits(&files);
        if !self.is_in_sub_agent() {
            self.tell_news()?;
        }
        self.add_context(text::knowledge(&self.knowledge_of(files)?));
        Ok(())
    }

    fn tell_news(&self) -> Result<()> {
        self.session.set_busy(true);
        let terms = Terms { max_bytes: Some(NEWS_BYTES), ..Terms::default() };
        let answer = self.agent.perform(CheckIn {}.into(), terms).wait()?;
        let Reply::CheckIn(notice) = answer.result else { return Ok(()) };
        self.add_context(text::news(&answer.map(|_| notice)));
        if notice.overlaps {
            self.add_context(text::overlaps(&self.overlaps().unwrap_or_default()));
        }
        Ok(())
    }

    /// A sub-agent would swallow news that is meant for its parent.
    fn is_in_sub_agent(&self) -> bool {
        self.input.agent_id.is_some()
    }

    fn end_of_turn(&self) -> Result<()> {
        let _ = self.register();
        usage::record(&self.session, self.client, self.transcript(), &*self.agent);
        let goes_on = self.input.stop_hook_active != Some(true)
            && self.agent.claim_wake(ClaimWake {}).wait().is_ok_and(|it| it.ok);
        self.session.set_busy(goes_on);
        if goes_on {
            answer::go_on(NUDGE);
        }
        Ok(())
    }

    fn wait(&self) -> Result<()> {
        if self.is_headless() {
            return Ok(());
        }
        let Some(_waker) = self.session.become_waker() else { return Ok(()) };
        self.session.next_wake(&*self.agent, || Some(()));
        self.session.set_busy(true);
        let _ = writeln!(io::stderr(), "{NUDGE}");
        process::exit(REWAKE)
    }

    /// A headless run ends by itself, and must not take the place of an interactive one.
    fn register(&self) -> Result<()> {
        if self.is_headless() {
            return Ok(());
        }
        let is_id = |id: &String| id.starts_with(|c: char| c.is_ascii_alphanumeric());
        self.session.register(match self.client {
            Client::Claude => Some(Target::Rewake),
            Client::Codex => self
                .input
                .session_id
                .clone()
                .filter(is_id)
                .map(|thread| Target::Codex { thread, home: variable("CODEX_HOME") }),
            _ => Pane::current().map(Target::Tmux),
        })
    }

    fn is_headless(&self) -> bool {
        match self.client {
            Client::Claude => {
                variable("CLAUDE_CODE_ENTRYPOINT").is_some_and(|it| it.starts_with("sdk"))
                    || variable("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|it| it == "0")
            }
            Client::Codex => self.transcript().is_some_and(transcript::is_codex_exec),
            _ => false,
        }
    }

    fn transcript(&self) -> Option<&std::path::Path> {
        self.input.transcript_path.as_deref()
    }

    fn add_context(&self, lines: impl IntoIterator<Item = String>) {
        lines.into_iter().for_each(|line| answer::add_context(&self.input.hook_event_name, line));
    }
}
