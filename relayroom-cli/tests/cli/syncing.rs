//! Knowledge that travels through git, between clones that each have a room.

use crate::sandbox::*;

const FILE: &str = ".agents/knowledge.md";

impl Sandbox {
    fn clone_without_room(&self) -> Self {
        let clone = Self::without_room();
        std::fs::remove_dir_all(clone.repo.join(".git")).unwrap();
        clone.git(&format!("clone -q {} .", self.repo.display()));
        clone
    }

    fn sync(&self) -> Value {
        let report = self.as_owner(&["knowledge", "sync"]);
        assert!(report.get("error").is_none(), "{report}");
        report
    }

    fn commit_as(&self, author: &str) {
        self.git("add -A");
        self.git(&format!("-c user.name={author} commit -q --allow-empty -m Knowledge"));
    }

    fn share_as(&self, author: &str) {
        self.sync();
        self.commit_as(author);
    }

    fn pull(&self, other: &Self) {
        self.git(&format!("pull -q --no-rebase --no-edit {} HEAD", other.repo.display()));
    }

    fn knowledge_file(&self) -> String {
        std::fs::read_to_string(self.repo.join(FILE)).unwrap()
    }

    fn trust(&self, title: &str) -> String {
        let id = self.learn(title, &format!("All about {title}."));
        self.as_owner(&["knowledge", "confirm", &id]);
        id
    }

    fn id_of(&self, title: &str) -> String {
        let exported = self.json(&["knowledge", "export"]);
        let mut entries = exported["entries"].as_array().unwrap().iter();
        text(&entries.find(|it| it["title"] == title).unwrap()["id"]).into()
    }

    fn revise_to(&self, title: &str, body: &str) {
        let revision = self.as_owner(&["knowledge", "revise", &self.id_of(title), "--body", body]);
        self.as_owner(&["knowledge", "confirm", text(&revision["id"])]);
    }

    /// Agrees with all that waits.
    fn review_all(&self) {
        let queue = self.as_owner(&["review"]);
        for entry in queue["entries"].as_array().unwrap() {
            let offers = queue["offers"].as_array().unwrap();
            let is_offered = offers.iter().any(|it| it["entry"]["id"] == entry["id"]);
            let verdict = if is_offered { "retire" } else { "confirm" };
            self.as_owner(&["knowledge", verdict, text(&entry["id"])]);
        }
    }

    /// All that travels of each entry that agents get.
    fn fields(&self) -> Vec<String> {
        let names = ["title", "body", "kind", "when", "paths", "pinned", "replaces"];
        let exported = self.json(&["knowledge", "export"]);
        let entries = exported["entries"].as_array().unwrap().iter();
        let mut all: Vec<_> =
            entries.map(|it| json!(names.map(|name| &it[name])).to_string()).collect();
        all.sort();
        all
    }

    fn sync_check(&self) -> Value {
        let mut doctor = self.json(&["doctor"]);
        let mut checks = doctor["checks"].as_array_mut().unwrap().iter_mut();
        checks.find(|it| it["name"] == "sync").unwrap().take()
    }
}

/// Two clones that agree on these entries.
fn team(titles: &[&str]) -> (Sandbox, Sandbox) {
    let ann = Sandbox::new();
    titles.iter().for_each(|title| _ = ann.trust(title));
    ann.share_as("Ann");
    let bob = ann.clone_without_room().with_room();
    bob.sync();
    bob.review_all();
    (ann, bob)
}

#[test]
fn two_clones_add_revise_and_retire_then_merge_and_agree_after_review() {
    let (ann, bob) = team(&["Alpha", "Bravo", "Charlie", "Delta"]);
    for (clone, author, revised, retired) in
        [(&ann, "Ann", "Alpha", "Bravo"), (&bob, "Bob", "Charlie", "Delta")]
    {
        clone.trust(&format!("New from {author}"));
        clone.revise_to(revised, &format!("{author} knows better."));
        clone.as_owner(&["knowledge", "retire", &clone.id_of(retired)]);
        clone.share_as(author);
    }
    ann.pull(&bob);
    bob.pull(&ann);

    for (clone, other) in [(&ann, "Bob"), (&bob, "Ann")] {
        let before = clone.fields();
        assert_eq!(clone.sync_check()["ok"], false);
        let report = clone.sync();
        assert_eq!((&report["changed"], clone.fields()), (&json!(false), before));
        let candidates = report["candidates"].as_array().unwrap();
        assert_eq!(candidates.iter().map(|it| &it["author"]).collect::<Vec<_>>(), [other, other]);
        assert_eq!(report["offers"].as_array().unwrap().len(), 1);
        assert!(text(&report["offers"][0]["reason"]).ends_with(other));
        assert!(text(&clone.as_owner(&["review"])["unsynced"][0]).contains("differ"));

        clone.review_all();
        assert_eq!(clone.sync()["changed"], false);
        assert_eq!(clone.sync_check()["ok"], true);
    }
    assert_eq!(ann.fields().len(), 4);
    assert_eq!((ann.fields(), ann.knowledge_file()), (bob.fields(), bob.knowledge_file()));
}

#[test]
fn an_agents_edit_reaches_no_other_agent_before_review() {
    let s = Sandbox::new();
    s.trust("Alpha");
    s.share_as("Ann");
    let edited = s.knowledge_file().replace("- Kind: fact", "- Kind: fact\n- When: canary");
    s.write(FILE, edited + "## Canary\n- Pinned: yes\n\nThe canary sings.\n");
    s.commit_as("Agent");
    let heard = || {
        let mut server = s.server("web");
        let mut recall = |request| server.call("recall", request).unwrap()["entries"].take();
        let (found, all) = (recall(json!({ "query": "canary" })), recall(json!({})));
        let briefing = s.owner().project().join("api").wait().unwrap();
        let briefing = relayroom_core::Agent::briefing(&briefing, Default::default()).wait();
        let briefing = briefing.unwrap().result;
        found != json!([]) || format!("{all}{briefing:?}").to_lowercase().contains("canary")
    };
    assert!(!heard());
    let report = s.sync();
    assert!(!heard());
    let shown = s.as_owner(&["knowledge", "show", text(&report["candidates"][1]["id"])]);
    assert_eq!(shown["arrival"]["author"], "Agent");
    s.review_all();
    assert!(heard());
}

#[test]
fn an_older_branch_or_another_worktree_offers_nothing_and_drops_nothing() {
    let (ann, bob) = team(&["Alpha", "Bravo"]);
    bob.git("branch old");
    bob.worktree("web");
    ann.trust("Charlie");
    ann.revise_to("Alpha", "Ann knows better.");
    ann.share_as("Ann");
    bob.pull(&ann);
    bob.sync();
    bob.review_all();
    bob.trust("Delta");
    bob.share_as("Bob");
    let (fields, file) = (bob.fields(), bob.knowledge_file());

    bob.git("checkout -q old");
    for folder in ["shop", "web"] {
        let report = bob.json_in(folder, "--key-file ../key knowledge sync");
        assert_eq!((&report["offers"], &report["candidates"]), (&json!([]), &json!([])));
        assert_eq!(std::fs::read_to_string(bob.home.join(folder).join(FILE)).unwrap(), file);
    }
    assert_eq!(bob.fields(), fields);
}

#[test]
fn an_entry_deleted_by_hand_is_offered_once_and_comes_back_if_it_is_kept() {
    let (ann, bob) = team(&["Alpha"]);
    let file = ann.knowledge_file();
    let (start, end) = (file.find("<!-- relayroom entry").unwrap(), file.find("Alpha.").unwrap());
    ann.write(FILE, [&file[..start], &file[end + "Alpha.\n\n".len()..]].concat());
    ann.commit_as("Agent");
    assert!(text(&ann.sync()["offers"][0]["reason"]).ends_with("by Agent"));
    assert_eq!((ann.fields().len(), &ann.sync()["changed"]), (1, &json!(false)));
    ann.as_owner(&["knowledge", "keep", &ann.id_of("Alpha")]);
    ann.share_as("Ann");
    assert_eq!(ann.knowledge_file(), file);

    bob.pull(&ann);
    bob.sync();
    bob.git("checkout -q HEAD~");
    assert_eq!(bob.sync()["offers"], json!([]));
}

#[test]
fn a_conflict_is_refused_by_its_line_and_nothing_changes() {
    let (ann, bob) = team(&["Alpha"]);
    for (clone, author) in [(&ann, "Ann"), (&bob, "Bob")] {
        clone.revise_to("Alpha", &format!("{author} knows better."));
        clone.share_as(author);
    }
    let mut pull = bob.program("git");
    pull.args(["-c", "user.name=Bob", "-c", "user.email=bob@example.com", "pull", "--no-rebase"]);
    assert!(!pull.arg(&ann.repo).output().unwrap().status.success());
    let file = bob.knowledge_file();
    let line = file.lines().position(|it| it.starts_with("<<<<<<<")).unwrap() + 1;
    let refusal = bob.as_owner(&["knowledge", "sync"]);
    assert!(text(&refusal["error"]["message"]).contains(&format!("line {line}: a merge marker")));
    assert_eq!((bob.knowledge_file(), &bob.sync_check()["ok"]), (file, &json!(false)));

    // Either side may win.
    bob.git(&format!("checkout -q --theirs {FILE}"));
    bob.commit_as("Bob");
    bob.sync();
    bob.review_all();
    bob.share_as("Bob");
    ann.pull(&bob);
    assert_eq!(ann.sync()["candidates"], json!([]));
    assert!(bob.fields()[0].contains("Ann knows") && bob.fields().len() == 1);
    assert_eq!(ann.sync()["changed"], false);
}

fn room_with_every_field() -> Sandbox {
    let s = Sandbox::new();
    s.trust("Alpha");
    s.json_in("shop", "learn --kind pitfall --title Seeds --when seeding --path db/*.sql Old");
    s.review_all();
    s.revise_to("Seeds", "## First\n```\n<<<<<<< HEAD\n=======\n```\n<!-- section 1 -->");
    s.as_owner(&["knowledge", "pin", &s.id_of("Seeds")]);
    s.share_as("Ann");
    assert!(s.fields().iter().any(|it| !it.contains("null")));
    s
}

#[test]
fn a_second_sync_changes_nothing_and_importing_the_file_loses_nothing() {
    let ann = room_with_every_field();
    let (file, ledger) = (ann.knowledge_file(), ann.as_owner(&["ledger"]));
    assert_eq!(ann.sync()["changed"], false);
    assert_eq!((ann.knowledge_file(), ann.as_owner(&["ledger"])), (file, ledger));

    let bob = ann.clone_without_room().with_room();
    bob.as_owner(&["knowledge", "import", FILE]);
    bob.review_all();
    assert_eq!((bob.fields(), &bob.sync()["changed"]), (ann.fields(), &json!(false)));
}

#[test]
#[ignore = "needs tmux"]
fn init_in_a_fresh_clone_shows_the_file_and_gives_the_same_entries_in_one_step() {
    let ann = room_with_every_field();
    let bob = ann.clone_without_room();
    let terminal = bob.terminal("relayroom init; cat");
    for shown in ["holds 2 entries", "seeding", "db/*.sql", "pinned", "by Ann", "Confirm them"] {
        terminal.wait_for(shown);
    }
    assert_eq!(bob.fields(), [""; 0]);
    terminal.type_keys("y\n");
    terminal.wait_for("Confirmed 2 entries");
    assert_eq!((bob.fields(), bob.knowledge_file()), (ann.fields(), ann.knowledge_file()));
}

#[test]
fn with_no_room_the_server_names_the_file_and_init_without_a_terminal_trusts_none_of_it() {
    let bob = room_with_every_field().clone_without_room();
    let mut server = Probe::start(&mut bob.command(&["mcp"]), "x").unwrap();
    let refusal = server.call("recall", json!({})).unwrap().to_string();
    assert!(refusal.contains(FILE) && refusal.contains("relayroom init"), "{refusal}");
    assert!(!refusal.contains("Alpha"));
    assert!(bob.transcript("relayroom init").contains("Run `relayroom knowledge sync`"));
    assert_eq!(bob.fields(), [""; 0]);
}
