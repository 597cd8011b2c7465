//! What to do about an error, for users of the `relayroom` command. Core names no command, so every
//! error passes through here on its way to a person or a model.

use relayroom_core::ci::Attested;
use relayroom_core::{Cause, Error};

/// The error with the command that helps, if one does. A second pass changes nothing.
pub fn advised(error: Error) -> Error {
    match error.cause().and_then(advice_on) {
        Some(advice) => error.with_advice(&advice),
        None => error,
    }
}

fn advice_on(cause: &Cause) -> Option<String> {
    Some(match cause {
        Cause::NoProject => "run `relayroom init`".into(),
        Cause::SeveralProjects(names) => format!("choose one with --project: {}", names.join(", ")),
        Cause::RoomExists => {
            "an owner can add a project to it with `relayroom project add NAME`".into()
        }
        Cause::PartLeft(part) => format!("`relayroom part add {part}` brings it back"),
        Cause::WrongToken => "a member issues one with `relayroom part token NAME`".into(),
        Cause::NoSuchMember => "see `relayroom member list`".into(),
        Cause::NoSuchProposal => "see `relayroom proposal list`".into(),
        Cause::NotMapped => "see `relayroom ci list`".into(),
        _ => return None,
    })
}

/// The outcome of an attestation, with how to give its check a vote if it has none.
pub fn advised_attestation(mut attested: Attested) -> Attested {
    if let Some(warning) = &mut attested.warning
        && attested.needs_mapping
    {
        *warning += "; an owner maps it with `relayroom ci map`";
    }
    attested
}
