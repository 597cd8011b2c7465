//! Revising an entry, which is the one place where an owner can overrule masking.

use crate::{input, output};
use relayroom_core::knowledge::{Learned, Revision};
use relayroom_core::{EntryId, MemberHandle, Result, member::Role};
use std::io::{self, IsTerminal};

/// What becomes of the values that masking would take.
#[derive(Clone, Copy)]
pub(crate) enum Masked {
    Keep,
    /// Asks about each on a terminal, and masks them where there is none.
    Ask,
}

pub(crate) fn revise(
    owner: &MemberHandle,
    id: EntryId,
    revision: Revision,
    masked: Masked,
) -> Result<Learned> {
    let mut kept = Vec::new();
    // Anybody else is about to be refused.
    if owner.role() == Role::Owner {
        for value in owner.would_mask(id, revision.clone()).wait()? {
            if is_kept(&value, masked)? {
                kept.push(value);
            }
        }
    }
    owner.revise_keeping(id, revision, kept).wait()
}

/// Shows the value on standard error, which leaves `--json` whole.
fn is_kept(value: &str, masked: Masked) -> Result<bool> {
    eprint!("This looks like a secret:\n{}", output::quoted(value));
    match masked {
        Masked::Keep => {
            eprintln!("It stays readable, as --keep-masked asks.");
            Ok(true)
        }
        Masked::Ask if io::stdin().is_terminal() && io::stderr().is_terminal() => {
            input::agrees("Keep it readable, for every agent?")
        }
        Masked::Ask => {
            eprintln!("It is masked. If it is no secret, revise with --keep-masked.");
            Ok(false)
        }
    }
}
