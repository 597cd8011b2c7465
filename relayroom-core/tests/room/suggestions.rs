//! Entries that come unasked, on a prompt or a failure.

use crate::scene::*;
use relayroom_core::briefing::BriefingRequest;

const LOCK: &str =
    "prisma migrate ends with \"Timed out trying to acquire a postgres advisory lock\".";
const LOCK_ERROR: &str = "Context: Timed out trying to acquire a postgres advisory lock (72707369)";

/// Gives the entry about the lock.
fn lessons(s: &Scene) -> EntryId {
    s.trusted("Totals are in cents", "Never use floats for money.");
    s.trusted("Tests use the factories", "Seed rows change, and then tests fail with errors.");
    s.trusted("Migrations need DIRECT_URL", LOCK)
}

/// Each entry, and whether it has its body.
fn suggested(s: &Scene, request: SuggestRequest) -> Vec<(EntryId, bool)> {
    let entries = s.web.suggest(request).wait().unwrap().result.entries;
    entries.iter().map(|it| (it.entry.id, !it.entry.body.is_empty())).collect()
}

fn failure(conversation: &str, output: &str) -> SuggestRequest {
    SuggestRequest::for_failure(conversation, "pnpm db:deploy", output)
}

on_every_store!(
    fn a_failure_brings_its_entry_once_in_a_conversation_and_a_retraction_follows(s: &Scene) {
        let lock = lessons(s);
        assert_eq!(suggested(s, failure("a", LOCK_ERROR)), [(lock, true)]);
        assert_eq!(suggested(s, failure("a", LOCK_ERROR)), []);
        assert_eq!(suggested(s, failure("b", LOCK_ERROR)), [(lock, true)]);
        assert_eq!(suggested(s, failure("c", "1 test failed with errors: expected 2, got 3")), []);

        s.owner.retire(vec![lock]).wait()?;
        assert_eq!(s.web.whoami(WhoamiRequest {}).wait()?.retracted[0].id, lock);
    }

    fn an_entry_that_a_prompt_named_still_comes_whole_when_it_explains_a_failure(s: &Scene) {
        let lock = lessons(s);
        let prompt = || SuggestRequest::for_prompt("a", "Is our prisma too old for postgres?");
        assert_eq!(suggested(s, prompt()), [(lock, false)]);
        assert_eq!(suggested(s, prompt()), []);
        assert_eq!(suggested(s, failure("a", LOCK_ERROR)), [(lock, true)]);

        let strong = "prisma migrate hangs on the postgres advisory lock";
        assert_eq!(suggested(s, SuggestRequest::for_prompt("b", strong)), [(lock, true)]);
        for idle in ["", "go on", "Make the footer blue, and keep it that way from now on."] {
            assert_eq!(suggested(s, SuggestRequest::for_prompt("c", idle)), [], "{idle}");
        }
    }

    fn an_entry_that_the_briefing_gave_in_full_does_not_come_again(s: &Scene) {
        let lock = lessons(s);
        s.owner.pin(vec![lock]).wait()?;
        let request = BriefingRequest { conversation: Some("a".into()), ..Default::default() };
        s.web.briefing(request).wait()?;
        assert_eq!(suggested(s, failure("a", LOCK_ERROR)), []);
        assert_eq!(suggested(s, failure("b", LOCK_ERROR)), [(lock, true)]);
    }

    fn a_candidate_that_would_have_answered_rises_unseen_and_no_output_is_stored(s: &Scene) {
        s.trusted("Totals are in cents", "Never use floats for money.");
        let wanted = s.candidate("Migrations need DIRECT_URL", LOCK);
        s.candidate("Newer", "So it would come first.");
        assert_eq!(suggested(s, failure("a", &format!("{LOCK_ERROR} canary"))), []);
        assert_eq!(s.owner.most_wanted(State::Candidate, 1).wait()?[0].id, wanted);
        assert!(!every_row(&*s.store, s.owner.project().id()).concat().contains("canary"));
    }
);

#[test]
fn the_telling_line_is_found_wherever_it_is_in_a_long_output() {
    let s = Scene::in_memory();
    let lock = lessons(&s);
    let noise = |line: fn(usize) -> String| (0..10_000).map(line).collect::<String>();
    let passes = noise(|n| format!("test totals_in_cents_use_no_floats_{n} ... ok\r\n"));
    let retries = noise(|n| format!("ERROR worker {n} lost its peer after {n}ms\n"));
    let outputs = [
        format!("{passes}\u{1b}[31m{LOCK_ERROR}\u{1b}[0m\r\n{passes}"),
        format!("{retries}{LOCK_ERROR}\n{retries}"),
        format!("{0} {LOCK_ERROR} {0}", "한 줄 ".repeat(100_000)),
    ];
    for (n, output) in outputs.iter().enumerate() {
        let request = failure(&n.to_string(), output);
        assert!(json!(request).to_string().len() < 8_000);
        assert_eq!(suggested(&s, request), [(lock, true)], "{n}");
    }
}

#[test]
fn a_request_holds_no_secret() {
    let text = "error: login failed with DB_PASSWORD=hunter2Hunter2!x";
    let requests = [
        SuggestRequest::for_prompt("a", text),
        SuggestRequest::for_failure("a", "curl -u kim:hunter2Hunter2 host", text),
    ];
    for request in requests {
        let sent = json!(request).to_string();
        assert!(sent.contains("login failed"));
        assert!(!sent.contains("hunter2"), "{sent}");
    }
}

#[test]
fn without_a_status_only_output_that_looks_failed_is_matched() {
    let cases = [
        ("pnpm db:deploy", LOCK_ERROR, true),
        ("cargo test", "test result: FAILED. 3 passed; 1 failed", true),
        ("cat notes.md", "cat: notes.md: No such file or directory", true),
        ("cd web && make", "make: *** [all] Error 2", true),
        ("cargo test", "test handles_error ... ok\ntest result: ok. 3 passed; 0 failed", false),
        ("cd web && sed -n 1,9p db.ts", "throw new Error('Timed out')", false),
        ("git log --oneline | head", "1a2b3c4 Fix the failed migration", false),
        ("rg -n 'error|failed' src 2>&1", "src/db.rs:4: // error: the lock failed", false),
    ];
    for (command, output, is_failure) in cases {
        let request = SuggestRequest::for_output("a", command, output);
        assert_eq!(request.is_some(), is_failure, "{command}: {output}");
    }
}
