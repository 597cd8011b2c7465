use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{
    PER_PAGE, Tab, badge, empty, entry_fields, fold, older, tabs, warning,
};
use maud::{Html, html};
use relayroom_core::reflection::{ProposalRow, ProposalStatus};
use relayroom_core::{ProposalId, Result, knowledge::Kind, reveal};

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let status = query.optional("status")?.unwrap_or(ProposalStatus::Pending);
    let before = query.optional("before")?;
    let mut proposals = frame.me.proposals_before(status, before, PER_PAGE + 1).wait()?;
    let has_more = proposals.len() > PER_PAGE;
    proposals.truncate(PER_PAGE);

    let link = |status: ProposalStatus, before: Option<String>| {
        frame.link_with("/proposals", &[("status", Some(status.to_string())), ("before", before)])
    };
    let statuses = ProposalStatus::ALL.iter().map(|&choice| Tab {
        label: choice.to_string(),
        link: link(choice, None),
        is_current: choice == status,
    });
    let last = proposals.last().filter(|_| has_more);
    let if_empty = format!("No {status} proposals. A failure that keeps happening becomes one.");
    let body = html! {
        div.toolbar { (tabs(statuses)) }
        div #proposals {
            @if proposals.is_empty() {
                (empty(&if_empty))
            }
            @for proposal in &proposals {
                (card(frame, proposal))
            }
            (older(last.map(|last| link(status, Some(last.id.to_string())))))
        }
    };
    Ok(Page::new("/proposals", "Proposals", body))
}

pub(super) fn one(frame: &Frame, id: ProposalId) -> Result<Page> {
    Ok(Page::new("/proposals", "A proposal", card(frame, &frame.me.proposal(id).wait()?)))
}

pub(super) fn title(proposal: &ProposalRow) -> String {
    if proposal.title.is_empty() { "(purged)".into() } else { reveal(&proposal.title) }
}

fn card(frame: &Frame, proposal: &ProposalRow) -> Html {
    let is_purged = proposal.body.is_empty();
    html! {
        section.card data-row=(proposal.id) data-purged=[is_purged.then_some(proposal.id)] {
            h2 {
                a href=(frame.proposal_url(proposal.id)) { (title(proposal)) }
                @if proposal.status != ProposalStatus::Pending { (badge(proposal.status)) }
            }
            pre.raw { (reveal(&proposal.body)) }
            p.meta {
                "Reported " (proposal.count) " times: "
                @for (position, seen) in proposal.evidence.iter().rev().enumerate() {
                    @if position > 0 { ", " }
                    (seen.part) " " (frame.time(seen.at))
                }
            }
            div.row {
                @if proposal.status == ProposalStatus::Pending {
                    (fold("Edit and approve", approve_form(frame, proposal)))
                    (reject_button(frame, proposal))
                }
                @if frame.is_owner() && !is_purged {
                    (super::purge::button(frame, proposal.id))
                }
            }
        }
    }
}

fn approve_form(frame: &Frame, proposal: &ProposalRow) -> Html {
    let fields = html! {
        input type="hidden" name="proposal" value=(proposal.id);
        (entry_fields(Kind::Pitfall, &proposal.title, &proposal.body, None))
        div.row {
            button.primary { "Approve as a candidate" }
            span.hint { "Add the cause and the fix, if you know them." }
        }
    };
    frame.form("approve", "stack", fields)
}

fn reject_button(frame: &Frame, proposal: &ProposalRow) -> Html {
    let question = format!("Reject “{}”?", title(proposal));
    let warning = warning(question, "This failure will never be proposed again.");
    frame.button("reject", "Reject", &[("proposal", &proposal.id)], warning)
}
