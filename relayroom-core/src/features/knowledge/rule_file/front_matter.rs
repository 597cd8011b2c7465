//! The settings at the top of a rule file. They look like YAML but often are not: Cursor writes
//! `globs: *.ts,*.tsx`, which no YAML parser accepts.

use super::Lines;
use crate::limits;

const SCOPE_KEYS: [&str; 5] = ["paths", "globs", "applyto", "filematchpattern", "glob"];

#[derive(Default)]
pub(super) struct FrontMatter {
    pub(super) paths: Vec<String>,
    /// When the rules are needed.
    pub(super) description: Option<String>,
    /// The lines that those came from.
    pub(super) taken: Vec<usize>,
    /// The first line after it.
    pub(super) end: usize,
}

pub(super) fn read(lines: &mut Lines<'_>) -> FrontMatter {
    let Some((open, close)) = fences(&lines.text) else { return FrontMatter::default() };
    lines.skip(&(open..close + 1), "front matter");
    let mut front = FrontMatter { end: close + 1, ..FrontMatter::default() };
    let numbers: Vec<_> = (open + 1..close).collect();
    for setting in numbers.chunk_by(|_, &next| key_and_value(lines.text[next]).is_none()) {
        let Some((key, first)) = key_and_value(lines.text[setting[0]]) else { continue };
        let rest = setting[1..].iter().map(|&line| lines.text[line].trim());
        let values = [first].into_iter().chain(rest).zip(setting.iter().copied());
        let values = values.filter(|(value, _)| !value.starts_with(['#', '>', '|']));
        if SCOPE_KEYS.contains(&key.to_lowercase().as_str()) {
            for (value, line) in values {
                // An entry cannot leave paths out, so a line that does is reported.
                let (negated, globs): (Vec<_>, Vec<_>) =
                    globs(value).into_iter().partition(|glob| glob.starts_with('!'));
                front.taken.extend(negated.is_empty().then_some(line));
                front.paths.extend(globs);
            }
        } else if key.eq_ignore_ascii_case("description") {
            let (words, numbers): (Vec<_>, Vec<_>) = values.unzip();
            let text = words.join(" ").trim_matches([' ', '"', '\'']).to_owned();
            if !text.is_empty() && limits::WHEN.check("description", &text).is_ok() {
                front.description = Some(text);
                front.taken.extend(numbers);
            }
        }
    }
    front
}

/// The lines that open and close it. Comments may come first.
fn fences(lines: &[&str]) -> Option<(usize, usize)> {
    let is_comment = |line: &str| line.starts_with("<!--") && line.ends_with("-->");
    let open = lines.iter().position(|line| !line.is_empty() && !is_comment(line))?;
    let close = (open + 1..lines.len()).find(|&line| matches!(lines[line], "---" | "..."))?;
    let first = lines[open + 1..close].iter().find(|it| !it.is_empty() && !it.starts_with('#'))?;
    (lines[open].trim() == "---" && key_and_value(first).is_some()).then_some((open, close))
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_key = key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.trim_end().chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    is_key.then(|| (key.trim_end(), value.trim()))
}

/// The globs on one line of `a, b`, of `["a", "b"]` or of a list with dashes.
fn globs(value: &str) -> Vec<String> {
    let value = value.split(" #").next().unwrap_or(value);
    let value = value.strip_prefix("- ").unwrap_or(value).trim();
    let count = |bracket| value.matches(bracket).count();
    let value = match value.strip_prefix('[') {
        Some(list) if list.ends_with(']') => &list[..list.len() - 1],
        Some(list) if count('[') > count(']') => list,
        _ if count('[') < count(']') => value.trim_end_matches(']'),
        _ => value,
    };
    let mut depth = 0;
    let items = value.split(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    });
    let items = items.map(|item| item.trim_matches([' ', '\t', '"', '\'']).trim_start_matches('/'));
    items.filter(|item| !matches!(*item, "" | "." | "./" | "null" | "~")).map(Into::into).collect()
}
