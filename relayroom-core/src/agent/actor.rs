//! Who is acting. It is settled anew inside every transaction, so pausing or removing somebody
//! takes effect on their next call.

use crate::context::{Change, View};
use crate::member::Pass;
use crate::settings::Setting;
use crate::{Name, Result, roster, secret};
use relayroom_trust::Witness;

#[derive(Clone)]
pub(crate) enum Credential {
    /// A name, taken on its word.
    Part(Name),
    /// A part's token, by its hash.
    Token(Name, secret::Hash),
    /// A member, who speaks as `human`.
    Member(Pass),
}

pub(crate) struct Actor {
    pub(crate) part: Name,
    pub(crate) member: Option<Name>,
}

impl Credential {
    pub(crate) fn part(&self) -> Name {
        match self {
            Self::Part(name) | Self::Token(name, _) => name.clone(),
            Self::Member(_) => Name::human(),
        }
    }

    pub(crate) fn check(&self, view: &View<'_>) -> Result<Actor> {
        let member = match self {
            Self::Part(name) => roster::find_active(view, name).map(|_| None)?,
            Self::Token(name, hash) => {
                roster::find_token(view, hash)?;
                roster::find_active(view, name).map(|_| None)?
            }
            Self::Member(pass) => Some(pass.check(view)?.name),
        };
        Ok(Actor { part: self.part(), member })
    }
}

impl Actor {
    pub(crate) fn member(name: Name) -> Self {
        Self { part: Name::human(), member: Some(name) }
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
