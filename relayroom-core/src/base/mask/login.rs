//! Secrets that are told by their place: in a URL, a header, a statement or a command.

use super::extent::secret_at;
use super::name::{Kind, ends_with_any, is_among};
use super::reference::{is_placeholder, names_a_secret};
use super::value::{Syntax, is_secret};
use super::wording::is_identifier;
use super::{Word, is_name_char, leading, near};

/// Commands, and the short option that gives each a password.
const PASSWORD_OPTIONS: [(&[&str], &str); 4] = [
    (&["ldapsearch", "ldapadd", "ldapmodify"], "-w"),
    (&["sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore"], "-p"),
    (&["redis-cli", "valkey-cli"], "-a"),
    (&["sqlcmd", "zip", "unzip", "mosquitto_pub", "mosquitto_sub"], "-P"),
];
/// These give an HTTP client `user:password`.
const LOGIN_OPTIONS: [&str; 6] = ["-u", "-su", "--user", "--proxy-user", "-a", "--auth"];
/// These take it with no space. In `mysql -p shop`, `shop` is the database.
const MYSQL: [&str; 5] = ["mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump"];

pub(super) fn find(word: Word<'_>) -> Option<&str> {
    if word.before.ends_with("://") || word.after.starts_with("://:") {
        return in_url(word.after.strip_prefix("://").unwrap_or(word.onward));
    }
    if word.text.starts_with('-') {
        return in_option(word);
    }
    if let Some(password) = after_user_name(word).or_else(|| piped_in(word)) {
        return Some(password);
    }
    // A line of `.pgpass`: `host:5432:database:user:password`
    if word.text == "5432" && word.before.ends_with(':') && word.after.starts_with(':') {
        let password = leading(near(word.after), |c| !c.is_whitespace()).splitn(4, ':').nth(3)?;
        return secret_at(password, Kind::Password, Syntax::Tight);
    }
    if word.after.starts_with(':') {
        // Go's drivers take a URL with no scheme.
        let has_address = leading(near(word.after), |c| !c.is_whitespace()).contains("@tcp(");
        return has_address.then(|| in_url(word.onward))?;
    }
    let next = word.after.strip_prefix(' ')?;
    if is_among(word.text, &["bearer", "basic"]) {
        let is_header = line_before(word).to_ascii_lowercase().contains("authorization");
        let kind = if is_header { Kind::Credential } else { Kind::Key };
        return secret_at(next, kind, Syntax::Field);
    }
    let is_identified_by = word.text.eq_ignore_ascii_case("by")
        && next.starts_with(['\'', '"'])
        && line_before(word).to_ascii_lowercase().contains("identified ");
    let is_sql =
        is_identified_by || (word.text.eq_ignore_ascii_case("password") && next.starts_with('\''));
    is_sql.then(|| secret_at(next, Kind::Password, Syntax::Field))?
}

/// `user:password@host` or `token@host`. A password may hold an unescaped `@` or `/`.
fn in_url(text: &str) -> Option<&str> {
    let text = leading(near(text), |c| c.is_ascii_graphic() && !"\"`<>".contains(c));
    let user = leading(text, |c| is_name_char(c) || ".%+~@".contains(c));
    let Some(rest) = text[user.len()..].strip_prefix(':') else {
        let (token, _) = user.split_once('@')?;
        return is_secret(token, Kind::Key, Syntax::Tight).then_some(token);
    };
    let first_at = rest.find('@')?;
    let host_end = first_at + leading(&rest[first_at..], |c| c != '/').len();
    let password = &rest[..rest[..host_end].rfind('@')?];
    let port = password.split_once(['/', '?', '#', ',', '\'']).map(|(port, _)| port);
    let is_port = port.is_some_and(|port| port.parse::<u16>().is_ok());
    let is_image_tag = rest[first_at..].starts_with("@sha256:");
    if is_port || is_image_tag {
        return None;
    }
    if is_secret(user, Kind::Key, Syntax::Tight) {
        return Some(&text[..user.len() + 1 + password.len()]);
    }
    let is_variable = is_identifier(password) && names_a_secret(password);
    (!password.is_empty() && !is_placeholder(password) && !is_variable).then_some(password)
}

/// The second of a pair: `auth=("admin", "X")`, `Login for staging: admin / X`.
fn after_user_name(word: Word<'_>) -> Option<&str> {
    if !ends_with_any(word.text, &["auth", "login", "credential", "credentials", "creds"]) {
        return None;
    }
    let line = leading(near(word.after), |c| c != '\n');
    if let Some(arguments) = line.trim_start_matches([' ', '=']).strip_prefix('(') {
        let (user, password) = arguments.split_once(',')?;
        let password = Some(password.trim_start()).filter(|it| it.starts_with(['"', '\'']))?;
        return secret_at(password, Kind::Password, Syntax::Tight).filter(|_| !user.contains(')'));
    }
    let (_, pair) = line.split_once(':')?;
    let (_, rest) = pair.trim_start_matches(['*', ' ']).split_once(' ')?;
    secret_at(rest.strip_prefix("/ ")?, Kind::Password, Syntax::Prose)
}

/// `echo X | docker login --password-stdin`
fn piped_in(word: Word<'_>) -> Option<&str> {
    let text = word.after.strip_prefix(' ').filter(|_| word.text == "echo")?;
    let text = text.strip_prefix("-n ").unwrap_or(text);
    let (_, reader) = leading(near(text), |c| c != '\n').split_once('|')?;
    if reader.contains("chpasswd") {
        return after_user(text, ':');
    }
    let reads_a_password = ["--password-stdin", "sudo -S"].iter().any(|it| reader.contains(it));
    reads_a_password.then(|| secret_at(text, Kind::Password, Syntax::Tight))?
}

fn in_option(word: Word<'_>) -> Option<&str> {
    let follows = |commands: &[&str]| {
        let command = line_before(word).rsplit(['|', ';', '&']).next().unwrap_or_default();
        command.split(|c| !is_name_char(c)).any(|it| commands.contains(&it))
    };
    if LOGIN_OPTIONS.contains(&word.text) && follows(&["curl", "http", "https", "xh"]) {
        return after_user(word.after.strip_prefix([' ', '='])?, ':');
    }
    if word.text == "-U" && follows(&["smbclient", "rpcclient"]) {
        return after_user(word.after.strip_prefix(' ')?, '%');
    }
    // `htpasswd -b FILE USER X`
    if word.text.contains('b') && word.before.ends_with("htpasswd ") {
        let skipped = if word.text.contains('n') { 1 } else { 2 };
        let line = leading(near(word.after), |c| c != '\n').trim_start();
        return secret_at(
            line.splitn(skipped + 1, ' ').nth(skipped)?,
            Kind::Password,
            Syntax::Tight,
        );
    }
    if let Some(attached) = word.onward.strip_prefix("-p")
        && !attached.starts_with(' ')
        && follows(&MYSQL)
    {
        let is_port = attached.starts_with(|c: char| c.is_ascii_digit()) && follows(&["docker"]);
        return secret_at(attached, Kind::Password, Syntax::Tight).filter(|_| !is_port);
    }
    PASSWORD_OPTIONS.iter().find(|(commands, option)| word.text == *option && follows(commands))?;
    secret_at(word.after.strip_prefix(' ')?, Kind::Password, Syntax::Tight)
}

/// The secret of `user:password`, or of `token:`.
fn after_user(text: &str, separator: char) -> Option<&str> {
    let login = text.strip_prefix(['"', '\'']).unwrap_or(text);
    let user = leading(near(login), |c| c.is_ascii_graphic() && c != separator);
    let rest = login[user.len()..].strip_prefix(separator)?;
    // In `"user:two words"`, the password goes on to the closing quote.
    if let Some(quote) = text.chars().next().filter(|_| login.len() < text.len())
        && let Some((password, _)) = near(rest).split_once(quote)
        && is_secret(password, Kind::Password, Syntax::Quoted)
    {
        return Some(password);
    }
    secret_at(rest, Kind::Password, Syntax::Tight)
        .or_else(|| is_secret(user, Kind::Key, Syntax::Tight).then_some(user))
}

/// The end of the line that leads up to the word, with any lines that `\` joins to it.
fn line_before(word: Word<'_>) -> &str {
    let earliest = word.before.len().saturating_sub(super::REACH);
    let text = (earliest..).find_map(|start| word.before.get(start..)).unwrap_or_default();
    let mut breaks = text.rmatch_indices('\n').map(|(at, _)| at);
    let start = breaks.find(|&at| !text[..at].trim_end_matches('\r').ends_with('\\'));
    &text[start.unwrap_or(0)..]
}
