use super::{Outcome, chosen, shown_once};
use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::notice::Notice;
use maud::html;
use relayroom_core::member::Role;
use relayroom_core::{EntryId, Name, Result, reveal};

pub(super) fn set(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let before = frame.me.project().settings().wait()?;
    let now = frame.me.set(form.required("setting")?, form.required("value")?).wait()?;
    Ok(Outcome::Stay(if before.contains(&now) {
        Notice::unchanged(format!("{} was already {}", now.name, now.value))
    } else {
        Notice::done(format!("Saved: {} is {}.", now.name, now.value))
    }))
}

pub(super) fn add_member(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let (name, role): (Name, Role) = (form.required("member")?, form.required("role")?);
    let key = frame.me.add_member(name.clone(), role).wait()?;
    let advice = format!("{name} signs in with it, and keeps it where agents cannot read it.");
    Ok(shown_once(frame, "/settings", &format!("Key for {name} ({role})"), &advice, &key))
}

pub(super) fn remove_member(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let removal = frame.me.remove_member(form.required("member")?).wait()?;
    after_withdrawal(frame, format!("Removed {}.", removal.removed), removal.still_trusted)
}

pub(super) fn remove_member_and_tokens(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let removal = frame.me.remove_member_and_tokens(form.required("member")?).wait()?;
    let done = format!("Removed {}, and revoked the tokens that they issued.", removal.removed);
    after_withdrawal(frame, done, removal.still_trusted)
}

pub(super) fn issue_ci_key(frame: &Frame, _: &Fields) -> Result<Outcome> {
    let variables = crate::commands::ci_variables(&frame.me.issue_ci_key().wait()?);
    let title = format!("CI key for {}", frame.summary.project.name);
    let advice = "Give these to CI, as secrets that agents cannot read.";
    Ok(shown_once(frame, "/settings", &title, advice, &variables))
}

pub(super) fn revoke_ci(frame: &Frame, _: &Fields) -> Result<Outcome> {
    let revoked = frame.me.revoke_ci().wait()?;
    after_withdrawal(frame, "CI's key is revoked.".into(), revoked.still_trusted)
}

pub(super) fn map(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let check: String = form.required("check")?;
    let mapped = || frame.me.mappings(Some(check.trim().into()), None, usize::MAX).wait();
    let before = mapped()?;
    frame.me.map_check(&check, chosen(form)?).wait()?;
    Ok(Outcome::Stay(if mapped()? == before {
        Notice::unchanged("that check was already mapped to that entry")
    } else {
        Notice::done("Mapped. The check's later runs count.")
    }))
}

pub(super) fn unmap(frame: &Frame, form: &Fields) -> Result<Outcome> {
    frame.me.unmap_check(&form.required::<String>("check")?, chosen(form)?).wait()?;
    Ok(Outcome::Stay(Notice::done("Unmapped.")))
}

fn after_withdrawal(frame: &Frame, done: String, still_trusted: Vec<EntryId>) -> Result<Outcome> {
    if still_trusted.is_empty() {
        return Ok(Outcome::Stay(Notice::done(done)));
    }
    // A member who has removed themselves can no longer read the entries.
    let entries = frame.me.entries_by_id(still_trusted.clone()).wait().unwrap_or_default();
    let title = |id| entries.iter().find(|it| it.id == id).map(|it| reveal(&it.title));
    let body = html! {
        p { (done) }
        p { "Their support helped to promote these. Contradict or retire any that you doubt." }
        ul {
            @for id in still_trusted {
                li { (frame.entry_link(id)) " " (title(id).unwrap_or_default()) }
            }
        }
        a href=(frame.link("/settings")) { "Done" }
    };
    Ok(Outcome::Show(Page::new("/settings", "Some entries are still trusted", body)))
}
