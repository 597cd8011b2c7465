use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, empty, entry_fields, tabs};
use maud::html;
use relayroom_core::{Result, knowledge::Kind, reflection::ProposalStatus, reveal};

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let status = query.optional("status")?.unwrap_or(ProposalStatus::Pending);
    let proposals = frame.me.proposals(status, PER_PAGE).wait()?;
    let tab = |it: &ProposalStatus| {
        (it.to_string(), frame.link(format_args!("/proposals?status={it}")), *it == status)
    };
    Ok(Page::new(
        "/proposals",
        "Proposals",
        html! {
            div.toolbar { (tabs(ProposalStatus::ALL.iter().map(tab))) }
            div #proposals data-live {
                @if proposals.is_empty() { (empty(&format!("No {status} proposals. A failure that keeps happening becomes one."))) }
                @for it in &proposals {
                    section.card {
                        h2 { @if it.title.is_empty() { "(purged)" } @else { (reveal(&it.title)) } }
                        pre.raw { (reveal(&it.body)) }
                        p.meta {
                            "Reported " (it.count) " times: "
                            @for (position, seen) in it.evidence.iter().rev().enumerate() { @if position > 0 { ", " } (seen.part) " " (frame.time(seen.at)) }
                        }
                        @if status == ProposalStatus::Pending {
                            details.fold {
                                summary { "Edit and approve" }
                                (frame.form("approve", "stack", html! {
                                    input type="hidden" name="proposal" value=(it.id);
                                    (entry_fields(Kind::Pitfall, &it.title, &it.body))
                                    div.row { button.primary { "Approve as a candidate" } span.hint { "Add the cause and the fix, if you know them." } }
                                }))
                            }
                            (frame.button("reject", "Reject", &[("proposal", &it.id)], Some("This failure will never be proposed again.")))
                        }
                    }
                }
            }
        },
    ))
}
