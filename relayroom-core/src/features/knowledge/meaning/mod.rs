//! How close each trusted entry is to a text in meaning.
//!
//! Trusting an entry embeds nothing, so no write waits for the model. Whoever next needs the
//! vectors makes those that are missing, outside any transaction.

mod stored;
mod vector;

pub(super) use stored::{forget, text_of};

use crate::base::{Storage, View};
use crate::{Code, Embedder, Error, ProjectId, Result};
use parking_lot::Mutex;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use stored::Vectors;
use vector::Vector;
use xxhash_rust::xxh3::xxh3_64;

/// A search waits for up to this many new entries to be embedded. More are left to a thread.
const MAX_AWAITED: usize = 100;
/// So many vectors are stored in one transaction.
const BATCH: usize = 100;

/// The cosine between a text and each trusted entry that the model can judge, by entry number.
#[derive(Default)]
pub(crate) struct Closeness(Vec<(u32, f32)>);

impl Closeness {
    pub(super) fn of(&self, entry: u32) -> Option<f32> {
        let at = self.0.binary_search_by_key(&entry, |&(number, _)| number).ok()?;
        Some(self.0[at].1)
    }

    pub(super) fn all(&self) -> &[(u32, f32)] {
        &self.0
    }
}

/// A sentence model at work on a room.
pub(crate) struct Meanings {
    storage: Storage,
    embedder: Box<dyn Embedder>,
    cache: Mutex<HashMap<ProjectId, Arc<Vectors>>>,
    /// The projects for which a thread is embedding.
    catching_up: Mutex<HashSet<ProjectId>>,
}

impl Meanings {
    pub(crate) fn new(storage: Storage, embedder: Box<dyn Embedder>) -> Self {
        Self { storage, embedder, cache: Mutex::default(), catching_up: Mutex::default() }
    }

    /// It is empty if the model is absent, fails, or cannot judge the text.
    pub(crate) fn closeness(self: &Arc<Self>, project: ProjectId, text: &str) -> Closeness {
        self.measure(project, text).unwrap_or_else(|error| {
            tracing::debug!(%error, "entries are ranked by their words alone");
            Closeness::default()
        })
    }

    /// The cosine between a text and each of the others that the model can judge.
    pub(crate) fn compare<K>(&self, text: &str, others: Vec<(K, String)>) -> Vec<(K, f32)> {
        if others.is_empty() || self.model().is_none() {
            return Vec::new();
        }
        let embed = |text: &str| {
            self.embed(text).unwrap_or_else(|error| {
                tracing::debug!(%error, "texts are compared by their words alone");
                None
            })
        };
        let Some(own) = embed(text) else { return Vec::new() };
        others
            .into_iter()
            .filter_map(|(key, text)| Some((key, embed(&text)?.cosine(&own))))
            .collect()
    }

    fn measure(self: &Arc<Self>, project: ProjectId, text: &str) -> Result<Closeness> {
        let Some(model) = self.model() else { return Ok(Closeness::default()) };
        let vectors = self.vectors_for_search(project, model)?;
        // With nothing to compare, the model need not even be loaded.
        if vectors.entries.iter().all(|(_, vector)| vector.is_none()) {
            return Ok(Closeness::default());
        }
        let Some(query) = self.embed(text)? else { return Ok(Closeness::default()) };
        let cosines = vectors
            .entries
            .iter()
            .filter_map(|(entry, vector)| Some((entry.number(), vector.as_ref()?.cosine(&query))));
        Ok(Closeness(cosines.collect()))
    }

    fn vectors_for_search(
        self: &Arc<Self>,
        project: ProjectId,
        model: i64,
    ) -> Result<Arc<Vectors>> {
        let look = || self.storage.view(project, |view| self.vectors(view, model));
        match look()? {
            (vectors, 0) => Ok(vectors),
            (_, ..=MAX_AWAITED) => {
                if let Err(error) = self.catch_up(project, &|_, _| {}) {
                    tracing::debug!(%error, "new entries were not embedded");
                }
                Ok(look()?.0)
            }
            (vectors, _) => {
                self.catch_up_in_background(project);
                Ok(vectors)
            }
        }
    }

    /// The stored vectors, and how many are missing.
    fn vectors(&self, view: &View<'_>, model: i64) -> Result<(Arc<Vectors>, usize)> {
        let tallies = view.stored_tallies()?;
        let cached = self.cache.lock().get(&view.project()).cloned();
        let vectors = match cached {
            Some(cached) if cached.model == model && cached.stamp == tallies.meanings_stamp => {
                cached
            }
            _ => {
                let loaded = Arc::new(Vectors::load(view, model)?);
                self.cache.lock().insert(view.project(), loaded.clone());
                loaded
            }
        };
        let missing = (tallies.states.trusted as usize).saturating_sub(vectors.entries.len());
        Ok((vectors, missing))
    }

    /// How many trusted entries wait for the model. With no model, none do.
    pub(crate) fn waiting(&self, project: ProjectId) -> Result<usize> {
        let Some(model) = self.model() else { return Ok(0) };
        Ok(self.storage.view(project, |view| self.vectors(view, model))?.1)
    }

    /// Embeds every trusted entry that waits, and reports how many are done, of how many.
    pub(crate) fn catch_up(
        &self,
        project: ProjectId,
        progress: &dyn Fn(usize, usize),
    ) -> Result<usize> {
        let Some(model) = self.model() else { return Ok(0) };
        let missing =
            self.storage.view(project, |view| self.vectors(view, model)?.0.missing(view))?;
        let mut done = 0;
        for batch in missing.chunks(BATCH) {
            let mut embedded = Vec::new();
            for entry in batch {
                embedded.push((entry, self.embed(&entry.1)?));
                done += 1;
                progress(done, missing.len());
            }
            self.storage.change(project, |change| stored::store(change, model, &embedded))?;
        }
        Ok(done)
    }

    fn catch_up_in_background(self: &Arc<Self>, project: ProjectId) {
        if !self.catching_up.lock().insert(project) {
            return;
        }
        let meanings = self.clone();
        let work = blocking::unblock(move || {
            if let Err(error) = meanings.catch_up(project, &|_, _| {}) {
                tracing::debug!(%error, "new entries were not embedded");
            }
            meanings.catching_up.lock().remove(&project);
        });
        work.detach();
    }

    fn model(&self) -> Option<i64> {
        self.embedder.model().map(|name| xxh3_64(name.as_bytes()).cast_signed())
    }

    fn embed(&self, text: &str) -> Result<Option<Vector>> {
        match self.embedder.embed(text) {
            Ok(parts) => Ok(parts.and_then(|parts| Vector::quantized(&parts))),
            Err(error) => {
                Err(Error::new(Code::Unavailable, format!("the sentence model failed: {error}")))
            }
        }
    }
}
