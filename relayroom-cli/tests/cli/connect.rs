use crate::sandbox::*;
use std::{fs, os::unix::fs::PermissionsExt, path::Path};

const CLIENTS: [&str; 6] = ["claude", "codex", "gemini", "cursor", "vscode", "opencode"];

fn whoami(s: &Sandbox, folder: &Path, client: &str) -> Value {
    Probe::start(s.command(&["mcp", "--client", client]).current_dir(folder), client)
        .unwrap()
        .call("whoami", json!({}))
        .unwrap()["part"]
        .take()
}

fn changes(s: &Sandbox) -> String {
    String::from_utf8(s.program("git").args(["status", "--porcelain"]).output().unwrap().stdout)
        .unwrap()
}

fn parts(s: &Sandbox) -> Vec<String> {
    s.json(&["roster"])["parts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| text(&row["part"]).into())
        .collect()
}

#[test]
fn connecting_reads_well() {
    pinned(
        "connect",
        &Sandbox::new().transcript(
            "
        relayroom connect claude
        relayroom connect claude
        relayroom connect codex --part reviewer --dry-run
        cat .mcp.json
        rm .mcp.json
        relayroom doctor
        relayroom disconnect claude
        ls -A
    ",
        ),
    );
}

#[test]
fn a_users_files_are_kept_and_restored_exactly() {
    let s = Sandbox::new();
    let files = [
        (
            ".mcp.json",
            "\u{feff}{\r\n\t\"mcpServers\": {\r\n\
             \t\t\"other\": {\"command\": \"x\"}\r\n\t}\r\n}\r\n",
        ),
        (
            ".claude/settings.local.json",
            r#"{
  "permissions": {
    "allow": ["Bash(ls)"]
  },
  "hooks": {
    "Stop": [
      {"hooks": [{"type": "command", "command": "say done"}]}
    ]
  }
}
"#,
        ),
        (
            ".codex/config.toml",
            "# mine\r\nsandbox_mode = \"read-only\"\r\n\r\n\
             [mcp_servers.other]\r\ncommand = \"x\"\r\n",
        ),
        (".vscode/mcp.json", "{\n  // mine\n  \"inputs\": [],\n}\n"),
    ];
    files.iter().for_each(|(file, content)| s.write(file, content));
    s.git("add -A");
    s.git("commit -qm Configure");
    for client in CLIENTS {
        assert_ne!(s.json(&["connect", client, "--dry-run"])["files"], json!([]));
    }
    assert!(changes(&s).is_empty());
    assert!(!s.repo.join(".git/relayroom/bindings.json").exists());

    for client in CLIENTS {
        assert_eq!(s.json(&["connect", client])["part"], "main");
        assert_eq!(s.json(&["connect", client])["files"], json!([]));
    }
    for ((file, _), kept) in
        files.iter().zip(["\"other\"", "say done", "# mine\r\nsandbox_mode", "// mine"])
    {
        let now = fs::read_to_string(s.repo.join(file)).unwrap();
        assert!(now.contains(kept), "{now}");
        assert!(now.contains("relayroom"), "{now}");
    }
    assert!(s.command(&["doctor"]).output().unwrap().status.success());
    CLIENTS.iter().for_each(|client| drop(s.json(&["disconnect", client])));
    assert_eq!(changes(&s), "");
}

#[test]
fn a_malformed_file_is_named_and_nothing_is_touched() {
    let cases = [
        ("claude", ".claude/settings.local.json", "{\"a\": "),
        ("claude", ".mcp.json", "{\"mcpServers\": []}"),
        ("codex", ".codex/config.toml", "a = "),
    ];
    for (client, file, content) in cases {
        let s = Sandbox::new();
        s.write(file, content);
        assert!(
            text(&s.json(&["connect", client, "--part", "web"])["error"]["message"])
                .starts_with(file)
        );
        assert_eq!(
            (
                fs::read_to_string(s.repo.join(file)).unwrap(),
                changes(&s).lines().count(),
                parts(&s).len()
            ),
            (content.into(), 1, 1)
        );
    }
}

#[test]
fn worktrees_with_one_committed_config_are_their_own_parts() {
    let s = Sandbox::new();
    s.json(&["connect", "claude", "--part", "lead"]);
    s.json(&["connect", "codex", "--part", "reviewer"]);
    s.git("add -A");
    s.git("commit -qm Connect");
    let api = s.worktree("api");
    let web = s.worktree("web");
    json_of(s.command(&["connect", "claude", "--part", "frontend", "--json"]).current_dir(&web));
    let identities = [
        (&s.repo, "claude"),
        (&s.repo, "codex"),
        (&api, "claude"),
        (&web, "claude"),
        (&web, "codex"),
    ];
    assert_eq!(
        identities.map(|(folder, client)| whoami(&s, folder, client)),
        ["lead", "reviewer", "api", "frontend", "web"]
    );

    let mut lead = s.server("lead");
    s.git("worktree remove ../web");
    fs::remove_dir_all(&api).unwrap();
    s.git("worktree prune");
    let refusal = lead.call("send", json!({ "to": "api", "subject": "Hi", "body": "x" })).unwrap();
    assert_eq!(refusal["error"]["code"], "unknown_part");
    assert_eq!(parts(&s), ["lead", "main", "reviewer"]);
    s.git("worktree add -q ../web web");
    assert_eq!(whoami(&s, &web, "claude"), "web");
    assert!(parts(&s).contains(&"web".into()));
}

#[test]
fn a_repository_bound_to_a_hub_keeps_its_token_private_and_never_falls_back() {
    let there = Sandbox::new();
    let here = Sandbox::new();
    let token = there.token("remote");
    let hub = there.serve();
    assert_eq!(
        json_of(
            here.command(&["connect", "claude", "--url", &hub.url, "--json"])
                .env("RELAYROOM_TOKEN", &token)
        )["part"],
        "remote"
    );
    assert_eq!(
        (whoami(&here, &here.repo, "claude"), here.json(&["whoami"])["part"].take()),
        (json!("remote"), json!("remote"))
    );
    here.git("add -A");
    assert!(
        !here
            .program("git")
            .args(["grep", "-qE", "rrt_|127.0.0.1|remote"])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        fs::metadata(here.repo.join(".git/relayroom/bindings.json")).unwrap().permissions().mode()
            & 0o777,
        0o600
    );
    let refusal = json_of(here.command(&["whoami", "--json"]).current_dir(here.worktree("web")));
    assert!(text(&refusal["error"]["message"]).contains("no token"));
}

#[test]
fn connecting_one_client_moves_no_other() {
    let s = Sandbox::new();
    s.json(&["connect", "claude"]);
    s.as_owner(&["project", "add", "two"]);
    s.json(&["connect", "codex", "--project", "two", "--part", "cx"]);
    s.json(&["connect", "gemini", "--part", "twin"]);
    let later = s.worktree("twin");
    let whoami = |client| s.command(&["whoami", "--json", "--client", client]);
    let projects =
        ["claude", "codex"].map(|client| json_of(&mut whoami(client))["project"]["name"].take());
    assert_eq!(projects, ["shop", "two"]);
    let derived = json_of(whoami("claude").current_dir(later));
    assert_eq!(derived["project"]["name"], "shop");
    assert!(text(&derived["part"]).starts_with("twin-"));
}

fn diagnosis(s: &Sandbox, client: &str) -> Value {
    let report = s.json(&["doctor"]);
    report["checks"].as_array().unwrap().iter().find(|it| it["name"] == client).unwrap().clone()
}

#[test]
fn doctor_names_the_setting_that_turns_relayroom_off() {
    let s = Sandbox::new();
    s.json(&["connect", "claude"]);
    s.json(&["connect", "gemini"]);
    for (client, file, name, value) in [
        ("claude", ".claude/settings.json", "disableAllHooks", json!(true)),
        ("claude", "../.claude/settings.json", "disabledMcpjsonServers", json!(["relayroom"])),
        ("claude", ".claude/settings.json", "allowedMcpServers", json!([{ "serverName": "x" }])),
        ("gemini", "../.gemini/settings.json", "mcp", json!({ "allowed": ["x"] })),
    ] {
        s.write(file, json!({ name: value }).to_string());
        assert!(text(&diagnosis(&s, client)["detail"]).starts_with(name), "{name}");
        s.write(file, "{}");
        assert_eq!(diagnosis(&s, client)["ok"], true);
    }
}

#[test]
fn hooks_in_the_shared_settings_count_are_not_doubled_and_are_disconnected() {
    let s = Sandbox::new();
    s.json(&["connect", "claude"]);
    let folder = s.repo.join(".claude");
    fs::rename(folder.join("settings.local.json"), folder.join("settings.json")).unwrap();
    assert_eq!(diagnosis(&s, "claude")["ok"], true);
    assert_eq!(s.json(&["connect", "claude"])["files"], json!([]));
    s.json(&["disconnect", "claude"]);
    assert_eq!(changes(&s), "");
}

#[test]
fn a_link_never_costs_another_client_its_entry() {
    let s = Sandbox::new();
    s.json(&["connect", "claude"]);
    let before = fs::read(s.repo.join(".mcp.json")).unwrap();
    fs::create_dir(s.repo.join(".cursor")).unwrap();
    std::os::unix::fs::symlink("../.mcp.json", s.repo.join(".cursor/mcp.json")).unwrap();
    assert!(text(&s.json(&["connect", "cursor"])["error"]["message"]).contains("are one file"));
    s.json(&["disconnect", "cursor"]);
    assert_eq!(fs::read(s.repo.join(".mcp.json")).unwrap(), before);
}

#[test]
fn disconnecting_leaves_what_was_empty_before() {
    let s = Sandbox::new();
    let file = ".claude/settings.local.json";
    let before = "{\n  \"permissions\": {\n    \"allow\": []\n  },\n  \"hooks\": {}\n}\n";
    s.write(file, before);
    s.json(&["connect", "claude"]);
    s.worktree("web");
    s.json_in("web", "connect claude");
    s.json_in("web", "disconnect claude");
    s.json(&["disconnect", "claude"]);
    assert_eq!(fs::read_to_string(s.repo.join(file)).unwrap(), before);
}
