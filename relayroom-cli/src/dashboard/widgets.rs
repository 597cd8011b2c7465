//! Pieces that several pages share.

use super::layout::Frame;
use maud::{Html, html};
use relayroom_core::knowledge::Kind;
use relayroom_core::mail::ListedThread;
use relayroom_core::oversight::PartDetail;
use relayroom_core::{EntryId, Name, ProposalId, ThreadId, Time};
use std::fmt::Display;

pub(super) const PER_PAGE: usize = 50;

pub(super) fn badge(word: impl Display) -> Html {
    html! { span class={ "badge " (word) } { (word) } }
}

/// A list with nothing in it, which is good news or no news.
pub(super) fn empty(text: &str) -> Html {
    html! { p.empty { (text) } }
}

/// A value that nobody has reported, which is not the same as zero.
pub(super) fn unknown() -> Html {
    html! { span.unknown { "not known" } }
}

/// Such as 12.3k.
pub(super) fn compact(number: u64) -> String {
    for (size, unit) in [(1e9, "G"), (1e6, "M"), (1e3, "k")] {
        if number as f64 >= size {
            return format!("{:.1}{unit}", number as f64 / size);
        }
    }
    number.to_string()
}

/// Such as 2026-01-31.
pub(super) fn date(time: Time) -> String {
    time.to_string()[..10].to_owned()
}

/// A table's cells, and what they are about.
pub(super) struct Row {
    key: Option<String>,
    cells: Html,
}

pub(super) fn row(key: impl Display, cells: Html) -> Row {
    Row { key: Some(key.to_string()), cells }
}

/// For a row that has nothing to press, in a list that only grows at its end.
impl From<Html> for Row {
    fn from(cells: Html) -> Self {
        Self { key: None, cells }
    }
}

/// What a person is asked before an action that is hard to undo.
pub(super) struct Warning {
    /// It names the object, as in "Remove kim?".
    pub(super) question: String,
    pub(super) consequence: String,
}

pub(super) fn warning(question: impl Into<String>, consequence: &str) -> Option<Warning> {
    Some(Warning { question: question.into(), consequence: consequence.into() })
}

/// A button that sends its form, after asking if it has a `warning`.
pub(super) fn submit(label: &str, warning: Option<Warning>) -> Html {
    html! {
        @if let Some(Warning { question, consequence }) = warning {
            button.danger data-confirm=(question) data-consequence=(consequence) { (label) }
        } @else {
            button.primary[label == "Confirm"] { (label) }
        }
    }
}

/// Copies the text of the element with this `id`.
pub(super) fn copy_button(id: &str) -> Html {
    html! { button.scripted type="button" data-copy=(id) { "Copy" } }
}

pub(super) fn notifications_button() -> Html {
    html! { button.scripted type="button" data-notify data-local { "Turn notifications on" } }
}

/// A table whose rows wrap where it has too little room. A cell names its column with `data-label`.
pub(super) fn table(
    headings: &[&str],
    rows: impl IntoIterator<Item: Into<Row>>,
    if_empty: &str,
) -> Html {
    let rows: Vec<Row> = rows.into_iter().map(Into::into).collect();
    if rows.is_empty() {
        return empty(if_empty);
    }
    html! {
        table {
            thead {
                tr {
                    @for heading in headings {
                        th scope="col" {
                            (heading)
                            @if heading.is_empty() { span.unseen-label { "Actions" } }
                        }
                    }
                }
            }
            tbody {
                @for row in rows {
                    tr data-row=[row.key] { (row.cells) }
                }
            }
        }
    }
}

/// A form that stays folded away until its `summary` is clicked.
pub(super) fn fold(summary: &str, form: Html) -> Html {
    html! {
        details.fold data-fold=(summary) {
            summary { (summary) }
            (form)
        }
    }
}

/// The fields in which a member edits an entry or a proposal.
pub(super) fn entry_fields(kind: Kind, title: &str, body: &str, when: Option<&str>) -> Html {
    html! {
        div.row {
            label.grow {
                "Title"
                input name="title" value=(title) required maxlength="200";
            }
            label {
                "Kind"
                select name="kind" {
                    @for &option in Kind::ALL {
                        option selected[option == kind] { (option) }
                    }
                }
            }
        }
        label {
            "Body"
            textarea name="body" rows="5" required maxlength="4000" { (body) }
        }
        (when_field(when))
    }
}

pub(super) fn when_field(when: Option<&str>) -> Html {
    html! {
        label {
            "When: the tasks and symptoms for which an agent will need it"
            input name="when" value=[when] maxlength="200";
        }
    }
}

impl Frame {
    pub(super) fn time(&self, time: Time) -> Html {
        let seconds = self.summary.now.since(time).as_secs();
        let text = match seconds {
            _ if time.since(self.summary.now).as_secs() > 0 => crate::output::time(time),
            0..60 => "just now".into(),
            60..3_600 => format!("{} min ago", seconds / 60),
            3_600..86_400 => format!("{} h ago", seconds / 3_600),
            _ => date(time),
        };
        html! { time datetime=(time) title=(crate::output::time(time)) { (text) } }
    }

    /// A link to this page of the project, with those of the parameters that have a value.
    pub(super) fn link_with(&self, path: &str, parameters: &[(&str, Option<String>)]) -> String {
        let given = parameters.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        if query.is_empty() { self.link(path) } else { self.link(format_args!("{path}?{query}")) }
    }

    pub(super) fn entry_url(&self, id: EntryId) -> String {
        self.link(format_args!("/knowledge/{id}"))
    }

    pub(super) fn thread_url(&self, id: ThreadId) -> String {
        self.link(format_args!("/threads/{id}"))
    }

    pub(super) fn part_url(&self, name: &Name) -> String {
        self.link(format_args!("/agents/{name}"))
    }

    pub(super) fn message_url(&self, thread: ThreadId, position: u32) -> String {
        self.link(format_args!("/threads/{thread}?at={position}"))
    }

    /// The thread, at the message that a search found in it.
    pub(super) fn hit_url(&self, thread: &ListedThread) -> String {
        match &thread.hit {
            Some(hit) => self.message_url(thread.id, hit.position),
            None => self.thread_url(thread.id),
        }
    }

    /// `human` has no page.
    pub(super) fn part_link(&self, name: &Name) -> Html {
        html! {
            @if name.is_human() { (name) } @else { a.part href=(self.part_url(name)) { (name) } }
        }
    }

    /// The first few, and how many more there are.
    pub(super) fn part_links(&self, names: &[Name]) -> Html {
        const FEW: usize = 5;
        html! {
            @for (index, name) in names.iter().take(FEW).enumerate() {
                @if index > 0 { ", " }
                (self.part_link(name))
            }
            @if names.len() > FEW { " and " (names.len() - FEW) " more" }
        }
    }

    pub(super) fn proposal_url(&self, id: ProposalId) -> String {
        self.link(format_args!("/proposals/{id}"))
    }

    pub(super) fn form(&self, action: &str, class: &str, fields: Html) -> Html {
        let url = self.link(format_args!("/do/{action}"));
        html! { form class=(class) method="post" action=(url) { (fields) } }
    }

    /// A form of one button. With a `warning`, the browser asks first.
    pub(super) fn button(
        &self,
        action: &str,
        label: &str,
        fields: &[(&str, &dyn Display)],
        warning: Option<Warning>,
    ) -> Html {
        let content = html! {
            @for (name, value) in fields {
                input type="hidden" name=(name) value=(value);
            }
            (submit(label, warning))
        };
        self.form(action, "inline", content)
    }

    pub(super) fn entry_link(&self, id: EntryId) -> Html {
        html! { a.id href=(self.entry_url(id)) { (id) } }
    }
}

/// A link that chooses one view of a list.
pub(super) struct Tab {
    pub(super) label: String,
    pub(super) link: String,
    pub(super) is_current: bool,
}

pub(super) fn tabs(tabs: impl IntoIterator<Item = Tab>) -> Html {
    html! {
        nav.tabs aria-label="Filter" {
            @for tab in tabs {
                a href=(tab.link) aria-current=[tab.is_current.then_some("page")] { (tab.label) }
            }
        }
    }
}

/// `keep` is a parameter of the page that a search leaves as it is.
pub(super) fn search_box(label: &str, query: Option<&str>, keep: (&str, Option<String>)) -> Html {
    html! {
        form.search role="search" aria-label="This list" {
            @if let (name, Some(value)) = keep {
                input type="hidden" name=(name) value=(value);
            }
            input type="search" name="q" value=[query] placeholder=(label) aria-label=(label)
                maxlength="500" data-key="f";
        }
    }
}

/// The filter of a list by part.
pub(super) fn part_picker(parts: &[PartDetail], chosen: Option<&Name>) -> Html {
    let names = parts.iter().map(|part| &part.name);
    let unlisted = chosen.filter(|chosen| names.clone().all(|name| name != *chosen));
    html! {
        select name="part" aria-label="Part" {
            option value="" { "Any part" }
            @for name in names.chain(unlisted) {
                option selected[Some(name) == chosen] { (name) }
            }
        }
    }
}

pub(super) fn older(link: Option<String>) -> Html {
    html! {
        @if let Some(link) = link {
            p.more {
                a href=(link) rel="next" { "More →" }
            }
        }
    }
}
