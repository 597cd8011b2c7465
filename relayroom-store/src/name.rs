use crate::InvalidText;
use std::{fmt, str::FromStr};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Letters by Unicode's count, which show as nothing.
const FILLERS: [char; 2] = ['\u{115f}', '\u{1160}'];

/// The name of a part or a member: up to 32 letters, digits, `_` and `-`, that start with a letter
/// or digit. Parsing ignores case. A member's may be in any script, and a part's is
/// [ASCII](Self::ascii).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(String);

impl Name {
    /// The most characters that a name may have.
    pub const MAX_LENGTH: usize = 32;

    /// Parses a name that must match `[a-z0-9][a-z0-9_-]{0,31}`, since it goes into commands,
    /// headers and file names.
    pub fn ascii(text: &str) -> Result<Self, InvalidText> {
        text.parse().ok().filter(|_| text.is_ascii()).ok_or_else(|| {
            let form = "a name of 1 to 32 of a-z, 0-9, _ and -, that starts with a letter or digit";
            InvalidText(form.into())
        })
    }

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
        // Some systems send a Korean syllable as its letters, and others as one character.
        let name: String = name.nfkc().flat_map(char::to_lowercase).nfc().collect();
        let is_allowed = |c: char| c.is_alphanumeric() || is_combining_mark(c) || "_-".contains(c);
        let is_valid = name.chars().count() <= Self::MAX_LENGTH
            && name.starts_with(char::is_alphanumeric)
            && name.chars().all(is_allowed)
            && !name.contains(FILLERS);
        let form = "a name of 1 to 32 letters, digits, _ and -, that starts with a letter or digit";
        if is_valid { Ok(Self(name)) } else { Err(InvalidText(form.into())) }
    }
}

serde_as_text!(Name);
column!(Name as Text, |name| name.as_str().into(), |value| value
    .text()
    .map(|name| Name(name.into())));
