use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::table;
use maud::{Markup, html};
use relayroom_core::member::{MemberRow, Role};
use relayroom_core::{Result, ci::Mapping, settings::SettingValue};

pub(super) fn page(frame: &Frame) -> Result<Page> {
    let settings = frame.me.project().settings().wait()?;
    let row = |it: &SettingValue| {
        html! {
            td.wide { strong { (it.name) } p.meta { (it.about) @if it.value != it.default { " (default " (it.default) ")" } } }
            td.end {
                @if frame.is_owner() {
                    (frame.form("set", "row tight", html! {
                        input type="hidden" name="setting" value=(it.name);
                        input type="number" name="value" value=(it.value) min="0" required aria-label=(it.name);
                        button { "Save" }
                    }))
                } @else { (it.value) }
            }
        }
    };
    let members = frame.is_owner().then(|| members(frame)).transpose()?;
    Ok(Page::new(
        "/settings",
        "Settings",
        html! {
            @if let Some(members) = members { (members) }
            (ci(frame)?)
            h2 { "Limits" }
            div #limits.headless data-live { (table(&["Setting", "Value"], settings.iter().map(row), "")) }
        },
    ))
}

fn members(frame: &Frame) -> Result<Markup> {
    let members = frame.me.members().wait()?;
    let row = |it: &MemberRow| {
        html! {
            td.wide { strong { (it.name) } }
            td { (it.role) }
            td.meta { (frame.time(it.added_at)) }
            td.end { @if members.len() > 1 { (frame.button("remove-member", "Remove", &[("member", &it.name)], Some("Their key stops working, and their support for candidates is withdrawn."))) } }
        }
    };
    Ok(html! {
        h2 { "Members" }
        div #members data-live { (table(&["Name", "Role", "Added", ""], members.iter().map(row), "")) }
        (frame.form("add-member", "row", html! {
            input name="member" placeholder="Name" aria-label="New member's name" required maxlength="32";
            select name="role" aria-label="Role" { option { (Role::Reviewer) } option { (Role::Owner) } }
            button { "Add member" }
        }))
    })
}

fn ci(frame: &Frame) -> Result<Markup> {
    let setup = frame.me.ci_setup().wait()?;
    let row = |it: &Mapping| {
        html! {
            td.wide { (it.check) }
            td { (frame.entry_link(it.entry)) }
            td.meta { (frame.time(it.at)) }
            td.end { @if frame.is_owner() { (frame.button("unmap", "Unmap", &[("check", &it.check), ("entry", &it.entry)], None)) } }
        }
    };
    Ok(html! {
        h2 { "CI" }
        div #ci data-live {
            div.row.verdicts {
                span { @if let Some(id) = setup.key_id { "The key is " span.id { (id) } } @else { "CI has no key." } }
                @if frame.is_owner() {
                    (frame.button("issue-ci-key", if setup.key_id.is_some() { "Rotate" } else { "Issue a key" }, &[], None))
                    @if setup.key_id.is_some() { (frame.button("revoke-ci", "Revoke", &[], Some("CI's support for candidates is withdrawn."))) }
                }
            }
            (table(&["Check", "Entry", "Mapped", ""], setup.mappings.iter().map(row), "No check is mapped to an entry, so CI has no vote."))
        }
        @if frame.is_owner() {
            (frame.form("map", "row", html! {
                input name="check" placeholder="Check's name" aria-label="Check's name" required;
                input name="entry" placeholder="kno_…" aria-label="Entry's id" required;
                button { "Map" }
            }))
        }
    })
}
