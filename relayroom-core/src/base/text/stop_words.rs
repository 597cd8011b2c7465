/// Whether a lower-case English word says nothing about a text's subject.
#[rustfmt::skip]
pub(super) fn is_stop_word(word: &str) -> bool {
    matches!(word,
        "a" | "about" | "again" | "all" | "also" | "am" | "an" | "and" | "any" | "are" | "aren"
        | "as" | "at" | "be" | "because" | "been" | "being" | "both" | "but" | "by" | "can"
        | "could" | "couldn" | "did" | "didn" | "do" | "does" | "doesn" | "doing" | "don" | "each"
        | "for" | "from" | "had" | "has" | "hasn" | "have" | "haven" | "having" | "he" | "her"
        | "here" | "him" | "his" | "how" | "i" | "if" | "in" | "into" | "is" | "isn" | "it" | "its"
        | "just" | "many" | "may" | "me" | "might" | "more" | "most" | "much" | "must" | "my" | "no"
        | "nor" | "not" | "of" | "on" | "onto" | "or" | "other" | "our" | "please" | "shall" | "she"
        | "should" | "shouldn" | "so" | "some" | "such" | "than" | "that" | "the" | "their" | "them"
        | "then" | "there" | "these" | "they" | "this" | "those" | "to" | "too" | "us" | "very"
        | "was" | "wasn" | "we" | "were" | "what" | "when" | "where" | "which" | "while" | "who"
        | "whom" | "whose" | "why" | "will" | "with" | "won" | "would" | "wouldn" | "you" | "your"
    )
}
