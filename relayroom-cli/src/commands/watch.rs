use crate::failure::Outcome;
use crate::observer::Observer;
use crate::{Context, output};
use relayroom_core::feed::{Feed, FeedRequest};
use relayroom_core::{Code, Error, Name, Result, ThreadId};
use relayroom_mcp::machine::locate::Options;
use std::time::Duration;

/// Any long time will do, since the next wait begins where this one ends.
const WAIT_SECONDS: u32 = 3_600;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const MAX_PAUSE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  relayroom watch
  relayroom watch --part web       Only what web does and is sent
  relayroom watch --json           One JSON object on each line

It needs no key, and marks nothing as seen.")]
pub(crate) struct Watch {
    /// Only this thread
    #[arg(long)]
    thread: Option<ThreadId>,
}

impl Watch {
    pub(super) fn run(self, context: &Context) -> Outcome {
        // Here --part says whom to look at, and not whom to act as.
        let part = context.options.part.as_deref().map(parse_part).transpose()?;
        let observer = Observer::at(&Options { part: None, ..context.options.clone() }.locate()?)?;
        let mut request =
            FeedRequest { after: None, part, thread: self.thread, seconds: WAIT_SECONDS };

        let mut feed = observer.feed(request.clone())?;
        eprintln!("Watching {}. Ctrl-C ends it.", output::line(&feed.project.name));
        loop {
            for item in &feed.items {
                context.print(item, output::happening)?;
            }
            request.after = Some(feed.position);
            feed = next(&observer, &request)?;
        }
    }
}

fn parse_part(text: &str) -> Result<Name> {
    text.parse().map_err(|form| Error::invalid(format!("{text:?} is not a name; {form}")))
}

/// Outlasts a hub or a database that is away. The request holds the position, so nothing is lost.
fn next(observer: &Observer, request: &FeedRequest) -> Result<Feed> {
    let is_passing = |error: &Error| matches!(error.code, Code::Unavailable | Code::RateLimited);
    match observer.feed(request.clone()) {
        Err(error) if is_passing(&error) => {
            eprintln!("Waiting for the room: {}", output::line(&error.message));
        }
        outcome => return outcome,
    }
    let mut pause = FIRST_PAUSE;
    loop {
        std::thread::sleep(pause);
        match observer.feed(FeedRequest { seconds: 0, ..request.clone() }) {
            Err(error) if is_passing(&error) => pause = MAX_PAUSE.min(pause * 2),
            outcome => return outcome.inspect(|_| eprintln!("The room is back.")),
        }
    }
}
