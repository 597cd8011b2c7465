//! The ledger in plain words, newest first.

use crate::dashboard::Fields;
use crate::dashboard::entries::{Titles, who};
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, older, row, table};
use maud::{Html, html};
use relayroom_core::ledger::{Facets, Filter, Row};
use relayroom_core::{EntryId, Result, reveal};

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let filter = Filter {
        entry: query.optional("entry")?,
        action: query.optional("action")?,
        actor: query.optional("actor")?,
        only_overrides: query.optional::<String>("overrides")?.is_some(),
        before: query.optional("before")?,
    };
    let excerpt = frame.me.ledger_excerpt(filter.clone(), PER_PAGE).wait()?;
    let facets = frame.me.ledger_facets().wait()?;
    let entries = excerpt.rows.iter().filter_map(|row| row.entry).chain(filter.entry);
    let titles = Titles::of(frame, entries)?;

    let next =
        excerpt.next.map(|before| link(frame, Filter { before: Some(before), ..filter.clone() }));
    let if_empty = if next.is_some() { "No row matches so far." } else { "No row matches." };
    let rows = excerpt.rows.iter().map(|it| row(it.number, cells(frame, it, Some(&titles))));
    let body = html! {
        (filters(frame, &filter, &facets))
        @if let Some(id) = filter.entry {
            p.caption.meta { span { "Only about " (titles.link(id)) } }
        }
        div #ledger {
            (table(&["When", "Who", "What"], rows, if_empty))
            (older(next))
        }
    };
    Ok(Page::new("/ledger", "Ledger", body))
}

/// One entry's latest rows, for its own page.
pub(super) fn of_entry(frame: &Frame, id: EntryId) -> Result<Html> {
    let filter = Filter { entry: Some(id), ..Filter::default() };
    let excerpt = frame.me.ledger_excerpt(filter.clone(), PER_PAGE).wait()?;
    let rows = excerpt.rows.iter().map(|it| row(it.number, cells(frame, it, None)));
    Ok(html! {
        (table(&["When", "Who", "What"], rows, "Its state has never changed."))
        (older(excerpt.next.map(|before| link(frame, Filter { before: Some(before), ..filter }))))
    })
}

fn link(frame: &Frame, filter: Filter) -> String {
    let parameters = [
        ("entry", filter.entry.map(|id| id.to_string())),
        ("action", filter.action),
        ("actor", filter.actor),
        ("overrides", filter.only_overrides.then(|| "on".into())),
        ("before", filter.before.map(|number| number.to_string())),
    ];
    frame.link_with("/ledger", &parameters)
}

fn filters(frame: &Frame, filter: &Filter, facets: &Facets) -> Html {
    html! {
        form.row.filters aria-label="Filter" {
            @if let Some(id) = filter.entry {
                input type="hidden" name="entry" value=(id);
            }
            select name="actor" aria-label="Who" {
                (options("Anybody", &facets.actors, filter.actor.as_ref(), who))
            }
            select name="action" aria-label="What" {
                (options("Any action", &facets.actions, filter.action.as_ref(), deed))
            }
            label.check {
                input type="checkbox" name="overrides" checked[filter.only_overrides];
                "Only where an owner decided alone"
            }
            button { "Filter" }
            @if *filter != Filter::default() {
                a href=(frame.link("/ledger")) { "Show all" }
            }
        }
    }
}

fn options(
    any: &str,
    values: &[String],
    chosen: Option<&String>,
    name: fn(&str) -> String,
) -> Html {
    let unlisted = chosen.filter(|chosen| !values.contains(chosen));
    let mut options: Vec<_> = values.iter().chain(unlisted).map(|it| (name(it), it)).collect();
    options.sort_by_key(|(name, _)| name.to_lowercase());
    html! {
        option value="" { (any) }
        @for (name, value) in options {
            option value=(value) selected[Some(value) == chosen] { (name) }
        }
    }
}

/// Without `titles`, the row's entry goes unnamed.
fn cells(frame: &Frame, row: &Row, titles: Option<&Titles<'_>>) -> Html {
    html! {
        td.meta { (frame.time(row.at)) }
        td { (who(&row.actor)) }
        td.wide {
            (deed(&row.action))
            @if let Some((id, titles)) = row.entry.zip(titles) { ": " (titles.link(id)) }
            @if let Some(subject) = &row.subject {
                @if row.entry.is_some() && titles.is_some() { " · " } @else { ": " }
                @if let Ok(id) = subject.parse() {
                    a.id href=(frame.proposal_url(id)) { (id) }
                } @else {
                    (reveal(subject))
                }
            }
            " " span.meta { (row.change()) } " "
            @if row.overridden {
                span.badge.override title="An owner decided alone" { "override" }
            }
        }
    }
}

fn deed(action: &str) -> String {
    let words = match action {
        "promote" => "Trusted",
        "demote" => "Contradicted",
        "reopen" => "Made a candidate again",
        "retire" => "Retired",
        "pin" => "Pinned",
        "unpin" => "Unpinned",
        "recheck" => "Rechecked",
        "offer" => "Offered for retirement",
        "keep" => "Kept",
        "purge" => "Purged",
        "dispute.clear" => "Cleared a dispute",
        "withdrawal.accept" => "Accepted a withdrawal",
        "block.end" => "Ended a block",
        "block.redate" => "Redated a block",
        "proposal.approve" => "Approved a proposal",
        "proposal.reject" => "Rejected a proposal",
        "ci.key" => "Issued a CI key",
        "ci.revoke" => "Revoked the CI key",
        "ci.map" => "Mapped a check",
        "ci.unmap" => "Unmapped a check",
        "ci.fail" => "Reported a failing check",
        "member.add" => "Added a member",
        "member.remove" => "Removed a member",
        "member.role" => "Changed a member’s role",
        "key.replace" => "Replaced a member’s key",
        "recovery.request" => "Asked to replace a key",
        "recovery.cancel" => "Cancelled a key’s replacement",
        "part.main" => "Chose the main part",
        "part.pause" => "Paused a part",
        "part.resume" => "Resumed a part",
        "part.remove" => "Removed a part",
        "part.token" => "Issued a part’s token",
        "part.revoke" => "Revoked a part’s tokens",
        "agents.move" => "Moved the agents",
        "config.set" => "Changed a limit",
        "prune" => "Pruned what was older than",
        "room.restore" => "Restored the room",
        other => other,
    };
    words.into()
}
