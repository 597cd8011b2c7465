//! The model's files, and whether a folder holds them.

use super::SentenceModel;
use relayroom_core::{Code, Error, Result};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

/// One file of the model, exactly as this release expects it.
pub(super) struct Pinned {
    pub(super) name: &'static str,
    /// Its path in the model's repository.
    pub(super) published_as: &'static str,
    bytes: u64,
    sha256: &'static str,
}

pub(super) const VOCABULARY: Pinned = Pinned {
    name: "vocab.txt",
    published_as: "vocab.txt",
    bytes: 231_508,
    sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
};

pub(super) const WEIGHTS: Pinned = Pinned {
    name: "model_quantized.onnx",
    published_as: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

pub(super) const FILES: [Pinned; 2] = [VOCABULARY, WEIGHTS];

impl Pinned {
    pub(super) fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join(self.name)
    }

    /// Reads this file from `source`, and fails if that holds anything else. `progress` is told of
    /// each further count of bytes.
    pub(super) fn read(&self, source: impl Read, progress: impl Fn(u64)) -> io::Result<Vec<u8>> {
        const STEP: u64 = 64 * 1024;
        // One byte past the size, so that endless input is refused and not collected.
        let mut source = source.take(self.bytes + 1);
        let mut content = Vec::new();
        while let count @ 1.. = source.by_ref().take(STEP).read_to_end(&mut content)? {
            progress(count as u64);
        }
        let (found, expected) = (content.len() as u64, self.bytes);
        let fault = if found < expected {
            format!("it ends after {found} of {expected} bytes")
        } else if found > expected {
            format!("it is longer than the expected {expected} bytes")
        } else if hex::encode(Sha256::digest(&content)) != self.sha256 {
            format!("its SHA-256 is not the expected {}", self.sha256)
        } else {
            return Ok(content);
        };
        Err(io::Error::new(ErrorKind::InvalidData, fault))
    }
}

/// What a model's folder holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// None of its files.
    Absent,
    /// All of them, with the right hashes.
    Installed,
    /// Something else, as the text says. Installing it again mends that.
    Damaged(String),
}

impl SentenceModel {
    /// The size of its files together.
    pub const BYTES: u64 = VOCABULARY.bytes + WEIGHTS.bytes;

    /// Reads the files, and checks their hashes.
    pub fn status(&self) -> Status {
        if !FILES.iter().any(|file| file.path_in(&self.folder).exists()) {
            return Status::Absent;
        }
        for file in FILES {
            let source = File::open(file.path_in(&self.folder));
            if let Err(error) = source.and_then(|source| file.read(source, |_| {})) {
                return Status::Damaged(format!("{}: {error}", file.name));
            }
        }
        Status::Installed
    }

    /// Goes by the sizes alone, since every search asks.
    pub(super) fn looks_installed(&self) -> bool {
        let is_whole = |file: &Pinned| {
            file.path_in(&self.folder).metadata().is_ok_and(|found| found.len() == file.bytes)
        };
        FILES.iter().all(is_whole)
    }

    /// Deletes its files, and says whether there were any. Rooms keep their vectors.
    pub fn remove(&self) -> Result<bool> {
        let mut removed = false;
        for path in FILES.map(|file| file.path_in(&self.folder)) {
            match fs::remove_file(&path) {
                Ok(()) => removed = true,
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => {
                    let message = format!("cannot delete {}: {error}", path.display());
                    return Err(Error::new(Code::Storage, message));
                }
            }
        }
        if let Err(error) = fs::remove_dir(&self.folder) {
            tracing::debug!(%error, "the model's folder was not deleted");
        }
        Ok(removed)
    }
}
