use crate::sandbox::*;

#[test]
fn mail_reads_well() {
    pinned("mail", &Sandbox::without_room().transcript(r#"
        relayroom whoami
        relayroom init
        relayroom init
        relayroom part add web api
        relayroom roster
        relayroom whoami --part wbe
        relayroom send --to wbe --subject "Order API" "Cents?"
        printf 'Is the total in cents?\n\033[2J\rfrom human' | relayroom send --to web --subject "Order API" -
        relayroom inbox --part web
        T=$(relayroom threads --json | cut -d'"' -f6)
        relayroom reply --part web $T "Yes, in cents."
        relayroom show $T
        relayroom search cents
        relayroom ack $T
        relayroom close $T --title "Totals are in cents" --lesson "Divide by 100."
        relayroom threads
        relayroom send --json
        relayroom doctor
    "#));
}

#[test]
fn knowledge_reads_well() {
    pinned("knowledge", &Sandbox::new().transcript(r#"
        K=$(relayroom learn --json --kind fact --title "Totals are in cents" "$(printf 'Divide\342\200\213 by 100.')" | cut -d'"' -f4)
        relayroom recall totals
        relayroom knowledge show $K
        relayroom knowledge support $K --key-file ../key
        relayroom knowledge show $K --key-file ../key
        relayroom knowledge confirm $K --key-file - <../key
        relayroom recall totals
        relayroom knowledge list --state trusted
        relayroom event error --detail "{\"contradicts\": \"$K\", \"message\": \"v2 gave dollars\"}"
        relayroom knowledge confirm $K --key-file ../key
        relayroom knowledge revise $K --title "v2 totals are in dollars" --body "Show them as they come." --key-file ../key
        relayroom knowledge list --key-file ../key
        relayroom member add kim --role reviewer --key-file ../key
        relayroom config set issuers-required 0 --key-file ../key
        relayroom config set issuers-required 3 --key-file ../key
        relayroom config list
        relayroom ledger --key-file ../key
    "#));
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
fn m7_json_never_holds_a_raw_control_character() {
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
