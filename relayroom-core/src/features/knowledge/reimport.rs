//! Writing files' rules. The room remembers what each file held, so the next import knows a
//! changed rule from a new one, and sees which have gone.

use super::demand::Misses;
use super::draft::Draft;
use super::import::{Imported, Rules};
use super::learn::write_knowing;
use super::offer::{self, RetirementOffer};
use super::sync::replaced_by_words;
use crate::base::text::one_line;
use crate::base::{Actor, Change, View};
use crate::{EntryId, Result};
use relayroom_store::records::{Entry, Origin, SourcedRule};
use relayroom_trust::State;
use serde::Serialize;
use std::collections::{BTreeSet, HashMap, HashSet};

/// The share of its words that a changed rule keeps. A wrong guess costs little, since the old
/// rule has left the file either way.
const SAME_RULE: f64 = 0.4;
/// Bounds the comparisons when thousands of rules change at once.
const NEIGHBOURS: usize = 200;

/// What came of an import.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ImportReport {
    /// The entry of each rule, in the files' order.
    pub entries: Vec<Imported>,
    /// The entries whose rules have left their files.
    pub offers: Vec<RetirementOffer>,
}

pub(crate) fn import(
    change: &mut Change<'_>,
    me: &Actor,
    files: Vec<Rules>,
    progress: &dyn Fn(),
) -> Result<ImportReport> {
    let misses = Misses::recent(change)?;
    let mut unsourced = unsourced(change, &files)?;
    let (mut report, mut gone) = (ImportReport::default(), Vec::new());
    for Rules { source, drafts, .. } in files {
        let mut before = Vec::new();
        if let Some(source) = &source {
            before = change.all(SourcedRule::KEY.is(source))?;
            change.delete(SourcedRule::KEY.is(source))?;
        }
        let known: HashMap<_, _> = before.iter().map(|it| (it.fingerprint, it.entry)).collect();
        let mut changed = changed_rules(change, &before, &drafts)?;
        for (position, mut draft) in (0..).zip(drafts) {
            let (fingerprint, title) = (fingerprint(&draft), draft.title.clone());
            let mut imported = match known.get(&fingerprint) {
                Some(&id) => Imported::known(id, title, draft.redacted),
                None => {
                    let adopted = || source.as_ref().and_then(|_| adopt(&mut unsourced, &draft));
                    if let Some(old) = changed.remove(&position).or_else(adopted) {
                        draft.predecessor = Some(old.id);
                        draft.when = draft.when.or(old.when);
                    }
                    if draft.predecessor.is_none() {
                        draft.predecessor = replaced_by_words(change, &draft)?.map(|it| it.id);
                    }
                    let learned = write_knowing(change, me, draft, &misses)?;
                    let revises = change.entry(learned.id)?.predecessor;
                    let known = Imported::known(learned.id, title, learned.redacted);
                    Imported { duplicate: learned.duplicate, revises, ..known }
                }
            };
            if let Some(source) = source.clone() {
                let entry = imported.id;
                imported.source = Some(source.clone());
                change.put(&SourcedRule { source, position, fingerprint, entry })?;
            }
            report.entries.push(imported);
            progress();
        }
        gone.extend(before.into_iter().map(|it| (it.entry, it.source)));
    }
    report.offers = settle_offers(change, me, &report.entries, gone)?;
    Ok(report)
}

/// Offers those of the `former` entries that no file holds now and no revision will replace.
fn settle_offers(
    change: &mut Change<'_>,
    me: &Actor,
    imported: &[Imported],
    former: Vec<(EntryId, String)>,
) -> Result<Vec<RetirementOffer>> {
    let held: HashSet<_> =
        imported.iter().filter(|it| it.source.is_some()).map(|it| it.id).collect();
    let revised: HashSet<_> = imported.iter().filter_map(|it| it.revises).collect();
    for offer in offer::retirement_offers(change)? {
        if held.contains(&offer.entry.id) && offer.reason == reason(&offer.source) {
            offer::withdraw(change, offer.entry.id, &offer.source)?;
        }
    }
    let mut offers = Vec::new();
    for (id, source) in BTreeSet::from_iter(former) {
        let stays = held.contains(&id) || revised.contains(&id);
        if stays || change.first(SourcedRule::BY_ENTRY.is(&id))?.is_some() {
            continue;
        }
        for id in live_versions(change, id)? {
            if !held.contains(&id) && change.first(SourcedRule::BY_ENTRY.is(&id))?.is_none() {
                offers.extend(offer::offer_retirement(change, me, id, &source, &reason(&source))?);
            }
        }
    }
    Ok(offers)
}

fn reason(source: &str) -> String {
    format!("its rule is no longer in {source}")
}

/// The entry or what has replaced it and, while it is a revision that waits, what it would replace.
fn live_versions(view: &View<'_>, id: EntryId) -> Result<Vec<EntryId>> {
    let mut entry = view.entry(id)?;
    while let Some(successor) = entry.successor {
        entry = view.entry(successor)?;
    }
    let mut versions = vec![entry.id];
    while let Some(older) = entry.predecessor.filter(|_| entry.promoted_at.is_none()) {
        entry = view.entry(older)?;
        versions.push(older);
    }
    Ok(versions)
}

/// Every file that the room holds rules from.
pub(crate) fn imported_files(view: &View<'_>) -> Result<Vec<String>> {
    let mut files = BTreeSet::new();
    view.each([SourcedRule::KEY], |rule| _ = files.insert(rule.source.clone()))?;
    Ok(files.into_iter().collect())
}

fn fingerprint(draft: &Draft) -> i64 {
    let paths: BTreeSet<_> = draft.files.iter().map(|file| &file.path).collect();
    let rule = serde_json::json!([hex::encode(draft.digest()), draft.when, paths]);
    xxhash_rust::xxh3::xxh3_64(rule.to_string().as_bytes()).cast_signed()
}

/// For the position of each rule that is a former one in other words, that one's entry.
fn changed_rules(
    view: &View<'_>,
    before: &[SourcedRule],
    drafts: &[Draft],
) -> Result<HashMap<u32, Entry>> {
    if before.is_empty() {
        return Ok(HashMap::new());
    }
    let was: HashSet<_> = before.iter().map(|it| it.fingerprint).collect();
    let is: HashSet<_> = drafts.iter().map(fingerprint).collect();
    let left = before.iter().filter(|it| !is.contains(&it.fingerprint));
    let old = view.gather(left.map(|it| Entry::KEY.is(&it.entry)))?;
    let new = (0..).zip(drafts).filter(|(_, draft)| !was.contains(&fingerprint(draft)));

    let mut pairs = Vec::new();
    for (rank, (position, draft)) in new.enumerate() {
        let near = old.iter().skip(rank.saturating_sub(NEIGHBOURS)).take(2 * NEIGHBOURS);
        let scored = near.map(|entry| (sameness(entry, draft), position, entry));
        pairs.extend(scored.filter(|(sameness, ..)| *sameness >= SAME_RULE));
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut changed, mut taken) = (HashMap::new(), HashSet::new());
    for (_, position, entry) in pairs {
        if !changed.contains_key(&position) && taken.insert(entry.id) {
            changed.insert(position, entry.clone());
        }
    }
    Ok(changed)
}

/// The share of words in common, and more for the same title. An opening line that both have is
/// left out, since all rules under one heading may have it.
fn sameness(old: &Entry, new: &Draft) -> f64 {
    let (a, b) = match (old.body.split_once('\n'), new.body.split_once('\n')) {
        (Some((first, a)), Some((other, b))) if first == other => (words(a), words(b)),
        _ => (words(&old.body), words(&new.body)),
    };
    let shared = 2.0 * a.intersection(&b).count() as f64 / (a.len() + b.len()).max(1) as f64;
    shared + f64::from(u8::from(old.title == new.title))
}

/// In Chinese, Japanese and Korean, each character counts as one.
fn words(text: &str) -> HashSet<&str> {
    let runs = text.split(|c: char| !c.is_alphanumeric());
    runs.flat_map(|run| run.split_inclusive(|c| c >= '\u{3040}')).collect()
}

/// Live entries that were imported with no source, by their bodies. They matter only when a file
/// is imported for the first time.
fn unsourced(view: &View<'_>, files: &[Rules]) -> Result<HashMap<String, Entry>> {
    let mut entries = HashMap::new();
    let mut any_is_new = false;
    for source in files.iter().filter_map(|file| file.source.as_ref()) {
        any_is_new |= view.first(SourcedRule::KEY.is(source))?.is_none();
    }
    if any_is_new {
        let mut sourced = HashSet::new();
        view.each([SourcedRule::KEY], |rule| _ = sourced.insert(rule.entry))?;
        view.each([State::Candidate, State::Trusted].map(|it| Entry::BY_STATE.is(&it)), |entry| {
            if entry.origin == Origin::Imported && !sourced.contains(&entry.id) {
                entries.insert(one_line(&entry.body), entry.clone());
            }
        })?;
    }
    Ok(entries)
}

/// The unsourced entry that is this rule, but may lack its headings or its paths.
fn adopt(unsourced: &mut HashMap<String, Entry>, draft: &Draft) -> Option<Entry> {
    let without_headings = draft.body.split_once('\n').map(|(_, rest)| rest);
    let mut bodies = [draft.body.as_str()].into_iter().chain(without_headings);
    bodies.find_map(|body| unsourced.remove(&one_line(body)))
}
