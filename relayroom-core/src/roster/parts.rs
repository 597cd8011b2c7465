//! Registering parts, and an owner's say over them.

use crate::agent::{Actor, Credential, Done};
use crate::context::{Change, View};
use crate::ledger::{self, Action};
use crate::{AgentHandle, Call, Code, Error, MemberHandle, Name, ProjectHandle, Result, clip};
use relayroom_store::records::{Part, PartStatus, Token};

/// The most names that an error lists.
const MAX_SUGGESTIONS: usize = 30;

pub(crate) fn parse_name(text: &str) -> Result<Name> {
    text.trim()
        .parse()
        .map_err(|form| Error::invalid(format!("{:?} is not a name; {form}", clip(text, 40))))
}

pub(super) fn parse_part(text: &str) -> Result<Name> {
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
        PartStatus::Gone => Err(Error::new(
            Code::Removed,
            format!(
                "{name} left the roster when its worktree was deleted; `relayroom part add \
                 {name}` brings it back"
            ),
        )),
    }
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
        crate::files::forget(change, &me.part)?;
    }
    Ok(Done { ok: leaves })
}

/// The part of a linked worktree, and whether it is registered as such. The worktree gets its own
/// name as a slug or, if another has that, the slug and a hash.
fn derive(view: &View<'_>, worktree: &str) -> Result<(Name, bool)> {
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

impl ProjectHandle {
    /// The handle of a part that is already registered. An unknown one is refused at its first call.
    pub fn agent(&self, part: &str) -> Result<AgentHandle> {
        Ok(self.agent_named(parse_part(part)?))
    }

    /// The handle of a part, which is registered if it is new.
    pub fn join(&self, part: &str) -> Call<AgentHandle> {
        let name = parse_part(part);
        self.call(move |project| {
            let name = name?;
            if project.view(|view| {
                Ok(view.first(Part::KEY.is(&name))?.is_none_or(|it| it.status == PartStatus::Gone))
            })? {
                project.change(|change| register(change, &name, None))?;
            }
            Ok(project.agent_named(name))
        })
    }

    /// The handle of the part named after a linked git worktree. No two get the same part.
    pub fn join_worktree(&self, worktree: &str) -> Call<AgentHandle> {
        let worktree = worktree.to_owned();
        self.call(move |project| {
            let name = match project.view(|view| derive(view, &worktree))? {
                (name, true) => name,
                _ => project.change(|change| {
                    let (name, _) = derive(change, &worktree)?;
                    register(change, &name, Some(&worktree)).map(|()| name)
                })?,
            };
            Ok(project.agent_named(name))
        })
    }

    /// Records that a part belongs to a linked worktree or, given `None`, to the main one, unless it
    /// already belongs to another.
    pub fn claim_part(&self, part: Name, worktree: Option<String>) -> Call<()> {
        self.call(move |project| {
            project.change(|change| register(change, &part, Some(&worktree.unwrap_or_default())))
        })
    }

    /// Registers parts, all or none. One that is already there is left as it is.
    pub fn add_parts(&self, parts: &[impl AsRef<str>]) -> Call<Vec<Name>> {
        let names: Result<Vec<_>> = parts.iter().map(|part| parse_part(part.as_ref())).collect();
        self.call(move |project| {
            let names = names?;
            project
                .change(|change| names.iter().try_for_each(|name| register(change, name, None)))?;
            Ok(names)
        })
    }

    fn agent_named(&self, name: Name) -> AgentHandle {
        AgentHandle { project: self.clone(), credential: Credential::Part(name) }
    }
}

impl MemberHandle {
    /// Makes a part the main one. Owners only.
    pub fn make_main(&self, part: Name) -> Call<()> {
        self.change_as_owner(move |change, me| {
            if !is_listed(&find(change, &part)?) {
                return Err(unknown(change, part.as_str(), "is not on the roster"));
            }
            if change.project.main != part {
                let action = Action::on("part.main", &part).values(&change.project.main, &part);
                ledger::record(change, &me.label(), action)?;
                change.edit_project(|project| project.main = part)?;
            }
            Ok(())
        })
    }

    /// Pauses, resumes or removes a part. Owners only. Its open connections and waits feel it at once.
    pub fn set_part_status(&self, name: Name, status: PartStatus) -> Call<()> {
        self.change_as_owner(move |change, me| {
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
                PartStatus::Gone => {
                    return Err(Error::invalid(
                        "a part's status can be set to active, paused or removed",
                    ));
                }
            };
            ledger::record(
                change,
                &me.label(),
                Action::on(action, &name).values(part.status, status),
            )?;
            super::presence::disconnect(change, &name)?;
            if status == PartStatus::Removed {
                change.delete(Token::BY_PART.is(&name))?;
                crate::files::forget(change, &name)?;
            }
            change.put(&Part { status, ..part })
        })
    }
}
