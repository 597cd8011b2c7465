//! The wire format.

use crate::base::secret;
use crate::{EntryId, Error, RealWorld, Result, Time, World, limits};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

const CHECK_PASSED: &str = "check_passed";
/// The signature covers it, and a release that knows no failures refuses it.
const CHECK_FAILED: &str = "check_failed";

/// What a CI job needs to attest.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CiCredentials {
    /// The project's id.
    pub project_id: String,
    /// The key's id.
    pub key_id: String,
    /// The key.
    pub secret: String,
}

/// CI's word that a check passed or failed. The signature covers the compact JSON of these
/// fields, in this order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attestation {
    /// The project.
    pub project_id: String,
    /// An entry, or `*` for every entry that was mapped to the check at `issued_at`.
    pub knowledge_id: String,
    /// The CI run.
    pub run_id: String,
    /// The check.
    pub check_name: String,
    /// `check_passed` or `check_failed`.
    pub assertion: String,
    /// The key that signs it.
    pub key_id: String,
    /// When, in RFC 3339.
    pub issued_at: String,
    /// Any text that has not been used before.
    pub nonce: String,
}

/// An attestation with its signature. Its JSON is the file that `ci import` reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signed {
    /// What is attested.
    #[serde(flatten)]
    pub attestation: Attestation,
    /// Its HMAC-SHA256, in hex.
    pub signature: String,
}

impl Attestation {
    /// An attestation issued now, for one entry or for all that are mapped to the check.
    pub fn new(
        credentials: &CiCredentials,
        check: &str,
        run: &str,
        entry: Option<EntryId>,
    ) -> Self {
        Self {
            project_id: credentials.project_id.clone(),
            knowledge_id: entry.map_or("*".into(), |id| id.to_string()),
            run_id: run.into(),
            check_name: check.into(),
            assertion: CHECK_PASSED.into(),
            key_id: credentials.key_id.clone(),
            issued_at: RealWorld.now().to_string(),
            nonce: secret::random_text(&RealWorld),
        }
    }

    /// The same, saying that the check failed. Its entries are disputed until it passes again.
    pub fn failed(self) -> Self {
        Self { assertion: CHECK_FAILED.into(), ..self }
    }

    pub(super) fn has_passed(&self) -> bool {
        self.assertion == CHECK_PASSED
    }

    /// Signs it.
    pub fn sign(self, secret: &str) -> Signed {
        Signed {
            signature: hex::encode(self.mac(secret).finalize().into_bytes()),
            attestation: self,
        }
    }

    fn mac(&self, secret: &str) -> Hmac<Sha256> {
        let mac = Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length");
        mac.chain_update(serde_json::to_vec(self).expect("strings serialise"))
    }

    /// Checks its form, and gives its time.
    pub fn check(&self) -> Result<Time> {
        for (what, text) in
            [("runId", &self.run_id), ("checkName", &self.check_name), ("nonce", &self.nonce)]
        {
            limits::TITLE.check(what, text)?;
            limits::present(what, text)?;
        }
        if ![CHECK_PASSED, CHECK_FAILED].contains(&self.assertion.as_str()) {
            let message = format!("assertion must be {CHECK_PASSED} or {CHECK_FAILED}");
            return Err(Error::invalid(message));
        }
        self.issued_at.parse().map_err(|form| Error::invalid(format!("issuedAt: {form}")))
    }
}

impl Signed {
    pub(super) fn is_by(&self, secret: &str) -> bool {
        hex::decode(self.signature.trim())
            .is_ok_and(|bytes| self.attestation.mac(secret).verify_slice(&bytes).is_ok())
    }
}
