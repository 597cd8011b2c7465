//! One ranking of trusted entries, from their words and their meaning.

use super::meaning::Closeness;
use crate::base::text::{Hit, Scores, best_first};

/// A cosine of 0.1 is worth as much as one rare word.
pub(super) const MEANING_WEIGHT: f32 = 10.0;
/// With no word in common, an entry must be this close to show that a query is on its subject.
const ON_SUBJECT: f32 = 0.3;
/// An entry that shares no word is a hit if it is this close…
const RELATED: f32 = 0.15;
/// …and nearly as close as the closest.
const NEARLY: f32 = 0.2;

/// The entries that answer a search, best first.
///
/// One that the model cannot judge keeps the place that its words give it. So a model never lowers
/// a text in a language that it lacks.
pub(super) fn ranked(scores: Scores, closeness: &Closeness) -> impl Iterator<Item = Hit> + use<> {
    let closest = closeness.all().iter().map(|&(_, cosine)| cosine).fold(0.0, f32::max);
    let has_hits = scores.hits.iter().any(|hit| scores.is_on_subject(hit));
    let least = if has_hits || closest >= ON_SUBJECT { RELATED.max(closest - NEARLY) } else { 1.0 };
    let mut judged = Vec::new();
    for (hit, cosine) in with_cosines(&scores, closeness) {
        if cosine >= least || (hit.score > 0.0 && scores.is_on_subject(&hit)) {
            judged.push(hit.scored(hit.score + MEANING_WEIGHT * cosine));
        }
    }
    let judged_entries: Vec<_> = judged.iter().map(|hit| hit.document).collect();

    let mut by_both = best_first(judged);
    let mut by_words = scores.ranked();
    std::iter::from_fn(move || match by_words.next() {
        Some(hit) if judged_entries.binary_search(&hit.document).is_err() => Some(hit),
        _ => by_both.next(),
    })
}

/// Each entry that the model can judge, with its score for words and its cosine.
pub(super) fn with_cosines(
    scores: &Scores,
    closeness: &Closeness,
) -> impl Iterator<Item = (Hit, f32)> {
    closeness.all().iter().map(|&(entry, cosine)| {
        let hit = match scores.hits.binary_search_by_key(&entry, |hit| hit.document) {
            Ok(at) => scores.hits[at],
            Err(_) => Hit::without_words(entry),
        };
        (hit, cosine)
    })
}
