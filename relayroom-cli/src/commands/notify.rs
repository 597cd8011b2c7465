//! `relayroom notify`. It needs no room: notifiers belong to the machine's user.

use crate::failure::{Failure, Outcome};
use crate::{Context, output};
use relayroom_core::{Code, Error, Result};
use relayroom_mcp::machine::conversation;
use relayroom_mcp::machine::notify::{self, Digest, Format, Notifier, Settings, Webhook};
use serde::Serialize;
use serde_json::json;

#[derive(clap::Subcommand)]
pub(crate) enum Notify {
    /// Add a notifier, for all of your rooms on this machine
    #[command(after_help = "\
Examples:
  relayroom notify add --webhook https://ntfy.sh/my-secret-topic
  relayroom notify add --command 'jq -r .subject >> ~/questions.txt'")]
    Add {
        #[command(flatten)]
        target: Target,
        /// What the webhook is sent [default: text if its host has ntfy in its name, or else json]
        #[arg(long, conflicts_with_all = ["line", "desktop", "client_line"])]
        format: Option<Format>,
    },
    /// List your notifiers, and say why any last failed
    List,
    /// Remove a notifier
    Remove {
        /// Its id, its command or its URL
        notifier: String,
    },
    /// Send a sample through each notifier
    Test,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Target {
    /// A shell command. It runs in your home folder, with one JSON object on standard input
    #[arg(long = "command", value_name = "CMD")]
    line: Option<String>,
    /// A URL to post to, such as an ntfy topic or a Slack webhook
    #[arg(long, value_name = "URL")]
    webhook: Option<String>,
    /// Desktop notifications, which are on unless you have removed them
    #[arg(long)]
    desktop: bool,
    /// The line in an agent's client, which is on unless you have removed it
    #[arg(long)]
    client_line: bool,
}

#[derive(Serialize)]
struct Row {
    id: String,
    notifier: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    idle: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
}

impl Notify {
    pub(super) fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Add { target, format } => {
                refuse_agents()?;
                let notifier = target.notifier(format)?;
                let row = Row::new(Settings::add(notifier.clone())?, &notifier, None);
                context.print(&row, |Row { id, notifier, .. }| {
                    let notifier = output::line(notifier);
                    format!("Notifier {id} is {notifier}\nTry it with `relayroom notify test`.")
                })
            }
            Self::Remove { notifier } => {
                refuse_agents()?;
                let (id, notifier) = Settings::remove(&notifier)?;
                context.print(&Row::new(id, &notifier, None), |row| {
                    format!("Removed {}", output::line(&row.notifier))
                })
            }
            Self::List => {
                let failures = notify::last_failures();
                print(context, &rows(|id, _| failures.get(id).cloned())?, "on")
            }
            Self::Test => test(context),
        }
    }
}

/// A notifier runs outside any agent's sandbox, and outlives its conversation.
fn refuse_agents() -> Result<()> {
    if conversation::is_in_agents_shell() {
        let message = "an agent may not change how its person is told; run this in a terminal of \
                       your own";
        return Err(Error::new(Code::Forbidden, message));
    }
    Ok(())
}

impl Target {
    fn notifier(self, format: Option<Format>) -> Result<Notifier> {
        match self {
            Self { line: Some(line), .. } if line.trim().is_empty() => {
                Err(Error::invalid("the command is empty"))
            }
            Self { line: Some(line), .. } => Ok(Notifier::Command(line)),
            Self { webhook: Some(url), .. } => Webhook::new(&url, format).map(Notifier::Webhook),
            Self { desktop: true, .. } => Ok(Notifier::Desktop),
            Self { .. } => Ok(Notifier::Client),
        }
    }
}

impl Row {
    fn new(id: String, notifier: &Notifier, failure: Option<String>) -> Self {
        Self { id, notifier: notifier.to_string(), idle: notifier.why_idle(), failure }
    }
}

fn rows(failure: impl Fn(&str, &Notifier) -> Option<String>) -> Result<Vec<Row>> {
    let row = |(id, notifier): (&String, &Notifier)| {
        let failure = notifier.why_idle().is_none().then(|| failure(id, notifier));
        Row::new(id.clone(), notifier, failure.flatten())
    };
    Ok(Settings::load()?.notifiers.iter().map(row).collect())
}

fn test(context: &Context) -> Outcome {
    let rows = rows(|id, notifier| notifier.run(id, &Digest::sample()).err())?;
    print(context, &rows, "sent")?;
    if rows.iter().any(|row| row.failure.is_some()) { Err(Failure::Reported) } else { Ok(()) }
}

fn print(context: &Context, rows: &[Row], if_well: &str) -> Outcome {
    let cells = |row: &Row| {
        let state = match &row.failure {
            Some(cause) => format!("failed: {cause}"),
            None => row.idle.unwrap_or(if_well).into(),
        };
        [row.id.clone(), row.notifier.clone(), state]
    };
    context.print(&json!({ "notifiers": rows }), |_| {
        output::table(["ID", "NOTIFIER", "STATE"], rows.iter().map(cells), "You have no notifiers.")
    })
}
