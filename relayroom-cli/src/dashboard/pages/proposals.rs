use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, Tab, empty, entry_fields, fold, tabs};
use maud::{Html, html};
use relayroom_core::reflection::{ProposalRow, ProposalStatus};
use relayroom_core::{Result, knowledge::Kind, reveal};

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let status = query.optional("status")?.unwrap_or(ProposalStatus::Pending);
    let proposals = frame.me.proposals(status, PER_PAGE).wait()?;
    let statuses = ProposalStatus::ALL.iter().map(|&choice| Tab {
        label: choice.to_string(),
        link: frame.link(format_args!("/proposals?status={choice}")),
        is_current: choice == status,
    });
    let if_empty = format!("No {status} proposals. A failure that keeps happening becomes one.");
    let body = html! {
        div.toolbar { (tabs(statuses)) }
        div #proposals data-live {
            @if proposals.is_empty() {
                (empty(&if_empty))
            }
            @for proposal in &proposals {
                section.card {
                    (description(frame, proposal))
                    @if status == ProposalStatus::Pending {
                        (fold("Edit and approve", approve_form(frame, proposal)))
                        (reject_button(frame, proposal))
                    }
                    @if frame.is_owner() && !proposal.body.is_empty() {
                        (super::purge::button(frame, proposal.id))
                    }
                }
            }
        }
    };
    Ok(Page::new("/proposals", "Proposals", body))
}

fn description(frame: &Frame, proposal: &ProposalRow) -> Html {
    html! {
        h2 {
            @if proposal.title.is_empty() { "(purged)" } @else { (reveal(&proposal.title)) }
        }
        pre.raw { (reveal(&proposal.body)) }
        p.meta {
            "Reported " (proposal.count) " times: "
            @for (position, seen) in proposal.evidence.iter().rev().enumerate() {
                @if position > 0 { ", " }
                (seen.part) " " (frame.time(seen.at))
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
    let warning = "This failure will never be proposed again.";
    frame.button("reject", "Reject", &[("proposal", &proposal.id)], Some(warning))
}
