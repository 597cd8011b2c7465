//! The user's notifiers. Nothing in a room or a repository can add one.

use super::{Notifier, home, state_path, writable};
use crate::machine::state_file;
use relayroom_core::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

const FAILURES: &str = "notifier-failures.json";

/// The notifiers that are on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// Each by its id. That is a number, except for the two that are built in.
    pub notifiers: BTreeMap<String, Notifier>,
}

impl Default for Settings {
    fn default() -> Self {
        let mut settings = Self { notifiers: BTreeMap::new() };
        settings.insert(Notifier::Desktop);
        settings.insert(Notifier::Client);
        settings
    }
}

impl Settings {
    /// The file that holds them. Only its owner can read it, since a webhook's URL is a secret.
    pub fn path() -> Result<PathBuf> {
        Ok(home()?.join(".config/relayroom/notifiers.json"))
    }

    /// The user's settings, or the default ones.
    pub fn load() -> Result<Self> {
        state_file::load(&Self::path()?)
    }

    /// Adds a notifier, unless it is there, and gives its id.
    pub fn add(notifier: Notifier) -> Result<String> {
        state_file::edit(&writable(Self::path()?)?, |settings: &mut Self| settings.insert(notifier))
    }

    /// Removes the notifier with this id, command or URL, and gives it with its id.
    pub fn remove(wanted: &str) -> Result<(String, Notifier)> {
        let removed = state_file::edit(&writable(Self::path()?)?, |settings: &mut Self| {
            let is_wanted = |id: &String, it: &mut Notifier| id == wanted || it.is_at(wanted);
            settings.notifiers.extract_if(.., is_wanted).next()
        })?;
        let (id, notifier) = removed.ok_or_else(|| {
            Error::new(Code::NotFound, "there is no such notifier; see `relayroom notify list`")
        })?;
        note_outcome(&id, &Ok(()));
        Ok((id, notifier))
    }

    /// Whether this notifier is on.
    pub fn has(&self, notifier: &Notifier) -> bool {
        self.notifiers.values().any(|it| it == notifier)
    }

    fn insert(&mut self, notifier: Notifier) -> String {
        let known = self.notifiers.iter().find(|(_, it)| it.has_target_of(&notifier));
        let id = match (known, &notifier) {
            (Some((id, _)), _) => id.clone(),
            (None, Notifier::Desktop) => "desktop".into(),
            (None, Notifier::Client) => "client".into(),
            (None, _) => {
                let last = self.notifiers.keys().filter_map(|id| id.parse::<u64>().ok()).max();
                (last.unwrap_or(0) + 1).to_string()
            }
        };
        self.notifiers.insert(id.clone(), notifier);
        id
    }
}

/// Why each notifier failed, by its id, if its latest run did.
pub fn last_failures() -> BTreeMap<String, String> {
    state_path(FAILURES).and_then(|path| state_file::load(&path)).unwrap_or_default()
}

/// Keeps a failure, since nobody watches the courier.
pub(super) fn note_outcome(id: &str, outcome: &Result<(), String>) {
    if last_failures().get(id) == outcome.as_ref().err() {
        return;
    }
    let note = |failures: &mut BTreeMap<String, String>| match outcome {
        Ok(()) => failures.remove(id),
        Err(cause) => failures.insert(id.into(), cause.clone()),
    };
    let noted = state_path(FAILURES).and_then(|path| state_file::edit(&writable(path)?, note));
    if let Err(error) = noted {
        tracing::debug!(%error, "a notifier's outcome was not kept");
    }
}
