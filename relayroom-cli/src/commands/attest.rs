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

Example:
  cargo test && relayroom attest --check unit --run \"$BUILD_ID\"")]
pub(crate) struct Attest {
    /// The check that passed
    #[arg(long, value_name = "NAME")]
    check: String,
    /// This run of it
    #[arg(long, value_name = "ID")]
    run: String,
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
        let signed = Attestation::new(&credentials, &self.check, &self.run, self.entry)
            .sign(&credentials.secret);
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
        context.print(&attested, |it| results(&it.results))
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

pub(super) fn results(results: &[Validation]) -> String {
    let row = |it: &Validation| {
        [
            it.knowledge_id.clone(),
            it.validation_id.to_string(),
            if it.counted { "yes" } else { "no" }.into(),
        ]
    };
    output::table(["ENTRY", "SIGNAL", "COUNTED"], results.iter().map(row), "Nothing was imported.")
}
