//! Turns that end badly, and conversations that fork, delegate or forget.

use crate::hooks::waiter;
use crate::sandbox::*;

fn hook(s: &Sandbox, client: &str, event: &str, mut input: Value) -> String {
    input["hook_event_name"] = event.into();
    let output = with_input(&mut s.command(&["hook", client]), input.to_string());
    String::from_utf8(output.stdout).unwrap()
}

fn mail(s: &Sandbox) {
    s.json(&["part", "add", "api"]);
    s.json(&["send", "--part", "api", "--subject", "Hi", "x"]);
}

#[track_caller]
fn assert_woken(s: &Sandbox) {
    let mut waiter = waiter(s, "cli");
    eventually(|| waiter.try_wait().unwrap().is_some());
    assert_eq!(waiter.wait().unwrap().code(), Some(2));
}

#[test]
fn an_api_error_ends_the_turn() {
    let s = Sandbox::new();
    hook(&s, "claude", "UserPromptSubmit", json!({}));
    hook(&s, "claude", "StopFailure", json!({ "error": "server_error" }));
    mail(&s);
    assert_woken(&s);
}

#[test]
fn a_rate_limit_parks_the_part_until_a_turn_goes_through() {
    let s = Sandbox::new();
    let status = || s.json(&["roster"])["parts"][0]["status"].take();
    hook(&s, "claude", "StopFailure", json!({ "error": "rate_limit" }));
    assert_eq!(status(), "parked");
    hook(&s, "claude", "Stop", json!({}));
    assert_eq!(status(), Value::Null);
}

#[test]
fn an_end_of_turn_hook_that_runs_out_of_time_holds_no_wake() {
    let s = Sandbox::new();
    hook(&s, "claude", "UserPromptSubmit", json!({}));
    mail(&s);
    let other = rusqlite::Connection::open(s.db()).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut hurried = s.command(&["hook", "claude"]);
    hurried.env_remove("RELAYROOM_HOOK_SECONDS");
    assert_eq!(with_input(&mut hurried, r#"{"hook_event_name": "Stop"}"#).stdout, b"");
    drop(other);
    assert_woken(&s);
}

#[test]
fn a_wake_whose_claim_got_no_answer_is_still_delivered() {
    use relayroom_core::agent::{CallOptions, Reply, Request};
    use relayroom_core::{Agent, Answer, Call, Code, Error};
    use relayroom_mcp::machine::locate::Options;
    use relayroom_mcp::machine::{client_state::ClientState, clients::Client, waker::Waker};

    struct LosesAnswers(relayroom_core::AgentHandle);

    impl Agent for LosesAnswers {
        fn perform(&self, request: Request, options: CallOptions) -> Call<Answer<Reply>> {
            self.0
                .perform(request, options)
                .and_then(|_| Err(Error::new(Code::Unavailable, "lost")))
        }
    }

    let s = Sandbox::new();
    mail(&s);
    let options = Options { db: Some(s.db().into()), ..Options::default() };
    let location = options.locate_from(s.repo.clone()).unwrap();
    let agent = LosesAnswers(location.project().unwrap().join("main").wait().unwrap());
    let waker = Waker::new(ClientState::of(&location, Client::named("claude").unwrap()));
    waker.claim(&agent).unwrap_err();
    assert_woken(&s);
    let room = rusqlite::Connection::open(s.db()).unwrap();
    let attempts = room.query_row("SELECT attempts FROM wakes", [], |row| row.get::<_, u32>(0));
    assert_eq!(attempts.unwrap(), 1);
}

#[test]
fn gemini_is_briefed_again_by_the_prompt_after_a_compression_or_a_clear() {
    let s = Sandbox::new();
    let is_briefed = || hook(&s, "gemini", "BeforeAgent", json!({})).contains("you are the part");
    hook(&s, "gemini", "PreCompress", json!({ "trigger": "auto" }));
    assert!(!is_briefed());
    for (event, input) in [
        ("PreCompress", json!({ "trigger": "manual" })),
        ("SessionStart", json!({ "source": "clear" })),
    ] {
        hook(&s, "gemini", event, input);
        assert_eq!([is_briefed(), is_briefed()], [true, false], "{event}");
    }
}

#[test]
fn forks_and_sub_agents_count_only_their_own_tokens() {
    let s = Sandbox::new();
    let write = |name: &str, responses: &[u64]| {
        let line = |n: &u64| {
            let message = json!({ "id": format!("msg_{n}"), "usage": { "input_tokens": n } });
            format!("{}\n", json!({ "type": "assistant", "message": message }))
        };
        std::fs::write(s.home.join(name), responses.iter().map(line).collect::<String>()).unwrap();
        s.home.join(name)
    };
    let stop = |path| hook(&s, "claude", "Stop", json!({ "transcript_path": path }));
    stop(write("parent", &[1]));
    let start = json!({ "source": "fork", "transcript_path": write("fork", &[500]) });
    hook(&s, "claude", "SessionStart", start);
    stop(write("fork", &[500, 2]));
    stop(write("fork-written-late", &[1, 4]));
    let end = json!({
        "agent_id": "a",
        "transcript_path": s.home.join("parent"),
        "agent_transcript_path": write("sub-agent", &[1, 8]),
    });
    hook(&s, "claude", "SubagentStop", end.clone());
    hook(&s, "claude", "SubagentStop", end);

    let events = s.owner().events(None, 10).wait().unwrap();
    let turns: Vec<_> = events.iter().flat_map(|it| &it.usage).map(|it| it.input_tokens).collect();
    assert_eq!(turns, [8, 4, 2, 1]);
}

#[test]
fn gemini_gets_its_briefing_and_its_entries_once_more_after_each_compression() {
    let s = Sandbox::new();
    s.write("seed.sql", "one");
    s.fact_in("shop", "seed.sql", "Migrate");
    let mut transcript = String::new();
    let mut turn = |context: u64| {
        let tokens = json!({ "input": context });
        let response = json!({ "type": "gemini", "id": transcript.len(), "tokens": tokens });
        transcript += &format!("{response}\n");
        s.write("../transcript", &transcript);
        let read = json!({ "tool_name": "read_file", "tool_input": { "file_path": "seed.sql" } });
        let is_briefed = hook(&s, "gemini", "BeforeAgent", json!({})).contains("you are the part");
        let is_given = hook(&s, "gemini", "AfterTool", read).contains("about seed.sql");
        hook(&s, "gemini", "AfterAgent", json!({ "transcript_path": s.home.join("transcript") }));
        [is_briefed, is_given]
    };
    assert_eq!([turn(9_000), turn(8_000)], [[false, true], [false; 2]]);
    hook(&s, "gemini", "PreCompress", json!({ "trigger": "manual" }));
    assert_eq!([turn(3_000), turn(9_000)], [[true; 2], [false; 2]]);
    // Only the transcript shows this one.
    turn(3_000);
    assert_eq!([turn(4_000), turn(5_000), turn(6_000)], [[true; 2], [false; 2], [false; 2]]);
}
