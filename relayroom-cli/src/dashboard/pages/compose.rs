//! The forms with which a member writes as `human`.

use crate::dashboard::layout::Frame;
use maud::{Html, html};
use relayroom_core::oversight::{Conversation, PartDetail};
use relayroom_core::{Name, mail::ThreadStatus};

/// `chosen` is ticked at first.
pub(super) fn new_thread(frame: &Frame, parts: &[PartDetail], chosen: Option<&Name>) -> Html {
    let fields = html! {
        (recipients(parts, chosen, "If you choose nobody, it goes to the main part."))
        label {
            "Subject"
            input name="subject" required maxlength="200";
        }
        label {
            "Message"
            textarea name="body" rows="4" required {}
        }
        div.row {
            button.primary { "Send as human" }
            (marks())
        }
    };
    frame.form("send", "stack", fields)
}

/// `version` is how much of the thread the reply deals with.
pub(super) fn reply(
    frame: &Frame,
    parts: &[PartDetail],
    Conversation { thread, owed_by, .. }: &Conversation,
    version: u32,
) -> Html {
    let fields = html! {
        input type="hidden" name="thread" value=(thread.id);
        input type="hidden" name="version" value=(version);
        textarea name="body" rows="3" required
            placeholder="Reply as human" aria-label="Reply as human" data-key="r" {}
        (recipients(parts, None, "If you choose nobody, it goes to those in the thread."))
        div.row {
            button.primary { "Reply" }
            (marks())
            @if owed_by.contains(&Name::human()) {
                (option("done", "This finishes the task"))
            }
            span.hint {
                @if thread.status == ThreadStatus::Holding { "Your reply ends the hold. " }
                "Markdown. Ctrl+Enter sends."
            }
        }
    };
    frame.form("reply", "stack", fields)
}

fn recipients(parts: &[PartDetail], chosen: Option<&Name>, hint: &str) -> Html {
    let mut parts: Vec<_> = parts.iter().filter(|part| super::agents::is_listed(part)).collect();
    parts.sort_by_key(|part| Some(&part.name) != chosen);
    html! {
        fieldset.recipients {
            legend { "To " span.hint { (hint) } }
            div {
                label { input type="checkbox" name="to" value="*"; "All parts" }
                @for PartDetail { name, .. } in parts {
                    label id={ "to-" (name) } {
                        input type="checkbox" name="to" value=(name) checked[Some(name) == chosen];
                        (name)
                    }
                }
            }
        }
    }
}

fn marks() -> Html {
    html! {
        (option("task", "Expect a result"))
        (option("fyi", "Wake nobody"))
    }
}

fn option(name: &str, label: &str) -> Html {
    html! { label.option { input type="checkbox" name=(name) value="true"; (label) } }
}
