//! Looking on, with no key: `watch`, `status` and `relayroom` alone.

use crate::sandbox::*;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

/// A running `watch`, which prints to a file.
struct Watcher<'a>(&'a Sandbox, Child);

impl<'a> Watcher<'a> {
    fn start(s: &'a Sandbox, command: &mut Command) -> Self {
        let file = std::fs::File::create(s.home.join("watched")).unwrap();
        let mut child = command.stdout(file).stderr(Stdio::piped()).spawn().unwrap();
        let mut first = String::new();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut first).unwrap();
        assert_eq!(first, "Watching shop. Ctrl-C ends it.\n");
        Self(s, child)
    }

    /// All that it has printed, once that includes this.
    fn up_to(&self, text: &str) -> String {
        let printed = || std::fs::read_to_string(self.0.home.join("watched")).unwrap();
        eventually(|| printed().contains(text));
        printed()
    }

    fn bodies_up_to(&self, body: &str) -> Vec<String> {
        let printed = self.up_to(body);
        let items = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        items.map(|item| text(&item["body"]).into()).collect()
    }
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        let _ = self.1.kill().and_then(|()| self.1.wait());
    }
}

fn send(s: &Sandbox, to: &str, body: &str) {
    text(&s.json(&["send", "--to", to, "--subject", "Totals", body])["messageId"]);
}

fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn watch_outlasts_a_hubs_restart_without_a_gap_and_shows_nobody_online() {
    let s = Sandbox::new();
    let token = s.token("web");
    let hub = s.serve();
    let watcher = Watcher::start(&s, &mut s.remote(&hub, &token, &["watch", "--json"]));
    send(&s, "web", "before");
    watcher.up_to("before");

    let address = hub.address().to_owned();
    drop(hub);
    send(&s, "web", "during");
    send(&s, "web", "still during");
    let hub = s.start(&["serve", "--listen", &address]);
    send(&s, "web", "after");
    assert_eq!(watcher.bodies_up_to("after"), ["before", "during", "still during", "after"]);

    assert_eq!(json_of(&mut s.remote(&hub, &token, &["--json"]))["parts"][1]["online"], false);
    assert_eq!(json_of(&mut s.remote(&hub, &token, &["status", "--json"]))["online"], 0);
    assert_eq!(s.json(&["whoami", "--part", "web"])["new"], 4);
}

#[test]
fn part_says_whom_to_watch_whoever_holds_the_token() {
    let s = Sandbox::new();
    let token = s.token("web");
    let hub = s.serve();
    let arguments = ["watch", "--json", "--part", "human"];
    let watcher = Watcher::start(&s, &mut s.remote(&hub, &token, &arguments));
    send(&s, "web", "between agents");
    send(&s, "human", "a question");
    assert_eq!(watcher.bodies_up_to("a question"), ["a question"]);
}

#[test]
#[cfg(target_os = "linux")]
fn an_idle_watch_does_not_run_at_all() {
    let s = Sandbox::new();
    let token = s.token("web");
    let hub = s.serve();
    for mut command in [s.command(&["watch"]), s.remote(&hub, &token, &["watch"])] {
        let watcher = Watcher::start(&s, &mut command);
        // A thread's status counts the times that it has been switched out.
        let threads = || {
            let folders = std::fs::read_dir(format!("/proc/{}/task", watcher.1.id())).unwrap();
            let status = |it: std::fs::DirEntry| std::fs::read_to_string(it.path().join("status"));
            let all: String = folders.flatten().flat_map(status).collect();
            all.lines().filter(|line| line.contains("ctxt_switches")).collect::<String>()
        };
        let sleeps_on = |_| {
            let before = threads();
            std::thread::sleep(std::time::Duration::from_millis(1_100));
            threads() == before
        };
        assert!((0..30).any(sleeps_on), "it keeps waking");
        send(&s, "human", &format!("still alive in {}", watcher.1.id()));
        watcher.up_to("still alive");
    }
}

#[test]
fn an_agents_words_cannot_steer_the_terminal_or_pass_for_ours() {
    let s = Sandbox::new();
    let watcher = Watcher::start(&s, &mut s.command(&["watch"]));
    let body = "\x1b[2J\r\u{9b}2J\n12:00:00 web is online";
    s.json(&["send", "--to", "human", "--subject", "\x1b]0;title\x07", body]);
    let shown = watcher.up_to("web is online");
    assert!(!shown.replace('\n', "").contains(char::is_control), "{shown:?}");
    assert!(shown.lines().skip(1).all(|line| line.starts_with("  │ ")), "{shown}");
}

#[test]
#[ignore = "needs tmux"]
fn watch_is_in_colour_on_a_terminal_unless_no_color_is_set() {
    for (setting, is_coloured) in [("", true), ("NO_COLOR=1", false)] {
        let s = Sandbox::new();
        let terminal = s.terminal(&format!("{setting} relayroom watch"));
        terminal.wait_for("Watching");
        send(&s, "human", "Cents?");
        terminal.wait_for("Cents?");
        let screen = printed(s.program("tmux").args(["capture-pane", "-p", "-e"]));
        assert_eq!(screen.contains('\x1b'), is_coloured, "{screen:?}");
    }
}

#[test]
fn status_is_one_line_and_the_bare_command_adds_the_roster() {
    let s = Sandbox::new();
    let _server = s.server("web");
    eventually(|| s.json(&["status"])["online"] == 1);
    send(&s, "human", "May I drop legacy_orders?");
    s.learn("CANARY", "Not trusted.");
    assert_eq!(printed(&mut s.command(&["status"])), "1 online, 1 waiting, 1 to review\n");
    assert_eq!(s.json(&["status"])["waiting"], 1);

    let overview = printed(&mut s.command(&[]));
    assert!(overview.contains("1 candidate"), "{overview}");
    assert!(overview.lines().any(|line| line.starts_with("web ") && line.contains("online")));
    assert!(overview.lines().any(|line| line.starts_with("question") && line.ends_with("Totals")));
    assert!(!overview.contains("CANARY"));
}

#[test]
fn outside_a_room_the_bare_command_gives_the_help() {
    let s = Sandbox::without_room();
    let help = printed(&mut s.command(&[]));
    assert!(help.contains("Every day:\n  review"), "{help}");
    assert!(printed(&mut s.command(&["--help"])).contains("Every day:\n  review"));
    assert!(!s.db().exists());
}

#[test]
fn times_are_local_except_in_json() {
    let s = Sandbox::new();
    send(&s, "human", "Cents?");
    let in_india = |arguments: &[&str]| printed(s.command(arguments).env("TZ", "IST-5:30"));
    let json: Value = serde_json::from_str(&in_india(&["threads", "--json"])).unwrap();
    let utc = text(&json["threads"][0]["updatedAt"]);
    assert!(utc.ends_with('Z'));

    let ahead = std::time::Duration::from_mins(330);
    let local = (utc.parse::<relayroom_core::Time>().unwrap() + ahead).to_string();
    assert!(in_india(&["threads"]).contains(&format!("{} IST", local[..16].replace('T', " "))));
}

#[test]
fn serve_opens_the_dashboard_in_the_users_browser() {
    let s = Sandbox::new();
    s.write("../browser", "#!/bin/sh\necho \"$1\" > ~/opened\n");
    let browser = s.home.join("browser");
    std::fs::set_permissions(&browser, std::fs::Permissions::from_mode(0o700)).unwrap();
    let mut serve = s.command(&["serve", "--open", "--json", "--listen", "127.0.0.1:0"]);
    let output = std::fs::File::create(s.home.join("watched")).unwrap();
    let hub = Watcher(&s, serve.env("BROWSER", browser).stdout(output).spawn().unwrap());

    let ready: Value = serde_json::from_str(&hub.up_to("\n")).unwrap();
    let expected = format!("{}\n", text(&ready["publicUrl"]));
    eventually(|| std::fs::read_to_string(s.home.join("opened")).is_ok_and(|url| url == expected));
}
