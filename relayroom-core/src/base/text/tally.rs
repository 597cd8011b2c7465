//! Adding up each document's matches, one word of the query after another.

use super::hit::Hit;

/// It has a cell for every document number, so postings need no sorting or merging.
#[derive(Default)]
pub(super) struct Tally {
    cells: Vec<Cell>,
    /// Counts the words so far.
    word: u16,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    score: f32,
    evidence: u8,
    /// The latest word that matched, and what it has added.
    word: u16,
    word_score: f32,
    word_evidence: u8,
    passage: u16,
    passage_score: f32,
}

impl Tally {
    pub(super) fn next_word(&mut self) {
        self.word += 1;
    }

    /// Of a word's matches in one document, only the best counts.
    pub(super) fn add(&mut self, hit: Hit) {
        let at = hit.document as usize;
        if at >= self.cells.len() {
            self.cells.resize(at + 1, Cell::default());
        }
        let cell = &mut self.cells[at];
        if cell.word != self.word {
            cell.score += cell.word_score;
            cell.evidence = cell.evidence.saturating_add(cell.word_evidence);
            *cell = Cell { word: self.word, word_score: 0.0, word_evidence: 0, ..*cell };
        }
        cell.word_score = cell.word_score.max(hit.score);
        cell.word_evidence = cell.word_evidence.max(hit.evidence);
        // The earlier of two equal passages wins, in whichever order they come.
        let passage = hit.passage as u16;
        if (hit.score, cell.passage) > (cell.passage_score, passage) {
            cell.passage = passage;
            cell.passage_score = hit.score;
        }
    }

    /// In the order of their numbers.
    pub(super) fn hits(self) -> Vec<Hit> {
        let matched = (0..).zip(self.cells).filter(|(_, cell)| cell.word > 0);
        let hit = |(document, cell): (u32, Cell)| Hit {
            score: cell.score + cell.word_score,
            document,
            passage: cell.passage.into(),
            evidence: cell.evidence.saturating_add(cell.word_evidence),
        };
        matched.map(hit).collect()
    }
}
