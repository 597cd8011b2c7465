//! The knowledge file, without git. The commands' tests have clones, branches and merges.

use crate::scene::*;
use proptest::prelude::*;
use relayroom_core::files::Checkout;
use std::fs;

struct File(tempfile::TempDir);

impl File {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn sync(&self, s: &Scene) -> SyncReport {
        let file = Checkout::new(self.0.path()).knowledge_file(KNOWLEDGE_FILE).unwrap();
        s.owner.sync(file).wait().unwrap()
    }

    fn text(&self) -> String {
        fs::read_to_string(self.0.path().join(KNOWLEDGE_FILE)).unwrap()
    }

    fn write(&self, text: &str) {
        fs::write(self.0.path().join(KNOWLEDGE_FILE), text).unwrap();
    }

    fn edit(&self, old: &str, new: &str) {
        assert!(self.text().contains(old), "{}", self.text());
        self.write(&self.text().replace(old, new));
    }

    /// Syncs, and confirms all that comes in.
    fn accept(&self, s: &Scene) -> Vec<EntryId> {
        let ids: Vec<_> = self.sync(s).candidates.iter().map(|it| it.entry.id).collect();
        s.owner.confirm(ids.clone()).wait().unwrap();
        ids
    }
}

fn trust(s: &Scene, lesson: LearnRequest) -> EntryId {
    let id = s.api.learn(lesson).wait().unwrap().id;
    s.owner.confirm(vec![id]).wait().unwrap();
    id
}

fn fact(s: &Scene, title: &str, body: &str) -> EntryId {
    trust(s, LearnRequest::new(Kind::Fact, title, body))
}

fn revise(s: &Scene, id: EntryId, body: &str) -> EntryId {
    let revision = Revision { body: Some(body.into()), ..Revision::default() };
    let id = s.owner.revise(id, revision).wait().unwrap().id;
    s.owner.confirm(vec![id]).wait().unwrap();
    id
}

fn whole(s: &Scene) -> Vec<TrustedEntry> {
    let all = RecallRequest { whole: true, limit: Some(20), ..RecallRequest::default() };
    s.web.recall(all).wait().unwrap().result.entries
}

/// All that travels of each trusted entry.
fn fields(s: &Scene) -> Vec<String> {
    let fields = |it: TrustedEntry| {
        json!([it.kind, it.title, it.body, it.when, it.paths, it.pinned, it.replaces]).to_string()
    };
    let mut all: Vec<_> = whole(s).into_iter().map(fields).collect();
    all.sort();
    all
}

fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = "\n|\n|\r\n|\r| |\t|\u{a0}|\u{feff}|\u{2028}|\u{85}|## Title|```|~~~|> |`|&#10;|\
        <<<<<<< HEAD|=======|>>>>>>> main|<!-- relayroom entry 0123456789 -->|<!-- section 1 -->|\
        <!-- relayroom: fact -->|<!-- withdrawn at revision 1 -->|- Kind: pitfall|When: x|---|한글";
    let piece = prop::sample::select(pieces.split('|').collect::<Vec<_>>());
    prop::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn any_entry_survives_a_sync_and_each_export_field_for_field(
        [a, b, c, d] in [awkward_text(), awkward_text(), awkward_text(), awkward_text()],
    ) {
        let (s, file) = (Scene::in_memory(), File::new());
        let lesson = LearnRequest {
            when: Some(format!("{d} seeding")),
            paths: vec!["db/a, b.sql".into(), "src/**/*.{ts,tsx}".into(), "`x`".into()],
            ..LearnRequest::new(Kind::Pitfall, format!("{a} title"), "Old words.")
        };
        let id = revise(&s, trust(&s, lesson), &format!("{b}\n{c}\nbody{a}\n{d}"));
        s.owner.pin(vec![id]).wait().unwrap();
        fact(&s, "Another", &format!("{c}."));
        file.sync(&s);
        prop_assert!(!file.sync(&s).changed);

        let other = Scene::in_memory();
        file.accept(&other);
        prop_assert_eq!(fields(&other), fields(&s));
        prop_assert!(!file.sync(&other).changed);

        let exports = [Format::Markdown, Format::JsonLines].map(|it| export(&whole(&s), it));
        for text in exports.into_iter().chain([file.text()]) {
            let other = Scene::in_memory();
            let imported = other.owner.import(Rules::parse(&text, None).unwrap(), || {}).wait();
            other.owner.confirm(imported.unwrap().iter().map(|it| it.id).collect()).wait().unwrap();
            prop_assert_eq!(fields(&other), fields(&s));
        }
    }
}

on_every_store!(
    fn an_edit_by_hand_changes_nothing_until_it_is_confirmed(s: &Scene) {
        let (file, id) = (File::new(), fact(s, "Width", "Wrap at 120."));
        file.sync(s);
        let before = fields(s);
        file.edit("- Kind: fact", "- Kind: fact\n* when: always\n- Pinned: Yes");
        file.write(&(file.text() + "\n## Tabs\nUse tabs.\n```\n## not a title\n```\n"));
        let report = file.sync(s);
        assert_eq!((report.candidates.len(), fields(s)), (2, before));
        assert!(file.text().contains("When: always") && file.text().contains("Use tabs."));
        assert!(!file.sync(s).changed);

        file.accept(s);
        assert_eq!(s.owner.entry(id).wait()?.entry.state, State::Retired);
        let entries = whole(s);
        assert!(entries.iter().any(|it| it.pinned && it.when.as_deref() == Some("always")));
        assert!(entries.iter().any(|it| it.body == "Use tabs.\n```\n## not a title\n```"));
    }

    fn withdrawn_text_leaves_the_file_and_does_not_come_back(s: &Scene) {
        let file = File::new();
        let [retired, blocked, purged, _] =
            ["Alpha", "Bravo", "Charlie", "Delta"].map(|it| fact(s, it, &format!("{it} rules.")));
        file.sync(s);
        let old = file.text();
        s.owner.retire(vec![retired]).wait()?;
        s.owner.contradict(blocked, "It is wrong.").wait()?;
        s.owner.purge(vec![purged], None).wait()?;
        let by_hand = "## Alpha\nAlpha rules.\n## bravo\nBravo  rules!\n## Charlie\nCharlie rules.";
        for text in [old.clone(), old, by_hand.into()] {
            file.write(&text);
            let report = file.sync(s);
            assert_eq!((report.candidates.len(), report.withdrawn.len()), (0, 3));
            assert!(["Alpha", "ravo", "Charlie"].iter().all(|it| !file.text().contains(it)));
        }
    }
);

#[test]
fn support_alone_does_not_grant_the_pin_that_a_file_asks_for() {
    let (s, file) = (Scene::in_memory(), File::new());
    file.sync(&s);
    file.write("## Tabs\n- Pinned: yes\n\nUse tabs.");
    let id = file.sync(&s).candidates[0].entry.id;
    s.owner.set(Setting::IssuersRequired, 1).wait().unwrap();
    s.owner.support(vec![id]).wait().unwrap();
    assert!(!whole(&s)[0].pinned);
}

#[test]
fn an_old_copy_does_not_undo_a_revision_that_waits() {
    let (ours, theirs, file) = (Scene::in_memory(), Scene::in_memory(), File::new());
    let id = fact(&theirs, "Width", "Wrap at 120.");
    file.sync(&theirs);
    file.accept(&ours);
    let old = file.text();
    revise(&theirs, id, "Wrap at 100.");
    file.sync(&theirs);
    let new = file.text();
    file.sync(&ours);

    for copy in [&old, ""] {
        file.write(copy);
        file.sync(&ours);
        assert_eq!(file.text(), old);
    }
    file.write(&new);
    assert_eq!(file.accept(&ours).len(), 1);
    assert!(!file.sync(&ours).changed);
}

#[test]
fn a_copy_from_while_an_entry_was_blocked_does_not_offer_its_revision() {
    let (s, file) = (Scene::in_memory(), File::new());
    let id = fact(&s, "Width", "Wrap at 120.");
    file.sync(&s);
    s.owner.contradict(id, "It is 100.").wait().unwrap();
    file.sync(&s);
    let without = file.text();
    revise(&s, id, "The formatter keeps lines under 100 columns.");
    file.sync(&s);
    let with = file.text();
    file.write(&without);
    assert_eq!((file.sync(&s).offers, file.text()), (vec![], with));
}

#[test]
fn what_an_editor_does_to_the_file_is_no_change() {
    let (s, file) = (Scene::in_memory(), File::new());
    fact(&s, "Width", "Wrap at 120.\n\n    Even here.  \nAnd here.");
    file.sync(&s);
    file.write(&format!("\u{feff}{}", file.text().replace('\n', " \r\n")));
    let report = file.sync(&s);
    assert!(!report.changed && report.candidates.is_empty());
    fact(&s, "Tabs", "Use tabs.");
    file.sync(&s);
    assert_eq!(file.text().matches('\n').count(), file.text().matches("\r\n").count());
}
