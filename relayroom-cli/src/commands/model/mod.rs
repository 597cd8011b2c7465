//! The sentence model: its commands, `init`'s offer and `doctor`'s check.

pub(super) mod background;

use crate::failure::{Failure, Outcome};
use crate::{Context, output};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use relayroom_core::health::Check;
use relayroom_core::{Code, Error, ProjectHandle, Result, Room};
use relayroom_mcp::machine::locate::RoomAccess;
use relayroom_mcp::model::{SentenceModel, Source, Status};
use serde_json::json;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

const NAME: &str = SentenceModel::NAME;
const MEGABYTES: u64 = SentenceModel::BYTES / 1_000_000;
const INSTALL: &str = "relayroom model install";

#[derive(clap::Subcommand)]
pub(crate) enum Model {
    /// Download it from Hugging Face, or from HF_ENDPOINT, once for all of your rooms
    Install {
        /// Download nothing, and take vocab.txt and model_quantized.onnx from this folder
        #[arg(long, value_name = "FOLDER")]
        from: Option<PathBuf>,
    },
    /// Say whether it is installed and whole
    Status,
    /// Delete it, so that entries are found by their words alone
    Remove,
    /// Embed what waits in the room that standard input names
    #[command(hide = true)]
    CatchUp,
}

impl Model {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let model = SentenceModel::of_user().ok_or_else(|| {
            Error::invalid("there is no folder for the model; set HOME or XDG_DATA_HOME")
        })?;
        match self {
            Self::Install { from } => {
                install(context, &model, &from.map_or_else(Source::hugging_face, Source::Folder))
            }
            Self::Status => status(context, &model),
            Self::Remove => {
                let removed = model.remove()?;
                context.print(&json!({ "model": NAME, "removed": removed }), |_| {
                    let outcome = if removed { "is removed" } else { "was not installed" };
                    format!("{NAME} {outcome}. Entries are found by their words alone.")
                })
            }
            Self::CatchUp => background::catch_up(model),
        }
    }
}

fn install(context: &Context, model: &SentenceModel, source: &Source) -> Outcome {
    let is_needed = model.status() != Status::Installed;
    if is_needed {
        let bar = progress_bar("Fetching {bar:30} {decimal_bytes} of {decimal_total_bytes}");
        bar.set_length(SentenceModel::BYTES);
        model.install(source, |bytes| bar.inc(bytes))?;
    }
    let embedded = embed_here(context).unwrap_or_else(|error| {
        eprintln!("warning: the room here was not embedded: {}", output::line(&error.message));
        0
    });
    let folder = model.folder().to_string_lossy();
    let json = json!({
        "model": NAME, "status": "installed", "folder": folder,
        "fetched": is_needed, "embedded": embedded,
    });
    context.print(&json, |_| {
        let already = if is_needed { "" } else { "already " };
        let mut text = format!("{NAME} is {already}installed in {}", output::line(&folder));
        if embedded > 0 {
            text += &format!("\nEmbedded {}.", output::count(embedded, "entry", "entries"));
        }
        text
    })
}

fn embed_here(context: &Context) -> Result<usize> {
    let mut embedded = 0;
    for project in projects_here(context)? {
        let bar = progress_bar("Embedding {bar:30} {human_pos} of {human_len} entries");
        let show = move |done: usize, all: usize| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        };
        embedded += project.embed(show).wait()?;
    }
    Ok(embedded)
}

fn progress_bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}

/// There are none if no room is here, or if it is on a hub, which embeds for itself.
fn projects_here(context: &Context) -> Result<Vec<ProjectHandle>> {
    let location = context.location()?;
    if let RoomAccess::Hub { .. } = location.access {
        return Ok(Vec::new());
    }
    match location.room() {
        Err(error) if error.code == Code::NoRoom && !context.options.names_a_room() => Ok(vec![]),
        room => projects(&room?),
    }
}

fn projects(room: &Room) -> Result<Vec<ProjectHandle>> {
    let projects = room.projects().wait()?;
    projects.iter().map(|project| room.project(Some(&project.id.to_string())).wait()).collect()
}

fn unembedded(projects: &[ProjectHandle]) -> Result<usize> {
    projects.iter().map(|project| project.unembedded().wait()).sum()
}

fn status(context: &Context, model: &SentenceModel) -> Outcome {
    let status = model.status();
    let folder = model.folder().to_string_lossy();
    let mut json = json!({ "model": NAME, "folder": folder });
    let mut text = output::line(&describe(&status));
    match &status {
        Status::Installed => {
            json["status"] = "installed".into();
            text += &format!(" in {}", output::line(&folder));
            match projects_here(context).and_then(|projects| unembedded(&projects)) {
                Ok(waiting) => {
                    json["unembedded"] = waiting.into();
                    if waiting > 0 {
                        let entries = output::count(waiting, "entry waits", "entries wait");
                        text += &format!("\n{entries} to be embedded here.");
                    }
                }
                Err(error) => tracing::debug!(%error, "the room's entries were not counted"),
            }
        }
        Status::Damaged(problem) => {
            json["status"] = "damaged".into();
            json["problem"] = problem.as_str().into();
            text += &format!("\nMend it with `{INSTALL}`.");
        }
        _ => json["status"] = "absent".into(),
    }
    context.print(&json, |_| text)?;
    if matches!(status, Status::Damaged(_)) { Err(Failure::Reported) } else { Ok(()) }
}

fn describe(status: &Status) -> String {
    match status {
        Status::Installed => format!("{NAME} is installed"),
        Status::Damaged(problem) => format!("{NAME} is damaged: {problem}"),
        _ => format!("not installed; with `{INSTALL}`, entries are found by meaning too"),
    }
}

pub(super) fn check() -> Check {
    match SentenceModel::of_user().map_or(Status::Absent, |model| model.status()) {
        damaged @ Status::Damaged(_) => Check::fail("model", describe(&damaged), INSTALL),
        status => Check::pass("model", describe(&status)),
    }
}

/// Asks a person at a terminal whether to install it. A failure is only a warning.
pub(super) fn offer(context: &Context) {
    let has_person =
        io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal();
    let Some(model) = SentenceModel::of_user().filter(|_| has_person && !context.json) else {
        return;
    };
    if model.status() == Status::Installed {
        return;
    }
    eprint!(
        "\nA small English sentence model lets agents find knowledge by its meaning too. It runs \
         on this machine.\nDownload it from Hugging Face ({MEGABYTES} MB)? [Y/n] "
    );
    let answer = io::stdin().lines().next().and_then(io::Result::ok);
    if answer.is_some_and(|it| ["", "y", "yes"].contains(&it.trim().to_lowercase().as_str())) {
        match install(context, &model, &Source::hugging_face()) {
            Err(Failure::Refused(error)) => eprintln!("warning: {}", output::line(&error.message)),
            _ => return,
        }
    }
    eprintln!("The room works without it. To add it later: {INSTALL}");
}
