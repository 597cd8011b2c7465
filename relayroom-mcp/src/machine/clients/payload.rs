//! The JSON that a client passes to a hook. It may hold megabytes of a tool's output, so a field is
//! decoded only when it is asked for.

use crate::json::mend;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

/// Clients cut a tool's output long before this.
const MAX_BYTES: u64 = 64 << 20;
/// As much as a pipe holds.
const CHUNK_BYTES: usize = 64 << 10;

/// A JSON object. A field that has an unexpected type counts as absent.
#[derive(Debug, Default)]
pub(super) struct Object<'a>(BTreeMap<String, &'a RawValue>);

/// Gives `interpret` the object that `input` starts with. A client may leave the stream open.
pub(super) fn read<T>(
    input: &mut dyn Read,
    interpret: impl FnOnce(&Object<'_>) -> serde_json::Result<T>,
) -> serde_json::Result<T> {
    let mut input = BufReader::with_capacity(CHUNK_BYTES, input.take(MAX_BYTES));
    let mut bytes = Vec::new();
    loop {
        let chunk = input.fill_buf().map_err(serde_json::Error::io)?;
        let has_ended = chunk.is_empty();
        let may_be_whole = has_ended || chunk.trim_ascii_end().ends_with(b"}");
        bytes.extend_from_slice(chunk);
        input.consume(CHUNK_BYTES);
        if may_be_whole {
            match Object::parse(&mend(&bytes)) {
                Err(error) if error.is_eof() && !has_ended => {}
                object => return interpret(&object?),
            }
        }
    }
}

impl<'a> Object<'a> {
    fn parse(json: &'a str) -> serde_json::Result<Self> {
        BTreeMap::deserialize(&mut serde_json::Deserializer::from_str(json)).map(Self)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(super) fn is_true(&self, name: &str) -> bool {
        self.json(name) == Some("true")
    }

    pub(super) fn object(&self, name: &str) -> Option<Self> {
        Self::parse(self.json(name).filter(|json| json.starts_with('{'))?).ok()
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        let json = self.json(name).filter(|json| json.starts_with('"'))?;
        serde_json::from_str(json).ok()
    }

    fn json(&self, name: &str) -> Option<&'a str> {
        self.0.get(name).map(|value| value.get())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A stream that a client has left open.
    struct Open;

    impl Read for Open {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            panic!("this read would wait for ever")
        }
    }

    #[test]
    fn an_object_is_read_wherever_it_is_split_without_waiting_for_more() {
        let json = "\u{feff}{\"a\": {}, \"b\": \"}é\\n\"}".as_bytes();
        for split in 0..json.len() {
            let mut input = json[..split].chain(&json[split..]).chain(Open);
            assert_eq!(read(&mut input, |it| Ok(it.text("b"))).unwrap().unwrap(), "}é\n");
        }
    }

    #[test]
    fn a_broken_character_costs_only_itself() {
        let mut json = &b"{\"a\": \"x\\ud83d y\xff \\ud83e\\udd80\"}"[..];
        let text = read(&mut json, |it| Ok(it.text("a"))).unwrap().unwrap();
        assert_eq!(text.replace(char::REPLACEMENT_CHARACTER, ""), "x y 🦀");
    }
}
