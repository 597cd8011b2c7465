//! Long-tailed text: 20,000 pronounceable words, each as frequent as one over its rank.

const VOCABULARY: f64 = 20_000.0;

pub(crate) fn text(words: usize) -> String {
    let mut text = String::with_capacity(words * 6);
    for _ in 0..words {
        let mut rank = VOCABULARY.powf(fastrand::f64()) as usize;
        while rank > 0 {
            text.extend([b"bdfgklmnprstvz"[rank % 14], b"aeiou"[rank / 14 % 5]].map(char::from));
            rank /= 70;
        }
        text.push_str("x ");
    }
    text.pop();
    text
}
