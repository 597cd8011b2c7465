//! `relayroom hook`. It runs inside an agent's loop, so whatever goes wrong, it ends quickly with
//! status 0.

mod answer;
mod events;
mod files;
mod history;
mod idle;
mod start;
mod suggestions;
mod text;
mod turn;
mod upgrade;
pub(crate) mod usage;

use crate::failure::Outcome;
use crate::{Context, output};
use events::Handler;
use nix::poll::{PollFd, PollFlags, poll};
use relayroom_core::{Agent, Error, Result};
use relayroom_mcp::machine::backups::Backups;
use relayroom_mcp::machine::client_state::ClientState;
use relayroom_mcp::machine::clients::hook::{Event, HookInput};
use relayroom_mcp::machine::locate::{Location, OpenMode, Options};
use relayroom_mcp::machine::{clients::Client, conversation, logging, survey::Survey, variable};
use std::io::{self, Write};
use std::os::{fd::AsFd, unix::process::parent_id};
use std::{path::PathBuf, process, sync::Arc, thread, time::Duration};

/// A hook gives up after this long, on a locked room or a hub that does not answer.
const TIME_LIMIT: Duration = Duration::from_secs(3);
/// A survey that is still going after this long is stuck.
const SURVEY_LIMIT: Duration = Duration::from_mins(10);

#[derive(clap::Args)]
pub(crate) struct Hook {
    #[arg(id = "hook_client", value_name = "CLIENT", ignore_case = true)]
    client: Client,
    /// Wait for mail, then wake the client
    #[arg(long)]
    wait: bool,
    /// Report the worktree's uncommitted edits; a hook starts this
    #[arg(long, hide = true)]
    survey: bool,
    /// The conversation to survey for
    #[arg(long, hide = true, requires = "survey")]
    conversation: Option<u64>,
}

impl Hook {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        std::panic::set_hook(Box::new(|_| process::exit(0)));
        // A waiting hook's stderr goes to the model.
        if !self.wait && variable("RELAYROOM_LOG").is_some() {
            logging::to_stderr();
        }
        self.start_watchdog();
        if let Err(error) = self.handle(&context.options) {
            let error = relayroom_mcp::advice::advised(error);
            print_to_stderr(&format!("relayroom: {}", output::line(&error.message)));
        }
        answer::print_and_exit()
    }

    /// Ends the process at its time limit or, if it waits for mail, when its client ends.
    fn start_watchdog(&self) {
        let waits = self.wait;
        let limit = if self.survey { SURVEY_LIMIT } else { time_limit() };
        let started = thread::Builder::new().spawn(move || {
            if waits {
                wait_for_client_to_end();
            } else {
                thread::sleep(limit);
            }
            answer::print_and_exit()
        });
        if let Err(error) = started {
            tracing::debug!(%error, "the hook runs without a time limit");
        }
    }

    fn handle(&self, options: &Options) -> Result<()> {
        if self.survey {
            let mut location = self.locate(options, None)?;
            if let Some(key) = self.conversation {
                location = location.in_conversation(key);
            }
            let Some(survey) = Survey::of(&location, self.client) else { return Ok(()) };
            survey.run(&*connect(&location)?)?;
            // No hook waits for this process, so it can afford to look.
            Backups::of(&location).inspect(Backups::keep_up);
            return Ok(());
        }
        let input = self
            .client
            .read_hook(&mut io::stdin().lock())
            .map_err(|error| Error::invalid(format!("the hook's input is malformed: {error}")))?;
        if conversation::is_started_by_stranger(self.client, input.conversation.as_deref()) {
            return Ok(());
        }
        let location = self.locate(options, input.folder.clone())?;
        if self.wait {
            let location = location.for_hook(self.client, &input)?;
            Handler::new(self.client, &location, &connect(&location)?, &input).wait_for_mail();
            return Ok(());
        }
        self.handle_event(&location, &input).inspect_err(|error| {
            upgrade::explain(error, &ClientState::shared(&location, self.client), &input)
        })
    }

    fn handle_event(&self, location: &Location, input: &HookInput) -> Result<()> {
        let ends_turn = input.sub_agent.is_none()
            && matches!(input.event, Event::EndOfTurn { .. } | Event::TurnFailed { .. });
        let enter = || {
            let location = location.clone().for_hook(self.client, input)?;
            // First, since a slow room can keep this hook from ever saying that the turn is over.
            if ends_turn && location.listener.holds_part() {
                ClientState::of(&location, self.client).set_busy_for(time_limit());
            }
            Ok((connect(&location)?, location))
        };
        let (agent, location) = match input.event {
            Event::Start(_) => upgrade::once_migrated(enter)?,
            _ => enter()?,
        };
        Handler::new(self.client, &location, &agent, input).handle_event()
    }

    /// The agent may have changed folder, but its part is that of the folder where it started.
    fn locate(&self, options: &Options, working_directory: Option<PathBuf>) -> Result<Location> {
        let options = Options { client: Some(self.client), ..options.clone() };
        let mut location = match self.client.project_folder().or(working_directory) {
            Some(folder) => options.locate_from(folder)?,
            None => options.locate()?,
        };
        location.open_mode = OpenMode::Unchanged;
        Ok(location)
    }
}

/// A slow machine may need longer than the usual limit.
fn time_limit() -> Duration {
    let seconds = variable("RELAYROOM_HOOK_SECONDS").and_then(|text| text.trim().parse().ok());
    seconds.filter(|&seconds| seconds > 0).map_or(TIME_LIMIT, Duration::from_secs)
}

fn connect(location: &Location) -> Result<Arc<dyn Agent>> {
    match location.remote()? {
        Some(remote) => Ok(location.attach(remote.in_background(Duration::ZERO))),
        None => location.agent(),
    }
}

/// Returns once the process that started this one has ended, or has stopped reading it.
fn wait_for_client_to_end() {
    let parent = parent_id();
    let stderr = io::stderr();
    let mut hang_up = [PollFd::new(stderr.as_fd(), PollFlags::POLLHUP)];
    while parent_id() == parent {
        if poll(&mut hang_up, 1_000u16).is_ok_and(|ready| ready > 0) {
            return;
        }
    }
}

/// Unlike `eprintln!`, it does not panic if the client has closed stderr.
fn print_to_stderr(line: &str) {
    if let Err(error) = writeln!(io::stderr(), "{line}") {
        tracing::debug!(%error, "stderr is closed");
    }
}
