//! Lines of a tool's name and its arguments. Each result is JSON within the cap, and shows no
//! candidate.
#![no_main]

use relayroom_fuzz::{CANARY, Scene, accepted};
use relayroom_mcp::tools;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let parse = |line: &str| {
        let (name, arguments) = line.split_once(' ')?;
        Some((tools::find(name)?, serde_json::from_str(arguments).ok()?))
    };
    let mut scene = None;
    for (tool, arguments) in input.lines().filter_map(parse) {
        let Ok((mut request, _)) = tool.request(Clone::clone(&arguments)) else { continue };
        if request.wait_seconds_mut().is_some() {
            continue;
        }
        let Scene { web, .. } = scene.get_or_insert_with(|| Scene::new().unwrap());
        if let Some(result) = accepted(tool.call(web, arguments).wait()) {
            assert!(result.len() <= tools::MAX_RESULT_BYTES);
            assert!(serde_json::from_str::<serde_json::Value>(&result).unwrap().is_object());
            assert!(!result.contains(CANARY) || input.contains(CANARY));
        }
    }
});
