//! Whom a message goes to.

use super::send::Letter;
use crate::base::{Actor, View};
use crate::features::roster;
use crate::{Error, Name, Result, limits};
use relayroom_store::records::{Message, Part, Setting, Thread};
use std::collections::BTreeSet;

const EVERY_PART: &str = "*";
/// These mean the same, where no part has the name.
const SYNONYMS: [&str; 2] = ["all", "everyone"];

/// Those to whom the sender writes, sorted. Only they can be given a task.
pub(super) struct Addressees {
    pub(super) parts: Vec<Name>,
    pub(super) is_broadcast: bool,
}

pub(super) fn addressees(
    view: &View<'_>,
    me: &Actor,
    letter: &Letter,
    thread: Option<&Thread>,
) -> Result<Addressees> {
    let mut to = match thread {
        _ if !letter.to.is_empty() => named(view, me, &letter.to)?,
        Some(thread) => in_reply(view, me, thread)?,
        None => Addressees { parts: main_part(view, me)?, is_broadcast: false },
    };
    to.parts.retain(|name| *name != me.part);
    to.parts.sort_unstable();
    to.parts.dedup();
    Ok(to)
}

/// The names, without those of parts that have left.
pub(super) fn reachable(view: &View<'_>, mut names: Vec<Name>) -> Result<Vec<Name>> {
    if !names.is_empty() {
        let parts = view.gather(names.iter().map(|name| Part::KEY.is(name)))?;
        let is_listed =
            |name: &Name| parts.iter().any(|it| it.name == *name && roster::is_listed(it));
        names.retain(|name| name.is_human() || is_listed(name));
    }
    Ok(names)
}

/// The refusal of a message that would reach nobody.
pub(super) fn nobody(view: &View<'_>, me: &Actor) -> Error {
    let problem = "is you, and no other recipient is on the roster; name one in `to`";
    Error::invalid(roster::unknown(view, me.part.as_str(), problem).message)
}

fn named(view: &View<'_>, me: &Actor, texts: &[String]) -> Result<Addressees> {
    let most = view.setting(Setting::MaxRecipients) as usize;
    limits::at_most("to", texts.len(), most, "recipients (max-recipients)")?;
    let unknown =
        |name: &str| roster::unknown(view, name, "is not on the roster, so nothing was sent");

    let mut names = Vec::new();
    let mut is_broadcast = false;
    for text in texts {
        match text.trim().trim_start_matches('@') {
            EVERY_PART => is_broadcast = true,
            name => names.push(name.parse::<Name>().map_err(|_| unknown(text))?),
        }
    }
    let mut parts = reachable(view, names.clone())?;
    for name in names.iter().filter(|name| **name != me.part && !parts.contains(name)) {
        if !SYNONYMS.contains(&name.as_str()) {
            return Err(unknown(name.as_str()));
        }
        is_broadcast = true;
    }
    if is_broadcast {
        parts.extend(view.all(Part::KEY)?.into_iter().filter(roster::is_listed).map(|it| it.name));
    }
    Ok(Addressees { parts, is_broadcast })
}

fn main_part(view: &View<'_>, me: &Actor) -> Result<Vec<Name>> {
    let main = view.first(Part::KEY.is(&view.project.main))?;
    let Some(main) = main.filter(|it| it.name != me.part && roster::is_listed(it)) else {
        return Ok(Vec::new());
    };
    if roster::is_unattended(view, &main)? {
        let problem = "is the main part, but no worktree holds it, so nothing was sent; name a \
                       recipient in `to`";
        return Err(roster::unknown(view, main.name.as_str(), problem));
    }
    Ok(vec![main.name])
}

/// After a broadcast, replies go to its sender. Its own go to those who have written, or else
/// follow the broadcast.
fn in_reply(view: &View<'_>, me: &Actor, thread: &Thread) -> Result<Addressees> {
    let mut is_broadcast = false;
    let parts = match &thread.announcer {
        None => thread.participants.clone(),
        Some(announcer) if *announcer != me.part => vec![announcer.clone()],
        Some(_) => {
            let writers = other_writers(view, me, thread)?;
            is_broadcast = writers.is_empty();
            if is_broadcast { thread.participants.clone() } else { writers }
        }
    };
    let mut parts = reachable(view, parts)?;
    // People get answers, and not all that agents go on to say to each other.
    if thread.awaited.contains(&me.part) {
        parts.push(Name::human());
    } else if parts.iter().any(|part| !part.is_human() && *part != me.part) {
        parts.retain(|part| !part.is_human());
    }
    Ok(Addressees { parts, is_broadcast })
}

fn other_writers(view: &View<'_>, me: &Actor, thread: &Thread) -> Result<Vec<Name>> {
    let mut writers = BTreeSet::new();
    view.each([Message::KEY.is(&thread.id)], |message| {
        if !message.is_notice && message.from != me.part {
            writers.insert(message.from);
        }
    })?;
    Ok(Vec::from_iter(writers))
}
