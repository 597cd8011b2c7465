use super::{Outcome, chosen};
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::notice::Notice;
use crate::dashboard::{Fields, pages};
use crate::output::{count, list, time};
use axum::http::StatusCode;
use maud::html;
use relayroom_core::knowledge::{Learned, Revision, Ruling, State};
use relayroom_core::purge::{Place, Purge};
use relayroom_core::{Call, Code, EntryId, Error, Result, clip, reveal};

use std::collections::BTreeMap;

pub(super) fn confirm(frame: &Frame, form: &Fields) -> Result<Outcome> {
    rule(frame, frame.me.confirm(chosen(form)?)).map(Outcome::Stay)
}

pub(super) fn confirm_from_list(frame: &Frame, form: &Fields) -> Result<Outcome> {
    rule(frame, frame.me.confirm_from_list(chosen(form)?)).map(Outcome::Stay)
}

pub(super) fn support(frame: &Frame, form: &Fields) -> Result<Outcome> {
    rule(frame, frame.me.support(chosen(form)?)).map(Outcome::Stay)
}

pub(super) fn support_from_list(frame: &Frame, form: &Fields) -> Result<Outcome> {
    rule(frame, frame.me.support_from_list(chosen(form)?)).map(Outcome::Stay)
}

pub(super) fn clear_dispute(frame: &Frame, form: &Fields) -> Result<Outcome> {
    rule(frame, frame.me.clear_dispute(chosen(form)?)).map(Outcome::Stay)
}

pub(super) fn retire(frame: &Frame, form: &Fields) -> Result<Outcome> {
    rule(frame, frame.me.retire(chosen(form)?)).map(Outcome::Stay)
}

pub(super) fn keep(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let kept = frame.me.keep(chosen(form)?).wait()?;
    Ok(counted(kept.len(), "Kept", "it is not offered for retirement"))
}

pub(super) fn recheck(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let elsewhere = "This hub does not run in the project's repository, so it cannot recheck.";
    let home = frame.home().ok_or_else(|| Error::new(Code::Conflict, elsewhere))?;
    let mut rechecked = 0;
    for id in chosen(form)? {
        rechecked += usize::from(home.recheck(&frame.me, id).map_err(|it| titled(frame, it))?);
    }
    Ok(counted(rechecked, "Rechecked", "it is not stale"))
}

pub(super) fn contradict(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let (entry, reason): (EntryId, String) = (form.required("entry")?, form.required("reason")?);
    let notice = rule(frame, frame.me.contradict(entry, &reason))?;
    let signals = frame.me.entry(entry).wait()?.signals;
    let stored = signals.iter().max_by_key(|signal| signal.at).map(|signal| &*signal.note);
    Ok(Outcome::Stay(notice.masking(was_masked(&reason, stored))))
}

pub(super) fn pin(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let entries = chosen(form)?;
    let before = frame.me.entries_by_id(entries.clone()).wait()?;
    frame.me.pin(entries).wait().map_err(|error| titled(frame, error))?;
    Ok(counted(before.iter().filter(|it| !it.pinned).count(), "Pinned", "it was already pinned"))
}

pub(super) fn unpin(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let entries = chosen(form)?;
    let before = frame.me.entries_by_id(entries.clone()).wait()?;
    frame.me.unpin(entries).wait()?;
    Ok(counted(before.iter().filter(|it| it.pinned).count(), "Unpinned", "it was not pinned"))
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
    let asked = form.places()?;
    let purged = frame.me.erase(Purge::of(asked.clone()).everywhere(everywhere)).wait()?;
    if purged.remaining.is_empty() {
        return Ok(Outcome::Go(frame.link("/ledger"), Notice::done("Purged.")));
    }
    let left = list(purged.remaining.iter().map(|it| format!("{} ({})", it.place, it.link)));
    // Only of an entry is enough kept to look for its words again.
    let next = match asked[..] {
        [Place::Entry(id)] => pages::purge::url(frame, id),
        _ => frame.link("/ledger"),
    };
    Ok(Outcome::Go(next, Notice::remark(format!("Purged. The words may still stand in {left}."))))
}

pub(super) fn approve(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let approved = frame.me.approve(form.required("proposal")?, revision(form)?).wait()?;
    Ok(after_writing(frame, &approved, "Approved as a candidate."))
}

pub(super) fn reject(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let proposals = form.all("proposal")?;
    if proposals.is_empty() {
        return Err(Error::invalid("Choose at least one proposal."));
    }
    frame.me.reject(proposals).wait()?;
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
    if let Some(home) = frame.home() {
        home.start_afresh(&frame.me, entry, revised.id);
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

/// Such as "Pinned 2 entries.", or if there were none, the `reason`.
fn counted(entries: usize, done: &str, reason: &str) -> Outcome {
    Outcome::Stay(match entries {
        0 => Notice::unchanged(reason),
        _ => Notice::done(format!("{done} {}.", count(entries, "entry", "entries"))),
    })
}

/// The same refusal, with each entry's title in place of its id.
fn titled(frame: &Frame, mut error: Error) -> Error {
    let words = error.message.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let ids = words.filter_map(|word| word.parse().ok()).collect();
    for (id, title) in frame.me.titles(ids).wait().unwrap_or_default() {
        let title = format!("“{}”", reveal(&clip(&title, 80)));
        error.message = error.message.replace(&id.to_string(), &title);
    }
    error
}

/// Makes a call, and says what it did. It is a refusal if any entry was refused.
fn rule(frame: &Frame, call: Call<Vec<Ruling>>) -> Result<Notice> {
    let rulings = call.wait()?;
    if let Some(home) = frame.home() {
        let fallen = rulings.iter().filter(|it| it.state != State::Trusted).map(|it| it.id);
        let withdrawn = rulings.iter().flat_map(|it| it.also_withdrawn.iter().copied());
        fallen.chain(withdrawn).for_each(|id| home.settle(id));
    }
    report(&rulings).map_err(|error| titled(frame, error))
}

fn refusal(ruling: &Ruling) -> Option<String> {
    let error = ruling.error.as_ref()?;
    Some(match ruling.entry.blocked_until.filter(|_| error.code == Code::Blocked) {
        Some(until) => format!(
            "{} was contradicted, and is blocked until {}. Wait, or revise it.",
            ruling.id,
            time(until)
        ),
        None => error.to_string(),
    })
}

fn report(rulings: &[Ruling]) -> Result<Notice> {
    let refusals: Vec<_> = rulings.iter().filter_map(|ruling| ruling.error.as_ref()).collect();
    if let Some(first) = refusals.first() {
        let done = rulings.len() - refusals.len();
        let progress = (done > 0).then(|| format!("{done} of {} are done.", rulings.len()));
        let lines: Vec<_> =
            progress.into_iter().chain(rulings.iter().filter_map(refusal)).collect();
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
