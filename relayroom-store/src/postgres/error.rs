use crate::StoreError;
use std::error::Error;
use tokio_postgres::error::{Severity, SqlState};

/// Not a `From`, which would make the driver part of this crate's interface.
pub(super) fn translate(error: tokio_postgres::Error) -> StoreError {
    let Some(refusal) = error.as_db_error() else {
        let cause = error.source().map(|cause| format!(": {cause}")).unwrap_or_default();
        let is_network = error
            .source()
            .and_then(|cause| cause.downcast_ref::<std::io::Error>())
            .is_some_and(|cause| cause.kind() != std::io::ErrorKind::InvalidData);
        let kind = if error.is_closed() || is_network {
            StoreError::Unreachable
        } else {
            StoreError::Unavailable
        };
        return kind(format!("{error}{cause}"));
    };
    // The refusal's detail may quote a row, so only its first line is passed on.
    let message = refusal.message().to_owned();
    match *refusal.code() {
        SqlState::LOCK_NOT_AVAILABLE | SqlState::T_R_DEADLOCK_DETECTED => StoreError::Busy,
        SqlState::DISK_FULL => StoreError::Full,
        SqlState::UNDEFINED_TABLE
        | SqlState::UNDEFINED_COLUMN
        | SqlState::DATA_CORRUPTED
        | SqlState::INDEX_CORRUPTED => StoreError::Damaged(message),
        SqlState::INVALID_PASSWORD
        | SqlState::INVALID_AUTHORIZATION_SPECIFICATION
        | SqlState::INVALID_CATALOG_NAME
        | SqlState::INSUFFICIENT_PRIVILEGE => StoreError::Unavailable(message),
        _ if refusal.parsed_severity() == Some(Severity::Error) => StoreError::Unavailable(message),
        _ => StoreError::Unreachable(message),
    }
}

pub(super) fn silence() -> StoreError {
    StoreError::Unreachable("it does not answer".into())
}
