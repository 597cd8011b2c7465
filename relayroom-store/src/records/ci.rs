use crate::{CiKeyId, EntryId, Time};

table! {
    /// A secret with which a project's CI signs attestations.
    CiKey in "ci_keys", wide: false {
        /// Its id.
        id: CiKeyId,
        /// The secret itself, since verifying a signature needs it.
        secret: String,
        /// When it was issued.
        created_at: Time,
        /// When it stops working, once another has replaced it.
        expires_at: Option<Time>,
    }
    KEY(id: CiKeyId);
}

table! {
    /// An owner's word that a CI check tests an entry.
    CheckMapping in "check_map", wide: false {
        /// The check's name.
        check: String,
        /// The entry.
        entry: EntryId,
        /// When it was mapped.
        at: Time,
    }
    KEY(check: String, entry: EntryId);
    BY_ENTRY(entry: EntryId, check: String);
}

table! {
    /// An attestation's nonce, which has been spent.
    Nonce in "nonces", wide: false {
        /// The nonce.
        nonce: String,
        /// When its attestation was issued.
        issued_at: Time,
    }
    KEY(nonce: String);
    BY_AGE(issued_at: Time, nonce: String);
}

table! {
    /// The latest that CI has said of a check.
    CheckReport in "check_reports", wide: false {
        /// The check's name.
        check: String,
        /// The entry that it spoke for, or the id with no bits if it spoke for all of the check's.
        entry: EntryId,
        /// When its attestation was issued.
        issued_at: Time,
        /// Whether the check passed.
        passed: bool,
    }
    KEY(check: String, entry: EntryId);
}
