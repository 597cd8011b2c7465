//! A member's one sitting: all that waits for a person, settled with single keys.

mod agenda;
mod decision;
mod entry;
mod keyboard;
mod menu;
mod proposal;
mod question;
mod sitting;

use super::knowledge::sync;
use crate::failure::{Failure, Outcome};
use crate::{Context, output};
use agenda::Agenda;
use keyboard::Keyboard;
use relayroom_core::Error;
use sitting::Sitting;
use std::io::{self, IsTerminal};

#[derive(clap::Args)]
pub(crate) struct Review {
    /// Stay open, and ring when more comes
    #[arg(long, conflicts_with = "json")]
    follow: bool,
}

impl Review {
    pub(super) fn run(self, context: &Context) -> Outcome {
        if !context.json && !io::stdout().is_terminal() {
            let message = "review is interactive and needs a terminal; --json lists its queue";
            return Err(Error::invalid(message).into());
        }
        let me = context.member()?;
        let location = context.location()?.recognised();
        // Before the agenda is read, so that nothing is missed in between.
        let watch = self.follow.then(|| me.project().watch().wait()).transpose()?;
        let agenda = Agenda::read(&me, &location)?;
        if context.json {
            let mut json = serde_json::json!(agenda);
            json["unsynced"] = serde_json::json!(sync::reminders(&location, &me));
            return Ok(output::print_json(&json)?);
        }
        Sitting::new(&me, &location, agenda, Keyboard::open(watch)?).hold()?;
        say(&format!("\nNow {}.", me.project().waiting().wait()?))?;
        sync::reminders(&location, &me).iter().try_for_each(|reminder| say(reminder))
    }
}

/// Prints to the terminal. If that has hung up, there is nobody left to tell.
fn say(text: &str) -> Outcome {
    output::print(text).map_err(|_| Failure::ClosedPipe)
}
