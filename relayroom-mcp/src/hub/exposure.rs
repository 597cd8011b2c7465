//! Where a hub may be reached from. Checking `Host` and `Origin` keeps a web page, by DNS rebinding
//! or a cross-site request, from reaching a hub that only its visitor can.

use axum::http::{HeaderMap, Uri, header, uri::Authority};
use relayroom_core::{Error, Result};
use std::net::{IpAddr, SocketAddr};

/// The names under which a hub answers.
#[derive(Clone, Debug)]
pub struct Exposure {
    listen: SocketAddr,
    public: Option<Public>,
}

#[derive(Clone, Debug)]
struct Public {
    origin: String,
    host: String,
}

impl Exposure {
    /// `public_url` names a proxy in front. An address other than loopback needs that to be https,
    /// or else `allow_plain_http`, since tokens and keys would cross the network as they are.
    pub fn new(
        listen: SocketAddr,
        public_url: Option<&str>,
        allow_plain_http: bool,
    ) -> Result<Self> {
        let exposure = Self { listen, public: public_url.map(Public::parse).transpose()? };
        if listen.ip().is_loopback() || exposure.is_https() || allow_plain_http {
            return Ok(exposure);
        }
        Err(Error::invalid(format!(
            "on {listen}, tokens would cross the network unencrypted; put an HTTPS proxy in front \
             and name it with --public-url https://…, or accept that with --allow-plain-http"
        )))
    }

    /// Whether clients reach the hub over HTTPS.
    pub fn is_https(&self) -> bool {
        self.public.as_ref().is_some_and(|public| public.origin.starts_with("https:"))
    }

    /// The URL for clients to use.
    pub fn url(&self) -> String {
        self.public
            .as_ref()
            .map_or_else(|| format!("http://{}", self.listen), |public| public.origin.clone())
    }

    pub(super) fn allows(&self, headers: &HeaderMap) -> bool {
        let Some(host) =
            headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok())
        else {
            return false;
        };
        let known = match host.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            // Rebinding needs a name, so an address is safe wherever the hub listens on it.
            Ok(address) if address.is_loopback() || !self.listen.ip().is_loopback() => true,
            _ => ["localhost"]
                .into_iter()
                .chain(self.public.as_ref().map(|it| &*it.host))
                .any(|name| host.host().eq_ignore_ascii_case(name)),
        };
        let is_own = |origin: &[u8]| {
            origin
                .strip_prefix(b"http://")
                .is_some_and(|rest| rest.eq_ignore_ascii_case(host.as_str().as_bytes()))
                || self
                    .public
                    .as_ref()
                    .is_some_and(|public| origin.eq_ignore_ascii_case(public.origin.as_bytes()))
        };
        known && headers.get_all(header::ORIGIN).iter().all(|origin| is_own(origin.as_bytes()))
    }
}

impl Public {
    fn parse(url: &str) -> Result<Self> {
        let parts = url
            .to_ascii_lowercase()
            .parse::<Uri>()
            .ok()
            .filter(|uri| uri.path() == "/" && uri.query().is_none())
            .map(Uri::into_parts);
        match parts.and_then(|parts| parts.scheme.zip(parts.authority)) {
            Some((scheme, authority))
                if ["http", "https"].contains(&scheme.as_str())
                    && !authority.as_str().contains('@') =>
            {
                let default_port = if scheme.as_str() == "https" { ":443" } else { ":80" };
                let origin =
                    format!("{scheme}://{}", authority.as_str().trim_end_matches(default_port));
                Ok(Self { origin, host: authority.host().to_owned() })
            }
            _ => Err(Error::invalid(
                "--public-url must be a scheme and a host with no path, such as \
                 https://hub.example.com",
            )),
        }
    }
}
