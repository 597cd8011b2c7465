//! Secrets that can be told by their shape alone.

use super::wording::is_identifier;
use super::{Word, is_name_char, leading, near};

/// How issuers begin their tokens, and the fewest characters that follow.
const PREFIXES: &[(&[&str], usize)] = &[
    (&["AIza", "ya29.", "GOCSPX-"], 24),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 20),
    (&["glpat-", "glrt-", "gldt-", "glptt-"], 20),
    (&["xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], 16),
    (&["sk-", "hf_", "gsk_", "xai-", "pplx-", "r8_"], 20),
    (&["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], 16),
    (&["shpat_", "shpss_", "shpca_", "sq0atp-", "sq0csp-"], 20),
    (&["npm_", "pypi-AgE", "dckr_pat_", "rubygems_"], 20),
    (&["dop_v1_", "doo_v1_", "sbp_", "sb_secret_", "nfp_", "dapi", "tskey-"], 24),
    (&["hvs.", "hvb.", "dp.st.", "dp.pt.", "AGE-SECRET-KEY-"], 24),
    (&["SG.", "xkeysib-", "lin_api_", "ntn_", "ATATT", "PMAK-", "figd_"], 30),
    (
        &[
            "glsa_",
            "glc_",
            "sntrys_",
            "sntryu_",
            "NRAK-",
            "sqp_",
            "squ_",
            "sqa_",
            "pul-",
            "pscale_pw_",
            "pscale_tkn_",
        ],
        24,
    ),
    // Our own.
    (&["rrk_", "rrs_", "rrt_", "rrw_"], 61),
];

/// URLs whose remaining path is the secret.
const WEBHOOKS: [&str; 2] = ["hooks.slack.com/services/", "discord.com/api/webhooks/"];

pub(super) fn find(word: Word<'_>) -> Option<&str> {
    private_key(word).or_else(|| webhook(word)).or_else(|| bot_token(word)).or_else(|| {
        // A token may follow an escape such as `\n`, or end a longer name, as in `key-ghp_…`.
        let after_escape = (word.before.ends_with('\\') && word.text.is_ascii()).then_some(1);
        let after_dashes = word.text.match_indices(['-', '_']).map(|(at, _)| at + 1).take(3);
        let mut starts = [0].into_iter().chain(after_escape).chain(after_dashes);
        starts.find_map(|at| shaped(&word.onward[at..]))
    })
}

/// Telegram's: the bot's number, a colon and the secret.
fn bot_token(word: Word<'_>) -> Option<&str> {
    let secret = leading(word.after.strip_prefix(":AA")?, is_name_char);
    let number = word.text.trim_start_matches("bot");
    let is_token = number.parse::<u64>().is_ok() && secret.len() >= 30;
    let end = word.text.len() + ":AA".len() + secret.len();
    is_token.then(|| &word.onward[word.text.len() - number.len()..end])
}

fn shaped(text: &str) -> Option<&str> {
    // None is shorter, and nearly every word is.
    if !text.as_bytes().get(..20)?.iter().all(|&c| is_token_char(c.into())) {
        return None;
    }
    let ahead = leading(near(text), is_token_char);
    if is_aws_key(ahead) {
        return Some(&text[..20]);
    }
    if is_hex_key(ahead) {
        return Some(leading(text, is_name_char));
    }
    let is_jwt = ahead.starts_with("eyJ") && (ahead.contains('.') || ahead.len() > 100);
    (is_jwt || has_prefix(ahead)).then(|| leading(text, is_token_char).trim_end_matches('.'))
}

fn is_token_char(c: char) -> bool {
    is_name_char(c) || c == '.'
}

fn is_aws_key(text: &str) -> bool {
    (text.starts_with("AKIA") || text.starts_with("ASIA"))
        && leading(text, |c| c.is_ascii_uppercase() || c.is_ascii_digit()).len() == 20
}

/// Twilio's, Mailgun's and Mailchimp's: 32 hex digits, and a mark before or after them.
fn is_hex_key(text: &str) -> bool {
    let has_32_digits = |text: &str| leading(text, |c| c.is_ascii_hexdigit()).len() == 32;
    text.strip_prefix("SK").is_some_and(has_32_digits)
        || text.strip_prefix("key-").is_some_and(has_32_digits)
        || (has_32_digits(text) && text[32..].starts_with("-us"))
}

fn has_prefix(text: &str) -> bool {
    PREFIXES.iter().any(|&(prefixes, fewest)| {
        let mut bodies = prefixes.iter().filter_map(|prefix| text.strip_prefix(prefix));
        bodies.any(|body| body.len() >= fewest && !is_name(body))
    })
}

/// As in `npm_config_registry_url`. No issuer's token is all short words.
fn is_name(body: &str) -> bool {
    is_identifier(body) && (body.len() < 40 || !body.contains(char::is_numeric))
}

fn webhook(word: Word<'_>) -> Option<&str> {
    let start = WEBHOOKS.iter().find(|start| word.onward.starts_with(**start))?;
    let path = leading(&word.onward[start.len()..], |c| is_name_char(c) || c == '/');
    (path.len() >= 16).then_some(path)
}

/// A PEM block. One that was cut short ends with its last line of base64.
fn private_key(word: Word<'_>) -> Option<&str> {
    let start = word.text.strip_suffix("-----BEGIN")?.len();
    let (label, _) = near(word.after).split_once("-----")?;
    if !label.contains("PRIVATE KEY") {
        return None;
    }
    let body = &word.after[label.len() + "-----".len()..];
    // Looking no further than the next marker reads each byte once.
    let marker = body.find("-----").map(|at| &body[at..]);
    let footer = marker.and_then(|it| it.strip_prefix("-----END"));
    let rest = match footer {
        Some(footer) => footer
            .trim_start_matches(|c: char| c.is_ascii_uppercase() || c == ' ')
            .trim_start_matches('-'),
        None => after_base64_lines(body)?,
    };
    Some(&word.onward[start..word.onward.len() - rest.len()])
}

fn after_base64_lines(mut text: &str) -> Option<&str> {
    let mut rest = None;
    loop {
        text = text.trim_start().trim_start_matches("\\n");
        let line = leading(text, |c| c.is_ascii_alphanumeric() || "+/=".contains(c));
        if line.len() < 16 {
            return rest;
        }
        text = &text[line.len()..];
        rest = Some(text);
    }
}
