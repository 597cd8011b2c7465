//! Who is acting: a part, or a member who speaks as `human`.

use crate::base::change::Change;
use crate::base::listener::Listener;
use crate::{Name, Result};
use relayroom_store::records::Setting;
use relayroom_trust::Witness;

pub(crate) struct Actor {
    pub(crate) part: Name,
    pub(crate) member: Option<Name>,
    pub(crate) listener: Listener,
    /// How many of a thread's messages a member had in view as they acted on it, if the host said.
    pub(crate) in_view: Option<i64>,
}

impl Actor {
    pub(crate) fn new(part: Name, member: Option<Name>) -> Self {
        Self { part, member, listener: Listener::Part, in_view: None }
    }

    pub(crate) fn member(name: Name) -> Self {
        Self::new(Name::human(), Some(name))
    }

    pub(crate) fn witness(&self) -> Witness {
        match &self.member {
            Some(member) => Witness::Member(member.to_string()),
            None => Witness::Part(self.part.to_string()),
        }
    }

    /// How the ledger names them.
    pub(crate) fn label(&self) -> String {
        self.witness().to_string()
    }

    /// Rate limits are for agents, which can loop.
    pub(crate) fn spend(&self, change: &Change<'_>, limit: Setting) -> Result<()> {
        if self.member.is_some() { Ok(()) } else { change.spend(self.part.as_str(), limit) }
    }
}
