//! What to look for: terms, each with a weight and with the others that may stand in for it.

use super::lexicon::{self, Specificity};
use super::passage::Passage;
use super::shorten::ends;
use super::stem;
use super::term::{self, Term};
use super::tokenize::{Sort, Token, is_han, tokenize};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::RangeInclusive;

/// Of a longer text, only the start and the end are read.
const MAX_BYTES: usize = 2 << 20;
/// A search looks up this many terms at most.
const MAX_SOUGHT_TERMS: usize = 1_024;
/// A hook is in a hurry, and looks up this many.
const MAX_HEARD_TERMS: usize = 128;
/// A query made from a whole text keeps only this many of its most frequent terms.
const MAX_LIKENESS_TERMS: usize = 16;
/// Of those, the rarest are scored, up to this many occurrences. The commonest cost the most and
/// say the least.
const MAX_LIKENESS_POSTINGS: usize = 20_000;

#[derive(Default)]
pub(crate) struct Query {
    /// Sorted by term, each once.
    pub(super) words: Vec<Word>,
    /// How many occurrences of its words are worth scoring, if not all.
    pub(super) budget: Option<usize>,
}

pub(super) struct Word {
    pub(super) term: Term,
    pub(super) weight: f32,
    pub(super) specificity: Specificity,
    /// Whether it stands for a word of the query, and is not another view of some.
    pub(super) is_typed: bool,
    /// Its synonyms, the words that start with it, and its shorter forms.
    pub(super) relatives: Vec<RangeInclusive<Term>>,
}

/// Where a query's text comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Search,
    Prompt,
    Output,
}

impl Query {
    /// What somebody searches for.
    pub(crate) fn new(text: &str) -> Self {
        Self::of(ends(text, MAX_BYTES).map(|part| (part, 1.0)), Source::Search)
    }

    /// What a person asked of an agent. Its words are whole, so none is taken for a word's start.
    pub(crate) fn of_prompt(text: &str) -> Self {
        Self::of([(text, 1.0)], Source::Prompt)
    }

    /// Lines that a program printed, each with its weight. Their words are meant exactly.
    pub(crate) fn of_output(lines: &[(&str, f32)]) -> Self {
        Self::of(lines.iter().copied(), Source::Output)
    }

    /// A query for texts like this one.
    pub(crate) fn like(passage: &Passage) -> Self {
        let mut terms = passage.terms.clone();
        terms.sort_by_key(|it| Reverse(it.count));
        terms.truncate(MAX_LIKENESS_TERMS);
        terms.sort_by_key(|it| it.term);
        let words = terms.iter().map(|it| Word::plain(it.term)).collect();
        Self { words, budget: Some(MAX_LIKENESS_POSTINGS) }
    }

    fn of<'a>(texts: impl IntoIterator<Item = (&'a str, f32)>, source: Source) -> Self {
        // Each word with the weight of its weightiest text, and its place by first use.
        let mut found: HashMap<Term, (Word, f32, usize)> = HashMap::new();
        for (text, weight) in texts {
            tokenize(text, &mut |token| {
                let place = found.len();
                let new = || (Word::of(&token, source), weight, place);
                let (_, greatest, _) = found.entry(token.term).or_insert_with(new);
                *greatest = greatest.max(weight);
            });
        }
        let mut placed = Vec::new();
        for (word, weight, place) in found.into_values() {
            placed.push((Word { weight: word.weight * weight, ..word }, place));
        }
        let most = if source == Source::Search { MAX_SOUGHT_TERMS } else { MAX_HEARD_TERMS };
        if placed.len() > most {
            // A log is full of ids and numbers that no entry has, so words go first.
            let promise = |word: &Word| match term::is_word(word.term) {
                true => word.weight,
                false => word.weight / 2.0,
            };
            placed.sort_by(|a, b| promise(&b.0).total_cmp(&promise(&a.0)).then(a.1.cmp(&b.1)));
            placed.truncate(most);
        }
        let mut words: Vec<_> = placed.into_iter().map(|(word, _)| word).collect();
        words.sort_by_key(|word| word.term);
        Self { words, budget: None }
    }

    /// The terms that say something of its subject.
    pub(crate) fn telling_terms(&self) -> impl Iterator<Item = Term> {
        self.words.iter().filter(|word| word.is_telling()).map(|word| word.term)
    }

    /// Its length, in words of full weight.
    pub(crate) fn weight(&self) -> f32 {
        self.words.iter().map(|word| word.weight).sum()
    }

    /// The place of the word that a text's term matches.
    pub(super) fn word_for(&self, term: Term) -> Option<usize> {
        let is_related = |word: &Word| word.relatives.iter().any(|range| range.contains(&term));
        let exact = self.words.binary_search_by_key(&term, |word| word.term);
        exact.ok().or_else(|| self.words.iter().position(is_related))
    }
}

impl Word {
    fn plain(term: Term) -> Self {
        let specificity = Specificity::Specific;
        Self { term, weight: 1.0, specificity, is_typed: true, relatives: Vec::new() }
    }

    fn of(token: &Token<'_>, source: Source) -> Self {
        match token.sort {
            Sort::Word => Self::of_word(token, source),
            Sort::Compound if source == Source::Output => Self::plain(token.term),
            Sort::Compound => Self { weight: 0.7, is_typed: false, ..Self::plain(token.term) },
            _ => Self::of_characters(token, source),
        }
    }

    fn of_word(token: &Token<'_>, source: Source) -> Self {
        let known = lexicon::look_up(token.text, token.term);
        let mut word = Self { specificity: known.specificity, ..Self::plain(token.term) };
        word.weight = match known.specificity {
            Specificity::Vague => 0.6,
            Specificity::Everyday => 0.85,
            Specificity::Specific => 1.0,
        };
        if source == Source::Output {
            let digits = token.text.bytes().filter(u8::is_ascii_digit).count();
            let is_small_number = digits == token.text.len() && digits < 3;
            let is_error_code = digits >= 3 && (digits + 1..=8).contains(&token.text.len());
            if known.fills_output || known.specificity == Specificity::Vague || is_small_number {
                word.weight = 0.3;
            } else if is_error_code {
                word.weight = 2.0;
            }
            return word;
        }
        word.relatives.extend(known.synonyms.iter().map(|&synonym| synonym..=synonym));
        if source == Source::Search && word.is_telling() {
            word.relatives.extend(term::completions(token.term));
        }
        if source == Source::Search && known.specificity == Specificity::Specific {
            word.relatives.extend(shorter_forms(token).into_iter().map(|form| form..=form));
        }
        word
    }

    /// Pairs overlap, so each is worth less than a word. Grammar is worth less still: Korean puts
    /// it at the end of a word, and Japanese writes it in hiragana.
    fn of_characters(token: &Token<'_>, source: Source) -> Self {
        let is_hangul = token.text.starts_with(|c| matches!(c, '\u{ac00}'..='\u{d7af}'));
        let hiragana = token.text.matches(|c| matches!(c, '\u{3040}'..='\u{309f}')).count();
        let (weight, specificity) = match token.sort {
            _ if hiragana == token.text.chars().count() => (0.05, Specificity::Vague),
            _ if hiragana > 0 => (0.15, Specificity::Vague),
            Sort::LoneCharacter => (1.0, Specificity::Everyday),
            Sort::FirstPair if is_hangul => (1.0, Specificity::Everyday),
            Sort::LaterPair if is_hangul && source == Source::Search => (0.5, Specificity::Vague),
            Sort::LaterPair if is_hangul => (0.3, Specificity::Vague),
            Sort::EndCharacter if is_hangul => (0.5, Specificity::Vague),
            Sort::EndCharacter => (0.2, Specificity::Vague),
            _ => (0.5, Specificity::Everyday),
        };
        let mut word = Self { weight, specificity, ..Self::plain(token.term) };
        if token.sort == Sort::LoneCharacter && token.text.starts_with(is_han) {
            word.relatives.push(term::pairs_from(token.term));
        }
        word
    }

    pub(super) fn is_telling(&self) -> bool {
        self.is_typed && self.specificity != Specificity::Vague
    }
}

/// The word without its last few letters, for the endings that no stemmer here knows.
fn shorter_forms(token: &Token<'_>) -> Vec<Term> {
    const MIN_LETTERS: usize = 6;
    const MAX_DROPPED: usize = 3;

    if !term::is_word(token.term) {
        return Vec::new();
    }
    let ends: Vec<_> = token.text.char_indices().skip(MIN_LETTERS).map(|(at, _)| at).collect();
    let forms = ends.iter().rev().take(MAX_DROPPED).map(|&end| stem::term_of(&token.text[..end]));
    let mut forms: Vec<_> = forms.filter(|&form| form != token.term).collect();
    forms.dedup();
    forms
}
