use crate::failure::{Outcome, cannot};
use crate::{Context, output};
use relayroom_core::ci::{Attestation, Attested, CiCredentials, Validation};
use relayroom_core::{Code, EntryId, Error, Result};
use relayroom_mcp::advice::advised_attestation;
use relayroom_mcp::machine::{locate::RoomAccess, variable};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
It reads RELAYROOM_ATTEST_PROJECT_ID, RELAYROOM_ATTEST_KEY_ID and RELAYROOM_ATTEST_SECRET, which
`relayroom ci key` gives.

Examples:
  cargo test && relayroom attest --check unit --run \"$BUILD_ID\"
  relayroom attest --check unit --run \"$BUILD_ID\" --failed")]
pub(crate) struct Attest {
    /// The check that ran
    #[arg(long, value_name = "NAME")]
    check: String,
    /// This run of it
    #[arg(long, value_name = "ID")]
    run: String,
    /// It failed, so its entries are disputed until it passes again
    #[arg(long)]
    failed: bool,
    /// One entry [default: all that are mapped to the check]
    #[arg(long, value_name = "ID")]
    entry: Option<EntryId>,
    /// Write a signed file for `relayroom ci import`, and reach no room
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Attest {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let credentials = credentials()?;
        let claim = Attestation::new(&credentials, &self.check, &self.run, self.entry);
        let signed = if self.failed { claim.failed() } else { claim }.sign(&credentials.secret);
        signed.attestation.check()?;
        if let Some(file) = self.out {
            std::fs::write(&file, format!("{}\n", serde_json::json!(signed)))
                .map_err(cannot("write", &file))?;
            let json = serde_json::json!({ "file": file.to_string_lossy(), "results": [] });
            return context.print(&json, |_| {
                format!(
                    "Wrote {}. Import it within 7 days: relayroom ci import FILE",
                    file.display()
                )
            });
        }
        let location = context.location()?;
        let attested = match &location.access {
            RoomAccess::Hub { url, .. } => url.attest(signed).wait()?,
            RoomAccess::Database(_) => {
                advised_attestation(location.room()?.ci().attest(signed).wait()?)
            }
        };
        warn(&attested);
        context.print(&attested, |it| effects(std::slice::from_ref(it), "Nothing changed."))
    }
}

fn credentials() -> Result<CiCredentials> {
    let read = |name| {
        let name = format!("RELAYROOM_ATTEST_{name}");
        let value = variable(&name).map(|value| value.trim().to_owned());
        value.ok_or_else(|| {
            Error::new(
                Code::Unauthorized,
                format!("{name} is not set; an owner gets it from `relayroom ci key`"),
            )
        })
    };
    Ok(CiCredentials {
        project_id: read("PROJECT_ID")?,
        key_id: read("KEY_ID")?,
        secret: read("SECRET")?,
    })
}

pub(super) fn warn(attested: &Attested) {
    if let Some(warning) = &attested.warning {
        eprintln!("warning: {}", output::line(warning));
    }
}

/// What attestations did, in their order, or `if_none`.
pub(super) fn effects(all: &[Attested], if_none: &str) -> String {
    let votes: Vec<_> = all.iter().flat_map(|it| it.results.clone()).collect();
    let mut text = if votes.is_empty() { String::new() } else { table(&votes) };
    for Attested { disputed, cleared, .. } in all {
        if !disputed.is_empty() {
            text += &format!("Disputed until the check passes: {}.\n", output::list(disputed));
        }
        if !cleared.is_empty() {
            text += &format!("No longer disputed by the check: {}.\n", output::list(cleared));
        }
    }
    if text.is_empty() { if_none.into() } else { text }
}

fn table(results: &[Validation]) -> String {
    let row = |it: &Validation| {
        [
            it.knowledge_id.clone(),
            it.validation_id.to_string(),
            if it.counted { "yes" } else { "no" }.into(),
        ]
    };
    output::table(["ENTRY", "SIGNAL", "COUNTED"], results.iter().map(row), "")
}
