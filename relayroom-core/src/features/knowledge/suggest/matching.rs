//! Which entries match a prompt or a failure well enough to be given unasked.

use super::output;
use super::request::{Occasion, SuggestRequest};
use crate::Result;
use crate::base::View;
use crate::base::text::{Hit, Phrases, Query, best_first};
use crate::features::knowledge::index::numbered;
use crate::features::knowledge::meaning::{Closeness, text_of};
use crate::features::knowledge::relevance::{MEANING_WEIGHT, with_cosines};
use relayroom_store::records::{Corpus, Entry};

const MAX_MATCHES: usize = 3;

// The scores from which an entry is worth an interruption, among sixty entries.
const FAILURE_BAR: f32 = 4.5;
/// An entry that lists no symptoms shares fewer words with a log, by chance or otherwise.
const FAILURE_BAR_WITHOUT_WHEN: f32 = 3.4;
const PROMPT_BAR: f32 = 4.8;
const PROMPT_BAR_BY_WORDS: f32 = 2.1;

/// An entry with less than this share of the best one's strength only distracts from it.
const SHARE_OF_BEST: f32 = 0.5;
/// So many of the entries with the best words are read for the phrases that they quote.
const READ_FOR_PHRASES: usize = 12;
/// A longer prompt than this, in words, shares some with any entry.
const USUAL_PROMPT_WEIGHT: f32 = 20.0;

/// The best entries of a corpus, each with its score as a multiple of what it needs.
pub(super) fn best(
    view: &View<'_>,
    corpus: Corpus,
    request: &SuggestRequest,
    closeness: &Closeness,
) -> Result<Vec<(Entry, f32)>> {
    let entries = view.stored_tallies()?.corpora[corpus as usize].passages;
    if entries == 0 {
        return Ok(Vec::new());
    }
    let mut matches = match request.occasion {
        Occasion::Failure => for_failure(view, corpus, request.text())?,
        Occasion::Prompt => for_prompt(view, corpus, request.text(), closeness)?,
    };
    matches.sort_by(|a, b| b.1.total_cmp(&a.1));
    matches.truncate(MAX_MATCHES);
    for (_, strength) in &mut matches {
        *strength /= luck(entries as f32);
    }
    let least = matches.first().map_or(1.0, |(_, best)| (best * SHARE_OF_BEST).max(1.0));
    matches.retain(|(_, strength)| *strength >= least);
    Ok(matches)
}

/// The more entries there are, the better the best of them matches by chance. It is 1 for sixty.
fn luck(entries: f32) -> f32 {
    (entries.ln_1p() / 60f32.ln_1p()).cbrt().max(0.7)
}

fn for_failure(view: &View<'_>, corpus: Corpus, log: &str) -> Result<Vec<(Entry, f32)>> {
    let lines = output::telling_lines(log);
    let scores = view.score(corpus, &Query::of_output(&lines))?;
    let hits: Vec<_> = best_first(scores.hits.clone()).take(READ_FOR_PHRASES).collect();
    let phrases = Phrases::of(&lines);
    let mut matches = load(view, &hits)?;
    for (entry, score) in &mut matches {
        let quoted = phrases.quoted_in(&text_of(entry), &scores);
        let bar = if entry.when.is_some() { FAILURE_BAR } else { FAILURE_BAR_WITHOUT_WHEN };
        *score = (*score + quoted) / bar;
    }
    Ok(matches)
}

fn for_prompt(
    view: &View<'_>,
    corpus: Corpus,
    prompt: &str,
    closeness: &Closeness,
) -> Result<Vec<(Entry, f32)>> {
    let query = Query::of_prompt(prompt);
    let scores = view.score(corpus, &query)?;
    let wordiness = (query.weight() / USUAL_PROMPT_WEIGHT).max(1.0).sqrt();
    let mut hits = Vec::new();
    for (hit, cosine) in with_cosines(&scores, closeness) {
        let score = hit.score / wordiness + MEANING_WEIGHT * cosine;
        hits.push(hit.scored(score / PROMPT_BAR));
    }
    for hit in scores.hits.iter().filter(|hit| closeness.of(hit.document).is_none()) {
        hits.push(hit.scored(hit.score / wordiness / PROMPT_BAR_BY_WORDS));
    }
    load(view, &best_first(hits).take(MAX_MATCHES).collect::<Vec<_>>())
}

fn load(view: &View<'_>, hits: &[Hit]) -> Result<Vec<(Entry, f32)>> {
    let entries = numbered(view, hits.iter().map(|hit| hit.document))?;
    Ok(entries.into_iter().zip(hits.iter().map(|hit| hit.score)).collect())
}
