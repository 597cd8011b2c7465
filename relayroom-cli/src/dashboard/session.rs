//! Signing in. A browser holds one cookie for each project that it has signed in to.

use super::{Fields, Site, layout};
use axum::Form;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::uri::PathAndQuery;
use axum::http::{HeaderMap, Uri, header, request::Parts};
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
        head.extensions.remove().ok_or_else(|| layout::signed_out(None))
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
        Ok(None) if request.method().is_safe() => {
            layout::signed_out(request.uri().path_and_query().map(PathAndQuery::as_str))
        }
        Ok(None) => layout::signed_out(referring_page(request.headers()).as_deref()),
        Err(error) => layout::problem(&error),
    }
}

/// Each cookie's name and value.
pub(super) fn cookies(headers: &HeaderMap) -> impl Iterator<Item = (&str, &str)> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(';')).filter_map(|cookie| cookie.trim().split_once('='))
}

fn secrets(headers: &HeaderMap) -> Vec<String> {
    let ours = cookies(headers).filter(|(name, _)| name.starts_with(COOKIE_PREFIX));
    ours.map(|(_, secret)| secret.to_owned()).take(MAX_SESSIONS).collect()
}

/// The path and query of the page that a form was sent from.
pub(super) fn referring_page(headers: &HeaderMap) -> Option<String> {
    let page = Uri::try_from(headers.get(header::REFERER)?.as_bytes()).ok()?;
    Some(page.path_and_query()?.to_string())
}

/// Leads to `address` if that is a page of the project, and otherwise to its overview.
pub(super) fn within(project: ProjectId, address: Option<&str>) -> Redirect {
    let home = format!("/p/{project}");
    let is_page = |address: &&str| {
        let rest = address.strip_prefix(&home).filter(|rest| rest.starts_with(['/', '?', '#']));
        let not_pages = ["/do/", "/live", "/sign-out"];
        rest.is_some_and(|rest| !not_pages.iter().any(|path| rest.starts_with(path)))
            && address.bytes().all(|byte| byte.is_ascii_graphic())
    };
    Redirect::to(address.filter(is_page).unwrap_or(&home))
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

/// Cookies ignore ports, so the path keeps this one from the other servers on the same host. It is
/// `Lax` so that a link from another site arrives. No other site's POST brings it.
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
             SameSite=Lax{secure}"
        ),
    )]
}

pub(super) async fn sign_in(
    State(site): State<Site>,
    Form(form): Form<Vec<(String, String)>>,
) -> Response {
    let form = Fields(form);
    let next = form.even_if_empty("next");
    let open = async {
        let member = site.room.sign_in(&form.required::<String>("key")?).await?;
        let project = member.project().id();
        let secret = member.open_session().await?;
        let cookie = cookie(&site, project, &secret, SESSION_LIFE.as_secs());
        Ok((cookie, within(project, next.as_deref())).into_response())
    };
    open.await.unwrap_or_else(|error| layout::sign_in(next.as_deref(), Some(&error)))
}

pub(super) async fn sign_out(State(site): State<Site>, visitor: Visitor) -> Response {
    match visitor.me.end_session(&visitor.secret).await {
        Ok(()) => {
            (cookie(&site, visitor.me.project().id(), "", 0), Redirect::to("/p")).into_response()
        }
        Err(error) => layout::problem(&error),
    }
}
