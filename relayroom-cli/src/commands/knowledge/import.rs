//! Rule files into the room.

use crate::failure::Outcome;
use crate::{Context, input, output};
use indicatif::ProgressBar;
use relayroom_core::files::Checkout;
use relayroom_core::knowledge::{ImportReport, Imported, Rules, Skipped, is_rule_file};
use relayroom_core::{Error, MemberHandle, Result, limits};
use relayroom_mcp::machine::locate::Location;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// An import of more rules than this shows its progress, and not each rule.
const MANY: usize = 500;

pub(super) fn run(context: &Context, named: &[PathBuf]) -> Outcome {
    let (me, location) = (context.member()?, context.location()?.recognised());
    let files = if named.is_empty() { read_all(&me, &location) } else { read(named, &location) };
    let files =
        files.map_err(|error| Error::new(error.code, format!("{error}; nothing was imported")))?;

    let count = files.iter().map(Rules::count).sum::<usize>();
    let progress =
        if count > MANY { ProgressBar::new(count as u64) } else { ProgressBar::hidden() };
    let summary: String = files.iter().map(summary).collect();
    let sources: Vec<_> = files
        .iter()
        .map(|it| json!({ "source": it.source(), "rules": it.count(), "skipped": it.skipped() }))
        .collect();
    let report = me.import_files(files, move || progress.inc(1)).wait()?;
    let json = json!({ "entries": report.entries, "offers": report.offers, "files": sources });
    context.print(&json, |_| describe(&report, &summary))
}

/// Files of the repository are remembered by their paths. Any other text has no source.
fn read(named: &[PathBuf], location: &Location) -> Result<Vec<Rules>> {
    let checkout = location.checkout();
    let (mut files, mut inside) = (Vec::new(), Vec::new());
    for file in named {
        let whole = file.canonicalize().ok().filter(|it| file != "-" && it.is_file());
        match checkout.as_ref().zip(whole).and_then(|(it, whole)| it.resolve(whole).ok()) {
            Some(path) => inside.push(path),
            None => files.push(read_outside(file)?),
        }
    }
    if let Some(checkout) = checkout {
        files.extend(checkout.read_rules(&inside)?);
    }
    Ok(files)
}

fn read_outside(file: &Path) -> Result<Rules> {
    let format = file.extension().and_then(|extension| extension.to_str()?.parse().ok());
    Rules::parse(&input::read(file, limits::RULE_FILE_BYTES)?, format)
        .map_err(|error| Error::new(error.code, format!("{}: {error}", file.display())))
}

/// The repository's rule files, and as empty ones those that were imported and have been deleted.
fn read_all(me: &MemberHandle, location: &Location) -> Result<Vec<Rules>> {
    let checkout = location.checkout().unwrap_or_else(|| Checkout::new(&location.folder));
    let mut paths = known_to_git(location).unwrap_or_else(|| checkout.rule_files());
    // Git also lists a file that was deleted, and a link that leads outside.
    paths.retain(|path| checkout.has_file(path));
    let mut files = checkout.read_rules(&paths)?;
    files.extend(checkout.deleted_rules(me.imported_files().wait()?));
    if files.is_empty() {
        return Err(Error::invalid(
            "there is no CLAUDE.md, AGENTS.md or other rule file here, so name a file",
        ));
    }
    Ok(files)
}

/// The rule files that git does not ignore, if this is a repository.
fn known_to_git(location: &Location) -> Option<Vec<String>> {
    let listed = Command::new("git")
        .args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
        .current_dir(&location.worktree.as_ref()?.root)
        .stdin(Stdio::null())
        .output()
        .inspect_err(|error| tracing::debug!(%error, "git did not list the files"));
    let listed = listed.ok().filter(|it| it.status.success())?.stdout;
    let listed = String::from_utf8_lossy(&listed);
    let mut paths: Vec<String> =
        listed.split('\0').filter(|path| is_rule_file(path)).map(Into::into).collect();
    paths.sort();
    Some(paths)
}

fn summary(file: &Rules) -> String {
    let name = output::line(file.source().unwrap_or("The text"));
    let mut text = format!("{name}: {}.\n", output::count(file.count(), "rule", "rules"));
    let mut skipped: Vec<&Skipped> = file.skipped().iter().collect();
    skipped.sort_by_key(|it| &it.reason);
    for alike in skipped.chunk_by(|a, b| a.reason == b.reason) {
        let runs = alike.chunk_by(|a, b| a.line + 1 == b.line).map(|run| match run {
            [first, .., last] => format!("{}-{}", first.line, last.line),
            _ => run[0].line.to_string(),
        });
        let lines = if alike.len() == 1 { "line" } else { "lines" };
        text += &format!("  Skipped {lines} {}: {}.\n", output::list(runs), alike[0].reason);
    }
    text
}

fn describe(ImportReport { entries, offers, .. }: &ImportReport, summary: &str) -> String {
    let row = |it: &Imported| {
        let status = match it.revises {
            _ if it.duplicate => "known".into(),
            Some(old) => format!("revises {old}"),
            None => "new".into(),
        };
        [it.id.to_string(), status, it.title.clone()]
    };
    let mut text = String::new();
    if (1..=MANY).contains(&entries.len()) {
        text += &output::table(["ID", "", "TITLE"], entries.iter().map(row), "");
    }
    text += summary;
    text.extend(offers.iter().map(output::offer));
    let masked: Vec<_> = entries.iter().filter(|it| it.redacted).map(|it| it.id).collect();
    if !masked.is_empty() {
        text += &format!("Secrets were masked in {}.\n", output::list(masked));
    }
    let new = entries.iter().filter(|it| !it.duplicate).count();
    text += &format!(
        "{} of {}.",
        output::count(new, "new candidate", "new candidates"),
        output::count(entries.len(), "rule", "rules")
    );
    if new + offers.len() > 0 {
        text += " Go through them with `relayroom review`.";
    }
    text
}
