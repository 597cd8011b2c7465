//! The styles and scripts. Their address changes with their text, so a browser may keep them.

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use maud::{Html, html};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::LazyLock;

macro_rules! files {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("assets/", $name)))),+]
    };
}

/// In the order in which they apply.
const STYLES: &[(&str, &str)] = files![
    "base.css",
    "controls.css",
    "lists.css",
    "frame.css",
    "mail.css",
    "knowledge.css",
    "agents.css",
    "charts.css"
];

const SCRIPTS: &[(&str, &str)] = files![
    "main.js",
    "confirm.js",
    "copy.js",
    "dom.js",
    "drafts.js",
    "forms.js",
    "hub.js",
    "keys.js",
    "live.js",
    "menus.js",
    "morph.js",
    "notices.js",
    "notify.js",
    "page.js",
    "steady.js",
    "storage.js",
    "ticks.js",
    "triage.js",
];

static VERSION: LazyLock<String> = LazyLock::new(|| {
    format!("{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one((STYLES, SCRIPTS)))
});

/// What a page's head needs to load them.
pub(super) fn links() -> Html {
    let url = |name| format!("/assets/{}/{name}", *VERSION);
    html! {
        link rel="icon" href="/icon.svg";
        @for (name, _) in STYLES {
            link rel="stylesheet" href=(url(*name));
        }
        script type="module" src=(url("main.js")) {}
    }
}

pub(super) async fn serve(Path((version, name)): Path<(String, String)>) -> Response {
    let find = |files: &'static [(&str, &str)]| files.iter().find(|it| it.0 == name).map(|it| it.1);
    let (kind, text) = match (find(STYLES), find(SCRIPTS)) {
        (Some(text), _) => ("text/css; charset=utf-8", text),
        (_, Some(text)) => ("text/javascript; charset=utf-8", text),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    // While hubs are being upgraded, one may be asked for another's version.
    let keep = if version == *VERSION { "max-age=31536000, immutable" } else { "no-store" };
    ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, keep)], text).into_response()
}

pub(super) async fn icon() -> impl IntoResponse {
    let headers =
        [(header::CONTENT_TYPE, "image/svg+xml"), (header::CACHE_CONTROL, "max-age=86400")];
    (headers, include_str!("assets/icon.svg"))
}
