//! What a client gives a hook. Whatever files it names, none outside the worktree is taken as one of its own.
#![no_main]

use relayroom_core::files::Checkout;
use std::path::Path;

#[allow(dead_code)]
#[path = "../../relayroom-cli/src/hook/input.rs"]
mod input;

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    let Ok(input) = serde_json::from_slice::<input::Input>(json) else { return };
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").canonicalize().unwrap();
    for path in input.files(&root).iter().filter_map(|file| Checkout::new(&root).resolve(file).ok())
    {
        assert!(!path.starts_with('/') && !path.contains(char::is_control));
        assert!(path.split('/').all(|step| !matches!(step, "" | "." | ".." | ".git")));
        assert!(root.join(&path).canonicalize().iter().all(|real| real.starts_with(&root)));
    }
});
