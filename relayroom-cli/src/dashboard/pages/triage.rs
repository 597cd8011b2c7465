//! A list of entries in which a member ticks some and decides on them together.

use crate::dashboard::entries::{Titles, changes, drifts, offers, title, who_all};
use crate::dashboard::home::StaleEntries;
use crate::dashboard::layout::Frame;
use maud::{Html, html};
use relayroom_core::Result;
use relayroom_core::knowledge::{Listed, State};
use relayroom_mcp::machine::staleness::Stale;

/// Something that can be done to the ticked entries.
struct Verb {
    label: &'static str,
    action: &'static str,
    key: char,
    owners_only: bool,
    /// It is offered if it suits any entry in the list.
    suits: fn(&Row<'_>) -> bool,
    /// What a person is asked first, and told will follow.
    warning: Option<(&'static str, &'static str)>,
}

impl Verb {
    const fn new(
        label: &'static str,
        action: &'static str,
        key: char,
        suits: fn(&Row<'_>) -> bool,
    ) -> Self {
        Self { label, action, key, owners_only: false, suits, warning: None }
    }

    const fn for_owners(self) -> Self {
        Self { owners_only: true, ..self }
    }

    const fn asking(self, question: &'static str, consequence: &'static str) -> Self {
        Self { warning: Some((question, consequence)), ..self }
    }
}

const VERBS: [Verb; 8] = [
    Verb::new("Confirm", "confirm-chosen", 'c', can_be_confirmed).for_owners(),
    Verb::new("Support", "support-chosen", 's', |row| row.is(State::Candidate)),
    Verb::new("Clear dispute", "clear-dispute", 'd', |row| row.listed.entry.disputed),
    Verb::new("Keep", "keep", 'e', |row| !row.listed.offered_for_retirement.is_empty()),
    Verb::new("Still holds", "recheck", 'h', |row| row.stale.is_some()).for_owners(),
    Verb::new("Pin", "pin", 'p', |row| row.is(State::Trusted) && !row.listed.entry.pinned)
        .for_owners(),
    Verb::new("Unpin", "unpin", 'u', |row| row.listed.entry.pinned).for_owners(),
    Verb::new("Retire", "retire", 'r', |row| !row.is(State::Retired))
        .for_owners()
        .asking("Retire these entries?", "No agent will be given them again. That is final."),
];

fn can_be_confirmed(row: &Row<'_>) -> bool {
    (row.is(State::Candidate) || row.is(State::Contradicted))
        && row.listed.entry.blocked_until.is_none()
}

struct Row<'a> {
    listed: &'a Listed,
    stale: Option<&'a Stale>,
}

impl Row<'_> {
    fn is(&self, state: State) -> bool {
        self.listed.entry.state == state
    }
}

pub(super) fn list(
    frame: &Frame,
    entries: &[Listed],
    stale: Option<&StaleEntries>,
) -> Result<Html> {
    let stale_of =
        |it: &Listed| stale?.get(&it.entry.id).filter(|_| it.entry.state == State::Trusted);
    let rows: Vec<_> =
        entries.iter().map(|listed| Row { listed, stale: stale_of(listed) }).collect();
    let allowed = VERBS.iter().filter(|verb| frame.is_owner() || !verb.owners_only);
    let verbs: Vec<_> = allowed.filter(|verb| rows.iter().any(verb.suits)).collect();
    let titles = Titles::of(frame, entries.iter().filter_map(|it| it.resembles.first().copied()))?;

    let fields = html! {
        @if !verbs.is_empty() { (bar(frame, &verbs)) }
        @for row in &rows {
            @let entry = &row.listed.entry;
            div.item data-row=(entry.id) {
                @if !verbs.is_empty() {
                    input type="checkbox" name="entry" value=(entry.id) data-name=(title(entry))
                        disabled[row.is(State::Retired)] aria-label={ "Choose " (title(entry)) };
                }
                (frame.entry_with(entry, &remarks(frame, row, &titles)))
            }
        }
    };
    // Each button has an address of its own.
    Ok(frame.form("none", "list triage", fields))
}

fn bar(frame: &Frame, verbs: &[&Verb]) -> Html {
    html! {
        div.row.bulk {
            label.check.scripted { input type="checkbox" data-all; "All" }
            span.meta.grow data-ticked data-local role="status" {}
            @for verb in verbs {
                @let (question, consequence) = verb.warning.unzip();
                button.primary[verb.key == 'c'].danger[question.is_some()]
                    id=(verb.action)
                    type="submit"
                    formaction=(frame.link(format_args!("/do/{}", verb.action)))
                    data-key=(verb.key)
                    data-confirm=[question]
                    data-consequence=[consequence]
                {
                    (verb.label) span.unseen-label { " chosen" }
                }
            }
        }
    }
}

/// All else that bears on a decision.
fn remarks(frame: &Frame, Row { listed, stale }: &Row<'_>, titles: &Titles<'_>) -> Html {
    let entry = &listed.entry;
    let lead = if entry.state == State::Trusted { "Disputed by" } else { "Reported wrong by" };
    html! {
        @if entry.state == State::Candidate && !listed.issuers.is_empty() {
            p.meta { "Supported by " (who_all(&listed.issuers)) }
        }
        @if let Some(&blocked) = listed.resembles.first() {
            p.remark {
                "It resembles " (titles.link(blocked)) ", which is blocked. "
                "Compare them on this entry’s own page, and decide there."
            }
        }
        @if let Some(original) = &listed.original {
            div.remark.plain {
                p { strong { "Corrects " } (frame.title_link(&original.entry)) }
                (changes(&original.entry, entry))
                (frame.reports("Reported wrong by", &original.reports))
            }
        }
        @for older in &listed.replaces {
            p.meta { "Trusting it retires " (frame.title_link(older)) }
        }
        (frame.reports(lead, &listed.reports))
        (offers(&listed.offered_for_retirement))
        @if let Some(stale) = stale { (drifts(stale, false)) }
    }
}
