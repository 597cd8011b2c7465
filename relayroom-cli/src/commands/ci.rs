use super::attest;
use crate::failure::{Failure, Outcome};
use crate::output::Titles;
use crate::{Context, input, output};
use relayroom_core::{Code, EntryId, Error, ci::CiCredentials};
use serde_json::json;
use std::path::PathBuf;

const MAX_FILE_BYTES: usize = 64 * 1024;

#[derive(clap::Subcommand)]
pub(crate) enum Ci {
    /// Issue the CI key; one that it replaces works for 24 hours more (owner)
    Key,
    /// End every CI key now and withdraw CI's support; lists what stays trusted (owner)
    Revoke,
    /// Give a check a vote on entries that it tests (owner)
    #[command(after_help = "Example:\n  relayroom ci map unit kno_1x7k2mq")]
    Map(Mapping),
    /// Take that vote away (owner)
    Unmap(Mapping),
    /// List which check tests which entry (member)
    List,
    /// Take in files that `attest --out` wrote, skipping any that is spent or stale
    Import {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
}

#[derive(clap::Args)]
pub(crate) struct Mapping {
    check: String,
    #[arg(required = true, value_name = "ID")]
    entries: Vec<EntryId>,
}

impl Ci {
    pub(super) fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Key => context.print(&context.member()?.issue_ci_key().wait()?, |key| {
                format!(
                    "Give these to CI, as secrets that agents cannot read. They are shown only \
                     this once.\n\n{}",
                    variables(key)
                )
            }),
            Self::Revoke => {
                let me = context.member()?;
                let left = me.revoke_ci().wait()?.still_trusted;
                let titles = Titles::of(&me, left.clone())?;
                context.print(&json!({ "revoked": true, "stillTrusted": left }), |_| {
                    "CI has no key now, and its support for candidates is withdrawn.".to_owned()
                        + &output::still_trusted("CI", &titles)
                })
            }
            Self::Map(Mapping { check, entries }) => {
                let me = context.member()?;
                me.map_check(&check, entries.clone()).wait()?;
                let titles = Titles::of(&me, entries.clone())?;
                context.print(&json!({ "check": check, "mapped": entries }), |_| {
                    format!("From its next run, {check} counts for:\n{}", titles.lines())
                })
            }
            Self::Unmap(Mapping { check, entries }) => {
                let me = context.member()?;
                me.unmap_check(&check, entries.clone()).wait()?;
                let titles = Titles::of(&me, entries.clone())?;
                context.print(&json!({ "check": check, "unmapped": entries }), |_| {
                    format!("{check} no longer counts for:\n{}", titles.lines())
                })
            }
            Self::List => list(context),
            Self::Import { files } => import(context, &files),
        }
    }
}

fn list(context: &Context) -> Outcome {
    let me = context.member()?;
    let setup = me.ci_setup().wait()?;
    let titles = Titles::of(&me, setup.mappings.iter().map(|it| it.entry))?;
    context.print(&setup, |setup| {
        let key =
            setup.key_id.map_or("There is no CI key.".into(), |id| format!("The CI key is {id}."));
        let rows = setup.mappings.iter().map(|it| {
            [it.entry.to_string(), output::time(it.at), it.check.clone(), titles.get(it.entry)]
        });
        let headings = ["ENTRY", "MAPPED", "CHECK", "TITLE"];
        format!("{key}\n{}", output::table(headings, rows, "No check is mapped."))
    })
}

/// A spent or stale file is expected when a folder is imported again. Any other bad file is a
/// failure.
fn import(context: &Context, files: &[PathBuf]) -> Outcome {
    let ci = context.location()?.room()?.ci();
    let mut taken = Vec::new();
    let mut skipped = Vec::new();
    let mut failed = None;
    for file in files {
        let not_one = |error| {
            Error::invalid(format!("it is not a file from `relayroom attest --out`: {error}"))
        };
        let signed = input::read(file, MAX_FILE_BYTES)
            .and_then(|text| serde_json::from_str(&text).map_err(not_one));
        let readable = signed.is_ok();
        match signed
            .and_then(|signed| ci.import(signed).wait())
            .map(relayroom_mcp::advice::advised_attestation)
        {
            Ok(attested) => {
                attest::warn(&attested);
                taken.push(attested);
            }
            Err(error) => {
                if !(readable && matches!(error.code, Code::Conflict | Code::InvalidArgument)) {
                    failed.get_or_insert_with(|| error.clone());
                }
                eprintln!("skipped {}", output::line(&format!("{}: {error}", file.display())));
                skipped.push(json!({ "file": file.to_string_lossy(), "error": error }));
            }
        }
    }
    let results: Vec<_> = taken.iter().flat_map(|it| &it.results).collect();
    let disputed: Vec<_> = taken.iter().flat_map(|it| &it.disputed).collect();
    let cleared: Vec<_> = taken.iter().flat_map(|it| &it.cleared).collect();
    let mut json =
        json!({ "results": results, "disputed": disputed, "cleared": cleared, "skipped": skipped });
    if let Some(error) = &failed {
        json["error"] = json!(error);
    }
    let if_none = if taken.is_empty() { "Nothing was imported." } else { "Nothing changed." };
    context.print(&json, |_| attest::effects(&taken, if_none))?;
    if failed.is_some() { Err(Failure::Reported) } else { Ok(()) }
}

pub(crate) fn variables(CiCredentials { project_id, key_id, secret }: &CiCredentials) -> String {
    format!(
        "RELAYROOM_ATTEST_PROJECT_ID={project_id}\n\
         RELAYROOM_ATTEST_KEY_ID={key_id}\n\
         RELAYROOM_ATTEST_SECRET={secret}"
    )
}
