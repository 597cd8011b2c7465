//! What a form can ask for. Core decides who may; nothing here does.

use super::layout::{Frame, Page};
use super::session::Visitor;
use super::{Fields, Site, no_such_page, respond};
use axum::Form;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use relayroom_core::knowledge::{Revision, Ruling};
use relayroom_core::mail::{CloseRequest, ReplyRequest, SendRequest};
use relayroom_core::{Agent, EntryId, Error, Result};

pub(super) async fn perform(
    State(site): State<Site>,
    visitor: Visitor,
    Path((_, action)): Path<(String, String)>,
    Form(form): Form<Vec<(String, String)>>,
) -> Response {
    respond(site, visitor, move |frame| dispatch(frame, &action, &Fields(form))).await
}

fn dispatch(frame: &Frame, action: &str, form: &Fields) -> Result<Response> {
    let (me, human) = (&frame.me, frame.me.as_human());
    let revision = || {
        Ok::<_, Error>(Revision {
            title: form.optional("title")?,
            body: form.optional("body")?,
            kind: form.optional("kind")?,
        })
    };
    let (agents, settings) = (|| "/agents".to_owned(), || "/settings".to_owned());
    let next = match action {
        "send" => {
            let request = SendRequest {
                to: form.all("to")?,
                ..SendRequest::new(
                    form.required::<String>("subject")?,
                    form.required::<String>("body")?,
                )
            };
            format!("/threads/{}", human.send(request).wait()?.thread_id)
        }
        "reply" => format!(
            "/threads/{}",
            human
                .reply(ReplyRequest::new(
                    form.required("thread")?,
                    form.required::<String>("body")?
                ))
                .wait()?
                .thread_id
        ),
        "thread-status" => {
            let request = CloseRequest {
                status: form.optional("status")?,
                ..CloseRequest::new(form.required("thread")?)
            };
            format!("/threads/{}", human.close(request).wait()?.thread_id)
        }

        "confirm" => after_rulings(me.confirm(chosen(form)?).wait()?)?,
        "confirm-chosen" => after_rulings(me.confirm(chosen(form)?).wait()?)
            .map(|_| "/knowledge?state=candidate".into())?,
        "support" => after_rulings(me.support(chosen(form)?).wait()?)?,
        "retire" => after_rulings(me.retire(chosen(form)?).wait()?)?,
        "contradict" => after_rulings(
            me.contradict(form.required("entry")?, form.required::<String>("reason")?).wait()?,
        )?,
        "revise" => {
            format!("/knowledge/{}", me.revise(form.required("entry")?, revision()?).wait()?.id)
        }
        "purge" => me
            .purge(form.all("entry")?, form.optional("thread")?)
            .wait()
            .map(|_| "/ledger".into())?,
        "approve" => {
            format!("/knowledge/{}", me.approve(form.required("proposal")?, revision()?).wait()?.id)
        }
        "reject" => me.reject(form.all("proposal")?).wait().map(|()| "/proposals".into())?,

        "add-part" => {
            me.project().add_parts(&[form.required::<String>("part")?]).wait().map(|_| agents())?
        }
        "make-main" => me.make_main(form.required("part")?).wait().map(|()| agents())?,
        "part-status" => me
            .set_part_status(form.required("part")?, form.required("status")?)
            .wait()
            .map(|()| agents())?,
        "revoke-tokens" => me.revoke_tokens(form.required("part")?).wait().map(|_| agents())?,
        "issue-token" => {
            let part: String = form.required("part")?;
            let lines = format!(
                "export RELAYROOM_URL={}\nexport RELAYROOM_TOKEN={}",
                frame.hub_url,
                me.issue_token(&part).wait()?
            );
            return Ok(shown_once(
                frame,
                "/agents",
                format!("Token for {part}"),
                "Give it to that agent alone.",
                &lines,
            ));
        }

        "set" => {
            me.set(form.required("setting")?, form.required("value")?).wait().map(|_| settings())?
        }
        "remove-member" => {
            me.remove_member(form.required("member")?).wait().map(|()| settings())?
        }
        "add-member" => {
            let key = me.add_member(form.required("member")?, form.required("role")?).wait()?;
            return Ok(shown_once(
                frame,
                "/settings",
                "The new member's key".into(),
                "They keep it where agents cannot read it.",
                &key,
            ));
        }
        "revoke-ci" => me.revoke_ci().wait().map(|()| settings())?,
        "map" => me
            .map_check(&form.required::<String>("check")?, chosen(form)?)
            .wait()
            .map(|()| settings())?,
        "unmap" => me
            .unmap_check(&form.required::<String>("check")?, chosen(form)?)
            .wait()
            .map(|()| settings())?,
        "issue-ci-key" => {
            let variables = crate::commands::ci_variables(&me.issue_ci_key().wait()?);
            return Ok(shown_once(
                frame,
                "/settings",
                "CI key".into(),
                "Give these to CI, as secrets that agents cannot read.",
                &variables,
            ));
        }
        _ => return Err(no_such_page()),
    };
    Ok(Redirect::to(&frame.link(next)).into_response())
}

fn chosen(form: &Fields) -> Result<Vec<EntryId>> {
    Some(form.all("entry")?)
        .filter(|ids| !ids.is_empty())
        .ok_or_else(|| Error::invalid("Choose at least one entry."))
}

/// The first entry's page, unless any was refused.
fn after_rulings(rulings: Vec<Ruling>) -> Result<String> {
    let refusals: Vec<_> = rulings.iter().filter_map(|ruling| ruling.error.as_ref()).collect();
    let Some(first) = refusals.first() else { return Ok(format!("/knowledge/{}", rulings[0].id)) };
    let done = (refusals.len() < rulings.len())
        .then(|| format!("{} of {} are done.", rulings.len() - refusals.len(), rulings.len()));
    Err(Error::new(
        first.code,
        done.into_iter()
            .chain(refusals.iter().map(ToString::to_string))
            .collect::<Vec<_>>()
            .join("\n"),
    ))
}

fn shown_once(
    frame: &Frame,
    section: &'static str,
    title: String,
    advice: &str,
    secret: &str,
) -> Response {
    frame.around(Page::new(
        section,
        title,
        html! {
            p { "This is shown only once. " (advice) }
            pre.secret { (secret) }
            a href=(frame.link(section)) { "Done" }
        },
    ))
}
