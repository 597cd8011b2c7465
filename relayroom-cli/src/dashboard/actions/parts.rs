use super::{Outcome, shown_once};
use crate::dashboard::Fields;
use crate::dashboard::layout::Frame;
use crate::dashboard::notice::Notice;
use relayroom_core::oversight::PartDetail;
use relayroom_core::roster::PartStatus;
use relayroom_core::{Name, Result};

pub(super) fn add(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let before = frame.me.parts().wait()?;
    let name = frame.me.project().add_parts(&[form.required::<String>("part")?]).wait()?.remove(0);
    let was_there = before.iter().any(|it| it.name == name && it.status != PartStatus::Gone);
    Ok(Outcome::Stay(if was_there {
        Notice::unchanged(format!("{name} was already on the roster"))
    } else {
        Notice::done(format!("Added {name}."))
    }))
}

pub(super) fn make_main(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let name: Name = form.required("part")?;
    let was_main = find(frame, &name)?.is_some_and(|part| part.main);
    frame.me.make_main(name.clone()).wait()?;
    Ok(now_is(&name, "the main part", was_main))
}

pub(super) fn set_status(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let (name, status): (Name, PartStatus) = (form.required("part")?, form.required("status")?);
    let was_so = find(frame, &name)?.is_some_and(|part| part.status == status);
    frame.me.set_part_status(name.clone(), status).wait()?;
    Ok(now_is(&name, status, was_so))
}

pub(super) fn revoke_tokens(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let name: Name = form.required("part")?;
    Ok(Outcome::Stay(match frame.me.revoke_tokens(name.clone()).wait()? {
        0 => Notice::unchanged(format!("{name} had no token")),
        _ => Notice::done(format!("The tokens of {name} are revoked.")),
    }))
}

pub(super) fn issue_token(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let part: String = form.required("part")?;
    let token = frame.me.issue_token(&part).wait()?;
    let lines = format!("export RELAYROOM_URL={}\nexport RELAYROOM_TOKEN={token}", frame.hub_url);
    let advice = "Give it to that agent alone.";
    Ok(shown_once(frame, "/agents", &format!("Token for {part}"), advice, &lines))
}

fn find(frame: &Frame, name: &Name) -> Result<Option<PartDetail>> {
    Ok(frame.me.parts().wait()?.into_iter().find(|part| part.name == *name))
}

fn now_is(name: &Name, state: impl std::fmt::Display, was_so: bool) -> Outcome {
    Outcome::Stay(if was_so {
        Notice::unchanged(format!("{name} was already {state}"))
    } else {
        Notice::done(format!("{name} is now {state}."))
    })
}
