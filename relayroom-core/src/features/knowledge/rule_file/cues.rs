//! Signs of what a line does. The word lists are never complete, so a line that they do not know
//! is still carried along: they only decide how prominently.

use relayroom_store::records::Kind;

/// In these lists `*` stands for any more letters, and `_` for a space.
const FORBIDS: &str = "never not no don't dont don'ts donts mustn't cannot can't avoid* forbid* \
    prohibit* ban banned disallow* anti* bad wrong incorrect mistake* deprecat* discourag* \
    obsolete unsupported off_limits out_of_scope non_goal* danger* *❌* *🚫* *⛔* \
    nunca jamás jamais não evit* évit* prohib* proib* interdit* pas nie niemals nicht kein* \
    verbot* vermeid* tabu* mai vietat* nooit niet verboden asla yasak* jangan dilarang không cấm \
    не нельзя никогда запре* избега* ніколи заборон* *금지* *말_것* *말것* *마세요* *마라* *말아* \
    *않* *안_됨* *안_되* *피해* *피할* *절대* *禁* *不要* *不得* *不能* *不可* *不允许* *勿* *避* \
    *ない* *ダメ* *厳* ng";
const POINTS_AHEAD: &str = "these following follows below siguiente* seguinte* suivant* folgend* \
    следующ* ниже *다음* *아래* *以下* *下記* *次の* *如下* *下列*";
const POINTS_BACK: &str = "above *위의* *上記* *以上* *上述* выше oben dessus";
const CONTINUES: &str = "it its they these those that then otherwise instead however but also so \
    or and both except exception* unless because why reason* rationale example* for_example e_g \
    good bad correct incorrect wrong right *✅* *❌* 단 다만 그러나 하지만 이유* 예시* 예외* \
    ただし* 但* 例* 理由* 否则*";
const STEP: &str = "step phase paso passo étape schritt шаг *단계* *ステップ* *手順* *步*";
const GENERIC: &str = "claude code agent agents gemini copilot cursor codex github ai md rule \
    rules guide guidelines guidance instructions context memory project repository repo team for \
    the development coding conventions notes";
const PITFALL: &str = "pitfall* gotcha* caveat* troubleshoot* known_issue* *주의* *注意*";
const FACT: &str =
    "architecture overview structure layout *개요* *구조* *概要* *概述* *構成* *结构*";

/// The text's words in lower case, each between spaces.
fn spaced(text: &str) -> String {
    let text = text.to_lowercase().replace('’', "'");
    let is_gap =
        |c: char| c.is_whitespace() || (c.is_ascii_punctuation() && c != '\'') || c == '：';
    text.split(is_gap).filter(|it| !it.is_empty()).fold(" ".into(), |all, word| all + word + " ")
}

fn has(list: &str, spaced: &str) -> bool {
    list.split_whitespace().any(|cue| {
        let cue = format!(" {} ", cue.replace('_', " "));
        spaced.contains(cue.trim_start_matches(" *").trim_end_matches("* "))
    })
}

pub(super) fn forbids(text: &str) -> bool {
    has(FORBIDS, &spaced(text))
}

pub(super) fn points_ahead(text: &str) -> bool {
    has(POINTS_AHEAD, &spaced(text))
}

/// Whether a paragraph leans on what stands before it.
pub(super) fn continues(text: &str) -> bool {
    let spaced = spaced(text);
    let starts_with = |cue: &str| {
        let words = spaced.split_inclusive(' ').take(2 + cue.matches('_').count());
        has(cue, &words.collect::<String>())
    };
    CONTINUES.split_whitespace().any(starts_with)
        || has(POINTS_BACK, &spaced)
        || ["is", "means", "will", "ensures", "keeps", "prevents", "applies", "includes"]
            .iter()
            .any(|verb| spaced.starts_with(&format!(" this {verb} ")))
}

pub(super) fn is_step(heading: &str) -> bool {
    has(STEP, &spaced(heading)) && heading.contains(char::is_numeric)
}

/// How many words are not those that any rule file has in its title.
pub(super) fn own_words(text: &str) -> usize {
    let is_own = |word: &&str| !GENERIC.split_whitespace().any(|it| it == *word);
    spaced(text).split_whitespace().filter(is_own).count()
}

/// About how many words there are, also in scripts that put no spaces between them.
pub(super) fn length(text: &str) -> usize {
    text.split_whitespace().count() + text.chars().filter(|&c| is_unspaced(c)).count() / 2
}

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}')
}

pub(super) fn ends_with_colon(text: &str) -> bool {
    text.trim_end_matches(['*', '_', ' ']).ends_with([':', '：'])
}

pub(super) fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['*', '_', ' ', ')']).ends_with(['.', '!', '?', '。', '！', '다'])
}

/// Whether a paragraph is one bold phrase, which people use as a heading.
pub(super) fn is_label(text: &str) -> bool {
    let phrase = text.trim_matches(|c: char| !c.is_alphanumeric() && !"*_".contains(c));
    let is_within = |mark| {
        let inside = phrase.strip_prefix(mark).and_then(|it| it.strip_suffix(mark));
        inside.is_some_and(|it| !it.contains(mark))
    };
    !text.contains('\n') && !ends_sentence(text) && (is_within("**") || is_within("__"))
}

/// Whether a paragraph is there for the sake of what follows.
pub(super) fn leads(text: &str) -> bool {
    ends_with_colon(text) || is_label(text) || (points_ahead(text) && forbids(text))
}

/// Whether a bullet only names something. After a lead-in, more words may still be half a sentence.
pub(super) fn is_fragment(text: &str, is_led: bool) -> bool {
    let is_sentence = ends_sentence(text);
    let sentence_words = match text.chars().next() {
        Some('`') if !forbids(text) => 14,
        _ if is_sentence => 0,
        Some('*' | '[') if !forbids(text) => 14,
        _ if is_led => 10,
        _ => 4,
    };
    let without_asides: String = text.split(['(', ')']).step_by(2).collect();
    length(&without_asides) < sentence_words && text.len() < 400
}

pub(super) fn kind_under(heading: &str) -> Option<Kind> {
    let kinds = [(PITFALL, Kind::Pitfall), ("decision*", Kind::Decision), (FACT, Kind::Fact)];
    let heading = spaced(heading);
    kinds.into_iter().find(|(list, _)| has(list, &heading)).map(|(_, kind)| kind)
}
