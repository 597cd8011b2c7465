//! What one run of a notifier says: one item, or all those of a burst.

use relayroom_core::waiting::{Item, Notification, Reason, Topic};
use relayroom_core::{Name, ProjectRef, clip, reveal};
use serde_json::{Value, json};

/// A text names so many items, and counts the rest.
const MAX_LINES: usize = 5;
const SUBJECT_CHARS: usize = 120;
const PROJECT_CHARS: usize = 40;

/// One or more items, the most pressing first.
#[derive(Clone, Debug)]
pub struct Digest {
    first: Line,
    others: Vec<Line>,
}

#[derive(Clone, Debug)]
struct Line {
    project: String,
    reason: Reason,
    from: Name,
    subject: String,
    topic: Option<Topic>,
}

impl Digest {
    pub(super) fn of(notifications: Vec<Notification>) -> Option<Self> {
        Self::of_lines(notifications.into_iter().map(|it| Line::new(&it.project, it.item)))
    }

    pub(super) fn in_project(project: &ProjectRef, items: Vec<Item>) -> Option<Self> {
        Self::of_lines(items.into_iter().map(|item| Line::new(project, item)))
    }

    fn of_lines(lines: impl Iterator<Item = Line>) -> Option<Self> {
        let mut others = Vec::from_iter(lines);
        others.sort_by_key(|line| line.reason);
        (!others.is_empty()).then(|| Self { first: others.remove(0), others })
    }

    /// A made-up question, for trying notifiers out.
    pub fn sample() -> Self {
        let first = Line {
            project: "test".into(),
            reason: Reason::Question,
            from: Name::room(),
            subject: "Does this notification reach you?".into(),
            topic: None,
        };
        Self { first, others: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        1 + self.others.len()
    }

    /// The first item's fields, with the rest in `others`. What others wrote goes through `clean`.
    pub(super) fn to_json(&self, clean: fn(&str) -> String) -> Value {
        let mut json = self.first.to_json(clean);
        json["count"] = self.len().into();
        json["others"] = self.others.iter().map(|line| line.to_json(clean)).collect();
        json
    }

    /// A short line for each of the first few, with nothing in it for a terminal to obey.
    pub fn to_text(&self) -> String {
        self.text(|line| {
            let project = one_line(&line.project, PROJECT_CHARS);
            format!("{project}: {}: {}", line.headline(), one_line(&line.subject, SUBJECT_CHARS))
        })
    }

    /// Like [`to_text`](Self::to_text), with no markup and no word that an agent wrote.
    pub(super) fn without_subjects(&self) -> String {
        self.text(|line| {
            let project = one_line(&line.project, PROJECT_CHARS);
            format!("{}: {}", project.replace(['<', '>', '&', '\\'], " "), line.headline())
        })
    }

    fn text(&self, write: impl Fn(&Line) -> String) -> String {
        let all = std::iter::once(&self.first).chain(&self.others);
        let mut lines: Vec<_> = all.take(MAX_LINES).map(write).collect();
        if self.len() > MAX_LINES {
            lines.push(format!("and {} more", self.len() - MAX_LINES));
        }
        lines.join("\n")
    }
}

impl Line {
    fn new(project: &ProjectRef, item: Item) -> Self {
        let Item { reason, from, subject, topic, .. } = item;
        Self { project: project.name.clone(), reason, from, subject, topic: Some(topic) }
    }

    fn headline(&self) -> String {
        let from = &self.from;
        match self.reason {
            Reason::Question => format!("{from} has a question"),
            Reason::Answer => format!("{from} has answered"),
            Reason::Runaway => format!("{from} is in a thread that ran away"),
            Reason::Stuck => format!("{from} is stuck"),
            Reason::Withdrawn => format!("{from} has withdrawn an entry"),
            // A failed check disputes entries too, and is no part.
            Reason::Disputed if *from == Name::room() => "an entry is disputed".into(),
            Reason::Disputed => format!("{from} disputes an entry"),
            _ => format!("{from} needs you"),
        }
    }

    fn to_json(&self, clean: fn(&str) -> String) -> Value {
        let mut json = json!({
            "project": clean(&self.project),
            "reason": self.reason,
            "from": self.from,
            "subject": clean(&self.subject),
            "threadId": null,
        });
        match self.topic {
            Some(Topic::Thread(id)) => json["threadId"] = json!(id),
            Some(Topic::Entry(id)) => json["entryId"] = json!(id),
            _ => {}
        }
        json
    }
}

fn one_line(text: &str, chars: usize) -> String {
    clip(&reveal(text).replace(['\n', '\t'], " "), chars).into_owned()
}
