use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::table;
use crate::output;
use maud::{Html, html};
use relayroom_core::member::{MemberRow, Role};
use relayroom_core::{Result, ci::Mapping, settings::SettingValue};

pub(super) fn page(frame: &Frame) -> Result<Page> {
    let body = html! {
        @if frame.is_owner() {
            (members(frame)?)
        }
        (ci(frame)?)
        (limits(frame)?)
    };
    Ok(Page::new("/settings", "Settings", body))
}

fn members(frame: &Frame) -> Result<Html> {
    let members = frame.me.members().wait()?;
    let can_remove = members.len() > 1;
    let rows = members.iter().map(|member| member_row(frame, member, can_remove));
    Ok(html! {
        h2 { "Members" }
        div #members data-live { (table(&["Name", "Role", "Added", ""], rows, "")) }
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
        let warning = format!(
            "Their key stops working, and their support for candidates is withdrawn.{tokens}"
        );
        frame.button(action, label, &[("member", &member.name)], Some(&warning))
    };
    if member.tokens.is_empty() {
        return button("remove-member", "Remove", "");
    }
    let parts = token_parts(member);
    let kept = format!(" The tokens that they issued for {parts} still work.");
    let revoked = format!(" So are the tokens that they issued for {parts}.");
    html! {
        (button("remove-member", "Remove", &kept))
        (button("remove-member-and-tokens", "Remove and revoke tokens", &revoked))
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
    let setup = frame.me.ci_setup().wait()?;
    let rows = setup.mappings.iter().map(|mapping| mapping_row(frame, mapping));
    let if_empty = "No check is mapped to an entry, so CI has no vote.";
    Ok(html! {
        h2 { "CI" }
        div #ci data-live {
            div.row.verdicts {
                span {
                    @if let Some(id) = setup.key_id {
                        "The key is " span.id { (id) }
                    } @else {
                        "CI has no key."
                    }
                }
                @if frame.is_owner() {
                    (ci_key_buttons(frame, setup.key_id.is_some()))
                }
            }
            (table(&["Check", "Entry", "Mapped", ""], rows, if_empty))
        }
        @if frame.is_owner() {
            (map_form(frame))
        }
    })
}

fn ci_key_buttons(frame: &Frame, has_key: bool) -> Html {
    let warning = Some("CI's support for candidates is withdrawn.");
    html! {
        @if has_key {
            (frame.button("issue-ci-key", "Rotate", &[], None))
            (frame.button("revoke-ci", "Revoke", &[], warning))
        } @else {
            (frame.button("issue-ci-key", "Issue a key", &[], None))
        }
    }
}

fn mapping_row(frame: &Frame, Mapping { check, entry, at, .. }: &Mapping) -> Html {
    html! {
        td.wide { (check) }
        td { (frame.entry_link(*entry)) }
        td.meta { (frame.time(*at)) }
        td.end {
            @if frame.is_owner() {
                (frame.button("unmap", "Unmap", &[("check", check), ("entry", entry)], None))
            }
        }
    }
}

fn map_form(frame: &Frame) -> Html {
    let fields = html! {
        input name="check" placeholder="Check's name" aria-label="Check's name" required;
        input name="entry" placeholder="kno_…" aria-label="Entry's id" required;
        button { "Map" }
    };
    frame.form("map", "row", fields)
}

fn limits(frame: &Frame) -> Result<Html> {
    let settings = frame.me.project().settings().wait()?;
    let rows = settings.iter().map(|setting| setting_row(frame, setting));
    Ok(html! {
        h2 { "Limits" }
        div #limits.headless data-live { (table(&["Setting", "Value"], rows, "")) }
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
        input type="number" name="value" value=(setting.value) min="0" required
            aria-label=(setting.name);
        button { "Save" }
    };
    frame.form("set", "row tight", fields)
}
