//! The dashboard in Chromium. The tests themselves are in `tests/clients/dashboard`.

use crate::real_clients::{clients_folder, succeeds};
use crate::sandbox::*;

fn run_in_a_browser(settings: &[(&str, &str)]) {
    let s = Sandbox::without_room();
    let mut command = s.program("node");
    command
        .args(["--test", "--test-concurrency=3"])
        .arg(clients_folder().join("dashboard/*.test.mjs"));
    succeeds(command.env("RELAYROOM", BINARY).envs(settings.iter().copied()));
}

#[test]
#[ignore = "needs tests/clients/install and Chromium"]
fn the_dashboard_works_on_sqlite() {
    run_in_a_browser(&[]);
}

#[test]
#[ignore = "needs tests/clients/install, Chromium and PostgreSQL"]
fn the_dashboard_works_on_postgres() {
    run_in_a_browser(&[("POSTGRES", &std::env::var("TEST_POSTGRES").unwrap())]);
}

#[test]
#[ignore = "needs tests/clients/install, Chromium and openssl"]
fn the_dashboard_works_behind_an_https_proxy() {
    run_in_a_browser(&[("HTTPS", "1")]);
}
