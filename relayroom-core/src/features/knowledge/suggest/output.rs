//! Finding the few lines of a command's output that say what went wrong.

use memchr::memmem;
use std::collections::HashSet;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The telling lines are at most this much together.
pub(super) const MAX_BYTES: usize = 6_000;
const MAX_LINE_BYTES: usize = 600;
/// Of a longer output, only the start and the end are read.
pub(super) const MAX_READ_BYTES: usize = 4 << 20;

pub(super) const COMPLAINT: f32 = 1.0;
/// An error's own words are often just beside the line that announces it, or at the very end.
const NEARBY: f32 = 0.7;
const LINES_BEFORE: usize = 1;
const LINES_AFTER: usize = 3;
const LAST_LINES: usize = 3;
const COMMAND: f32 = 0.4;
const OTHER: f32 = 0.25;

#[rustfmt::skip]
const COMPLAINTS: &[&str] = &[
    "error", "err!", "fail", "fatal", "panic", "exception", "denied", "refused", "cannot", "can't",
    "could not", "couldn't", "unable", "not found", "no such", "not exist", "invalid", "timed out",
    "timeout", "missing", "unexpected", "abort", "killed", "violat", "conflict", "exceed",
    "undefined", "reject", "forbidden", "mismatch", "caused by", "fault", "already", "\ne  ", "✗",
    "traceback", "unknown", "exit status", "×", "✕", "❌",
    "오류", "실패", "エラー", "失敗", "错误", "失败", "шибка",
];
const PROGRESS: &[&str] =
    &["=== run", "compiling ", "checking ", "download", "collecting ", "installing ", "✓", "√"];
const PASSES: &[&str] = &["pass", "passed", "ok"];

struct Line {
    bytes: Range<usize>,
    /// Where its first complaint is.
    complaint: Option<usize>,
    weight: f32,
}

/// The lines that may explain a failure, in their order, each with how much it counts. A first
/// line that starts with `$` is the command.
pub(super) fn telling_lines(output: &str) -> Vec<(&str, f32)> {
    let lower = output.to_ascii_lowercase();
    let mut lines = split(&lower);
    weigh(&mut lines, &lower);

    lines.retain(|line| line.weight > 0.0);
    lines.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut chosen = choose(&lines, output);
    chosen.sort_by_key(|(line, _)| line.as_ptr());
    chosen
}

fn split(lower: &str) -> Vec<Line> {
    let mut complaints: Vec<_> = COMPLAINTS
        .iter()
        .flat_map(|word| memmem::find_iter(lower.as_bytes(), word).map(|at| at + word.len() - 1))
        .filter(|&end| !lower.as_bytes()[..=end].ends_with(b"default"))
        .collect();
    complaints.sort_unstable();
    let mut complaints = complaints.into_iter().peekable();

    let mut lines = Vec::new();
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', lower.as_bytes()).chain([lower.len()]) {
        let complaint = complaints.next_if(|&at| at < end);
        while complaints.next_if(|&at| at < end).is_some() {}
        if !lower[start..end].trim_start().is_empty() {
            lines.push(Line { bytes: start..end, complaint, weight: OTHER });
        }
        start = end + 1;
    }
    lines
}

fn weigh(lines: &mut [Line], lower: &str) {
    let text = |line: &Line| lower[line.bytes.clone()].trim();
    let count = lines.len();
    let mut raise_nearby = Vec::new();
    for (at, line) in lines.iter_mut().enumerate() {
        if is_routine(text(line)) {
            line.weight = 0.0;
        } else if line.complaint.is_some() && !is_stack_frame(text(line)) {
            line.weight = COMPLAINT;
            raise_nearby.push(at.saturating_sub(LINES_BEFORE)..count.min(at + 1 + LINES_AFTER));
        }
    }
    raise_nearby.push(count.saturating_sub(LAST_LINES)..count);
    for at in raise_nearby.into_iter().flatten() {
        let line = &mut lines[at];
        if line.weight == OTHER && !is_stack_frame(text(line)) {
            line.weight = NEARBY;
        }
    }
    if let Some(first) = lines.first_mut().filter(|line| text(line).starts_with('$')) {
        first.weight = COMMAND;
    }
}

/// Progress, or a test that passed. Its name may well speak of errors.
fn is_routine(line: &str) -> bool {
    let is_pass = |word: &str| PASSES.contains(&word.trim_end_matches(':'));
    let mut words = line.split_ascii_whitespace();
    let is_marked = words.clone().take(2).any(is_pass) || words.next_back().is_some_and(is_pass);
    let is_progress = PROGRESS.iter().any(|start| line.starts_with(start));
    is_marked
        || line.ends_with("%]") && line.contains(" passed ")
        || is_progress && !line.contains(" failed")
}

fn is_stack_frame(line: &str) -> bool {
    line.starts_with("at ") || line.starts_with("file \"")
}

/// A hash of the line's words that have no digit, if there are any.
fn shape_of(line: &str) -> Option<u64> {
    let mut shape = None;
    for word in line.split_ascii_whitespace() {
        if !word.bytes().any(|byte| byte.is_ascii_digit()) {
            shape = Some(xxh3_64_with_seed(word.as_bytes(), shape.unwrap_or_default()));
        }
    }
    shape
}

/// Takes the weightiest lines that fit. Among equals it takes from both ends, since some tools
/// give the cause first and others last.
fn choose<'a>(weightiest_first: &[Line], output: &'a str) -> Vec<(&'a str, f32)> {
    let mut chosen = Vec::new();
    let mut left = MAX_BYTES;
    let mut shapes = HashSet::new();
    for equals in weightiest_first.chunk_by(|a, b| a.weight == b.weight) {
        let from_both_ends =
            equals.iter().rev().zip(equals).flat_map(|(last, first)| [last, first]);
        for line in from_both_ends.take(equals.len()) {
            let text = around_complaint(line, output);
            // Logs repeat themselves, so a line counts once however its numbers vary.
            let is_new = match shape_of(text) {
                Some(shape) => shapes.insert(shape),
                None => line.weight == COMPLAINT,
            };
            if !is_new {
                continue;
            }
            let Some(rest) = left.checked_sub(text.len() + 1) else { return chosen };
            left = rest;
            chosen.push((text, line.weight));
        }
    }
    chosen
}

/// As much of the line as may be kept.
fn around_complaint<'a>(line: &Line, output: &'a str) -> &'a str {
    let Range { start, end } = line.bytes;
    let wanted = line.complaint.unwrap_or(start).saturating_sub(MAX_LINE_BYTES / 3);
    let start =
        output.ceil_char_boundary(wanted.min(end.saturating_sub(MAX_LINE_BYTES)).max(start));
    &output[start..output.floor_char_boundary(end.min(start + MAX_LINE_BYTES))]
}

/// Appends the text, without the escape sequences that colour a terminal.
pub(super) fn push_without_colours(plain: &mut String, text: &str) {
    let mut pieces = text.split('\u{1b}');
    plain.push_str(pieces.next().unwrap_or_default());
    for piece in pieces {
        let code = piece.strip_prefix('[').unwrap_or(piece);
        let last = code.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ';' | '?'));
        plain.push_str(last.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(last));
    }
}
