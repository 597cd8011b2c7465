//! The keys that a sitting offers.

use crate::failure::Failure;
use console::style;

/// How an item is left without a decision on it.
pub(super) enum Leave {
    Skip,
    /// It is shown once more.
    Again,
    Undo,
    Quit,
    Failed(Failure),
}

impl<E: Into<Failure>> From<E> for Leave {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

pub(super) type Turn<T = ()> = Result<T, Leave>;

/// Keys, each with its label and what it stands for.
pub(super) struct Menu<T>(Vec<(char, String, T)>);

impl<T> Menu<T> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    pub(super) fn add(&mut self, key: char, label: impl Into<String>, choice: T) {
        self.0.push((key, label.into(), choice));
    }

    pub(super) fn take(&mut self, key: char) -> Option<T> {
        let position = self.0.iter().position(|it| it.0 == key)?;
        Some(self.0.remove(position).2)
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(key, text, _)| label(key, text))
    }
}

pub(super) fn label(key: impl std::fmt::Display, text: &str) -> String {
    format!("{} {text}", style(format!("[{key}]")).bold())
}
