//! A member's key comes from a hidden prompt or a file, never from an argument or the environment,
//! which agents inherit.

use crate::failure::cannot;
use relayroom_core::{Code, Error, Result};
use std::io::{self, BufRead, IsTerminal};
use std::{fs::File, path::Path};

const MAX_KEY_FILE_BYTES: u64 = 4096;

pub(crate) fn read(file: Option<&Path>) -> Result<String> {
    match file {
        Some(dash) if dash == "-" => {
            first_line(io::stdin().lock()).map_err(cannot("read a key from", "standard input"))
        }
        Some(file) => File::open(file)
            .map(io::BufReader::new)
            .and_then(first_line)
            .map_err(cannot("read a key from", file)),
        None if can_prompt() => rpassword::prompt_password("Member's key: ")
            .map_err(cannot("read a key from", "the terminal")),
        None => Err(Error::new(
            Code::Unauthorized,
            "this needs a member's key, typed on a terminal or read from --key-file; an agent \
             should ask a person, with mail to \"human\"",
        )),
    }
}

pub(crate) fn can_prompt() -> bool {
    io::stdin().is_terminal()
}

/// Password managers print other fields after the first line.
fn first_line(input: impl BufRead) -> io::Result<String> {
    for line in input.take(MAX_KEY_FILE_BYTES).lines() {
        match line?.trim_start_matches('\u{feff}').trim() {
            "" => {}
            key => return Ok(key.to_owned()),
        }
    }
    Err(io::Error::other("it is empty"))
}
