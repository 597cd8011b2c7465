//! What an agent's handle acts on. It is checked in every transaction, so pausing or removing
//! somebody takes effect on their next call.

use crate::base::{Actor, View, secret};
use crate::features::member::Pass;
use crate::features::roster;
use crate::{Code, Name, Result};

#[derive(Clone)]
pub(crate) enum Credential {
    /// A name, taken on its word.
    Part(Name),
    /// A part's token, by its hash.
    Token(Name, secret::Hash),
    /// A member, who speaks as `human`.
    Member(Pass),
}

impl Credential {
    pub(crate) fn part(&self) -> Name {
        match self {
            Self::Part(name) | Self::Token(name, _) => name.clone(),
            Self::Member(_) => Name::human(),
        }
    }

    pub(crate) fn check_even_if_paused(&self, view: &View<'_>) -> Result<Actor> {
        match self.check(view) {
            Err(error) if error.code == Code::Paused => Ok(Actor::new(self.part(), None)),
            checked => checked,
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
        Ok(Actor::new(self.part(), member))
    }
}
