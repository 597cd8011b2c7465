//! Arguments that a model put in the wrong place. If they were only ignored, mail would go to the
//! default recipient and its sender would never know.

use relayroom_core::roster::Roster;
use relayroom_core::{Error, Result, clip};
use rmcp::model::JsonObject;
use serde_json::Value;

/// An argument with one of these words in its name is an address, whatever it holds.
const ADDRESS_WORDS: &str =
    "to cc bcc recipient receiver addressee address target dest destination part agent participant";
/// One with these names a part, but not as a recipient.
const SENDER_WORDS: &str = "from sender author as";

/// The unknown arguments of a call that has no `to`, each with the names that it may hold. Clients
/// add arguments of their own, so only the roster can tell whether these are addresses.
#[derive(Debug, Default)]
pub(super) struct Suspects(Vec<(String, Vec<String>)>);

/// Refuses a call whose arguments are plainly misplaced.
pub(super) fn check(arguments: &JsonObject, schema: &JsonObject) -> Result<Suspects> {
    let mut suspects = Suspects::default();
    let Some(Value::Object(known)) = schema.get("properties") else { return Ok(suspects) };
    for missing in known.keys().filter(|name| arguments.get(*name).is_none_or(is_blank)) {
        for (name, value) in arguments.iter().filter(|(name, _)| known.contains_key(*name)) {
            if value.as_str().is_some_and(|text| swallows(name, text, missing)) {
                return Err(Error::invalid(format!(
                    "`{missing}` is inside `{name}`, as tool-call markup, so nothing was done; \
                     pass it as its own argument, or put markup that you mean in backticks"
                )));
            }
        }
        if missing == "to" {
            suspects = Suspects::among(arguments, known)?;
        }
    }
    Ok(suspects)
}

impl Suspects {
    fn among(arguments: &JsonObject, known: &JsonObject) -> Result<Self> {
        let mut suspects = Vec::new();
        for (name, value) in arguments.iter().filter(|(name, _)| !known.contains_key(*name)) {
            let names = names_in(value);
            if names.is_empty() || has_word(name, SENDER_WORDS) {
                continue;
            }
            if has_word(name, ADDRESS_WORDS) {
                return Err(misnamed(name));
            }
            suspects.push((name.clone(), names));
        }
        Ok(Self(suspects))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Refuses the call if one of them names somebody whom the caller could write to.
    pub(super) fn check(&self, roster: &Roster) -> Result<()> {
        let others = roster.parts.iter().filter(|row| !row.you).map(|row| &row.part);
        for address in others.chain(&roster.reserved) {
            let is_address = |name: &String| name.eq_ignore_ascii_case(address.as_str());
            if let Some((name, _)) = self.0.iter().find(|(_, names)| names.iter().any(is_address)) {
                return Err(misnamed(name));
            }
        }
        Ok(())
    }
}

fn misnamed(argument: &str) -> Error {
    Error::invalid(format!(
        "there is no argument `{}`, so nothing was sent; name the recipients in `to`",
        clip(argument, 32)
    ))
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::String(text) => matches!(text.trim(), "" | "[]" | "null"),
        Value::Array(items) => items.is_empty(),
        other => other.is_null(),
    }
}

/// Whether a name in any style, such as `to_part` or `targetAgents`, has one of the words.
fn has_word(name: &str, words: &str) -> bool {
    let mut spaced = String::new();
    let mut follows_lowercase = false;
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lowercase {
            spaced.push(' ');
        }
        spaced.push(letter.to_ascii_lowercase());
        follows_lowercase = letter.is_lowercase();
    }
    let mut own = spaced.split(|letter: char| !letter.is_alphabetic());
    own.any(|own| words.split(' ').any(|word| own == word || own.strip_suffix('s') == Some(word)))
}

fn names_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => text
            .split(',')
            .map(|name| name.trim_matches([' ', '@', '[', ']', '"']))
            .filter(|name| !name.is_empty())
            .map(String::from)
            .collect(),
        Value::Array(items) => items.iter().flat_map(names_in).collect(),
        Value::Object(fields) => fields.values().flat_map(names_in).collect(),
        _ => Vec::new(),
    }
}

/// Whether the text of the argument `holder` runs on into the markup that opens `missing`.
fn swallows(holder: &str, text: &str, missing: &str) -> bool {
    if !text.contains('<') {
        return false;
    }
    let openings = [
        format!("parameter name=\"{missing}\">"),
        format!("parameter name='{missing}'>"),
        format!("<parameter={missing}>"),
    ];
    let plain_opening = format!("<{missing}>");
    let last_backtick = text.rfind('`');
    let is_in_code =
        |at: usize| last_backtick > Some(at) && text[..at].matches('`').count() % 2 == 1;
    let find = |opening: &String| text.rfind(opening).filter(|&at| !is_in_code(at));
    // XML that is meant opens its tags before it closes them.
    let follows_stray_end = |at: usize| {
        [holder, "parameter"].iter().any(|tag| {
            let count = |start| text[..at].matches(&format!("{start}{tag}")).count();
            count("</") > count("<")
        })
    };
    openings.iter().filter_map(find).any(|at| missing == "to" || follows_stray_end(at))
        || find(&plain_opening).is_some_and(follows_stray_end)
}
