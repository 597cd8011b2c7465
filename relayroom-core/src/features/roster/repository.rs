//! The repositories that share a project, and telling a new one from a clone.

use super::parts::slug;
use crate::base::Change;
use crate::{Name, Result, limits};
use relayroom_store::records::Repository;
use serde::{Deserialize, Serialize};

const MAX_REPOSITORIES: usize = 100;
/// Each clone brings a mark of its own, and those not seen for longest make way.
const MAX_MARKS: usize = 64;
/// A repository's name starts those of its parts, and must leave room for the rest.
const NAME_LENGTH: usize = 16;

/// Asks which of the project's repositories a clone belongs to. The first to ask is the first
/// repository, which also has all that was stored before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enrolment {
    /// At most 20 hashes of what clones have in common, such as their first commit.
    pub marks: Vec<u64>,
    /// The name of its folder, after which a new repository is named.
    pub folder: String,
    /// The repository that it is, whatever its marks say.
    pub name: Option<Name>,
    /// Whether one that is not recognised is added. Otherwise it counts as the first.
    pub may_add: bool,
}

/// The result of an [`Enrolment`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Enrolled {
    /// The name that the repository's parts and paths carry. The first repository has none.
    pub repository: Option<Name>,
}

impl From<&Repository> for Enrolled {
    fn from(repository: &Repository) -> Self {
        Self { repository: (!repository.is_first).then(|| repository.name.clone()) }
    }
}

pub(crate) fn enrol(change: &Change<'_>, clone: &Enrolment) -> Result<Enrolled> {
    limits::at_most("marks", clone.marks.len(), limits::LIST_ITEMS, "items")?;
    let known = change.all(Repository::KEY)?;
    let found = match &clone.name {
        Some(name) => known.iter().find(|it| it.name == *name),
        None => best_match(&known, &clone.marks),
    };
    let mut repository = match found {
        Some(found) => found.clone(),
        None if clone.may_add || known.is_empty() => new_repository(&known, clone)?,
        None => return Ok(Enrolled::default()),
    };
    repository.marks.retain(|mark| !clone.marks.contains(mark));
    repository.marks.splice(..0, clone.marks.iter().copied());
    repository.marks.truncate(MAX_MARKS);
    change.put(&repository)?;
    Ok(Enrolled::from(&repository))
}

/// Repositories that were split from one share a first commit, so the most marks win.
fn best_match<'a>(known: &'a [Repository], marks: &[u64]) -> Option<&'a Repository> {
    let shared = |it: &Repository| marks.iter().filter(|mark| it.marks.contains(mark)).count();
    known.iter().filter(|it| shared(it) > 0).max_by_key(|it| (shared(it), it.is_first))
}

fn new_repository(known: &[Repository], clone: &Enrolment) -> Result<Repository> {
    limits::at_most("a project", known.len() + 1, MAX_REPOSITORIES, "repositories")?;
    let mut name = match &clone.name {
        Some(name) => super::parse_name(name.as_str())?,
        None => slug(&clone.folder, "repository", NAME_LENGTH)?,
    };
    limits::at_most("a repository's name", name.as_str().len(), NAME_LENGTH, "characters")?;
    let stem = name.clone();
    let mut number = 1;
    while known.iter().any(|it| it.name == name) {
        number += 1;
        name = super::parse_name(&format!("{stem}-{number}"))?;
    }
    Ok(Repository { name, is_first: known.is_empty(), marks: Vec::new() })
}
