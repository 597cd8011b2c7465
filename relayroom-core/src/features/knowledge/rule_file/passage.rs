//! A passage of a file and what governs it, as a title and a body.

use super::super::markdown::first_sentence;
use super::blocks::is_fence;
use super::{Rule, cues};
use crate::base::mask::mask;
use crate::base::text::one_line;
use crate::{clip, limits};
use relayroom_store::records::Kind;
use std::collections::HashMap;
use std::ops::Range;

/// The rest of a title is left for the rule's own words.
const CONTEXT_CHARS: usize = 110;
/// Room in a title for what tells it from another.
const SUFFIX_CHARS: usize = 20;

/// The headings, tags and lead-ins that govern a passage, the outermost first.
#[derive(Clone, Debug, Default)]
pub(in super::super) struct Context(Vec<Governor>);

#[derive(Clone, Debug)]
struct Governor {
    text: String,
    lines: Range<usize>,
    /// A lead-in starts the body, as it starts the sentence.
    is_lead: bool,
    forbids: bool,
    kind: Option<Kind>,
}

impl Governor {
    fn label(&self) -> String {
        one_line(&mask(&self.text).replace("**", "")).trim_end_matches([':', '：', '.']).into()
    }
}

impl Context {
    pub(super) fn under_heading(&self, text: &str, lines: Range<usize>) -> Self {
        self.with(text, lines, false)
    }

    pub(super) fn after_lead(&self, text: &str, lines: Range<usize>) -> Self {
        self.with(text, lines, true)
    }

    fn with(&self, text: &str, lines: Range<usize>, is_lead: bool) -> Self {
        let (forbids, kind) = (cues::forbids(text), cues::kind_under(text).filter(|_| !is_lead));
        let mut context = self.clone();
        if !text.is_empty() {
            context.0.push(Governor { text: text.into(), lines, is_lead, forbids, kind });
        }
        context
    }

    pub(super) fn forbids(&self) -> bool {
        self.0.iter().any(|it| it.forbids)
    }

    /// What of this must go along into an included file, whose lines are others.
    pub(super) fn prohibitions(&self) -> Self {
        let forbidding = self.0.iter().filter(|it| it.forbids);
        Self(forbidding.map(|it| Governor { lines: 0..0, ..it.clone() }).collect())
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = &Range<usize>> {
        self.0.iter().map(|it| &it.lines)
    }

    /// The start of a title, and whether that leaves anything out. What forbids goes last.
    fn for_title(&self) -> (String, bool) {
        let mut shown: Vec<_> = self.0.iter().collect();
        while path(&shown).chars().count() > CONTEXT_CHARS
            && shown.len() > 1
            && let Some(outermost) = shown.iter().position(|it| !it.forbids)
        {
            shown.remove(outermost);
        }
        let start = path(&shown);
        let is_partial = shown.len() < self.0.len() || start.chars().count() > CONTEXT_CHARS;
        (start, is_partial)
    }

    /// The start of a body. It repeats the headings if it could be misread without them.
    fn for_body(&self, title_is_partial: bool) -> String {
        let (leads, headings): (Vec<_>, Vec<_>) = self.0.iter().partition(|it| it.is_lead);
        let mut start = String::new();
        if !headings.is_empty() && (title_is_partial || headings.iter().any(|it| it.forbids)) {
            start = format!("{}:\n", path(&headings));
        }
        for Governor { text, .. } in leads {
            start += text;
            start.push(if cues::ends_with_colon(text) { ' ' } else { '\n' });
        }
        start
    }
}

fn path(governors: &[&Governor]) -> String {
    governors.iter().fold(String::new(), |path, it| match (path.is_empty(), it.is_lead) {
        (true, _) => it.label(),
        (false, true) => format!("{path}: {}", it.label()),
        (false, false) => format!("{path} › {}", it.label()),
    })
}

/// One rule or, if the passage is too long for an entry, one for each part. `numbers` are those
/// of its lines that are not blank.
pub(super) fn rules(text: &str, numbers: &[usize], context: &Context) -> Vec<Rule> {
    let kind = context.0.iter().rev().find_map(|it| it.kind).unwrap_or(Kind::Convention);
    let (start, is_partial) = context.for_title();
    let title = match start.chars().count() {
        0 => gist(text),
        1..=CONTEXT_CHARS => format!("{start}: {}", gist(text)),
        // To cut a prohibition short and go on with what it forbids would invert it.
        _ => start,
    };
    let title = clip(&title, limits::TITLE.0 - SUFFIX_CHARS);
    let start = context.for_body(is_partial);
    let parts = parts(text, limits::ENTRY_BODY.0.saturating_sub(start.chars().count()));
    let rule = |(number, (offset, part)): (usize, &(usize, String))| Rule {
        line: numbers.get(*offset).or(numbers.last()).copied().unwrap_or(1),
        kind,
        title: match parts.len() {
            1 => title.to_string(),
            all => format!("{title} ({number} of {all})"),
        },
        body: format!("{start}{part}"),
        when: None,
        paths: Vec::new(),
        pinned: false,
        replaces: Vec::new(),
    };
    (1..).zip(&parts).map(rule).collect()
}

/// The first sentence, or the first line of code or of a table.
fn gist(text: &str) -> String {
    let text = mask(text);
    let is_figure = |line: &str| is_fence(line) || line.starts_with('|') || line.starts_with("1. ");
    let prose: Vec<_> = text.lines().take_while(|line| !is_figure(line)).collect();
    let opening = if prose.is_empty() {
        let says_something = |line: &&str| !is_fence(line) && line.contains(char::is_alphanumeric);
        text.lines().find(says_something).unwrap_or(&text).trim_matches(['|', '#', ' ']).to_owned()
    } else {
        let unmarked = prose.iter().map(|line| line.trim_start_matches(['>', '#']));
        unmarked.collect::<Vec<_>>().join("\n")
    };
    let sentence = first_sentence(opening.split_inclusive('。').next().unwrap_or(&opening));
    match sentence.replace(";;", ";").trim_end_matches(['。', '：']) {
        "" => first_sentence(&text),
        sentence => sentence.to_owned(),
    }
}

/// The lines, each with how many above it are not blank. A long one is given a sentence at a time.
fn pieces(text: &str, room: usize) -> Vec<(usize, &str)> {
    let (mut pieces, mut offset) = (Vec::new(), 0);
    for line in text.lines() {
        if line.chars().count() <= room / 2 {
            pieces.push((offset, line));
        } else {
            let sentences = line.split_inclusive(". ").flat_map(|it| it.split_inclusive('。'));
            pieces.extend(sentences.map(|sentence| (offset, sentence.trim_end())));
        }
        offset += usize::from(!line.is_empty());
    }
    pieces
}

/// Cuts between lines, and says on which each part starts. Each repeats the opening line, the
/// latest lead-in or table heading, and the fence of any code that it starts in.
fn parts(text: &str, room: usize) -> Vec<(usize, String)> {
    const FENCE_CHARS: usize = 5;
    let size = |text: &str| text.chars().count();
    if size(text) <= room {
        return vec![(0, text.into())];
    }
    let (offsets, lines): (Vec<_>, Vec<_>) = pieces(text, room).into_iter().unzip();
    let opening = Some(lines[0]).filter(|line| !is_fence(line));
    let (mut parts, mut part, mut start) = (Vec::new(), String::new(), 0);
    let (mut lead, mut fence) = (None, None::<&str>);
    for (at, &line) in lines.iter().enumerate() {
        if !part.is_empty() && size(&part) + size(line) + FENCE_CHARS > room {
            parts.push((start, part + fence.map_or("", |fence| &fence.trim_start()[..3])));
            start = offsets[at];
            let repeated = [opening, lead, fence].into_iter().flatten();
            part = repeated.map(|it| format!("{}\n", clip(it, room / 8))).collect();
        }
        part += &format!("{line}\n");
        if is_fence(line) {
            fence = if fence.is_some() { None } else { Some(line) };
        } else if at > 0 && fence.is_none() {
            let heads_table = line.starts_with('|') && !lines[at - 1].starts_with('|');
            if heads_table || line.starts_with('#') || cues::leads(line) {
                lead = Some(line);
            }
        }
    }
    parts.push((start, part));
    parts
}

/// Gives rules that share a title but not a body the first line in which they differ, or a number.
pub(super) fn tell_apart(rules: &mut [Rule]) {
    let mut bodies: HashMap<String, String> = HashMap::new();
    for rule in rules {
        let Some(other) = bodies.get(&rule.title) else {
            bodies.insert(rule.title.clone(), rule.body.clone());
            continue;
        };
        if *other == rule.body {
            continue;
        }
        let masked = mask(&rule.body);
        let mut sentences = masked.lines().flat_map(|line| line.split(". "));
        let difference = sentences.find(|it| !other.contains(it) && !is_fence(it));
        let extended = difference.map(|it| {
            let title = format!("{}; {}", clip(&rule.title, 150), first_sentence(it));
            clip(&title, limits::TITLE.0).into_owned()
        });
        let numbered = (2..).map(|number| format!("{} ({number})", clip(&rule.title, 190)));
        let is_free = |title: &String| bodies.get(title).is_none_or(|body| *body == rule.body);
        rule.title = extended.into_iter().chain(numbered).find(is_free).unwrap_or_default();
        bodies.insert(rule.title.clone(), rule.body.clone());
    }
}
