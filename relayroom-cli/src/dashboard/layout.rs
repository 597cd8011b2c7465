//! What surrounds every page.

use super::home::Home;
use super::notice::Notice;
use super::session::Visitor;
use super::{Site, assets};
use axum::http::StatusCode;
use axum::response::{self, IntoResponse, Response};
use maud::{DOCTYPE, Html, html};
use relayroom_core::member::Role;
use relayroom_core::oversight::Summary;
use relayroom_core::{Code, Error, MemberHandle, ProjectRef, Result};
use relayroom_mcp::hub::status_of;

use std::sync::Arc;

pub(super) struct Page {
    pub(super) status: StatusCode,
    /// The path of its item in the navigation.
    pub(super) section: &'static str,
    pub(super) title: String,
    pub(super) body: Html,
    pub(super) notice: Option<Notice>,
    /// What the search box holds.
    pub(super) search: Option<String>,
    /// An action's answer has no address from which it could be fetched again.
    pub(super) is_once: bool,
}

impl Page {
    pub(super) fn new(section: &'static str, title: impl Into<String>, body: Html) -> Self {
        let (status, title) = (StatusCode::OK, title.into());
        Self { status, section, title, body, notice: None, search: None, is_once: false }
    }

    pub(super) fn problem(error: &Error, details: Html) -> Self {
        let body = html! { (problem_box(error)) (details) };
        Self { status: status_of(error.code), ..Self::new("/none", "That did not work", body) }
    }

    /// In place of the page of the thing with this `id`, which may have been purged.
    pub(super) fn failure_to_show(id: Option<&str>, error: &Error) -> Self {
        let gone = id.filter(|_| error.code == Code::NotFound);
        Self::problem(error, html! { span data-purged=[gone] {} })
    }
}

/// What every page of one request knows.
pub(super) struct Frame {
    pub(super) me: MemberHandle,
    pub(super) summary: Summary,
    pub(super) hub_url: String,
    /// Where the hub runs, if that is its room's own repository.
    pub(super) home: Option<Arc<Home>>,
    pub(super) other_projects: Vec<ProjectRef>,
}

impl Frame {
    pub(super) fn new(site: &Site, Visitor { me, elsewhere, .. }: Visitor) -> Result<Self> {
        let other_projects = elsewhere
            .iter()
            .map(|member| Ok(member.summary().wait()?.project))
            .collect::<Result<_>>()?;
        let (hub_url, home) = (site.exposure.url(), site.home.clone());
        Ok(Self { summary: me.summary().wait()?, me, hub_url, home, other_projects })
    }

    pub(super) fn is_owner(&self) -> bool {
        self.me.role() == Role::Owner
    }

    /// The address of a page of the project. `path` is empty or starts with a slash.
    pub(super) fn link(&self, path: impl std::fmt::Display) -> String {
        format!("/p/{}{path}", self.summary.project.id)
    }

    pub(super) fn around(&self, page: Page) -> Response {
        let project = &self.summary.project;
        let member = format!("{} {}", project.id, self.me.name());
        let content = html! {
            a.skip href="#main" { "Skip to content" }
            div #app data-stream=(self.link("/live")) data-member=(member) {
                (self.side(page.section, page.search.as_deref()))
                main #main data-once[page.is_once] {
                    div #alerts { (self.alerts()) }
                    h1 { (page.title) }
                    (page.body)
                }
            }
            (notices(page.notice.as_ref()))
            (dialog())
        };
        let title = match self.waiting_counts().iter().sum::<u32>() {
            0 => format!("{} · {}", page.title, project.name),
            count => format!("({count}) {} · {}", page.title, project.name),
        };
        document(page.status, &title, None, &content)
    }

    fn alerts(&self) -> Html {
        html! {
            @if let Some(at) = self.summary.recovery_requested_at {
                p.problem role="alert" {
                    "Somebody asked " (self.time(at)) " to replace an owner's key. "
                    "If it was not you, sign in again with an owner's key: that cancels it."
                }
            }
        }
    }
}

fn notices(notice: Option<&Notice>) -> Html {
    html! {
        section.notices aria-label="Notices" {
            div #notice role="status" data-tone=(notice.map_or("", Notice::tone)) {
                p { (notice.map_or("", |it| it.text.as_str())) }
                button.quiet.scripted type="button" aria-label="Dismiss" { "✕" }
            }
            div #offline role="status" {
                p hidden { "Not connected to the hub. This page may be out of date." }
            }
        }
    }
}

/// The script fills it from the button that was pressed.
fn dialog() -> Html {
    html! {
        dialog aria-labelledby="question" aria-describedby="consequence" {
            form.stack method="dialog" {
                h2 #question {}
                ul {}
                p #consequence {}
                div.row {
                    button value="no" autofocus { "Go back" }
                    button.danger value="yes" {}
                }
            }
        }
    }
}

fn document(status: StatusCode, title: &str, class: Option<&str>, content: &Html) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                // By this the script tells the hub's pages from a proxy's.
                meta name="generator" content="RelayRoom";
                title { (title) }
                (assets::links())
            }
            body class=[class] { (content) }
        }
    };
    (status, response::Html(page.into_string())).into_response()
}

fn problem_box(error: &Error) -> Html {
    let error = relayroom_mcp::advice::advised(error.clone());
    html! { p #problem.problem role="alert" { (error.message) } }
}

/// For a failure before there is a frame.
pub(super) fn problem(error: &Error) -> Response {
    let content = html! {
        main {
            h1 { "That did not work" }
            (problem_box(error))
            a href="/p" { "Back to the overview" }
        }
    };
    document(status_of(error.code), "RelayRoom", Some("bare"), &content)
}

pub(super) fn signed_out(next: Option<&str>) -> Response {
    (StatusCode::UNAUTHORIZED, sign_in(next, None)).into_response()
}

/// `next` is the page that was asked for.
pub(super) fn sign_in(next: Option<&str>, error: Option<&Error>) -> Response {
    let content = html! {
        main {
            h1 {
                img src="/icon.svg" alt="" width="28" height="28";
                "RelayRoom"
            }
            @if let Some(error) = error {
                (problem_box(error))
            }
            form #sign-in.stack method="post" action="/sign-in" {
                input type="hidden" name="next" value=[next];
                label {
                    "Member's key"
                    input type="password" name="key" required autofocus
                        autocomplete="current-password";
                }
                button.primary { "Sign in" }
            }
            p.hint {
                "An owner got theirs from " code { "relayroom init" } ", and can give you one."
            }
        }
    };
    let status = error.map_or(StatusCode::OK, |error| status_of(error.code));
    document(status, "Sign in · RelayRoom", Some("bare"), &content)
}
