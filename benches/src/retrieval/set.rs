//! A folder of documents and labelled queries.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use std::path::Path;

pub(super) struct Set {
    pub(super) name: String,
    pub(super) documents: Vec<Document>,
    pub(super) questions: Vec<Question>,
}

#[derive(Deserialize)]
pub(super) struct Document {
    pub(super) id: String,
    pub(super) title: String,
    pub(super) body: String,
    pub(super) kind: Option<String>,
    pub(super) when: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Question {
    pub(super) query: String,
    /// With none, the right answer is silence.
    pub(super) relevant: Vec<String>,
    #[serde(default)]
    pub(super) moment: Moment,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Moment {
    /// An agent's `recall`.
    #[default]
    Ask,
    /// A user's task.
    Prompt,
    /// A line `$ COMMAND`, and then its output.
    Failure,
}

impl Set {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let set = Self {
            name: folder.display().to_string(),
            documents: read_lines(&folder.join("docs.jsonl"))?,
            questions: read_lines(&folder.join("queries.jsonl"))?,
        };
        ensure!(!set.questions.is_empty(), "{} has no queries", set.name);
        Ok(set)
    }
}

fn read_lines<T: DeserializeOwned>(file: &Path) -> Result<Vec<T>> {
    let context = || format!("cannot read {}", file.display());
    let text = std::fs::read_to_string(file).with_context(context)?;
    let values = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    values.into_iter().collect::<Result<_, _>>().with_context(context)
}
