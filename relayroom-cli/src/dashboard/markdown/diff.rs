//! Finding the diffs in a message, and colouring them.

use maud::{Html, html};

const HEADERS: [&str; 13] = [
    "diff -",
    "index ",
    "--- ",
    "+++ ",
    "new file mode",
    "deleted file mode",
    "old mode",
    "new mode",
    "similarity index",
    "dissimilarity index",
    "rename ",
    "copy ",
    "Binary files",
];

pub(super) enum Piece<'a> {
    Prose(&'a str),
    Diff(&'a str),
}

/// Sets apart the diffs that stand outside any code fence.
pub(super) fn pieces(source: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let (mut prose_start, mut at) = (0, 0);
    let (mut fence, mut follows_a_sign) = (None, false);
    while let Some(line) = source[at..].split_inclusive('\n').next() {
        let rest = &source[at..];
        if fence.is_none() && (is_diff(rest) || (!follows_a_sign && is_bare_diff(rest))) {
            let end = at + length_of_diff(rest);
            pieces.extend([Piece::Prose(&source[prose_start..at]), Piece::Diff(&source[at..end])]);
            (prose_start, at) = (end, end);
            continue;
        }
        fence = fence_after(line, fence);
        follows_a_sign = line.starts_with(['+', '-']) || (follows_a_sign && line.starts_with(' '));
        at += line.len();
    }
    pieces.push(Piece::Prose(&source[prose_start..]));
    pieces
}

pub(super) fn render(diff: &str) -> Html {
    let mut reader = Reader::default();
    html! {
        pre.diff {
            @for line in diff.split_inclusive('\n') {
                span class=[reader.class_of(line)] { (line) }
            }
        }
    }
}

/// Whether the text starts with a diff's header.
pub(super) fn is_diff(text: &str) -> bool {
    let names_two_files = || text.lines().nth(1).is_some_and(|line| line.starts_with("+++ "));
    text.starts_with("diff --git ")
        || text.starts_with("@@ -")
        || (text.starts_with("--- ") && names_two_files())
}

/// Whether it starts with added and removed lines, which no list would mix.
fn is_bare_diff(text: &str) -> bool {
    let lines = || text.lines().take_while(|line| line.starts_with([' ', '+', '-']));
    text.starts_with(['+', '-'])
        && ['+', '-'].iter().all(|&sign| lines().any(|line| line.starts_with(sign)))
}

fn length_of_diff(text: &str) -> usize {
    let mut reader = Reader::default();
    let lines = text.split_inclusive('\n').take_while(|line| reader.class_of(line).is_some());
    lines.map(str::len).sum()
}

/// The code fence that is open after this line.
fn fence_after<'a>(line: &'a str, open: Option<&'a str>) -> Option<&'a str> {
    let line = line.trim();
    let rest = line.trim_start_matches(['`', '~']);
    let marks = &line[..line.len() - rest.len()];
    match open {
        Some(fence) => (!(marks.starts_with(fence) && rest.is_empty())).then_some(fence),
        None => (marks.len() >= 3 && !rest.contains('`')).then_some(marks),
    }
}

/// Follows a diff line by line. Within a hunk, `--- x` is a removed line and no file's name.
#[derive(Default)]
struct Reader {
    /// The lines that the hunk has yet to show, on its two sides together.
    left: usize,
}

impl Reader {
    /// `None` for a line that is no part of a diff.
    fn class_of(&mut self, line: &str) -> Option<&'static str> {
        let is_header = HEADERS.iter().any(|start| line.starts_with(start));
        let (class, sides) = match line.chars().next()? {
            '@' if line.starts_with("@@") => {
                self.left = line.split(' ').skip(1).take(2).map(lines_in).sum();
                ("hunk", 0)
            }
            _ if is_header && (self.left == 0 || line.starts_with("diff ")) => ("file", usize::MAX),
            '+' => ("added", 1),
            '-' => ("removed", 1),
            ' ' => ("kept", 2),
            // An editor has trimmed an empty line's space.
            '\n' if self.left > 0 => ("kept", 2),
            '\\' => ("hunk", 0),
            _ => return None,
        };
        self.left = self.left.saturating_sub(sides);
        Some(class)
    }
}

/// The length of one side of a hunk, from such as `-12,3` or `+7`.
fn lines_in(side: &str) -> usize {
    side.split_once(',').map_or(1, |(_, count)| count.parse::<u16>().map_or(0, usize::from))
}
