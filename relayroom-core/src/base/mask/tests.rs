//! The samples are model-written, one to a line. `«»` marks what must be masked, and a line with no
//! mark must stay as it is. `⏎` is a line break, and `¦` hides a token from secret scanners.

use super::*;
use proptest::{prelude::*, sample::Index};

const SAMPLES: [&str; 4] = [
    include_str!("samples/reported.txt"),
    include_str!("samples/first.txt"),
    include_str!("samples/second.txt"),
    include_str!("samples/third.txt"),
];

/// Each sample's text, and that text as it should be masked.
fn samples() -> impl Iterator<Item = (String, String)> {
    SAMPLES.iter().flat_map(|file| file.lines()).map(|line| {
        let line = line.replace('¦', "").replace('⏎', "\n");
        let pieces = line.split(['«', '»']).enumerate();
        let masked = pieces.map(|(at, piece)| if at % 2 == 1 { MASK } else { piece }).collect();
        (line.replace(['«', '»'], ""), masked)
    })
}

#[test]
fn secrets_are_masked_whole_and_their_look_alikes_are_left_alone() {
    for (before, after) in [("", ""), ("Note\n", "\nMore."), ("\u{feff}", "\r\nMore.\r\n")] {
        let framed = |text| format!("{before}{text}{after}");
        let wrong: Vec<_> = samples()
            .map(|(text, masked)| (mask(&framed(text)).into_owned(), framed(masked)))
            .filter(|(got, wanted)| got != wanted)
            .collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

#[test]
fn a_secret_of_any_length_is_masked_whole() {
    let secret = "aB3x".repeat(1000);
    for frame in ["token=X next", "\"password\": \"X\", next", "Authorization: Bearer X"] {
        assert_eq!(mask(&frame.replace('X', &secret)), frame.replace('X', MASK));
    }
}

#[test]
fn only_the_values_that_are_kept_stay_readable() {
    let text = "password: demo1234\nDB_PASS=hunter22";
    assert_eq!(secrets(text), ["demo1234", "hunter22"]);
    assert_eq!(mask_unless(text, |it| it == "demo1234"), "password: demo1234\nDB_PASS=[redacted]");
}

proptest! {
    #[test]
    fn masking_pieces_of_samples_twice_changes_nothing_more(
        pieces in prop::collection::vec((any::<Index>(), 0..30usize, 1..80usize), 1..8)
    ) {
        let samples: Vec<_> = samples().map(|(text, _)| text).collect();
        let text: String = pieces
            .iter()
            .flat_map(|(sample, skip, take)| sample.get(&samples).chars().skip(*skip).take(*take))
            .collect();
        let once = mask(&text);
        prop_assert_eq!(mask(&once), once.as_ref());
    }
}
