//! Webhooks, for Slack, ntfy and services that take what they do.

use super::{Digest, TIME_LIMIT};
use relayroom_core::{Error, Result};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::net::IpAddr;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

/// A URL to post to. Its path is usually a secret, so only its host is ever shown.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Webhook {
    pub(super) url: String,
    format: Format,
}

/// What a webhook is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "camelCase")]
pub enum Format {
    /// A JSON object with `text`, as Slack takes it
    Json,
    /// Plain text, as ntfy takes it
    Text,
}

impl Webhook {
    /// Checks the URL. The default format is text if the host's name has `ntfy` in it.
    pub fn new(url: &str, format: Option<Format>) -> Result<Self> {
        let url = url.trim().to_owned();
        let uri = url.parse::<Uri>().unwrap_or_default();
        let (Some("http" | "https"), Some(host)) = (uri.scheme_str(), uri.host()) else {
            return Err(Error::invalid("a webhook is a URL that starts with https:// or http://"));
        };
        let usual = if host.contains("ntfy") { Format::Text } else { Format::Json };
        Ok(Self { url, format: format.unwrap_or(usual) })
    }

    pub(super) fn post(&self, digest: &Digest) -> Result<(), String> {
        let mut config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(TIME_LIMIT))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        if self.is_on_this_machine() {
            config = config.proxy(None);
        }
        let request = config.build().new_agent().post(&self.url);
        let text = defuse(&digest.to_text());
        let sent = match self.format {
            Format::Text => request.header("Title", "RelayRoom").send(text),
            Format::Json => {
                let mut json = digest.to_json(defuse);
                json["text"] = text.replace('&', "&amp;").into();
                json["mrkdwn"] = false.into();
                request.content_type("application/json").send(json.to_string())
            }
        };
        match sent {
            Ok(response) if response.status().is_success() => Ok(()),
            Ok(response) => Err(format!("it answered {}", response.status())),
            Err(error) => Err(error.to_string().replace(&self.url, &self.to_string())),
        }
    }

    fn uri(&self) -> Uri {
        self.url.parse().unwrap_or_default()
    }

    fn is_on_this_machine(&self) -> bool {
        let uri = self.uri();
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }
}

/// The text with look-alikes for the characters that make a mention or a link. Escaping would not
/// do, since Slack and ntfy's apps make a link of any bare address.
fn defuse(text: &str) -> String {
    let next = text.chars().skip(1).chain([' ']);
    let look_alike = |(c, next): (char, char)| match c {
        '<' => '‹',
        '>' => '›',
        '@' => '＠',
        '#' if !next.is_whitespace() => '＃',
        ':' if !next.is_whitespace() => '∶',
        '.' if next.is_alphanumeric() => '․',
        ']' if next == '(' => '］',
        _ => c,
    };
    text.chars().zip(next).map(look_alike).collect()
}

impl fmt::Display for Webhook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let uri = self.uri();
        let port = uri.port().map(|port| format!(":{port}")).unwrap_or_default();
        let scheme = uri.scheme_str().unwrap_or_default();
        write!(f, "{scheme}://{}{port}/…", uri.host().unwrap_or_default())
    }
}

impl fmt::Debug for Webhook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_left_that_mentions_or_links() {
        let hostile = "<!channel> <@U1> @here #general <https://a.example|b> www.b.example \
                       [c](//d) mailto:e@f.example 10.0.0.1";
        let defused = defuse(hostile);
        assert!(!defused.contains(['<', '>', '@', '#', ':', '.']), "{defused}");
        assert!(!defused.contains("]("), "{defused}");
    }

    #[test]
    fn ordinary_sentences_stay_as_they_are() {
        let plain = "shop: May I drop legacy_orders? It is old. See [1] & more.";
        assert_eq!(defuse(plain), plain);
    }

    #[test]
    fn ntfy_is_known_by_its_host_and_no_secret_is_shown() {
        let ntfy = Webhook::new("https://me:hunter2@ntfy.example/topic?auth=x", None).unwrap();
        assert_eq!(ntfy.format, Format::Text);
        assert_eq!(ntfy.to_string(), "https://ntfy.example/…");
    }
}
