use crate::InvalidText;
use std::{fmt, str::FromStr};

/// The name of a part or a member: `[a-z0-9][a-z0-9_-]{0,31}`. Parsing ignores case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(String);

impl Name {
    /// The most characters that a name may have.
    pub const MAX_LENGTH: usize = 32;

    /// The address that reaches a project's members.
    pub fn human() -> Self {
        Self("human".into())
    }

    /// The part that a new project starts with.
    pub fn main() -> Self {
        Self("main".into())
    }

    /// Whom the room's own notices are from. A part may have the name, but cannot write one.
    pub fn room() -> Self {
        Self("relayroom".into())
    }

    /// The member that a new project starts with.
    pub fn owner() -> Self {
        Self("owner".into())
    }

    /// Whether this is the address of the members.
    pub fn is_human(&self) -> bool {
        self.0 == "human"
    }

    /// The name, in lower case.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for Name {
    type Err = InvalidText;

    fn from_str(name: &str) -> Result<Self, InvalidText> {
        let valid = name.len() <= Self::MAX_LENGTH
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_' || c == b'-');
        if valid {
            return Ok(Self(name.to_ascii_lowercase()));
        }
        Err(InvalidText(
            "a name of 1 to 32 of a-z, 0-9, _ and -, that starts with a letter or digit".into(),
        ))
    }
}

serde_as_text!(Name);
column!(Name as Text, |name| name.as_str().into(), |value| value
    .text()
    .map(|name| Name(name.into())));
