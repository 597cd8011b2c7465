//! The owner's web pages. They are rendered here, and work without a script. With one, a page
//! fetches itself when the room changes, and is updated in place. A template keeps to these rules.
//!
//! - **Rows have keys**: `widgets::row` in a table, and `data-row=(id)` elsewhere. So a row is
//!   never made into another, holds still under the pointer, and is reached by `j` and `k`. Give an
//!   `id` to any other element that comes and goes among look-alikes.
//! - **A form is known by its action and its hidden fields**, apart from one named `version`. What
//!   is typed into it is kept in the browser until it is sent. Meanwhile `.if-unsaved` shows in it.
//!   `data-purged=(id)` drops the drafts about that id.
//! - **What is hard to undo asks first**, with a `widgets::Warning` that names the object and the
//!   consequence. The dialog also lists the `data-name` of each ticked box.
//! - **Each action says what became of it**: its `actions::Outcome` has a `Notice`. A GET changes
//!   nothing, since another site's link brings the session's cookie.
//! - `data-key` is a shortcut, within the focused row if it is in one. `data-start` is where a page
//!   opens. `data-all` ticks a form's boxes, and `data-ticked data-local` counts them. An update
//!   leaves a `data-local` element alone, and `.scripted` is hidden where no script runs.

mod actions;
mod assets;
mod chart;
mod entries;
mod home;
mod layout;
mod live;
mod markdown;
mod navigation;
mod notice;
mod pages;
mod session;
mod widgets;

use axum::Router;
use axum::extract::{Path, Query, Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use home::Home;
use layout::{Frame, Page};
use notice::Notice;
use relayroom_core::purge::Place;
use relayroom_core::{Call, Code, Error, Result, Room};
use relayroom_mcp::hub::{Exposure, Hub, refusal};
use relayroom_mcp::machine::locate::Location;
use session::Visitor;
use std::num::ParseIntError;
use std::{any::Any, collections::HashMap, fmt::Display, str::FromStr, sync::Arc};

const HEADERS: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src \
         'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("x-accel-buffering"), "no"),
];

#[derive(Clone)]
struct Site {
    room: Room,
    hub: Hub,
    exposure: Exposure,
    /// Where the hub runs, if that is its room's own repository.
    home: Option<Arc<Home>>,
}

pub(crate) fn router(room: Room, hub: Hub, exposure: Exposure, home: Option<Location>) -> Router {
    let site = Site { room, hub, exposure, home: home.map(Home::new) };

    let for_members = Router::new()
        .route("/p", get(async |visitor: Visitor| Redirect::to(&visitor.link(""))))
        .route("/p/{project}", get(page))
        .route("/p/{project}/live", get(live::stream))
        .route("/p/{project}/do/{action}", post(actions::perform))
        .route("/p/{project}/sign-out", post(session::sign_out))
        .route("/p/{project}/{section}", get(page))
        .route("/p/{project}/{section}/{id}", get(page))
        .fallback(async || layout::problem(&no_such_page()))
        .layer(middleware::from_fn_with_state(site.clone(), session::require));
    Router::new()
        .route("/", get(async || Redirect::to("/p")))
        .route("/sign-in", get(async || layout::sign_in(None, None)).post(session::sign_in))
        .route("/assets/{version}/{name}", get(assets::serve))
        .route("/icon.svg", get(assets::icon))
        .merge(for_members)
        .layer(middleware::from_fn(guard))
        .with_state(site)
}

/// The hub's gate has checked `Origin`. This covers a browser that leaves that out.
async fn guard(request: Request, next: Next) -> Response {
    let is_foreign = request
        .headers()
        .get("sec-fetch-site")
        .is_some_and(|site| site != "same-origin" && site != "none");
    if is_foreign && !request.method().is_safe() {
        return refusal(&Error::new(Code::Forbidden, "another site may not post here"));
    }
    let mut response = next.run(request).await;
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn page(
    State(site): State<Site>,
    visitor: Visitor,
    Path(mut path): Path<HashMap<String, String>>,
    Query(query): Query<Vec<(String, String)>>,
    headers: HeaderMap,
) -> Response {
    let section = path.remove("section").unwrap_or_default();
    let id = path.remove("id");
    let notice = Notice::carried_by(&headers);
    respond(site, visitor, move |frame| {
        let page = pages::render(frame, &section, id.as_deref(), &Fields(query));
        let page = page.unwrap_or_else(|error| Page::failure_to_show(id.as_deref(), &error));
        let spent = notice.as_ref().map(|_| Notice::spent_cookie());
        (spent, frame.around(Page { notice, ..page })).into_response()
    })
    .await
}

/// Builds a response off the executor's threads, since pages read the store as they go.
async fn respond(
    site: Site,
    visitor: Visitor,
    build: impl FnOnce(&Frame) -> Response + Send + 'static,
) -> Response {
    let work = Call::blocking(move || Ok(build(&Frame::new(&site, visitor)?)));
    work.await.unwrap_or_else(|error| layout::problem(&error)).into_response()
}

fn no_such_page() -> Error {
    Error::new(Code::NotFound, "There is no such page.")
}

/// The fields of a form or a query string.
struct Fields(Vec<(String, String)>);

impl Fields {
    fn all<T: FromStr<Err: Display + Any>>(&self, name: &str) -> Result<Vec<T>> {
        let values = self.0.iter().filter(|(field, value)| field == name && !value.is_empty());
        // A browser sends each line break as CRLF.
        values
            .map(|(_, value)| {
                value.replace("\r\n", "\n").parse().map_err(|problem| unreadable(name, &problem))
            })
            .collect()
    }

    /// What a purge is asked to erase.
    fn places(&self) -> Result<Vec<Place>> {
        let places = [self.all("place")?, self.all("entry")?, self.all("thread")?].concat();
        if places.is_empty() { Err(Error::invalid("Choose what to purge.")) } else { Ok(places) }
    }

    fn optional<T: FromStr<Err: Display + Any>>(&self, name: &str) -> Result<Option<T>> {
        Ok(self.all(name)?.pop())
    }

    /// For a field that is cleared by leaving it empty.
    fn even_if_empty(&self, name: &str) -> Option<String> {
        self.0.iter().rfind(|(field, _)| field == name).map(|(_, value)| value.clone())
    }

    fn required<T: FromStr<Err: Display + Any>>(&self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| Error::invalid(format!("The {name} is missing.")))
    }
}

fn unreadable(name: &str, problem: &(impl Display + Any)) -> Error {
    if (problem as &dyn Any).is::<ParseIntError>() {
        return Error::invalid(format!("The {name} must be a whole number within its range."));
    }
    Error::invalid(format!("{name}: {problem}"))
}
