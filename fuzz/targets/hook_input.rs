//! What a client gives a hook. Whatever files it names, none outside the worktree is taken as one
//! of its own.
#![no_main]

use relayroom_core::files::Checkout;
use relayroom_mcp::machine::clients::{Client, hook::Event};
use std::path::Path;

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").canonicalize().unwrap();
    let mut files = Vec::new();
    for client in Client::ALL.iter().filter(|client| client.has_hooks()) {
        let Ok(input) = client.read_hook(&mut &*json) else { continue };
        if let Event::AfterTool(tool) = input.event {
            files.extend(tool.files(input.folder.as_deref().unwrap_or(&root)));
        }
    }
    for path in files.iter().filter_map(|file| Checkout::new(&root).resolve(file).ok()) {
        assert!(!path.starts_with('/') && !path.contains(char::is_control));
        assert!(path.split('/').all(|step| !matches!(step, "" | "." | ".." | ".git")));
        assert!(root.join(&path).canonicalize().iter().all(|real| real.starts_with(&root)));
    }
});
