//! Registering parts, and an owner's say over them.

use super::Presence;
use crate::base::{Action, Actor, Change, Done, View};
use crate::features::files;
use crate::{Cause, Code, Error, Name, Result, clip};
use relayroom_store::records::{Delivery, Part, PartStatus, Token, WakeState, Work};
use serde::{Deserialize, Serialize};

/// The most names that an error lists.
const MAX_SUGGESTIONS: usize = 30;

/// A part's word that its worktree is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Departure {}

/// The name of a part or a repository.
pub(crate) fn parse_name(text: &str) -> Result<Name> {
    Name::ascii(text.trim()).map_err(|form| not_a_name(text, &form))
}

pub(crate) fn parse_member(text: &str) -> Result<Name> {
    text.trim().parse().map_err(|form| not_a_name(text, &form))
}

fn not_a_name(text: &str, form: &impl std::fmt::Display) -> Error {
    Error::invalid(format!("{:?} is not a name; {form}", clip(text, 40)))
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
            let message = format!("{name} left the roster with its worktree or its conversation");
            Err(Error::new(Code::Removed, message).because(Cause::PartLeft(name.clone())))
        }
    }
}

pub(crate) fn is_registered(view: &View<'_>, name: &Name) -> Result<bool> {
    Ok(view
        .first(Part::KEY.is(name))?
        .is_some_and(|it| it.status != PartStatus::Gone && !it.is_vacant))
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
            empty_inbox(change, name)?;
            new_part(name)
        }
        Some(part) => part,
        None => new_part(name),
    };
    let worktree = part.worktree.or(worktree.map(str::to_owned));
    change.put(&Part { worktree, is_vacant: false, ..part })
}

fn new_part(name: &Name) -> Part {
    Part {
        name: name.clone(),
        status: PartStatus::Active,
        worktree: None,
        is_vacant: false,
        clone_mark: None,
    }
}

/// Mail to a name's former holder is not for the next one. It stays in its threads.
fn empty_inbox(change: &Change<'_>, part: &Name) -> Result<()> {
    for Delivery { thread, position, .. } in change.all(Delivery::BY_PART.is(part))? {
        change.delete(Delivery::KEY.is(&thread).is(&position).is(part))?;
    }
    change.delete(WakeState::KEY.is(part))?;
    change.edit_mailbox(part, |mailbox| {
        mailbox.unread = 0;
        mailbox.unseen = 0;
    })
}

/// Even a paused part leaves. The main part stays on the roster, but is vacant if a linked worktree
/// held it.
pub(crate) fn depart(change: &Change<'_>, name: &Name) -> Result<Done> {
    let part = find(change, name)?;
    let is_main = *name == change.project.main;
    if !is_listed(&part) || (is_main && part.worktree.as_deref().is_none_or(str::is_empty)) {
        return Ok(Done { ok: false });
    }
    if is_main {
        empty_inbox(change, name)?;
        change.put(&Part { worktree: None, is_vacant: true, clone_mark: None, ..part })?;
    } else {
        change.put(&Part { status: PartStatus::Gone, ..part })?;
    }
    super::presence::disconnect(change, name)?;
    files::forget(change, name)?;
    change.delete(Work::KEY.is(name))?;
    Ok(Done { ok: true })
}

/// Gives `main` to a linked worktree that has no part yet, or else leaves it vacant.
pub(crate) fn seat_main(change: &Change<'_>, worktree: Option<&str>) -> Result<()> {
    let main = find(change, &Name::main())?;
    let has_token = change.first(Token::BY_PART.is(&main.name))?.is_some();
    if main.worktree.is_some() || has_token || !is_listed(&main) {
        return Ok(());
    }
    match worktree {
        Some(worktree) if !derive(change, Holder { worktree, clone: None })?.1 => {
            register(change, &main.name, Some(worktree))
        }
        _ => change.put(&Part { is_vacant: true, ..main }),
    }
}

/// Whether nobody would read the part's mail.
pub(crate) fn is_unattended(view: &View<'_>, part: &Part) -> Result<bool> {
    Ok(part.is_vacant && Presence::of(view, [&part.name])?.client(&part.name).is_none())
}

/// As much of the text as a name can hold, or else the fallback.
pub(super) fn slug(text: &str, fallback: &str, length: usize) -> Result<Name> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let slug = slug.trim_start_matches(['_', '-']);
    parse_name(if slug.is_empty() { fallback } else { &slug[..slug.len().min(length)] })
}

/// What a part takes its name from.
#[derive(Clone, Copy)]
pub(crate) struct Holder<'a> {
    pub(crate) worktree: &'a str,
    /// The mark of the clone that has the worktree. One that is not known matches any.
    pub(crate) clone: Option<u64>,
}

impl Holder<'_> {
    fn holds(self, part: &Part) -> bool {
        let marks = part.clone_mark.zip(self.clone);
        part.worktree.as_deref() == Some(self.worktree)
            && marks.is_none_or(|(stored, own)| stored == own.cast_signed())
    }

    pub(crate) fn register(self, change: &Change<'_>, name: &Name) -> Result<()> {
        register(change, name, Some(self.worktree))?;
        change.put(&Part { clone_mark: self.clone.map(u64::cast_signed), ..find(change, name)? })
    }
}

/// The part of a worktree, and whether it is registered as such. The worktree gets its own name as
/// a slug or, if another has that, the slug and a hash.
pub(crate) fn derive(view: &View<'_>, holder: Holder<'_>) -> Result<(Name, bool)> {
    let Holder { worktree, clone } = holder;
    let plain = slug(worktree, "worktree", Name::MAX_LENGTH)?;
    let stem = slug(worktree, "worktree", Name::MAX_LENGTH - 7)?;
    let with_hash = |seed| {
        let hash = xxhash_rust::xxh3::xxh3_64_with_seed(worktree.as_bytes(), seed) & 0xff_ffff;
        parse_name(&format!("{stem}-{hash:06x}"))
    };
    let hashed = with_hash(0)?;
    let hashed_for_clone = with_hash(clone.unwrap_or(0))?;

    let names = [&Name::main(), &plain, &hashed, &hashed_for_clone];
    let parts = view.gather(names.map(|name| Part::KEY.is(name)))?;
    let is_present = |part: &Part| part.status != PartStatus::Gone;
    let own = parts.iter().filter(|part| holder.holds(part));
    if let Some(own) = own.max_by_key(|part| is_present(part)) {
        return Ok((own.name.clone(), is_present(own)));
    }
    let is_free = |name: &Name| {
        let is_taken = |it: &Part| it.name == *name && it.worktree.is_some() && is_present(it);
        !name.is_human() && *name != Name::main() && !parts.iter().any(is_taken)
    };
    Ok(([plain, hashed].into_iter().find(is_free).unwrap_or(hashed_for_clone), false))
}

/// Registers a numbered part beside `first`, unless its name is taken or reserved.
pub(crate) fn register_beside(
    change: &Change<'_>,
    first: &Name,
    number: u32,
    clone: Option<u64>,
) -> Result<Option<Name>> {
    let ending = format!("-{number}");
    let stem: String = first.as_str().chars().take(Name::MAX_LENGTH - ending.len()).collect();
    let name = parse_name(&(stem + &ending))?;
    // No worktree's name has a space, so none can be taken for this holder.
    let holder = Holder { worktree: &format!("{first} {number}"), clone };
    match change.first(Part::KEY.is(&name))? {
        Some(part) if part.status == PartStatus::Removed => return Ok(None),
        Some(part) if is_listed(&part) && !holder.holds(&part) => return Ok(None),
        _ => holder.register(change, &name)?,
    }
    Ok(Some(name))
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
        change.delete(Work::KEY.is(&name))?;
    }
    if part.status == PartStatus::Gone {
        empty_inbox(change, &name)?;
    }
    change.put(&Part { status, ..part })
}
