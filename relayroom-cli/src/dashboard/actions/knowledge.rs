use super::{Outcome, chosen};
use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::notice::Notice;
use axum::http::StatusCode;
use maud::html;
use relayroom_core::knowledge::{Learned, Revision, Ruling};
use relayroom_core::purge::Purge;
use relayroom_core::{EntryId, Error, Result, reveal};
use relayroom_mcp::machine::{locate::Location, staleness};
use std::collections::BTreeMap;

pub(super) fn confirm(frame: &Frame, form: &Fields) -> Result<Outcome> {
    report(&frame.me.confirm(chosen(form)?).wait()?).map(Outcome::Stay)
}

pub(super) fn support(frame: &Frame, form: &Fields) -> Result<Outcome> {
    report(&frame.me.support(chosen(form)?).wait()?).map(Outcome::Stay)
}

pub(super) fn clear_dispute(frame: &Frame, form: &Fields) -> Result<Outcome> {
    report(&frame.me.clear_dispute(chosen(form)?).wait()?).map(Outcome::Stay)
}

pub(super) fn retire(frame: &Frame, form: &Fields) -> Result<Outcome> {
    report(&frame.me.retire(chosen(form)?).wait()?).map(Outcome::Stay)
}

pub(super) fn contradict(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let (entry, reason): (EntryId, String) = (form.required("entry")?, form.required("reason")?);
    let notice = report(&frame.me.contradict(entry, &reason).wait()?)?;
    let signals = frame.me.entry(entry).wait()?.signals;
    let stored = signals.iter().max_by_key(|signal| signal.at).map(|signal| &*signal.note);
    Ok(Outcome::Stay(notice.masking(was_masked(&reason, stored))))
}

pub(super) fn pin(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let entries = chosen(form)?;
    let were_pinned = frame.me.entries_by_id(entries.clone()).wait()?.iter().all(|it| it.pinned);
    frame.me.pin(entries).wait()?;
    Ok(Outcome::Stay(if were_pinned {
        Notice::unchanged("it was already pinned")
    } else {
        Notice::done("Pinned to every briefing.")
    }))
}

pub(super) fn unpin(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let entries = chosen(form)?;
    let were_pinned = frame.me.entries_by_id(entries.clone()).wait()?.iter().any(|it| it.pinned);
    frame.me.unpin(entries).wait()?;
    Ok(Outcome::Stay(if were_pinned {
        Notice::done("Unpinned.")
    } else {
        Notice::unchanged("it was not pinned")
    }))
}

pub(super) fn set_when(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let entry = form.required("entry")?;
    let typed = form.even_if_empty("when").unwrap_or_default();
    let before = frame.me.entries_by_id(vec![entry]).wait()?.pop().and_then(|it| it.when);
    let stored = frame.me.set_when(vec![entry], &typed).wait()?;
    let notice = if stored == before {
        Notice::unchanged("it already said that")
    } else {
        Notice::done("Saved.")
    };
    Ok(Outcome::Stay(notice.masking(was_masked(&typed, stored.as_deref()))))
}

pub(super) fn purge(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let everywhere = form.optional("everywhere")?.unwrap_or(false);
    frame.me.erase(Purge::of(form.places()?).everywhere(everywhere)).wait()?;
    Ok(Outcome::Go(frame.link("/ledger"), Notice::done("Purged.")))
}

pub(super) fn approve(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let approved = frame.me.approve(form.required("proposal")?, revision(form)?).wait()?;
    Ok(after_writing(frame, &approved, "Approved as a candidate."))
}

pub(super) fn reject(frame: &Frame, form: &Fields) -> Result<Outcome> {
    frame.me.reject(vec![form.required("proposal")?]).wait()?;
    Ok(Outcome::Stay(Notice::done("Rejected.")))
}

/// If masking would take anything, an owner first sees it and chooses what stays.
pub(super) fn revise(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let (entry, revision) = (form.required("entry")?, revision(form)?);
    let was_asked = form.optional("asked")?.unwrap_or(false);
    if !was_asked && frame.is_owner() {
        let values = frame.me.would_mask(entry, revision.clone()).wait()?;
        if !values.is_empty() {
            return Ok(ask_what_to_keep(frame, form, &values));
        }
    }
    let revised = frame.me.revise_keeping(entry, revision, form.all("keep")?).wait()?;
    let is_ours = |it: &&Location| it.project().is_ok_and(|it| it.id() == frame.me.project().id());
    if let Some(home) = frame.home.as_deref().filter(is_ours) {
        staleness::start_afresh(home, &frame.me, entry, revised.id);
    }
    Ok(after_writing(frame, &revised, "The revision is written, as a candidate."))
}

fn ask_what_to_keep(frame: &Frame, form: &Fields, values: &[String]) -> Outcome {
    let fields = html! {
        @for (name, value) in &form.0 {
            input type="hidden" name=(name) value=(value);
        }
        input type="hidden" name="asked" value="true";
        p { "These will be masked. Tick any that is no secret, and every agent can read it." }
        @for value in values {
            label.check {
                input type="checkbox" name="keep" value=(value);
                code { (reveal(value)) }
            }
        }
        div.row { button.primary { "Write the revision" } }
    };
    let body = frame.form("revise", "stack", fields);
    let page = Page::new("/knowledge", "This looks like a secret", body);
    Outcome::Show(Page { status: StatusCode::ACCEPTED, ..page })
}

fn revision(form: &Fields) -> Result<Revision> {
    Ok(Revision {
        title: form.optional("title")?,
        body: form.optional("body")?,
        kind: form.optional("kind")?,
        when: form.even_if_empty("when"),
    })
}

fn after_writing(frame: &Frame, learned: &Learned, done: &str) -> Outcome {
    let notice = if learned.duplicate {
        let state = learned.validation_state;
        Notice::remark(format!(
            "No entry was written: this text was already there, and is {state}."
        ))
    } else {
        Notice::done(done)
    };
    Outcome::Go(frame.entry_url(learned.id), notice.masking(learned.redacted))
}

fn was_masked(typed: &str, stored: Option<&str>) -> bool {
    let marks = |text: &str| text.matches("[redacted]").count();
    stored.is_some_and(|stored| marks(stored) > marks(typed))
}

/// What happened to the entries, or a refusal if any was refused.
fn report(rulings: &[Ruling]) -> Result<Notice> {
    let refusals: Vec<_> = rulings.iter().filter_map(|ruling| ruling.error.as_ref()).collect();
    if let Some(first) = refusals.first() {
        let done = rulings.len() - refusals.len();
        let progress = (done > 0).then(|| format!("{done} of {} are done.", rulings.len()));
        let lines: Vec<_> =
            progress.into_iter().chain(refusals.iter().map(ToString::to_string)).collect();
        return Err(Error::new(first.code, lines.join("\n")));
    }
    let mut counts = BTreeMap::<&str, usize>::new();
    for ruling in rulings {
        *counts.entry(&ruling.outcome).or_default() += 1;
    }
    let phrase = |(outcome, count): (&str, usize)| match rulings.len() {
        1 => outcome.to_owned(),
        all => format!("{outcome} ({count} of {all})"),
    };
    let outcomes = counts.into_iter().map(phrase).collect::<Vec<_>>().join("; ");
    if !rulings.iter().any(|ruling| ruling.changed) {
        return Ok(Notice::unchanged(outcomes));
    }
    Ok(match rulings.iter().map(|ruling| ruling.also_withdrawn.len()).sum::<usize>() {
        0 => Notice::done(format!("Done: {outcomes}.")),
        count => Notice::remark(format!("Done: {outcomes}. Withdrawn with it: {count} more.")),
    })
}
