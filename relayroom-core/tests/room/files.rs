//! Entries about files, and edits that overlap.

use crate::scene::*;
use relayroom_core::files::{Checkout, Clash, Commits, Edits, FileMark, Finding, OverlapsRequest};
use std::{fs, os::unix::fs::symlink};

pub(crate) fn about(paths: &[&str], body: &str) -> LearnRequest {
    let paths = paths.iter().map(|&path| path.into()).collect();
    LearnRequest { paths, ..LearnRequest::new(Kind::Pitfall, "Careful", body) }
}

fn consult(agent: &AgentHandle, conversation: &str, path: &str) -> Vec<EntryId> {
    let request = ConsultRequest { conversation: conversation.into(), paths: vec![path.into()] };
    agent.consult(request).wait().unwrap().entries.iter().map(|(_, entry)| entry.id).collect()
}

pub(crate) fn report(agent: &AgentHandle, worktree: u32, finding: Finding, paths: &[&str]) {
    let paths = paths.iter().map(|&path| path.into()).collect();
    agent.report_edits(Edits { worktree, finding, paths }).wait().unwrap();
}

fn told(agent: &AgentHandle) -> String {
    let overlaps = agent.overlaps(OverlapsRequest::default()).wait().unwrap().result.overlaps;
    overlaps.iter().map(|it| format!("{} {};", it.part, it.path)).collect()
}

/// A worktree of the first clone that conflicts with others in these files.
pub(crate) fn conflicting(worktree: u32, others: &[u32], paths: &[&str]) -> Commits {
    let clash = Clash { is_conflict: true, paths: paths.iter().map(|&it| it.into()).collect() };
    let clashes = others.iter().map(|&other| (other, clash.clone())).collect();
    Commits { worktree, clashes, ..Commits::default() }
}

fn collisions_told(agent: &AgentHandle) -> Value {
    let news = agent.overlaps(OverlapsRequest::default()).wait().unwrap().result.collisions;
    news.iter().map(|it| json!([it.rival, it.clash.is_conflict, it.clash.paths])).collect()
}

on_every_store!(
    fn a_conflict_is_told_once_to_each_side_and_again_only_if_it_is_new(s: &Scene) {
        let report = |paths| s.api.report_commits(conflicting(1, &[2], paths)).wait();
        s.web.report_commits(conflicting(2, &[], &[])).wait()?;
        report(&["a.rs"])?;
        assert_eq!(collisions_told(&s.api), json!([["web", true, ["a.rs"]]]));
        assert_eq!(collisions_told(&s.web), json!([["api", true, ["a.rs"]]]));
        s.web.report_commits(conflicting(2, &[1], &["a.rs"])).wait()?;
        assert_eq!(collisions_told(&s.web), json!([]));

        report(&["b.rs", "a.rs"])?;
        assert_eq!(collisions_told(&s.web), json!([["api", true, ["b.rs"]]]));
        assert_eq!(s.owner.collisions().wait()?.len(), 1);
        report(&[])?;
        assert_eq!(s.owner.collisions().wait()?, []);
        report(&["a.rs"])?;
        assert_eq!(collisions_told(&s.web), json!([["api", true, ["a.rs"]]]));

        s.web.depart(Departure {}).wait()?;
        assert_eq!(collisions_told(&s.api), json!([]));
    }

    fn branches_in_other_clones_overlap_where_their_changes_differ(s: &Scene) {
        for (agent, clone) in [(&s.api, 1), (&s.web, 2)] {
            let file = |path: &str, hash| FileMark { path: path.into(), hash: Some(hash) };
            let files = vec![file("same.rs", 0), file("differs.rs", clone.into())];
            agent.report_commits(Commits { clone, files, ..Commits::default() }).wait()?;
        }
        assert_eq!(collisions_told(&s.api), json!([["web", false, ["differs.rs"]]]));
    }

    fn law_14_a_file_brings_its_trusted_entries_once_in_each_conversation(s: &Scene) {
        let learn = |path, body| s.api.learn(about(&[path], body)).wait().map(|it| it.id);
        let file = learn("db/seed.sql", "Migrate first.")?;
        let folder = learn("db/", "Never edit by hand.")?;
        learn("db/seed.sql", "CANARY")?;
        assert_eq!(consult(&s.web, "one", "db/seed.sql"), []);
        s.owner.confirm(vec![file, folder]).wait()?;
        assert_eq!(s.recall("db/seed.sql")[0], file);
        assert_eq!(consult(&s.web, "one", "dbx/seed.sql"), []);
        for conversation in ["one", "two"] {
            assert_eq!(consult(&s.web, conversation, "db/seed.sql"), [folder, file]);
            assert_eq!(consult(&s.web, "one", "./db//seed.sql"), []);
        }

        assert_eq!(consult(&s.main, "one", "db/other.sql"), [folder]);
        contradict(&s.api, folder);
        assert_eq!(s.main.whoami(WhoamiRequest {}).wait()?.retracted[0].id, folder);
        assert_eq!(consult(&s.main, "two", "db/other.sql"), []);
    }

    fn an_overlap_is_told_once_to_each_side_for_as_long_as_it_lasts(s: &Scene) {
        report(&s.api, 1, Finding::Made, &["a.rs", "b.rs"]);
        report(&s.web, 2, Finding::All, &["a.rs", "c.rs"]);
        assert_eq!([&s.api, &s.web, &s.main].map(told), ["web a.rs;", "api a.rs;", ""]);
        report(&s.api, 1, Finding::All, &["a.rs"]);
        report(&s.main, 3, Finding::Some, &["a.rs", "b.rs"]);
        assert_eq!(
            [&s.api, &s.web, &s.main].map(told),
            ["main a.rs;", "main a.rs;", "api a.rs;web a.rs;"]
        );
        assert_eq!(json!(s.owner.overlaps().wait()?), json!({ "a.rs": ["api", "main", "web"] }));

        report(&s.api, 3, Finding::None, &["a.rs"]);
        s.owner.set_part_status(name("web"), PartStatus::Removed).wait()?;
        assert!(s.owner.overlaps().wait()?.is_empty());
        report(&s.main, 3, Finding::Made, &["a.rs"]);
        assert_eq!([told(&s.api), told(&s.api)], ["main a.rs;", ""]);
    }

    fn a_duplicate_says_which_of_its_arguments_were_not_kept(s: &Scene) {
        let id = s.api.learn(about(&["a.rs", "b.rs"], "x")).wait()?.id;
        assert!(s.web.learn(about(&["b.rs"], "x")).wait()?.not_kept.is_empty());
        let more = LearnRequest {
            kind: Kind::Fact,
            when: Some("Seeding".into()),
            ..about(&["c.rs"], "x")
        };
        assert_eq!(s.web.learn(more).wait()?.not_kept, ["kind", "when", "paths"]);
        assert_eq!(s.owner.entry(id).wait()?.entry.paths, ["a.rs", "b.rs"]);
    }

    fn every_edit_of_a_long_list_is_followed_until_it_ends(s: &Scene) {
        let survey = |agent: &AgentHandle, worktree, numbers: &[usize]| {
            let paths = numbers.iter().map(|number| format!("{number:04}.rs")).collect();
            for edits in Edits::in_batches(worktree, Finding::All, paths) {
                agent.report_edits(edits).wait().unwrap();
            }
        };
        let watched = [0, 999, 1_000, 1_001, 2_099];
        let mut edited = Vec::from_iter(0..2_100);
        survey(&s.api, 1, &edited);
        survey(&s.web, 2, &watched);
        assert_eq!(s.owner.overlaps().wait()?.len(), watched.len());
        edited.retain(|number| !watched.contains(number) || *number == 1_000);
        survey(&s.api, 1, &edited);
        assert_eq!(json!(s.owner.overlaps().wait()?), json!({ "1000.rs": ["api", "web"] }));
        survey(&s.api, 1, &[]);
        assert!(s.owner.overlaps().wait()?.is_empty());
    }

    fn the_edits_of_a_part_that_has_stopped_go_stale(s: &Scene) {
        let is_stale = || {
            let answer = s.web.overlaps(OverlapsRequest { all: true }).wait().unwrap();
            answer.overlaps[0].stale
        };
        report(&s.api, 1, Finding::Made, &["a.rs"]);
        report(&s.web, 2, Finding::Made, &["a.rs"]);
        assert!(!is_stale());
        s.pass(MINUTE * 60 * 24);
        assert!(is_stale());
        assert!(s.owner.overlaps().wait()?.is_empty());
    }

    fn in_a_shared_worktree_an_edit_belongs_to_whose_tool_made_it(s: &Scene) {
        report(&s.api, 1, Finding::Made, &["a.rs"]);
        report(&s.web, 1, Finding::All, &["a.rs", "b.rs"]);
        report(&s.api, 1, Finding::All, &["a.rs", "b.rs"]);
        report(&s.main, 2, Finding::All, &["a.rs"]);
        assert_eq!([&s.api, &s.web, &s.main].map(told), ["main a.rs;", "", "api a.rs;"]);
        report(&s.web, 1, Finding::Made, &["a.rs"]);
        assert_eq!(told(&s.api), "web a.rs;");
    }
);

#[test]
fn a_path_that_leaves_the_repository_is_refused_and_never_read() {
    let s = Scene::in_memory();
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("shop");
    fs::create_dir_all(root.join("src")).unwrap();
    fs::write(root.join("src/a.rs"), "x").unwrap();
    fs::write(folder.path().join("secret"), "x").unwrap();
    for (link, target) in
        [("out", "../secret"), ("up", ".."), ("dangling", "../nothing"), ("inner", "src")]
    {
        symlink(target, root.join(link)).unwrap();
    }
    let api = Checkout::new(&root).attach(s.api.clone());
    for path in [
        "../secret",
        "out",
        "up/secret",
        "up/new",
        "dangling",
        "new/../../secret",
        "/etc/passwd",
        ".git/config",
        ".",
        "a\nb",
        "keys/AKIAIOSFODNN7EXAMPLE",
    ] {
        refused(api.learn(about(&[path], "x")), Code::InvalidArgument);
    }
    refused(s.api.learn(about(&["../secret"], "x")), Code::InvalidArgument);

    let absolute = root.join("src/a.rs");
    let paths = ["inner/a.rs", "src/../src/a.rs", absolute.to_str().unwrap(), "src/typo.rs"];
    let learned = api.learn(about(&paths, "x")).wait().unwrap();
    assert_eq!(learned.missing, ["src/typo.rs"]);
    assert_eq!(s.owner.entry(learned.id).wait().unwrap().entry.paths, ["src/a.rs", "src/typo.rs"]);

    // It has the same content, so reading it would show no change.
    fs::remove_file(&absolute).and_then(|()| symlink("../../secret", &absolute)).unwrap();
    s.owner.confirm(vec![learned.id]).wait().unwrap();
    assert_eq!(
        api.recall(RecallRequest::default()).wait().unwrap().entries[0].missing,
        ["src/a.rs", "src/typo.rs"]
    );
}

#[test]
fn a_change_late_in_a_large_file_or_anywhere_in_a_folder_is_seen() {
    let s = Scene::in_memory();
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let mut data = vec![b'a'; 17 << 20];
    fs::create_dir_all(root.join("db/old")).unwrap();
    fs::write(root.join("data"), &data).unwrap();
    fs::write(root.join("db/old/seed.sql"), "one\n").unwrap();
    let api = Checkout::new(root).attach(s.api.clone());
    let id = api.learn(about(&["data", "db"], "x")).wait().unwrap().id;
    s.owner.confirm(vec![id]).wait().unwrap();
    let changed =
        || api.recall(RecallRequest::default()).wait().unwrap().entries[0].changed.clone();

    fs::write(root.join("db/old/seed.sql"), "one\r\n").unwrap();
    assert!(changed().is_empty());
    *data.last_mut().unwrap() = b'b';
    fs::write(root.join("data"), &data).unwrap();
    fs::rename(root.join("db/old"), root.join("db/new")).unwrap();
    assert_eq!(changed(), ["data", "db"]);
}

#[test]
fn the_rooms_own_file_is_not_opened() {
    let s = Scene::sqlite();
    let api = Checkout::new(s.folder.as_ref().unwrap().path()).attach(s.api.clone());
    s.owner
        .confirm(vec![api.learn(about(&["room.db", "room.db-shm"], "x")).wait().unwrap().id])
        .wait()
        .unwrap();
    let recalled = s
        .api
        .recall(RecallRequest { with_files: true, ..RecallRequest::default() })
        .wait()
        .unwrap();
    assert_eq!(
        json!(recalled.entries[0].files),
        json!([{ "path": "room.db" }, { "path": "room.db-shm" }])
    );
}

#[test]
fn the_longest_paths_fit_in_a_result() {
    let s = Scene::in_memory();
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (10..30).map(|n| format!("{n}{}", "\"".repeat(253))).collect();
    let request = LearnRequest {
        paths,
        ..LearnRequest::new(Kind::Fact, "\u{1}".repeat(200), "\u{1}".repeat(4_000))
    };
    let api = Checkout::new(folder.path()).attach(s.api.clone());
    s.owner.confirm(vec![api.learn(request).wait().unwrap().id]).wait().unwrap();
    let page = json!(api.perform(RecallRequest::default().into(), CAPPED).wait().unwrap());
    assert!(page.to_string().len() <= 16_000);
    assert!(page["entries"][0]["missing"][19].is_string());
}
