use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{notifications_button, row, table, warning};
use crate::output;
use maud::{Html, html};

use relayroom_core::member::{MemberRow, Role};
use relayroom_core::{Result, settings::SettingValue};

pub(super) fn page(frame: &Frame) -> Result<Page> {
    let body = html! {
        @if frame.is_owner() {
            (members(frame)?)
        }
        (ci(frame)?)
        (limits(frame)?)
        section.scripted {
            h2 { "This browser" }
            div.row {
                (notifications_button())
                span.hint { "While a tab is open, it can tell you when something new waits." }
            }
        }
    };
    Ok(Page::new("/settings", "Settings", body))
}

fn members(frame: &Frame) -> Result<Html> {
    let members = frame.me.members().wait()?;
    let can_remove = members.len() > 1;
    let rows = members.iter().map(|it| row(&it.name, member_row(frame, it, can_remove)));
    Ok(html! {
        h2 { "Members" }
        div #members { (table(&["Name", "Role", "Added", ""], rows, "")) }
        (add_member_form(frame))
    })
}

fn member_row(frame: &Frame, member: &MemberRow, can_remove: bool) -> Html {
    html! {
        td.wide {
            strong { (member.name) }
            @if !member.tokens.is_empty() {
                p.meta { "Issued tokens for " (token_parts(member)) }
            }
        }
        td { (member.role) }
        td.meta { (frame.time(member.added_at)) }
        td.end {
            @if can_remove { (remove_buttons(frame, member)) }
        }
    }
}

fn token_parts(member: &MemberRow) -> String {
    output::list(member.tokens.iter().map(|token| &token.part))
}

fn remove_buttons(frame: &Frame, member: &MemberRow) -> Html {
    let button = |action, label, tokens: &str| {
        let consequence = format!(
            "Their key stops working, and their support for candidates is withdrawn.{tokens}"
        );
        let warning = warning(format!("Remove {}?", member.name), &consequence);
        frame.button(action, label, &[("member", &member.name)], warning)
    };
    if member.tokens.is_empty() {
        return button("remove-member", "Remove", "");
    }
    let parts = token_parts(member);
    let kept = format!(" The tokens that they issued for {parts} still work.");
    let revoked = format!(" So are the tokens that they issued for {parts}.");
    html! {
        div.row {
            (button("remove-member", "Remove", &kept))
            (button("remove-member-and-tokens", "Remove and revoke tokens", &revoked))
        }
    }
}

fn add_member_form(frame: &Frame) -> Html {
    let fields = html! {
        input name="member" placeholder="Name" aria-label="New member's name"
            required maxlength="32";
        select name="role" aria-label="Role" {
            option { (Role::Reviewer) }
            option { (Role::Owner) }
        }
        button { "Add member" }
    };
    frame.form("add-member", "row", fields)
}

fn ci(frame: &Frame) -> Result<Html> {
    let key = frame.me.ci_key_id().wait()?;
    Ok(html! {
        h2 { "CI" }
        div #ci {
            div.row.verdicts {
                span {
                    @if let Some(id) = key {
                        "The key is " span.id { (id) }
                    } @else {
                        "CI has no key."
                    }
                }
                @if frame.is_owner() {
                    (ci_key_buttons(frame, key.is_some()))
                }
            }
            a href=(frame.link("/checks")) { "Which check tests which entry →" }
        }
    })
}

fn ci_key_buttons(frame: &Frame, has_key: bool) -> Html {
    let ask = |verb, consequence| {
        warning(format!("{verb} the CI key of {}?", frame.summary.project.name), consequence)
    };
    let rotating = "The present key stops working in 24 hours. Give CI the new one before then.";
    let revoking = "It stops working at once, and CI's support for candidates is withdrawn.";
    html! {
        @if has_key {
            (frame.button("issue-ci-key", "Rotate", &[], ask("Rotate", rotating)))
            (frame.button("revoke-ci", "Revoke", &[], ask("Revoke", revoking)))
        } @else {
            (frame.button("issue-ci-key", "Issue a key", &[], None))
        }
    }
}

fn limits(frame: &Frame) -> Result<Html> {
    let settings = frame.me.project().settings().wait()?;
    let rows = settings.iter().map(|it| row(it.name, setting_row(frame, it)));
    Ok(html! {
        h2 { "Limits" }
        div #limits.headless { (table(&["Setting", "Value"], rows, "")) }
    })
}

fn setting_row(frame: &Frame, setting: &SettingValue) -> Html {
    html! {
        td.wide {
            strong { (setting.name) }
            p.meta {
                (setting.about)
                @if setting.value != setting.default { " (default " (setting.default) ")" }
            }
        }
        td.end {
            @if frame.is_owner() { (setting_form(frame, setting)) } @else { (setting.value) }
        }
    }
}

fn setting_form(frame: &Frame, setting: &SettingValue) -> Html {
    let fields = html! {
        input type="hidden" name="setting" value=(setting.name);
        span.if-unsaved { "Not saved: " (setting.value) " is in force" }
        button.quiet.if-unsaved type="reset" { "Undo" }
        input type="number" name="value" value=(setting.value) min="0" required
            autocomplete="off" aria-label=(setting.name);
        button { "Save" }
    };
    frame.form("set", "row setting", fields)
}
