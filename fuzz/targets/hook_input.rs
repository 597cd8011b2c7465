//! What a client gives a hook. Whatever files it names, none outside the worktree is taken as one
//! of its own. Any prompt or output can be reduced to a request for suggestions.
#![no_main]

use relayroom_core::{files::Checkout, knowledge::SuggestRequest};
use relayroom_mcp::machine::clients::Client;
use relayroom_mcp::machine::clients::hook::{Ending, Event, ToolAction};
use std::path::Path;

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").canonicalize().unwrap();
    let mut files = Vec::new();
    for client in Client::ALL.iter().filter(|client| client.has_hooks()) {
        let Ok(input) = client.read_hook(&mut &*json) else { continue };
        if let Event::Prompt(Some(prompt)) = &input.event {
            SuggestRequest::for_prompt("", prompt);
        }
        if let Event::AfterTool(tool) = input.event {
            files.extend(tool.files(input.folder.as_deref().unwrap_or(&root)));
            if let ToolAction::Command(command, Ending::Failed(output) | Ending::Unknown(output)) =
                tool.action
            {
                SuggestRequest::for_output("", &command, &output);
            }
        }
    }
    for path in files.iter().filter_map(|file| Checkout::new(&root).resolve(file).ok()) {
        assert!(!path.starts_with('/') && !path.contains(char::is_control));
        assert!(path.split('/').all(|step| !matches!(step, "" | "." | ".." | ".git")));
        assert!(root.join(&path).canonicalize().iter().all(|real| real.starts_with(&root)));
    }
});
