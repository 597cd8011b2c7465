//! Finding entries by their meaning, with a stand-in for the model.

use crate::scene::*;
use relayroom_core::{EmbedError, Embedder};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

const TOPICS: [&[&str]; 3] = [&["cents", "pennies"], &["lunch", "meal"], &["queue", "celery"]];

/// A model with a dimension for each topic, and one for none. It lacks Korean.
#[derive(Default)]
pub(crate) struct Topics {
    texts: Mutex<Vec<String>>,
    is_broken: AtomicBool,
}

impl Embedder for Topics {
    fn model(&self) -> Option<&str> {
        Some("topics")
    }

    fn embed(&self, text: &str) -> Result<Option<Vec<f32>>, EmbedError> {
        if self.is_broken.load(SeqCst) {
            return Err("out of memory".into());
        }
        self.texts.lock().unwrap().push(text.into());
        let has = |words: &[&str]| f32::from(words.iter().any(|word| text.contains(word)));
        let mut vector = TOPICS.map(has).to_vec();
        vector.push(f32::from(!vector.contains(&1.0)));
        Ok(text.is_ascii().then_some(vector))
    }
}

fn with_model(s: &Scene) -> Arc<Topics> {
    let model = Arc::new(Topics::default());
    s.room.set_embedder(model.clone());
    model
}

on_every_store!(
    fn an_entry_is_found_by_its_meaning_while_it_is_trusted(s: &Scene) {
        let entry = s.trusted("Totals", "They are in cents.");
        s.trusted("Breaks", "No deploys during lunch.");
        assert_eq!(s.recall("pennies"), []);
        with_model(s);
        assert_eq!(s.recall("pennies"), [entry]);
        assert_eq!(s.recall("zebra"), []);

        s.owner.retire(vec![entry]).wait()?;
        let later = s.trusted("Prices", "They too are in cents.");
        assert_eq!(s.recall("pennies"), [later]);
    }

    fn trusting_embeds_nothing_and_a_candidate_is_never_embedded_for_an_agent(s: &Scene) {
        let model = with_model(s);
        s.candidate("Canary", "The canary counts cents.");
        s.trusted("Breaks", "No deploys during lunch.");
        assert_eq!(s.owner.project().unembedded().wait()?, 1);
        assert!(model.texts.lock().unwrap().is_empty());

        assert_eq!(s.recall("pennies"), []);
        assert_eq!(s.owner.project().unembedded().wait()?, 0);
        assert!(!model.texts.lock().unwrap().concat().contains("canary"));
    }

    fn a_model_never_lowers_an_entry_in_a_language_that_it_lacks(s: &Scene) {
        let korean = s.trusted("celery 작업은 커밋 뒤에", "on_commit 으로 부른다.");
        for n in 0..6 {
            s.trusted(&format!("The queue {n}"), "It is drained at night.");
        }
        with_model(s);
        let found = s.recall("celery");
        assert_eq!((found[0], found.len()), (korean, 5));
    }

    fn a_model_that_fails_leaves_the_words(s: &Scene) {
        let entry = s.trusted("Totals", "They are in cents.");
        let model = with_model(s);
        model.is_broken.store(true, SeqCst);
        assert_eq!(s.recall("cents"), [entry]);
        assert!(s.owner.project().embed(|_, _| {}).wait().is_err());
        model.is_broken.store(false, SeqCst);
        assert_eq!(s.recall("pennies"), [entry]);
    }

    fn review_points_out_the_same_thing_in_other_words(s: &Scene) {
        let trusted = s.trusted("Totals", "They are in cents.");
        let blocked = s.trusted("Breaks", "No deploys during lunch.");
        s.owner.contradict(blocked, "We deploy at noon.").wait()?;
        let [money, food] =
            [s.candidate("Sums", "Count pennies."), s.candidate("Pause", "Wait out the meal.")];
        assert!(s.owner.entry(money).wait()?.similar.is_empty());

        with_model(s);
        assert_eq!(s.owner.entry(money).wait()?.similar[0].id, trusted);
        assert_eq!(s.owner.entry(food).wait()?.resembles[0].0.id, blocked);
    }
);

#[test]
fn a_search_does_not_wait_for_a_large_import_to_be_embedded() -> relayroom_core::Result<()> {
    let s = Scene::in_memory();
    let lines: String = (0..250)
        .map(|n| format!("{}\n", json!({ "title": format!("Rule {n}"), "body": "In cents." })))
        .collect();
    let imported = s.owner.import(Rules::parse(&lines, None)?, || {}).wait()?;
    s.owner.confirm(imported.iter().map(|it| it.id).collect()).wait()?;
    let model = with_model(&s);

    // While this is held the model cannot run, so a search that waited for it would never end.
    let held = model.texts.lock().unwrap();
    assert_eq!(s.recall("cents").len(), 5);
    drop(held);
    while s.owner.project().unembedded().wait()? > 0 {
        std::thread::yield_now();
    }
    assert_eq!(s.recall("pennies").len(), 5);
    Ok(())
}
