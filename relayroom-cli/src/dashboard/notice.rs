//! What became of an action. A short-lived cookie carries it to the next page, so that it shows
//! without a script, and neither a reload nor a link can repeat it.

use super::session;
use axum::http::{HeaderMap, HeaderName, header};
use relayroom_core::clip;

const COOKIE: &str = "relayroom-notice";
/// So that it fits in a cookie in any script.
const MAX_CHARS: usize = 300;

#[derive(Clone)]
pub(super) struct Notice {
    /// Whether a person should stop and read it. Other notices go by themselves.
    is_remark: bool,
    pub(super) text: String,
}

impl Notice {
    /// It went as asked.
    pub(super) fn done(text: impl Into<String>) -> Self {
        Self { is_remark: false, text: text.into() }
    }

    /// It did nothing, or something other than was asked.
    pub(super) fn remark(text: impl Into<String>) -> Self {
        Self { is_remark: true, text: text.into() }
    }

    /// Things already were as asked, which `state` describes.
    pub(super) fn unchanged(state: impl std::fmt::Display) -> Self {
        Self::remark(format!("Nothing changed: {state}."))
    }

    /// Adds that a secret was masked, if one was.
    pub(super) fn masking(self, was_masked: bool) -> Self {
        if !was_masked {
            return self;
        }
        Self::remark(format!("{} Something in it looked like a secret, and was masked.", self.text))
    }

    pub(super) fn tone(&self) -> &'static str {
        if self.is_remark { "remark" } else { "done" }
    }

    /// The one that waits for this request. A page that refreshes itself leaves it waiting.
    pub(super) fn carried_by(headers: &HeaderMap) -> Option<Self> {
        let (_, value) = session::cookies(headers).find(|(name, _)| *name == COOKIE)?;
        let (tone, text) = form_urlencoded::parse(value.as_bytes()).next()?;
        let notice = Self { is_remark: tone == "remark", text: text.into_owned() };
        (!headers.contains_key("x-refresh")).then_some(notice)
    }

    pub(super) fn cookie(&self) -> [(HeaderName, String); 1] {
        let mut value = form_urlencoded::Serializer::new(String::new());
        cookie(&value.append_pair(self.tone(), &clip(&self.text, MAX_CHARS)).finish(), 30)
    }

    pub(super) fn spent_cookie() -> [(HeaderName, String); 1] {
        cookie("", 0)
    }
}

fn cookie(value: &str, seconds: u32) -> [(HeaderName, String); 1] {
    let line = format!("{COOKIE}={value}; Path=/p; Max-Age={seconds}; HttpOnly; SameSite=Strict");
    [(header::SET_COOKIE, line)]
}
