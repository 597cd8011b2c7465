use crate::sandbox::*;

#[test]
fn mail_reads_well() {
    let commands = include_str!("transcripts/mail.txt");
    pinned("mail", &Sandbox::without_room().transcript(commands));
}

#[test]
fn knowledge_reads_well() {
    let commands = include_str!("transcripts/knowledge.txt");
    pinned("knowledge", &Sandbox::new().transcript(commands));
}

#[test]
fn the_demo_plays_the_main_job_and_leaves_nothing() {
    let sandbox = Sandbox::without_room();
    pinned("demo", &sandbox.transcript("relayroom demo"));
    assert!(!sandbox.db().exists());
}

#[test]
fn without_a_key_the_command_is_an_agent() {
    let s = Sandbox::new();
    let id = s.learn("Totals", "In cents.");
    let key = std::fs::read_to_string(s.home.join("key")).unwrap();
    s.write("../wrong", format!("{key}0"));
    let guarded = [
        "knowledge list",
        "knowledge show ID",
        "knowledge support ID",
        "knowledge confirm ID",
        "knowledge retire ID",
        "knowledge contradict ID --reason x",
        "knowledge revise ID --body x",
        "ledger",
        "member add kim --role owner",
        "member list",
        "part token web",
        "prune --before 2027-01-01",
        "part revoke main",
        "ci key",
        "ci revoke",
        "ci map unit ID",
        "ci unmap unit ID",
        "ci list",
        "review",
        "stats",
        "proposal list",
        "knowledge purge ID",
        "knowledge import ../wrong",
        "member remove owner",
        "config set issuers-required 1",
        "part pause main",
        "part resume main",
        "part remove main",
        "part main main",
        "project add other",
        "inbox --part human",
        "send --part Human --subject x x",
    ];
    for line in guarded.map(|line| line.replace("ID", &id)) {
        for key_file in [&[][..], &["--key-file", "../wrong"]] {
            let arguments: Vec<_> = line.split(' ').chain(key_file.iter().copied()).collect();
            let refusal =
                json_of(s.command(&["--json"]).args(arguments).env("RELAYROOM_KEY", &key));
            assert_eq!(refusal["error"]["code"], "unauthorized", "{line}");
            assert!(!refusal.to_string().contains("recover"));
        }
    }
    assert_eq!(s.json(&["recover"])["error"]["code"], "forbidden");
    assert_eq!(s.as_owner(&["ledger"])["rows"].as_array().unwrap().len(), 1);
}

#[test]
fn a_key_file_may_be_saved_any_way() {
    let s = Sandbox::new();
    let key = std::fs::read_to_string(s.home.join("key")).unwrap();
    s.write("../key", format!("\u{feff}\r\n  {key} \r\nurl: example\r\n"));
    assert_eq!(s.as_owner(&["member", "list"])["members"][0]["name"], "owner");
}

#[test]
fn json_never_holds_a_raw_control_character() {
    let s = Sandbox::new();
    let body = "\0\r\x1b[2J\u{9b}2J\x7f";
    assert!(
        with_input(&mut s.command(&["send", "--to", "human", "--subject", "x", "-"]), body)
            .status
            .success()
    );
    let output = s
        .command(&["inbox", "--json", "--part", "human", "--key-file", "../key"])
        .output()
        .unwrap();
    let json = String::from_utf8(output.stdout).unwrap();
    assert!(!json.trim_end().contains(char::is_control));
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["messages"][0]["body"], body);
}

#[test]
fn the_room_is_found_from_anywhere_below_it() {
    let s = Sandbox::new();
    let deep = s.worktree("Fix.Login").join("src/deep");
    std::fs::create_dir_all(&deep).unwrap();
    let whoami = || s.command(&["whoami", "--json"]);
    assert_eq!(json_of(whoami().current_dir(&deep))["part"], "fix-login");
    assert_eq!(json_of(whoami().current_dir(&deep).env("RELAYROOM_PART", "MAIN"))["part"], "main");
    assert_eq!(
        json_of(whoami().current_dir(&s.home).env("RELAYROOM_DB", s.db()))["project"]["name"],
        "shop"
    );

    s.write("../plain/below/file", "");
    json_of(s.command(&["init", "--json"]).current_dir(s.home.join("plain")));
    assert_eq!(
        json_of(whoami().current_dir(s.home.join("plain/below")))["project"]["name"],
        "plain"
    );
}
