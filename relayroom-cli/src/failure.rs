//! The one place where errors become messages and exit statuses.

use crate::output;
use relayroom_core::{Code, Error, store::StoreError};
use relayroom_mcp::{advice::advised, machine::store_error};
use std::{fmt::Display, io, process::ExitCode};

const IN_A_SANDBOX: &str = "in a sandbox that protects .git, as Codex's does";

pub(crate) type Outcome = Result<(), Failure>;

pub(crate) enum Failure {
    Refused(Error),
    /// The command has printed its result, which says what went wrong.
    Reported,
    /// Whoever read stdout has gone, as `head` does.
    ClosedPipe,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if is_read_only(&error) {
            return Self::Refused(
                error.with_advice(&format!("{IN_A_SANDBOX}, a person runs this outside it")),
            );
        }
        Self::Refused(advised(error))
    }
}

impl Failure {
    /// The failure of a command that is also a tool. A client runs its MCP servers outside its
    /// sandbox, so the tool can write where the command cannot.
    pub(crate) fn of_tool(tool: &str, error: Error) -> Self {
        if !is_read_only(&error) {
            return error.into();
        }
        let advice = format!("{IN_A_SANDBOX}, call RelayRoom's MCP tool `{tool}` instead");
        Self::Refused(error.with_advice(&advice))
    }
}

fn is_read_only(error: &Error) -> bool {
    store_error(error) == Some(&StoreError::ReadOnly)
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Refused(Error::new(Code::Unavailable, error.to_string())),
        }
    }
}

/// For `map_err`: says what could not be done to a file.
pub(crate) fn cannot<E: Display>(
    action: &str,
    file: impl AsRef<std::path::Path>,
) -> impl Fn(E) -> Error {
    move |error| Error::invalid(format!("cannot {action} {}: {error}", file.as_ref().display()))
}

pub(crate) fn exit(outcome: Outcome, json: bool) -> ExitCode {
    match outcome {
        Ok(()) | Err(Failure::ClosedPipe) => ExitCode::SUCCESS,
        Err(Failure::Reported) => ExitCode::FAILURE,
        Err(Failure::Refused(mut error)) => {
            error.message = without_passwords(error.message);
            complain(&error);
            if json {
                let _ = output::print_json(&serde_json::json!({ "error": error }));
            }
            ExitCode::FAILURE
        }
    }
}

pub(crate) fn complain(error: &Error) {
    eprintln!(
        "{} {}",
        console::style("error:").for_stderr().red().bold(),
        output::line(&error.message)
    );
}

pub(crate) fn usage(error: &clap::Error) -> ExitCode {
    let text = without_passwords(error.to_string());
    if text == error.to_string() {
        let _ = error.print();
    } else {
        eprint!("{text}");
    }
    // To a client, status 2 from a hook means "block the agent".
    if !error.use_stderr() || std::env::args_os().nth(1).is_some_and(|command| command == "hook") {
        return ExitCode::SUCCESS;
    }
    if std::env::args_os().any(|argument| argument == "--json") {
        let summary = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let _ = output::print_json(
            &serde_json::json!({ "error": { "code": "usage", "message": summary } }),
        );
    }
    ExitCode::from(2)
}

/// An error may quote an argument, and that may be a URL that was given in the wrong place.
fn without_passwords(message: String) -> String {
    let arguments = std::env::args_os().filter_map(|argument| argument.into_string().ok());
    arguments.fold(message, |message, argument| {
        let login = argument.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@'));
        match login.and_then(|(login, _)| Some((login, login.split_once(':')?.0))) {
            Some((login, user)) => message.replace(login, user),
            None => message,
        }
    })
}
