//! Masking secrets, by their known shapes. Randomness alone is no sign of one, since commit hashes
//! and UUIDs look the same.

use regex::{Captures, Regex};
use serde_json::Value;
use std::{borrow::Cow, sync::LazyLock};

const MASK: &str = "[redacted]";

/// What is matched is a secret, or else the group that the alternative names is.
static SECRETS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?x-u)
          -----BEGIN[A-Z\ ]*PRIVATE\ KEY[A-Z\ ]*-----
          (?: (?su:.)*?-----END[A-Z\ ]*----- | (?:\s+[A-Za-z0-9+/=]{16,})+ )
        | \b(?:AKIA|ASIA)[0-9A-Z]{16}\b                            # AWS
        | \b(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}                      # Google
        | \b(?:gh[pousr]_|github_pat_|glpat-)[\w-]{20,}            # GitHub, GitLab
        | \b(?:xox[abeprs]-|hooks\.slack\.com/services/)[\w/-]{16,}
        | \bsk-(?:(?:ant|proj|svcacct|or)-[\w-]{20,}|[A-Za-z0-9]{20,})
        | \b(?:[sr]k_(?:live|test)|whsec|npm|hf|dop_v1)_[A-Za-z0-9]{20,}
        | \bpypi-AgE[\w-]{20,} | \bSG\.[\w-]{20,}\.[\w-]{20,}
        | \brr[kstw]_\w{12}_[0-9a-f]{48}                           # our own
        | \beyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*                        # JWT
        | ://[\w.%+~@-]*:(?<url>(?:\d*[!-.:->@-~][!-.0->@-~]*/)*[!-.0->@-~]+)@[\w\[]
        | \b(?i:bearer|authorization:\ basic)\ (?<generated>[\w.~+/=-]{16,})
        | (?i:password|passwd)(?:=|["']?\ ?[:=]\ ?["'])(?<password>[!\#-&(-+\--:<-_a-~]{6,})
        | (?i:password|passwd):\ (?<passphrase>[A-Za-z]{14,})(?m:\r?$)
        | (?i:password|passwd|secret(?:_key_base)?|token
            |(?:api|access|secret|account|private)[_-]?key)
          ["']?\ *[:=]\ *["']?(?<assigned>[\w+/=.!@\#%^&*~()-]{8,})
        "#,
    )
    .expect("the pattern is valid")
});

/// The text, with each secret in it replaced.
pub(crate) fn mask(text: &str) -> Cow<'_, str> {
    SECRETS.replace_all(text, |found: &Captures<'_>| {
        let whole = found.get_match();
        let chosen = found.name("url").or(found.name("password")).or(found.name("passphrase"));
        let generated = found.name("generated").or(found.name("assigned"));
        let secret = chosen.or(generated).unwrap_or(whole);
        let value = secret.as_str();
        let looks_generated =
            value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic);
        if (secret != whole && is_placeholder(value)) || (generated.is_some() && !looks_generated) {
            return whole.as_str().to_owned();
        }
        format!(
            "{}{MASK}{}",
            &text[whole.start()..secret.start()],
            &text[secret.end()..whole.end()]
        )
    })
}

/// Whether a value only says where a secret goes, or where it comes from.
fn is_placeholder(value: &str) -> bool {
    let is_variable =
        value.contains('_') && value.bytes().all(|c| c.is_ascii_uppercase() || c == b'_');
    let is_call = value.split_once('(').is_some_and(|(name, rest)| {
        rest.is_empty() || rest.contains(')') || name.contains(['.', '_'])
    });
    value.starts_with(['$', '<', '{', '[', '*'])
        || (value.starts_with('%') && value.ends_with(['%', 's']))
        || is_call
        || is_variable
        || ["env.", "environ", "secrets."].iter().any(|source| value.contains(source))
        || ["password", "pass"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

pub(crate) fn mask_json(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(masked) = mask(text) {
                *text = masked;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(mask_json),
        Value::Object(fields) => {
            for (name, value) in fields {
                // A field's name says what its value is, as that of an assignment does.
                match value.as_str().map(|text| format!("{name}={text}")) {
                    Some(assignment)
                        if !assignment.contains(' ')
                            && mask(&assignment) == format!("{name}={MASK}") =>
                    {
                        *value = MASK.into()
                    }
                    _ => mask_json(value),
                }
            }
        }
        _ => {}
    }
}
