use crate::Call;
use crate::features::ci::{self, Attested, Signed};
use crate::handles::room::Room;

/// Takes signed attestations for any project of a room. The signature is the only authority.
#[derive(Clone, Debug)]
pub struct CiHandle(Room);

impl Room {
    /// The handle through which CI speaks.
    pub fn ci(&self) -> CiHandle {
        CiHandle(self.clone())
    }
}

impl CiHandle {
    /// Takes an attestation that was issued within five minutes of now.
    pub fn attest(&self, signed: Signed) -> Call<Attested> {
        self.0.call(move |room| ci::accept(room.storage(), &signed, ci::CLOCK_TOLERANCE))
    }

    /// Takes an attestation from a file, up to seven days old.
    pub fn import(&self, signed: Signed) -> Call<Attested> {
        self.0.call(move |room| ci::accept(room.storage(), &signed, ci::IMPORT_AGE))
    }
}
