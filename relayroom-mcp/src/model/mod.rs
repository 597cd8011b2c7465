//! A small sentence model, with which a room finds entries by their meaning too.
//!
//! It is all-MiniLM-L6-v2, which knows English only. It runs in this process, on one thread.
//!
//! ```no_run
//! use relayroom_core::Room;
//! use relayroom_mcp::model::{SentenceModel, Source};
//!
//! let model = SentenceModel::in_folder("models/sentences");
//! model.install(&Source::hugging_face(), |_bytes| {})?;
//! Room::in_memory().set_embedder(model);
//! # Ok::<(), relayroom_core::Error>(())
//! ```

mod files;
mod install;
mod language;
mod network;
mod word_pieces;

pub use files::Status;
pub use install::Source;

use network::Network;
use parking_lot::Mutex;
use relayroom_core::{EmbedError, Embedder};
use std::path::{Path, PathBuf};
use std::{fs, sync::Arc};
use word_pieces::Vocabulary;

/// Vectors are stored under this. Raise its number if the files, the tokens or the pooling change.
const VECTORS_NAME: &str = "all-MiniLM-L6-v2/1";

/// No more of a text is looked at. The model's 128 tokens are about a quarter of this.
const MAX_TEXT_BYTES: usize = 2048;

/// The model in one folder. While it is not installed there, a room goes by words alone.
///
/// Nothing is read until the first text is embedded, and only [`install`](Self::install) downloads.
pub struct SentenceModel {
    folder: PathBuf,
    vocabulary: Lazy<Vocabulary>,
    network: Lazy<Network>,
}

impl SentenceModel {
    /// The model's name, for people.
    pub const NAME: &str = "all-MiniLM-L6-v2";

    /// The model that is, or will be, installed in this folder.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), vocabulary: Lazy::new(), network: Lazy::new() }
    }

    /// The model that RelayRoom's own programs use, under `$XDG_DATA_HOME` or `~/.local/share`.
    /// It is `None` for a user with neither.
    pub fn of_user() -> Option<Self> {
        let data = crate::machine::user_folder("XDG_DATA_HOME", ".local/share")?;
        Some(Self::in_folder(data.join("models").join(Self::NAME)))
    }

    /// Where its files are kept.
    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

impl Embedder for SentenceModel {
    fn model(&self) -> Option<&str> {
        if self.looks_installed() {
            return Some(VECTORS_NAME);
        }
        self.vocabulary.unload();
        self.network.unload();
        None
    }

    fn embed(&self, text: &str) -> Result<Option<Vec<f32>>, EmbedError> {
        let text = text.trim_start();
        let text = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
        if !language::is_in_latin_script(text) {
            return Ok(None);
        }
        let vocabulary = self.vocabulary.get_or_load(|| {
            Vocabulary::parse(&fs::read_to_string(files::VOCABULARY.path_in(&self.folder))?)
        })?;
        if language::is_foreign(text, |word| vocabulary.has(word)) {
            return Ok(None);
        }
        let network =
            self.network.get_or_load(|| Network::load(&files::WEIGHTS.path_in(&self.folder)))?;
        network.embed(&vocabulary.tokens(text)).map(Some)
    }
}

/// A value that is loaded when it is first needed. A load that fails is tried again the next time.
struct Lazy<T>(Mutex<Option<Arc<T>>>);

impl<T> Lazy<T> {
    fn new() -> Self {
        Self(Mutex::new(None))
    }

    fn get_or_load<E>(&self, load: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        let mut slot = self.0.lock();
        match &*slot {
            Some(value) => Ok(value.clone()),
            None => Ok(slot.insert(Arc::new(load()?)).clone()),
        }
    }

    fn unload(&self) {
        *self.0.lock() = None;
    }
}

#[cfg(test)]
mod tests;
