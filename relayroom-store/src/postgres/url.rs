//! Where a room is, and how safely it is reached.

use super::ANSWER_TIME;
use crate::{InvalidText, StoreError};
use percent_encoding::percent_decode_str;
use rustls::pki_types::{CertificateDer, pem::PemObject};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use std::error::Error;
use std::net::IpAddr;
use std::{fmt, str::FromStr, sync::Arc, time::Duration};
use tokio_postgres::config::{Config, Host, SslMode};

/// How soon a server that has vanished is noticed on a connection that is only listening.
const KEEPALIVE: Duration = Duration::from_secs(5);

/// A `postgres://` URL. It never shows its password, in `Debug` or in an error.
///
/// A server on another machine is reached over TLS, and its certificate and name are always
/// checked, unless the URL says `sslmode=disable`. `sslrootcert=FILE` trusts that authority in
/// place of the system's. `schema=NAME` keeps the room in a schema other than `relayroom`.
///
/// ```
/// let url: relayroom_store::PostgresUrl = "postgres://hub:hunter2@db.example.com/shop".parse()?;
/// assert_eq!(url.to_string(), "postgres://hub@db.example.com:5432/shop");
/// # Ok::<(), relayroom_store::InvalidText>(())
/// ```
#[derive(Clone)]
pub struct PostgresUrl {
    pub(super) config: Config,
    /// Safe to put between quotes in SQL.
    pub(super) schema: String,
    authority: Option<String>,
}

const DEFAULT_SCHEMA: &str = "relayroom";

impl PostgresUrl {
    /// Whether it holds a password.
    pub fn has_password(&self) -> bool {
        self.config.get_password().is_some()
    }

    pub(super) fn tls(&self) -> Result<ClientConfig, StoreError> {
        let build = || -> Result<_, Box<dyn Error>> {
            #[allow(
                deprecated,
                reason = "its successor needs a second C library beside the one that the hub's \
                          client uses"
            )]
            let provider = Arc::new(rustls::crypto::ring::default_provider());
            let builder = ClientConfig::builder_with_provider(provider)
                .with_safe_default_protocol_versions()?;
            let mut roots = RootCertStore::empty();
            match self.authority.as_deref() {
                _ if self.config.get_ssl_mode() == SslMode::Disable => {}
                None | Some("system") => {
                    return Ok(builder.with_platform_verifier()?.with_no_client_auth());
                }
                Some(file) => {
                    for certificate in CertificateDer::pem_file_iter(file)? {
                        roots.add(certificate?)?;
                    }
                }
            }
            Ok(builder.with_root_certificates(roots).with_no_client_auth())
        };
        let source = self.authority.as_deref().unwrap_or("the system");
        build().map_err(|error| {
            StoreError::Unavailable(format!("cannot load certificates from {source}: {error}"))
        })
    }
}

fn is_on_this_machine(config: &Config) -> bool {
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_local)
        && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

impl FromStr for PostgresUrl {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        // No part of the text is quoted, since a stray character can put a password anywhere in it.
        let invalid = |what: &str| {
            InvalidText(format!("a URL like postgres://USER:PASSWORD@HOST/DATABASE{what}"))
        };
        let (base, query) = text.trim().split_once('?').unwrap_or((text.trim(), ""));
        let is_url = matches!(base.split_once("://"), Some(("postgres" | "postgresql", _)));
        if !is_url || base.matches('@').count() > 1 || query.contains('@') {
            return Err(invalid(", with any other @ written as %40 and ? as %3F"));
        }

        let (mut schema, mut authority, mut uses_tls) = (DEFAULT_SCHEMA.to_owned(), None, None);
        let mut others = Vec::new();
        for option in query.split_terminator('&') {
            match option.split_once('=') {
                Some(("schema", name)) => schema = name.into(),
                Some(("sslrootcert", file)) => {
                    authority = Some(percent_decode_str(file).decode_utf8_lossy().into())
                }
                Some(("sslmode", "disable")) => uses_tls = Some(false),
                Some(("sslmode", "require" | "verify-ca" | "verify-full")) => uses_tls = Some(true),
                Some(("sslmode", "allow" | "prefer")) => {}
                _ => others.push(option),
            }
        }
        let is_plain = |c: u8| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'_';
        if !(1..64).contains(&schema.len()) || !schema.bytes().all(is_plain) {
            return Err(invalid(", whose schema is 1 to 63 of a-z, 0-9 and _"));
        }
        let mut config: Config = base.parse().map_err(|_| invalid(", whose port is a number"))?;
        if !others.is_empty() {
            let unknown = |_| invalid(", with only the options that PostgreSQL's clients all know");
            config = format!("{base}?{}", others.join("&")).parse().map_err(unknown)?;
        }
        if config.get_hosts().is_empty() {
            return Err(invalid(", with its host"));
        }

        let uses_tls = uses_tls.unwrap_or(authority.is_some() || !is_on_this_machine(&config));
        config.ssl_mode(if uses_tls { SslMode::Require } else { SslMode::Disable });
        config.keepalives_idle(KEEPALIVE).keepalives_interval(KEEPALIVE).keepalives_retries(3);
        config.connect_timeout(config.get_connect_timeout().copied().unwrap_or(ANSWER_TIME / 2));
        if config.get_application_name().is_none() {
            config.application_name("relayroom");
        }
        Ok(Self { config, schema, authority })
    }
}

impl fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { config, schema, .. } = self;
        let ports = config.get_ports().iter().cycle().chain([&5432]);
        let hosts = config.get_hosts().iter().zip(ports).map(|(host, port)| match host {
            Host::Tcp(name) if name.contains(':') => format!("[{name}]:{port}"),
            Host::Tcp(name) => format!("{name}:{port}"),
            #[cfg(unix)]
            Host::Unix(folder) => {
                format!("{}:{port}", folder.to_string_lossy().replace('/', "%2F"))
            }
        });
        let user = config.get_user().map(|user| format!("{user}@")).unwrap_or_default();
        let (hosts, database) =
            (hosts.collect::<Vec<_>>().join(","), config.get_dbname().unwrap_or_default());
        write!(f, "postgres://{user}{hosts}/{database}")?;
        if schema == DEFAULT_SCHEMA { Ok(()) } else { write!(f, "?schema={schema}") }
    }
}

impl fmt::Debug for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls_unasked() {
        for (rest, mode) in [
            ("db.example.com/x", SslMode::Require),
            ("10.0.0.7/x?sslmode=prefer", SslMode::Require),
            ("localhost,db.example.com/x", SslMode::Require),
            ("localhost/x?hostaddr=10.0.0.7", SslMode::Require),
            ("localhost/x?sslmode=verify-full", SslMode::Require),
            ("db.example.com/x?sslmode=disable", SslMode::Disable),
            ("[::1]/x", SslMode::Disable),
            ("/x?host=/run/postgresql", SslMode::Disable),
        ] {
            let url: PostgresUrl = format!("postgres://{rest}").parse().unwrap();
            assert_eq!(url.config.get_ssl_mode(), mode, "{rest}");
        }
    }

    #[test]
    fn a_password_is_never_shown_however_the_url_is_mistyped() {
        for text in [
            "postgres://u:hunter2@h/d",
            "postgresql://u@h/d?password=hunter2",
            "postgres://u:a@hunter2@h/d",
            "postgres://u:a/hunter2@h/d",
            "postgres://u:1?hunter2@h/d",
            "postgres://u:hunter2/d",
            "postgres://u@h/d?password=a&hunter2=b",
            "postgress://u:hunter2@h/d",
            "host=h password=hunter2",
        ] {
            assert!(!format!("{:?}", text.parse::<PostgresUrl>()).contains("hunter2"), "{text}");
        }
    }
}
