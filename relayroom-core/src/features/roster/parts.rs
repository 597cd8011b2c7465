//! Registering parts, and an owner's say over them.

use crate::base::{Action, Actor, Change, Done, View};
use crate::features::files;
use crate::{Cause, Code, Error, Name, Result, clip};
use relayroom_store::records::{Part, PartStatus, Token};
use serde::{Deserialize, Serialize};

/// The most names that an error lists.
const MAX_SUGGESTIONS: usize = 30;

/// A part's word that its worktree is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Departure {}

pub(crate) fn parse_name(text: &str) -> Result<Name> {
    text.trim()
        .parse()
        .map_err(|form| Error::invalid(format!("{:?} is not a name; {form}", clip(text, 40))))
}

pub(crate) fn parse_part(text: &str) -> Result<Name> {
    match parse_name(text)? {
        name if name.is_human() => Err(Error::new(
            Code::Forbidden,
            r#""human" is reserved for members, who speak with a key; choose another name"#,
        )),
        name => Ok(name),
    }
}

pub(crate) fn is_listed(part: &Part) -> bool {
    matches!(part.status, PartStatus::Active | PartStatus::Paused)
}

/// The refusal of a name that is not on the roster. It lists those that are, nearest first.
pub(crate) fn unknown(view: &View<'_>, name: &str, problem: &str) -> Error {
    let name = clip(name, 40).to_lowercase();
    view.all(Part::KEY).map_or_else(Error::from, |parts| {
        let mut names: Vec<_> =
            parts.iter().filter(|part| is_listed(part)).map(|part| part.name.as_str()).collect();
        names.sort_by_cached_key(|real| (*real == name, strsim::damerau_levenshtein(real, &name)));
        let more = if names.len() > MAX_SUGGESTIONS { ", … (see roster)" } else { "" };
        names.truncate(MAX_SUGGESTIONS);
        Error::new(
            Code::UnknownPart,
            format!(
                "{name:?} {problem}. The parts are: {}{more}; \"human\" reaches the people",
                names.join(", ")
            ),
        )
    })
}

pub(super) fn find(view: &View<'_>, name: &Name) -> Result<Part> {
    view.first(Part::KEY.is(name))?
        .ok_or_else(|| unknown(view, name.as_str(), "is not a part of this project"))
}

pub(crate) fn find_active(view: &View<'_>, name: &Name) -> Result<Part> {
    let part = find(view, name)?;
    match part.status {
        PartStatus::Active => Ok(part),
        PartStatus::Paused => Err(Error::new(
            Code::Paused,
            format!("an owner has paused {name}; its mail is kept until they resume it"),
        )),
        PartStatus::Removed => Err(removed(name)),
        _ => {
            let message = format!("{name} left the roster when its worktree was deleted");
            Err(Error::new(Code::Removed, message).because(Cause::PartLeft(name.clone())))
        }
    }
}

pub(crate) fn is_registered(view: &View<'_>, name: &Name) -> Result<bool> {
    Ok(view.first(Part::KEY.is(name))?.is_some_and(|part| part.status != PartStatus::Gone))
}

fn removed(name: &Name) -> Error {
    Error::new(
        Code::Removed,
        format!("an owner has removed {name}; the name stays reserved until they resume it"),
    )
}

pub(crate) fn register(change: &Change<'_>, name: &Name, worktree: Option<&str>) -> Result<()> {
    let part = match change.first(Part::KEY.is(name))? {
        Some(part) if part.status == PartStatus::Removed => return Err(removed(name)),
        Some(part) if part.status == PartStatus::Gone => {
            Part { status: PartStatus::Active, worktree: None, ..part }
        }
        Some(part) => part,
        None => Part { name: name.clone(), status: PartStatus::Active, worktree: None },
    };
    change.put(&Part { worktree: part.worktree.or(worktree.map(str::to_owned)), ..part })
}

/// The main part stays, since mail with no recipient has to go somewhere.
pub(crate) fn depart(change: &Change<'_>, me: &Actor) -> Result<Done> {
    let leaves = me.part != change.project.main;
    if leaves {
        change.put(&Part { status: PartStatus::Gone, ..find(change, &me.part)? })?;
        super::presence::disconnect(change, &me.part)?;
        files::forget(change, &me.part)?;
    }
    Ok(Done { ok: leaves })
}

/// The part of a linked worktree, and whether it is registered as such. The worktree gets its own
/// name as a slug or, if another has that, the slug and a hash.
pub(crate) fn derive(view: &View<'_>, worktree: &str) -> Result<(Name, bool)> {
    let words = worktree
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty());
    let slug = words.collect::<Vec<_>>().join("-");
    let slug = slug.trim_start_matches(['_', '-']);
    let stem =
        |length: usize| if slug.is_empty() { "worktree" } else { &slug[..slug.len().min(length)] };
    let hash = xxhash_rust::xxh3::xxh3_64(worktree.as_bytes()) & 0xff_ffff;
    let plain = parse_name(stem(Name::MAX_LENGTH))?;
    let hashed = parse_name(&format!("{}-{hash:06x}", stem(Name::MAX_LENGTH - 7)))?;

    let parts = view.gather([Part::KEY.is(&plain), Part::KEY.is(&hashed)])?;
    if let Some(own) = parts.iter().find(|part| part.worktree.as_deref() == Some(worktree)) {
        return Ok((own.name.clone(), own.status != PartStatus::Gone));
    }
    let taken = parts.iter().any(|part| {
        part.name == plain && part.worktree.is_some() && part.status != PartStatus::Gone
    });
    Ok((if taken || plain.is_human() || plain == Name::main() { hashed } else { plain }, false))
}

pub(crate) fn make_main(change: &mut Change<'_>, me: &Actor, part: Name) -> Result<()> {
    if !is_listed(&find(change, &part)?) {
        return Err(unknown(change, part.as_str(), "is not on the roster"));
    }
    if change.project.main != part {
        let action = Action::on("part.main", &part).values(&change.project.main, &part);
        change.log(&me.label(), action)?;
        change.edit_project(|project| project.main = part)?;
    }
    Ok(())
}

pub(crate) fn set_status(
    change: &mut Change<'_>,
    me: &Actor,
    name: Name,
    status: PartStatus,
) -> Result<()> {
    let part = find(change, &name)?;
    let action = match status {
        _ if status == part.status => return Ok(()),
        PartStatus::Active => "part.resume",
        PartStatus::Paused if part.status == PartStatus::Removed => {
            return Err(removed(&name));
        }
        PartStatus::Paused => "part.pause",
        PartStatus::Removed if name == change.project.main => {
            return Err(Error::new(
                Code::Conflict,
                format!("{name} is the main part; make another part main first"),
            ));
        }
        PartStatus::Removed => "part.remove",
        _ => {
            return Err(Error::invalid("a part's status can be set to active, paused or removed"));
        }
    };
    change.log(&me.label(), Action::on(action, &name).values(part.status, status))?;
    super::presence::disconnect(change, &name)?;
    if status == PartStatus::Removed {
        change.delete(Token::BY_PART.is(&name))?;
        files::forget(change, &name)?;
    }
    change.put(&Part { status, ..part })
}
