//! The expected numbers come from Python's `tokenizers` and `onnxruntime`.

use super::*;

/// The model that `.ci/run` has downloaded.
fn real_model() -> SentenceModel {
    let folder = std::env::var_os("RELAYROOM_TEST_MODEL");
    SentenceModel::in_folder(folder.expect("RELAYROOM_TEST_MODEL names the model's folder"))
}

fn real_vocabulary() -> Vocabulary {
    let file = files::VOCABULARY.path_in(real_model().folder());
    Vocabulary::parse(&fs::read_to_string(file).unwrap()).unwrap()
}

#[test]
fn a_model_that_is_not_installed_has_no_name() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(SentenceModel::in_folder(folder.path()).model(), None);
}

#[test]
#[ignore = "needs the sentence model"]
fn tokens_are_those_of_the_reference() {
    let vocabulary = real_vocabulary();
    let cases: [(&str, &[i32]); 4] = [
        ("Totals are in cents.", &[101, 21948, 2024, 1999, 16653, 1012, 102]),
        (
            "getUserById() failed: ECONNREFUSED",
            &[
                101, 2131, 20330, 3762, 3593, 1006, 1007, 3478, 1024, 17338, 10695, 2890, 25608,
                2098, 102,
            ],
        ),
        (
            "Café naïve — “İstanbul” 锁a 🙂 x🙂",
            &[101, 7668, 15743, 1517, 1523, 9960, 1524, 100, 1037, 100, 100, 102],
        ),
        (
            "a\u{200b}b\0c\r\nd\u{a0}e $5^2 €3 ΟΔΟΣ",
            &[
                101, 5925, 1040, 1041, 1002, 1019, 1034, 1016, 1574, 2509, 1169, 29722, 29730,
                29733, 102,
            ],
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(vocabulary.tokens(text), expected, "{text}");
    }
    let long = vocabulary.tokens(&"cents ".repeat(500));
    assert_eq!((long.len(), long[126], long[127]), (128, 16653, 102));
}

#[test]
#[ignore = "needs the sentence model"]
fn a_vector_is_that_of_the_reference() {
    let vector = real_model().embed("Totals are in cents.").unwrap().unwrap();
    let expected = [0.161, 0.049, -0.186, 0.055, -0.211, -0.218, 0.215, 0.358];
    assert_eq!(vector.len(), 384);
    for (found, expected) in vector.iter().zip(expected) {
        // Runtimes round the quantized layers differently.
        assert!((found - expected).abs() < 0.06, "{:?}", &vector[..8]);
    }
}

#[test]
#[ignore = "needs the sentence model"]
fn only_english_gets_a_vector() {
    for text in [
        "",
        "12345 ?!",
        "celery task on_commit 호출",
        "миграции нельзя править после merge",
        "Los importes se guardan en céntimos",
        "Migrationen nach dem Merge nie ändern",
        "Ne jamais modifier une migration fusionnée",
    ] {
        assert_eq!(real_model().embed(text).unwrap(), None, "{text}");
    }
    let vocabulary = real_vocabulary();
    for text in [
        "pnpm redis timezone webhook kubectl",
        "de-duplicate os.path en_US",
        "ls -la /tmp",
        "José's café page is blank",
        "npm ERR! code ERESOLVE\nnpm ERR! at Object.<anonymous> (src/a.ts:3:9)",
        "The label 注文 is cut off in the cart",
    ] {
        assert!(language::is_in_latin_script(text), "{text}");
        assert!(!language::is_foreign(text, |word| vocabulary.has(word)), "{text}");
    }
}
