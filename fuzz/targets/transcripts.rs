//! A client's transcript. Lines that are written twice are counted once.
#![no_main]

use relayroom_mcp::machine::clients::{Client, transcript};

libfuzzer_sys::fuzz_target!(|lines: &[u8]| {
    let twice = [lines, b"\n", lines].concat();
    for &client in Client::ALL {
        assert_eq!(
            transcript::totals(client, lines).ok(),
            transcript::totals(client, &*twice).ok()
        );
    }
});
