//! Tests against other people's programs. `tests/clients/install` fetches them.

use crate::sandbox::*;
use std::path::{Path, PathBuf};

pub(crate) fn clients_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients")
}

pub(crate) fn succeeds(command: &mut std::process::Command) {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{}\n{stdout}\n{stderr}", output.status);
}

/// Runs a scenario where the real clients have only loopback, and a scripted model on it.
fn offline(scenario: &str) {
    let s = Sandbox::without_room();
    let mut command = s.program("bash");
    command.arg(clients_folder().join("offline")).arg(s.home.join("run")).arg(scenario);
    succeeds(command.env("BIN", Path::new(BINARY).parent().unwrap()));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn the_official_sdk_does_the_main_job_over_stdio() {
    let s = Sandbox::new();
    succeeds(
        s.program("node")
            .arg(clients_folder().join("main-job.mjs"))
            .arg(s.worktree("api"))
            .arg(s.worktree("web")),
    );
}

#[test]
#[ignore = "needs tests/clients/install, and root for namespaces"]
fn headless_clients_are_briefed_send_and_have_their_tokens_counted() {
    offline("headless");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn the_official_sdk_does_the_main_job_over_http() {
    let s = Sandbox::new();
    let tokens = ["api", "web"].map(|part| s.token(part));
    let hub = s.serve();
    succeeds(
        s.program("node")
            .arg(clients_folder().join("main-job.mjs"))
            .args(tokens)
            .env("HUB", &hub.url),
    );
}

#[test]
#[ignore = "needs tests/clients/install, and root for namespaces"]
fn headless_clients_each_send_over_http() {
    offline("http");
}

#[test]
#[ignore = "needs tests/clients/install, tmux, and root for namespaces"]
fn idle_interactive_clients_are_woken() {
    offline("interactive");
}

#[test]
#[ignore = "needs tests/clients/install, and root for namespaces"]
fn clients_get_a_files_pitfall_and_are_warned_of_each_others_edits() {
    offline("files");
}

#[test]
#[ignore = "needs tests/clients/install, and root for namespaces"]
fn clients_get_the_entries_for_a_prompt_and_a_failing_command_once() {
    offline("suggestions");
}

#[test]
#[ignore = "needs tests/clients/install, tmux, and root for namespaces"]
fn two_claudes_in_one_checkout_are_two_parts_and_a_person_takes_nothing() {
    offline("two-claudes");
}

#[test]
#[ignore = "needs tests/clients/install, tmux, and root for namespaces"]
fn a_child_a_worktree_and_copilot_leave_claudes_identity_alone() {
    offline("beside-claude");
}

#[test]
#[ignore = "needs tests/clients/install, tmux, and root for namespaces"]
fn terminals_under_codexs_daemon_keep_their_parts_through_new() {
    offline("codex-daemon");
}

#[test]
#[ignore = "needs tests/clients/install, tmux, and root for namespaces"]
fn claude_is_woken_after_an_api_error_and_gemini_is_briefed_after_forgetting() {
    offline("turns");
}

#[test]
#[ignore = "needs tests/clients/install, tmux, and root for namespaces"]
fn a_lead_follows_two_tasks_of_which_one_is_finished_after_a_clear() {
    offline("tasks");
}

#[test]
#[ignore = "needs tests/clients/install, Chromium, tmux, and root for namespaces"]
fn the_dashboard_shows_a_real_clients_presence_wake_and_overlap() {
    offline("dashboard");
}
