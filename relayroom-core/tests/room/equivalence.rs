//! Random operations give the same answers on every store.

use crate::scene::*;
use proptest::prelude::*;

const WORDS: [&str; 8] = [
    "order",
    "totals",
    "deploy",
    "cache",
    "getUser",
    "한국어",
    "nul\0",
    "Decision: retry twice on timeouts.",
];

/// Plays operations that follow from the seed alone, and gives every answer.
fn play(s: &Scene, seed: u64) -> Vec<Value> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let reviewer = s.reviewer("kim");
    let agents = [s.main.clone(), s.api.clone(), s.web.clone(), s.owner.as_human()];
    let mut threads = vec![s.ask("First", "x")];
    let mut entries = vec![s.candidate("First", "x")];
    let mut step = || {
        let mut text = || {
            (0..rng.usize(1..4))
                .map(|_| WORDS[rng.usize(..WORDS.len())])
                .collect::<Vec<_>>()
                .join(" ")
        };
        let title = text();
        let body = text();
        let thread = threads[rng.usize(..threads.len())];
        let entry = entries[rng.usize(..entries.len())];
        let request: Request = match rng.u8(..23) {
            0..=2 => SendRequest::new(title, body)
                .to([["main", "api", "web", "human"][rng.usize(..4)]])
                .into(),
            3 => ReplyRequest::new(thread, body).into(),
            4 => ReplyRequest::new(thread, body).done().into(),
            5 => InboxRequest {
                unread_only: Some(rng.bool()),
                limit: Some(rng.u32(1..9)),
                ..InboxRequest::default()
            }
            .into(),
            6 => AckRequest { thread_id: Some(thread), ..AckRequest::default() }.into(),
            7 => ShowRequest::new(thread).into(),
            8 => CloseRequest::new(thread).into(),
            9 => ThreadsRequest { q: rng.bool().then_some(title), ..ThreadsRequest::default() }
                .into(),
            10 => SearchRequest::new(title).into(),
            11 | 12 => LearnRequest::new(Kind::Fact, title, body).into(),
            13 | 14 => RecallRequest::new(title).into(),
            15 => EventRequest::contradicting(entry, &body).into(),
            16 => return json!(s.owner.confirm(vec![entry]).wait()),
            17 => return json!(reviewer.support(vec![entry]).wait()),
            18 => return json!(s.owner.entry(entry).wait()),
            19 => SendRequest::new(title, body).to(["*"]).task().into(),
            20 => NoteRequest::new(body).into(),
            21 => RosterRequest::default().into(),
            _ => return json!(s.pass([MINUTE, DAY * 16][rng.usize(..2)])),
        };
        let answer = agents[rng.usize(..agents.len())].perform(request, CAPPED).wait();
        match answer.as_deref() {
            Ok(Reply::Send(sent)) => threads.push(sent.thread_id),
            Ok(Reply::Learn(learned)) => entries.push(learned.id),
            _ => {}
        }
        json!(answer)
    };
    let mut answers: Vec<_> = (0..300).map(|_| step()).collect();
    assert!(s.owner.project().health().wait().unwrap().iter().all(|check| check.ok));
    answers.push(json!(s.owner.ledger(None).wait()));
    answers
}

fn compare(real: &Scene, seed: u64) -> Result<(), TestCaseError> {
    for (step, (model, real)) in
        play(&Scene::in_memory(), seed).into_iter().zip(play(real, seed)).enumerate()
    {
        prop_assert_eq!(model, real, "step {}", step);
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    #[test]
    fn sqlite_answers_as_the_in_memory_store_does(seed: u64) {
        compare(&Scene::sqlite(), seed)?;
    }

    #[test]
    #[cfg(feature = "postgres")]
    #[ignore = "needs PostgreSQL"]
    fn postgres_answers_as_the_in_memory_store_does(seed: u64) {
        compare(&Scene::postgres(), seed)?;
    }
}
