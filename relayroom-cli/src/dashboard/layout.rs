//! What surrounds every page.

use super::session::Visitor;
use axum::http::StatusCode;
use axum::response::{self, IntoResponse, Response};
use maud::{DOCTYPE, Html, html};
use relayroom_core::member::Role;
use relayroom_core::oversight::Summary;
use relayroom_core::{Error, MemberHandle, ProjectRef, Result};
use relayroom_mcp::hub::status_of;

pub(super) struct Page {
    pub(super) status: StatusCode,
    /// The path of its item in the navigation.
    pub(super) section: &'static str,
    pub(super) title: String,
    pub(super) body: Html,
}

impl Page {
    pub(super) fn new(section: &'static str, title: impl Into<String>, body: Html) -> Self {
        Self { status: StatusCode::OK, section, title: title.into(), body }
    }

    pub(super) fn problem(error: &Error) -> Self {
        Self {
            status: status_of(error.code),
            ..Self::new("/none", "That did not work", problem_box(error))
        }
    }
}

/// What every page of one request knows.
pub(super) struct Frame {
    pub(super) me: MemberHandle,
    pub(super) summary: Summary,
    pub(super) hub_url: String,
    other_projects: Vec<ProjectRef>,
}

impl Frame {
    pub(super) fn new(Visitor { me, elsewhere, .. }: Visitor, hub_url: String) -> Result<Self> {
        let other_projects = elsewhere
            .iter()
            .map(|member| Ok(member.summary().wait()?.project))
            .collect::<Result<_>>()?;
        Ok(Self { summary: me.summary().wait()?, me, hub_url, other_projects })
    }

    pub(super) fn is_owner(&self) -> bool {
        self.me.role() == Role::Owner
    }

    /// The address of a page of the project. `path` is empty or starts with a slash.
    pub(super) fn link(&self, path: impl std::fmt::Display) -> String {
        format!("/p/{}{path}", self.summary.project.id)
    }

    pub(super) fn around(&self, Page { status, section, title, body }: Page) -> Response {
        let content = html! {
            a.skip href="#main" { "Skip to content" }
            aside {
                (self.project_switcher())
                (self.navigation(section))
                (self.sign_out_form())
            }
            main #main data-stream=(self.link("/live")) {
                div #alerts data-live { (self.alerts()) }
                h1 { (title) }
                (body)
            }
            div #toast.problem role="alert" hidden {}
            div #offline role="status" hidden {
                "Not connected to the hub. This page may be out of date."
            }
        };
        document(status, &format!("{title} · {}", self.summary.project.name), "app", &content)
    }

    fn project_switcher(&self) -> Html {
        html! {
            details.switcher {
                summary {
                    img src="/icon.svg" alt="" width="20" height="20";
                    strong { (self.summary.project.name) }
                }
                div.menu {
                    @for other in &self.other_projects {
                        a href={ "/p/" (other.id) } { (other.name) }
                    }
                    a href="/sign-in" { "Sign in to another project" }
                }
            }
        }
    }

    fn navigation(&self, section: &str) -> Html {
        let waiting = self.summary.waiting;
        let sections = [
            ("", "Overview", waiting.mail + waiting.disputed),
            ("/agents", "Agents", 0),
            ("/threads", "Threads", 0),
            ("/knowledge", "Knowledge", waiting.candidates + waiting.contradicted),
            ("/proposals", "Proposals", waiting.proposals),
            ("/ledger", "Ledger", 0),
            ("/events", "Events", 0),
            ("/charts", "Charts", 0),
            ("/settings", "Settings", 0),
        ];
        html! {
            nav #sections data-live aria-label="Sections" {
                @for (key, (path, name, count)) in (1..).zip(sections) {
                    @let current = (path == section).then_some("page");
                    a href=(self.link(path)) data-key=(key) aria-current=[current] {
                        (name)
                        @if count > 0 {
                            span.count { (count) }
                        }
                    }
                }
            }
        }
    }

    fn sign_out_form(&self) -> Html {
        html! {
            form.who method="post" action=(self.link("/sign-out")) data-plain {
                span title=(self.me.role()) {
                    (self.me.name())
                    @if !self.is_owner() { " · reviewer" }
                }
                button.quiet { "Sign out" }
            }
        }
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

fn document(status: StatusCode, title: &str, class: &str, content: &Html) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" href="/icon.svg";
                link rel="stylesheet" href="/style.css";
                script type="module" src="/live.js" {}
            }
            body class=(class) { (content) }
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
            (problem_box(error))
            a href="/p" { "Back to the overview" }
        }
    };
    document(status_of(error.code), "RelayRoom", "bare", &content)
}

pub(super) fn signed_out() -> Response {
    (StatusCode::UNAUTHORIZED, sign_in(None)).into_response()
}

pub(super) fn sign_in(error: Option<&Error>) -> Response {
    let content = html! {
        main {
            h1 {
                img src="/icon.svg" alt="" width="28" height="28";
                "RelayRoom"
            }
            @if let Some(error) = error {
                (problem_box(error))
            }
            form.stack method="post" action="/sign-in" data-plain {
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
    document(status, "Sign in · RelayRoom", "bare", &content)
}
