//! Which names say that their value is a secret.

/// What a name says of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A person may have chosen it, so it can be a plain word.
    Password,
    /// A machine made it.
    Credential,
    /// Some kind of key, which is a secret only if it is long and random.
    Key,
}

/// These count at the end of a longer word too, as in `PGPASSWORD`.
const PASSWORD_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "storepass",
    "keypass",
    "requirepass",
    "sshpass",
    "dbpass",
    "masterauth",
    "passwort",
    "kennwort",
    "wachtwoord",
    "contraseña",
    "senha",
    "hasło",
    "lösenord",
    "пароль",
    "비밀번호",
    "패스워드",
    "암호",
    "비번",
    "パスワード",
    "密码",
    "密碼",
    "口令",
];
const PASSWORD_WORDS: &[&str] = &["pass", "pwd", "pw", "psk", "pin", "passe"];
const CREDENTIAL_ENDINGS: &[&str] = &[
    "secret",
    "token",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "credential",
    "credentials",
    "токен",
    "토큰",
    "시크릿",
    "トークン",
    "密钥",
    "令牌",
];
const CREDENTIAL_WORDS: &[&str] = &["auth", "authorization", "salt", "pepper", "pat"];
const KEY_WORDS: &[&str] = &[
    "key",
    "키",
    "sig",
    "signature",
    "cookie",
    "session",
    "sid",
    "sessionid",
    "jsessionid",
    "phpsessid",
];
/// What makes a name a switch, as in `--no-password`.
const SWITCHES: &[&str] = &["no", "ask", "prompt", "has", "is", "show", "use", "forgot"];
/// What makes a secret one that people make up.
const CHOSEN_SECRETS: &[&str] = &["jwt", "session", "cookie", "signing", "hmac"];
/// What makes a key a secret one.
const SECRET_KEYS: &[&str] = &[
    "api",
    "access",
    "secret",
    "account",
    "private",
    "encryption",
    "signing",
    "master",
    "auth",
    "license",
    "app",
    "client",
    "session",
    "hmac",
    "jwt",
    "aes",
    "shared",
    "subscription",
];
/// What makes a key or a token no secret.
const OPEN: &[&str] = &[
    "public",
    "pub",
    "publishable",
    "host",
    "cache",
    "primary",
    "foreign",
    "sort",
    "partition",
    "idempotency",
    "object",
    "row",
    "routing",
    "dedup",
    "page",
    "next",
    "continuation",
    "gpg",
];
/// Words that may follow the one that matters, as in `DB_PASSWORD_PROD`.
const QUALIFIERS: &[&str] = &[
    "base",
    "prod",
    "production",
    "staging",
    "dev",
    "test",
    "live",
    "old",
    "new",
    "value",
    "data",
    "hex",
    "b64",
    "base64",
];
const LONGEST: usize = 80;

pub(super) fn kind_of(name: &str) -> Option<Kind> {
    if name.len() > LONGEST {
        return None;
    }
    let mut words = words(name).filter(|word| !word.is_empty());
    let last = words.find(|word| !is_among(word, QUALIFIERS))?;
    let kind = kind_of_word(last)?;
    let previous = words.next().unwrap_or_default();
    match kind {
        _ if is_among(previous, SWITCHES) => None,
        Kind::Password => Some(kind),
        _ if last.eq_ignore_ascii_case("secret") && is_among(previous, CHOSEN_SECRETS) => {
            Some(Kind::Password)
        }
        _ if is_among(previous, OPEN) => None,
        Kind::Key if is_among(previous, SECRET_KEYS) => Some(Kind::Credential),
        _ => Some(kind),
    }
}

fn kind_of_word(word: &str) -> Option<Kind> {
    if ends_with_any(word, PASSWORD_ENDINGS) || is_among(word, PASSWORD_WORDS) {
        Some(Kind::Password)
    } else if ends_with_any(word, CREDENTIAL_ENDINGS) || is_among(word, CREDENTIAL_WORDS) {
        Some(Kind::Credential)
    } else {
        is_among(word, KEY_WORDS).then_some(Kind::Key)
    }
}

/// The words of a name in snake, kebab or camel case, last first, without trailing numbers.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let starts_word = |&at: &usize| {
            matches!(bytes[at - 1], b'_' | b'-' | b'.' | b' ' | b'#' | b'/')
                || (bytes[at].is_ascii_uppercase() && bytes[at - 1].is_ascii_lowercase())
        };
        let start = (1..bytes.len()).rfind(starts_word).unwrap_or(0);
        let word = &rest[start..];
        rest = &rest[..start];
        let is_filler = |c: char| matches!(c, '0'..='9' | '_' | '-' | '.' | ' ' | '#' | '/');
        (!word.is_empty()).then(|| word.trim_matches(is_filler))
    })
}

pub(super) fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed))
}

pub(super) fn ends_with_any(word: &str, endings: &[&str]) -> bool {
    if !word.is_ascii() {
        // Korean, Japanese and Chinese join "is" to the word.
        let word = word.trim_end_matches(['는', '은', 'は', '是', '为']);
        let word = word.to_lowercase();
        return endings.iter().any(|ending| word.ends_with(ending));
    }
    // Every word comes here, and nearly all differ in their last letter.
    let last = word.bytes().last().map(|c| c.to_ascii_lowercase());
    endings.iter().filter(|ending| ending.as_bytes().last() == last.as_ref()).any(|ending| {
        let start = word.len().checked_sub(ending.len());
        start.is_some_and(|start| word[start..].eq_ignore_ascii_case(ending))
    })
}
