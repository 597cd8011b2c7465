//! Signing in. A browser holds one cookie for each project that it has signed in to.

use super::{Fields, Site, layout};
use axum::Form;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::{HeaderMap, header, request::Parts};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use relayroom_core::member::SESSION_LIFE;
use relayroom_core::{Code, MemberHandle, ProjectId, Result};

const COOKIE_PREFIX: &str = "relayroom_";
const MAX_SESSIONS: usize = 20;

/// A member who is signed in to the project that the request is about.
#[derive(Clone)]
pub(super) struct Visitor {
    pub(super) me: MemberHandle,
    pub(super) secret: String,
    /// The same person in the other projects that they have signed in to.
    pub(super) elsewhere: Vec<MemberHandle>,
}

impl Visitor {
    /// The address of a page of their project. `path` is empty or starts with a slash.
    pub(super) fn link(&self, path: &str) -> String {
        format!("/p/{}{path}", self.me.project().id())
    }
}

impl FromRequestParts<Site> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(head: &mut Parts, _: &Site) -> Result<Self, Response> {
        head.extensions.remove().ok_or_else(layout::signed_out)
    }
}

/// Stands before every route but the sign-in page and its assets.
pub(super) async fn require(
    State(site): State<Site>,
    mut request: Request,
    next: Next,
) -> Response {
    let project = request
        .uri()
        .path()
        .strip_prefix("/p/")
        .and_then(|rest| rest.split('/').next())
        .map(str::to_owned);
    match visitor(&site, secrets(request.headers()), project).await {
        Ok(Some(visitor)) => {
            request.extensions_mut().insert(visitor);
            next.run(request).await
        }
        Ok(None) => layout::signed_out(),
        Err(error) => layout::problem(&error),
    }
}

fn secrets(headers: &HeaderMap) -> Vec<String> {
    let cookies = headers
        .get_all(header::COOKIE)
        .iter()
        .filter_map(|line| line.to_str().ok())
        .flat_map(|line| line.split(';'));
    let ours =
        cookies.filter_map(|cookie| cookie.trim().strip_prefix(COOKIE_PREFIX)?.split_once('='));
    ours.map(|(_, secret)| secret.to_owned()).take(MAX_SESSIONS).collect()
}

async fn visitor(
    site: &Site,
    secrets: Vec<String>,
    project: Option<String>,
) -> Result<Option<Visitor>> {
    let mut sessions = Vec::new();
    for secret in secrets {
        match site.room.resume(&secret).await {
            Ok(member) => sessions.push((member, secret)),
            Err(error) if matches!(error.code, Code::Unauthorized | Code::NotFound) => {}
            Err(error) => return Err(error),
        }
    }
    let wanted = sessions.iter().position(|(member, _)| {
        project.as_ref().is_none_or(|id| id.parse() == Ok(member.project().id()))
    });
    Ok(wanted.map(|position| {
        let (me, secret) = sessions.remove(position);
        Visitor { me, secret, elsewhere: sessions.into_iter().map(|(member, _)| member).collect() }
    }))
}

/// Cookies ignore ports, so the path keeps this one from the other servers on the same host.
fn cookie(
    site: &Site,
    project: ProjectId,
    secret: &str,
    seconds: u64,
) -> [(header::HeaderName, String); 1] {
    let secure = if site.exposure.is_https() { "; Secure" } else { "" };
    [(
        header::SET_COOKIE,
        format!(
            "{COOKIE_PREFIX}{project}={secret}; Path=/p; Max-Age={seconds}; HttpOnly; \
             SameSite=Strict{secure}"
        ),
    )]
}

pub(super) async fn sign_in(
    State(site): State<Site>,
    Form(form): Form<Vec<(String, String)>>,
) -> Response {
    let open = async {
        let member = site.room.sign_in(&Fields(form).required::<String>("key")?).await?;
        let project = member.project().id();
        let secret = member.open_session().await?;
        let cookie = cookie(&site, project, &secret, SESSION_LIFE.as_secs());
        Ok((cookie, Redirect::to(&format!("/p/{project}"))).into_response())
    };
    open.await.unwrap_or_else(|error| layout::sign_in(Some(&error)))
}

pub(super) async fn sign_out(State(site): State<Site>, visitor: Visitor) -> Response {
    match visitor.me.end_session(&visitor.secret).await {
        Ok(()) => {
            (cookie(&site, visitor.me.project().id(), "", 0), Redirect::to("/p")).into_response()
        }
        Err(error) => layout::problem(&error),
    }
}
