//! Fetching the model's files. This is the only code that downloads anything.

use super::SentenceModel;
use super::files::{FILES, Pinned};
use crate::machine::variable;
use relayroom_core::store::ownership;
use relayroom_core::{Code, Error, Result};
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

const HUGGING_FACE: &str = "https://huggingface.co";
const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";

/// How long a server may be silent. A slow download has no limit, as long as it moves.
const PATIENCE: Duration = Duration::from_secs(30);

/// Where the model's files come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// The URL of Hugging Face, or of a mirror.
    Endpoint(String),
    /// A copy of the model's repository, or a folder with just `vocab.txt` and
    /// `model_quantized.onnx`.
    Folder(PathBuf),
}

impl Source {
    /// Hugging Face, or the mirror that `HF_ENDPOINT` names.
    pub fn hugging_face() -> Self {
        Self::Endpoint(variable("HF_ENDPOINT").unwrap_or_else(|| HUGGING_FACE.into()))
    }
}

impl SentenceModel {
    /// Fetches the files, and stores them only if all have their pinned hashes. It blocks, and
    /// tells `progress` of each further count of bytes, up to [`BYTES`](Self::BYTES) in all.
    pub fn install(&self, source: &Source, progress: impl Fn(u64)) -> Result<()> {
        let mut fetched = Vec::new();
        for file in &FILES {
            let content = match source {
                Source::Endpoint(endpoint) => download(endpoint, file, &progress)?,
                Source::Folder(folder) => copy(folder, file, &progress)?,
            };
            fetched.push((file, content));
        }
        self.store(&fetched).map_err(|error| {
            Error::new(Code::Storage, format!("cannot write to {}: {error}", self.folder.display()))
        })
    }

    /// No file takes its name until all are on disk.
    fn store(&self, files: &[(&Pinned, Vec<u8>)]) -> io::Result<()> {
        ownership::create_folders(&self.folder, 0o755)?;
        let mut drafts = Vec::new();
        for (file, content) in files {
            let readable = Permissions::from_mode(0o644);
            let mut draft =
                tempfile::Builder::new().permissions(readable).tempfile_in(&self.folder)?;
            draft.write_all(content)?;
            draft.as_file().sync_data()?;
            ownership::inherit(draft.path());
            drafts.push((file, draft));
        }
        for (file, draft) in drafts {
            draft.persist(file.path_in(&self.folder))?;
        }
        Ok(())
    }
}

fn copy(folder: &Path, file: &Pinned, progress: impl Fn(u64)) -> Result<Vec<u8>> {
    let places = [folder.join(file.published_as), file.path_in(folder)];
    let path = places.iter().find(|path| path.is_file()).ok_or_else(|| {
        let (folder, name) = (folder.display(), file.name);
        let message = format!("there is no {name} in {folder}; it needs a copy of {REPOSITORY}");
        Error::new(Code::NotFound, message)
    })?;
    File::open(path)
        .and_then(|source| file.read(source, progress))
        .map_err(|error| Error::invalid(format!("cannot use {}: {error}", path.display())))
}

fn download(endpoint: &str, file: &Pinned, progress: impl Fn(u64)) -> Result<Vec<u8>> {
    let endpoint = endpoint.trim().trim_end_matches('/');
    let url = format!("{endpoint}/{REPOSITORY}/resolve/main/{}", file.published_as);
    let url =
        url.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
    let url = url.ok_or_else(|| {
        Error::invalid(format!("the endpoint (HF_ENDPOINT) must be a URL such as {HUGGING_FACE}"))
    })?;
    let failed = |cause: String| {
        // The whole URL may hold a mirror's password.
        let host = url.host().unwrap_or_default();
        Error::new(Code::Unavailable, format!("cannot download {} from {host}: {cause}", file.name))
    };
    let http = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .timeout_resolve(Some(PATIENCE))
        .timeout_connect(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .build()
        .new_agent();
    let response = http.get(&url).call().map_err(|error| failed(error.to_string()))?;
    if !response.status().is_success() {
        return Err(failed(format!("it answered {}", response.status())));
    }
    let body = response.into_body().into_reader();
    file.read(body, progress).map_err(|error| failed(error.to_string()))
}
