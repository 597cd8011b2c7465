//! What a form can ask for. Core decides who may; nothing here does.

use super::layout::{Frame, Page};
use super::session::Visitor;
use super::{Fields, Site, no_such_page, respond};
use axum::Form;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use relayroom_core::knowledge::{Revision, Ruling};
use relayroom_core::mail::{CloseRequest, Closed, ReplyRequest, SendRequest};
use relayroom_core::member::Role;
use relayroom_core::purge::Purge;
use relayroom_core::{Agent, EntryId, Error, Result, reveal};
use relayroom_mcp::machine::{locate::Location, staleness};

pub(super) async fn perform(
    State(site): State<Site>,
    visitor: Visitor,
    Path((_, action)): Path<(String, String)>,
    Form(form): Form<Vec<(String, String)>>,
) -> Response {
    let home = site.home.clone();
    let act = move |frame: &Frame| dispatch(frame, home.as_deref(), &action, &Fields(form));
    respond(site, visitor, act).await
}

fn dispatch(
    frame: &Frame,
    home: Option<&Location>,
    action: &str,
    form: &Fields,
) -> Result<Response> {
    let me = &frame.me;
    let text = |name| form.required::<String>(name);
    let next = match action {
        "send" => {
            let to = form.all("to")?;
            let request = SendRequest { to, ..SendRequest::new(text("subject")?, text("body")?) };
            format!("/threads/{}", me.as_human().send(request).wait()?.thread_id)
        }
        "reply" => {
            let reply = ReplyRequest::new(form.required("thread")?, text("body")?);
            let request = ReplyRequest { done: form.optional("done")?.unwrap_or(false), ..reply };
            format!("/threads/{}", me.reply(request, thread_version(form)?).wait()?.thread_id)
        }
        "thread-status" => {
            let status = form.optional("status")?;
            let request = CloseRequest { status, ..CloseRequest::new(form.required("thread")?) };
            let closed = me.close(request, thread_version(form)?).wait()?;
            if !closed.not_extracted.is_empty() {
                return Ok(partly_extracted(frame, &closed));
            }
            format!("/threads/{}", closed.thread_id)
        }

        "confirm" => after_rulings(me.confirm(chosen(form)?).wait()?)?,
        "confirm-chosen" => {
            after_rulings(me.confirm(chosen(form)?).wait()?)?;
            "/knowledge?state=candidate".into()
        }
        "support" => after_rulings(me.support(chosen(form)?).wait()?)?,
        "clear-dispute" => after_rulings(me.clear_dispute(chosen(form)?).wait()?)?,
        "retire" => after_rulings(me.retire(chosen(form)?).wait()?)?,
        "contradict" => {
            after_rulings(me.contradict(form.required("entry")?, text("reason")?).wait()?)?
        }
        "revise" => return revise(frame, home, form),
        "pin" => {
            let entry: EntryId = form.required("entry")?;
            me.pin(vec![entry]).wait()?;
            format!("/knowledge/{entry}")
        }
        "unpin" => {
            let entry: EntryId = form.required("entry")?;
            me.unpin(vec![entry]).wait()?;
            format!("/knowledge/{entry}")
        }
        "set-when" => {
            let entry: EntryId = form.required("entry")?;
            me.set_when(vec![entry], form.even_if_empty("when").unwrap_or_default()).wait()?;
            format!("/knowledge/{entry}")
        }
        "purge" => {
            let everywhere = form.optional("everywhere")?.unwrap_or(false);
            me.erase(Purge::of(form.places()?).everywhere(everywhere)).wait()?;
            "/ledger".into()
        }
        "approve" => {
            let approved = me.approve(form.required("proposal")?, revision(form)?).wait()?;
            format!("/knowledge/{}", approved.id)
        }
        "reject" => {
            me.reject(form.all("proposal")?).wait()?;
            "/proposals".into()
        }

        "add-part" => {
            me.project().add_parts(&[text("part")?]).wait()?;
            "/agents".into()
        }
        "make-main" => {
            me.make_main(form.required("part")?).wait()?;
            "/agents".into()
        }
        "part-status" => {
            me.set_part_status(form.required("part")?, form.required("status")?).wait()?;
            "/agents".into()
        }
        "revoke-tokens" => {
            me.revoke_tokens(form.required("part")?).wait()?;
            "/agents".into()
        }
        "issue-token" => return issue_token(frame, &text("part")?),

        "set" => {
            me.set(form.required("setting")?, form.required("value")?).wait()?;
            "/settings".into()
        }
        "add-member" => return add_member(frame, form),
        "remove-member" => {
            let removal = me.remove_member(form.required("member")?).wait()?;
            return Ok(after_withdrawal(frame, removal.removed.as_str(), &removal.still_trusted));
        }
        "remove-member-and-tokens" => {
            let removal = me.remove_member_and_tokens(form.required("member")?).wait()?;
            return Ok(after_withdrawal(frame, removal.removed.as_str(), &removal.still_trusted));
        }
        "issue-ci-key" => return issue_ci_key(frame),
        "revoke-ci" => {
            return Ok(after_withdrawal(frame, "CI", &me.revoke_ci().wait()?.still_trusted));
        }
        "map" => {
            me.map_check(&text("check")?, chosen(form)?).wait()?;
            "/settings".into()
        }
        "map-offered" => {
            let entry: EntryId = form.required("entry")?;
            me.map_check(&text("check")?, vec![entry]).wait()?;
            format!("/knowledge/{entry}")
        }
        "unmap" => {
            me.unmap_check(&text("check")?, chosen(form)?).wait()?;
            "/settings".into()
        }
        _ => return Err(no_such_page()),
    };
    Ok(Redirect::to(&frame.link(next)).into_response())
}

/// If masking would take anything, an owner first sees it and chooses what stays.
fn revise(frame: &Frame, home: Option<&Location>, form: &Fields) -> Result<Response> {
    let (entry, revision) = (form.required("entry")?, revision(form)?);
    let was_asked = form.optional("asked")?.unwrap_or(false);
    if !was_asked && frame.me.role() == Role::Owner {
        let values = frame.me.would_mask(entry, revision.clone()).wait()?;
        if !values.is_empty() {
            return Ok(ask_what_to_keep(frame, form, &values));
        }
    }
    let revised = frame.me.revise_keeping(entry, revision, form.all("keep")?).wait()?;
    let is_ours = |it: &&Location| it.project().is_ok_and(|it| it.id() == frame.me.project().id());
    if let Some(home) = home.filter(is_ours) {
        staleness::start_afresh(home, &frame.me, entry, revised.id);
    }
    Ok(Redirect::to(&frame.link(format_args!("/knowledge/{}", revised.id))).into_response())
}

fn ask_what_to_keep(frame: &Frame, form: &Fields, values: &[String]) -> Response {
    let fields = html! {
        @for (name, value) in &form.0 {
            input type="hidden" name=(name) value=(value);
        }
        input type="hidden" name="asked" value="true";
        p { "These will be masked. Tick any that is no secret, and every agent can read it." }
        @for value in values {
            label.check {
                input type="checkbox" name="keep" value=(value);
                code { (reveal(value)) }
            }
        }
        div.row { button.primary { "Write the revision" } }
    };
    let body = frame.form("revise", "stack", fields);
    frame.around(Page::new("/knowledge", "This looks like a secret", body))
}

fn revision(form: &Fields) -> Result<Revision> {
    Ok(Revision {
        title: form.optional("title")?,
        body: form.optional("body")?,
        kind: form.optional("kind")?,
        when: form.even_if_empty("when"),
    })
}

fn chosen(form: &Fields) -> Result<Vec<EntryId>> {
    let ids = form.all("entry")?;
    if ids.is_empty() {
        return Err(Error::invalid("Choose at least one entry."));
    }
    Ok(ids)
}

/// The first entry's page, unless any was refused.
fn after_rulings(rulings: Vec<Ruling>) -> Result<String> {
    let refusals: Vec<_> = rulings.iter().filter_map(|ruling| ruling.error.as_ref()).collect();
    let Some(first) = refusals.first() else { return Ok(format!("/knowledge/{}", rulings[0].id)) };
    let mut lines = Vec::new();
    let done = rulings.len() - refusals.len();
    if done > 0 {
        lines.push(format!("{done} of {} are done.", rulings.len()));
    }
    lines.extend(refusals.iter().map(ToString::to_string));
    Err(Error::new(first.code, lines.join("\n")))
}

fn partly_extracted(frame: &Frame, closed: &Closed) -> Response {
    let body = html! {
        @if !closed.extracted.is_empty() {
            p {
                "These conclusions are entries:"
                @for &id in &closed.extracted { " " (frame.entry_link(id)) }
            }
        }
        @for left in &closed.not_extracted {
            p { (left.count) " not extracted: " (left.reason) "." }
            pre.raw { (reveal(&left.titles.join("\n"))) }
        }
        a href=(frame.link(format_args!("/threads/{}", closed.thread_id))) { "Done" }
    };
    frame.around(Page::new("/threads", "The thread is closed", body))
}

fn after_withdrawal(frame: &Frame, issuer: &str, still_trusted: &[EntryId]) -> Response {
    if still_trusted.is_empty() {
        return Redirect::to(&frame.link("/settings")).into_response();
    }
    let body = html! {
        p { (issuer) " helped to promote these. Contradict or retire any that you doubt." }
        ul { @for &id in still_trusted { li { (frame.entry_link(id)) } } }
        a href=(frame.link("/settings")) { "Done" }
    };
    frame.around(Page::new("/settings", "Some entries are still trusted", body))
}

fn issue_token(frame: &Frame, part: &str) -> Result<Response> {
    let token = frame.me.issue_token(part).wait()?;
    let lines = format!("export RELAYROOM_URL={}\nexport RELAYROOM_TOKEN={token}", frame.hub_url);
    let advice = "Give it to that agent alone.";
    Ok(shown_once(frame, "/agents", &format!("Token for {part}"), advice, &lines))
}

fn add_member(frame: &Frame, form: &Fields) -> Result<Response> {
    let key = frame.me.add_member(form.required("member")?, form.required("role")?).wait()?;
    let advice = "They keep it where agents cannot read it.";
    Ok(shown_once(frame, "/settings", "The new member's key", advice, &key))
}

fn issue_ci_key(frame: &Frame) -> Result<Response> {
    let variables = crate::commands::ci_variables(&frame.me.issue_ci_key().wait()?);
    let advice = "Give these to CI, as secrets that agents cannot read.";
    Ok(shown_once(frame, "/settings", "CI key", advice, &variables))
}

fn shown_once(
    frame: &Frame,
    section: &'static str,
    title: &str,
    advice: &str,
    secret: &str,
) -> Response {
    let body = html! {
        p { "This is shown only once. " (advice) }
        pre.secret { (secret) }
        a href=(frame.link(section)) { "Done" }
    };
    frame.around(Page::new(section, title, body))
}

/// How much of a thread the page showed. A form that does not say answers only its opening.
fn thread_version(form: &Fields) -> Result<i64> {
    Ok(form.optional("version")?.unwrap_or(1))
}
