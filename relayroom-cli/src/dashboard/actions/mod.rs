//! What a form can ask for. Core decides who may; nothing here does.

mod knowledge;
mod mail;
mod parts;
mod settings;

use super::layout::{Frame, Page};
use super::notice::Notice;
use super::session::{self, Visitor};
use super::widgets::copy_button;
use super::{Fields, Site, no_such_page, respond};
use axum::Form;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Html, html};
use relayroom_core::{EntryId, Error, Result};

/// What follows an action that was not refused.
enum Outcome {
    /// The page that the form was on, with its filters.
    Stay(Notice),
    /// The page at this address.
    Go(String, Notice),
    /// Something to read, or a further question, which has the status 202.
    Show(Page),
}

pub(super) async fn perform(
    State(site): State<Site>,
    visitor: Visitor,
    Path((_, action)): Path<(String, String)>,
    headers: HeaderMap,
    Form(form): Form<Vec<(String, String)>>,
) -> Response {
    let form = Fields(form);
    let from = session::referring_page(&headers);
    let back = session::within(visitor.me.project().id(), from.as_deref());
    respond(site, visitor, move |frame| match dispatch(frame, &action, &form) {
        Ok(Outcome::Stay(notice)) => (notice.cookie(), back).into_response(),
        Ok(Outcome::Go(url, notice)) => (notice.cookie(), Redirect::to(&url)).into_response(),
        Ok(Outcome::Show(page)) => frame.around(Page { is_once: true, ..page }),
        Err(error) => frame.around(Page { is_once: true, ..Page::problem(&error, typed(&form)) }),
    })
    .await
}

fn dispatch(frame: &Frame, action: &str, form: &Fields) -> Result<Outcome> {
    let act = match action {
        "send" => mail::send,
        "reply" => mail::reply,
        "thread-status" => mail::set_status,
        "dismiss" => mail::dismiss,

        "confirm" => knowledge::confirm,
        "confirm-chosen" => knowledge::confirm_from_list,
        "support-chosen" => knowledge::support_from_list,
        "keep" => knowledge::keep,
        "recheck" => knowledge::recheck,
        "support" => knowledge::support,
        "clear-dispute" => knowledge::clear_dispute,
        "retire" => knowledge::retire,
        "contradict" => knowledge::contradict,
        "revise" => knowledge::revise,
        "pin" => knowledge::pin,
        "unpin" => knowledge::unpin,
        "set-when" => knowledge::set_when,
        "purge" => knowledge::purge,
        "approve" => knowledge::approve,
        "reject" => knowledge::reject,

        "add-part" => parts::add,
        "make-main" => parts::make_main,
        "part-status" => parts::set_status,
        "revoke-tokens" => parts::revoke_tokens,
        "issue-token" => parts::issue_token,

        "set" => settings::set,
        "add-member" => settings::add_member,
        "remove-member" => settings::remove_member,
        "remove-member-and-tokens" => settings::remove_member_and_tokens,
        "issue-ci-key" => settings::issue_ci_key,
        "revoke-ci" => settings::revoke_ci,
        "map" | "map-offered" => settings::map,
        "unmap" => settings::unmap,
        _ => return Err(no_such_page()),
    };
    act(frame, form)
}

/// Without a script a refusal is a page of its own, so it gives back what took time to write.
fn typed(form: &Fields) -> Html {
    let names = ["subject", "title", "body", "reason", "when"];
    let texts = names.into_iter().filter_map(|name| form.even_if_empty(name));
    let texts: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
    html! {
        @if !texts.is_empty() {
            h2 { "What you typed" }
            pre.raw.card { (texts.join("\n\n")) }
        }
    }
}

fn chosen(form: &Fields) -> Result<Vec<EntryId>> {
    let ids = form.all("entry")?;
    if ids.is_empty() {
        return Err(Error::invalid("Choose at least one entry."));
    }
    Ok(ids)
}

/// A key, under a `title` that says whose it is.
fn shown_once(
    frame: &Frame,
    section: &'static str,
    title: &str,
    advice: &str,
    secret: &str,
) -> Outcome {
    let body = html! {
        div.card {
            p { strong { "This is shown only once. " } (advice) }
            pre #secret.secret { (secret) }
            div.row {
                (copy_button("secret"))
                a href=(frame.link(section)) { "Done" }
            }
        }
    };
    Outcome::Show(Page::new(section, title, body))
}
