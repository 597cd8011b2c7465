//! An attestation's file. Without the secret it is refused; with it, CI never promotes alone and
//! is never heard twice.
#![no_main]

use relayroom_core::ci::{Attestation, Signed};
use relayroom_core::knowledge::RecallRequest;
use relayroom_core::{Agent, EntryId};
use relayroom_fuzz::{Scene, accepted};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(forged) = serde_json::from_slice::<Signed>(file) else { return };
    let Scene { room, owner, web, trusted, .. } = Scene::new().unwrap();
    let key = owner.issue_ci_key().wait().unwrap();
    owner.map_check("unit", vec![trusted, EntryId::new(2, 0)]).wait().unwrap();
    assert!(accepted(room.ci().import(forged.clone()).wait()).is_none());

    let ours = Attestation { project_id: key.project_id, key_id: key.key_id, ..forged.attestation };
    let forged = Signed { attestation: ours.clone(), signature: forged.signature };
    assert!(accepted(room.ci().import(forged).wait()).is_none());

    let signed = ours.sign(&key.secret);
    accepted(room.ci().import(signed.clone()).wait());
    assert!(accepted(room.ci().attest(signed).wait()).is_none());
    assert_eq!(web.recall(RecallRequest::default()).wait().unwrap().entries.len(), 1);
});
