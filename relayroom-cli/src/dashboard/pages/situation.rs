//! Whether a part will answer its mail, and if not, why and until when.

use crate::dashboard::layout::Frame;
use maud::{Html, html};
use relayroom_core::oversight::PartDetail;
use relayroom_core::roster::{PartStatus, WorkState};
use relayroom_core::wake::Wake;

pub(super) struct Situation {
    label: &'static str,
    tone: Tone,
    pub(super) explanation: Html,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tone {
    Good,
    Plain,
    Held,
    Bad,
}

impl Situation {
    pub(super) fn of(frame: &Frame, part: &PartDetail) -> Self {
        use Tone::{Bad, Good, Held, Plain};
        let until = html! {
            @if let Some(time) = part.wake_held_until { " until " (frame.time(time)) }
        };
        let (label, tone, explanation) = match (part.status, part.wake) {
            (PartStatus::Removed, _) => {
                ("removed", Plain, html! { "An owner took it off the roster." })
            }
            (PartStatus::Gone, _) => ("gone", Plain, html! { "Its worktree was deleted." }),
            (PartStatus::Paused, _) => (
                "paused",
                Held,
                html! { "It cannot act until an owner resumes it. Its mail is kept." },
            ),
            (_, Wake::Parked) => (
                "out of quota",
                Held,
                html! {
                    "Its client is out of quota" (until) ". Only a member's message wakes it."
                },
            ),
            (_, Wake::OverBudget) => (
                "over its wake budget",
                Held,
                html! {
                    "Other agents cannot wake it" (until) ". A member's message still does."
                },
            ),
            (_, Wake::Quiet | Wake::None) if let Some(thread) = part.runaway => (
                "held",
                Held,
                html! {
                    "Its mail is in " a href=(frame.thread_url(thread)) { "a thread that ran away" }
                    ", which wakes nobody until a person acts on it."
                },
            ),
            _ if part.client.is_none() => {
                ("offline", Plain, html! { "Its mail is kept until its client next starts." })
            }
            (_, Wake::Unconfirmed) => (
                "not answering",
                Bad,
                html! {
                    "It was woken and has not looked at its mail. Run "
                    code { "relayroom doctor" } " in its worktree."
                },
            ),
            (_, Wake::Waking) => {
                ("being woken", Good, html! { "It has mail that it has not seen." })
            }
            (_, Wake::Pending) => ("just woken", Good, html! { "It has yet to look at its mail." }),
            _ if part.state == Some(WorkState::Busy) => {
                ("busy", Good, html! { "It is in a turn." })
            }
            (_, Wake::None) => {
                ("cannot be woken", Plain, html! { "It sees new mail only at its next turn." })
            }
            _ => ("ready", Good, html! { "New mail will wake it." }),
        };
        Self { label, tone, explanation }
    }

    pub(super) fn badge(&self) -> Html {
        let tone = self.tone;
        html! {
            span.badge.good[tone == Tone::Good].warn[tone == Tone::Held].bad[tone == Tone::Bad] {
                (self.label)
            }
        }
    }

    /// The explanation, if something keeps the part from answering that a person may not expect.
    pub(super) fn obstacle(&self) -> Html {
        html! {
            @if matches!(self.tone, Tone::Held | Tone::Bad) {
                p.meta { (self.explanation) }
            }
        }
    }
}
