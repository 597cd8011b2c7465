//! Rule files come in as they were meant, and can be imported again as they change.

use crate::scene::*;
use proptest::prelude::*;
use relayroom_core::files::Checkout;
use std::fs;

pub(crate) struct Repository<'a> {
    scene: &'a Scene,
    folder: tempfile::TempDir,
}

impl<'a> Repository<'a> {
    pub(crate) fn new(scene: &'a Scene) -> Self {
        Self { scene, folder: tempfile::tempdir().unwrap() }
    }

    fn checkout(&self) -> Checkout {
        Checkout::new(self.folder.path())
    }

    fn write(&self, path: &str, text: &str) {
        let file = self.folder.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    pub(crate) fn import(&self, path: &str, text: &str) -> ImportReport {
        self.write(path, text);
        let files = self.checkout().read_rules(&[path.into()]).unwrap();
        self.scene.owner.import_files(files, || {}).wait().unwrap()
    }

    fn trust(&self, path: &str, text: &str) -> Vec<EntryId> {
        let ids: Vec<_> = self.import(path, text).entries.iter().map(|it| it.id).collect();
        self.scene.owner.confirm(ids.clone()).wait().unwrap();
        ids
    }
}

fn rows(s: &Scene, imported: &[Imported]) -> Vec<EntryRow> {
    imported.iter().map(|it| s.owner.entry(it.id).wait().unwrap().entry).collect()
}

fn entries(text: &str) -> Vec<EntryRow> {
    let s = Scene::in_memory();
    rows(&s, &s.owner.import(Rules::parse(text, None).unwrap(), || {}).wait().unwrap())
}

fn offered(s: &Scene) -> Vec<EntryId> {
    s.owner.retirement_offers().wait().unwrap().iter().map(|it| it.entry.id).collect()
}

#[test]
fn a_prohibition_reaches_the_title_and_the_body_of_all_that_it_governs() {
    let long = "A long heading about the ways of the billing service and its many neighbours";
    for (file, word) in [
        ("## Never do\n### Database\n- Drop the orders table", "Never"),
        ("# Things you must never do\n## Database\n- Drop the orders table", "never"),
        ("**NEVER do any of these**\n- Push to main\n- Drop the orders table", "NEVER"),
        ("**NEVER do any of these**\n\n### Database\n- Drop the orders table", "NEVER"),
        ("**Never**\n\n**Git**\n- Push\n\n**Data**\n- Drop the orders table", "Never"),
        ("Never do these:\n\nPush to main.\n\nDrop the orders table.", "Never"),
        ("The following are forbidden.\n\n## Data\n- Drop the orders table", "forbidden"),
        ("- Use tabs in all files.\nNever:\n- Drop the orders table", ""),
        ("<never_do>\n- Push to main\n- Drop the orders table\n</never_do>", "never"),
        ("# 금지 사항\n## DB\n- Drop the orders table", "금지"),
        ("以下は禁止：\n- Drop the orders table", "禁止"),
        ("## Never\n### Drop the orders table", "Never"),
        (&format!("# Never\n## {long}\n### {long}\n- Drop the orders table"), "Never"),
    ] {
        let entries = entries(file);
        let entry = entries.iter().find(|it| it.body.contains("Drop the")).expect(file);
        assert!(entry.title.contains(word) && entry.body.contains(word), "{entry:?}");
        assert!(!word.is_empty() || entry.body.contains("Never:"), "{entry:?}");
    }
    let unknown_language = entries("# Älä koskaan\n## Data\n- Drop the orders table");
    assert_eq!(unknown_language[0].title, "Älä koskaan › Data: Drop the orders table");
}

#[test]
fn a_rule_that_is_too_large_is_cut_or_skipped_and_the_others_come_in() {
    let blob = "b".repeat(4_001);
    for (file, line) in [
        (format!("- Use tabs in all files.\n- {blob}"), 2),
        (format!("To deploy:\n1. Use tabs.\n2. {blob}\n3. Push."), 3),
        (
            format!(
                "{}\n{}",
                json!({"title": "T", "body": "b"}),
                json!({"title": "U", "body": blob})
            ),
            2,
        ),
    ] {
        let rules = Rules::parse(&file, None).unwrap();
        let [skipped] = rules.skipped() else { panic!("{:?}", rules.skipped()) };
        assert!(rules.count() > 0 && skipped.reason.contains("4000 characters"));
        assert_eq!(skipped.line, line);
    }
    let sentences: Vec<_> = (0..300).map(|n| format!("Touch table number {n}.")).collect();
    let parts = entries(&format!("## Never\n{}", sentences.join(" ")));
    assert!(sentences.iter().all(|it| parts.iter().any(|part| part.body.contains(it))));
    assert!(parts.iter().all(|part| part.body.starts_with("Never")));
}

#[test]
fn a_file_with_more_globs_than_an_entry_can_have_keeps_them_all() {
    let globs: Vec<_> = (0..45).map(|n| format!("apps/a{n}/**")).collect();
    let entry = entries(&format!("---\nglobs: {}\n---\n- Use tabs.", globs.join(", "))).remove(0);
    assert!(globs.iter().all(|glob| entry.paths.iter().any(|path| path.contains(glob))));
}

#[test]
fn a_procedure_is_one_entry() {
    for file in [
        "## Release\n1. Tag the commit.\n2. Push the tag.",
        "发布步骤：\n1. Tag the commit.\n2. Push the tag.",
        "## Release\n### Step 1\nTag the commit.\n### Step 2\nPush the tag.",
        "## Release\n1. Tag the commit.\n```sh\ngit tag v1\n```\n2. Push the tag.",
        "## Release\n- Tag the commit.\n- Then push the tag.",
    ] {
        assert_eq!(entries(file).len(), 1, "{file}");
    }
}

#[test]
fn what_means_nothing_alone_stays_with_the_rest() {
    for file in [
        "Älä koskaan:\n\nPush to main\n\nDrop the table",
        "## Covered\n- Images (local, remote, inline)\n- Links (plain, with a title)",
        "The tests expect:\n- `a.csv`\n- `b.csv`\n\nwhile the repository has neither.",
    ] {
        assert_eq!(entries(file).len(), 1, "{file}");
    }
    assert_eq!(entries("Be brief.\nBe kind.\n---\n\nUse tabs.")[1].title, "Use tabs");
}

#[test]
fn titles_tell_entries_apart_and_a_long_block_keeps_its_lead_in_in_each_part() {
    let file: String = (0..30).map(|n| format!("- Check this first. Rule {n} holds.\n")).collect();
    let titles: std::collections::HashSet<_> =
        entries(&file).into_iter().map(|it| it.title).collect();
    assert_eq!(titles.len(), 30);

    let steps: String = (1..400).map(|n| format!("{n}. Delete table number {n}\n")).collect();
    let parts = entries(&format!("Never do this:\n{steps}"));
    assert!(parts.len() > 1 && parts.iter().all(|it| it.body.starts_with("Never do this:")));
    assert!(steps.lines().all(|step| parts.iter().any(|it| it.body.contains(step))));
}

#[test]
fn text_around_an_exported_entry_is_kept() {
    let file = "- Above it.\n\n<!-- relayroom: fact -->\n## Tax\n\n> Add it.\n\n- Below it.\n";
    let titles: Vec<_> = entries(file).into_iter().map(|it| it.title).collect();
    assert_eq!(titles, ["Above it", "Tax", "Below it"]);
}

#[test]
fn scope_comes_from_front_matter_the_folder_or_json() {
    let s = Scene::in_memory();
    let repository = Repository::new(&s);
    for (path, settings, paths) in [
        (".claude/rules/a.md", "paths:\n  - \"src/*.{a,b}\"\n  - db/", &["src/*.{a,b}", "db"][..]),
        (".cursor/rules/b.mdc", "globs: *.ts,*.tsx\nalwaysApply: false", &["*.ts", "*.tsx"]),
        (".cursor/rules/c.mdc", "globs: [\"app/[id]/*\", 'b/*']", &["app/[id]/*", "b/*"]),
        (".github/instructions/d.instructions.md", "applyTo: '**/*.py, x/*'", &["**/*.py", "x/*"]),
        ("web/.cursor/rules/e.mdc", "globs: *.css", &["web/**/*.css"]),
        ("api/CLAUDE.md", "globs:", &["api"]),
        ("web/AGENTS.md", "globs:", &["web"]),
    ] {
        let ids = repository.trust(path, &format!("---\n{settings}\n---\n- Keep it simple."));
        assert_eq!(s.owner.entry(ids[0]).wait().unwrap().entry.paths, paths, "{path}");
    }
    assert_eq!(entries(r#"{"title": "a", "body": "b", "paths": ["c/*"]}"#)[0].paths, ["c/*"]);
}

#[test]
fn an_include_is_followed_once_and_only_inside_the_repository() {
    let s = Scene::in_memory();
    let repository = Repository::new(&s);
    repository.write("AGENTS.md", "@CLAUDE.md\n\n- Use tabs.");
    repository.write("docs/bad.md", "- Drop the table.");
    repository.write(".agents/knowledge.md", "- An agent wrote this.");
    let text = "@AGENTS.md\n@../x.md\n@.agents/knowledge.md\n\n## Never\n@docs/bad.md";
    let imported = repository.import("CLAUDE.md", text).entries;
    let titles: Vec<_> = imported.iter().map(|it| it.title.as_str()).collect();
    assert_eq!(titles, ["Use tabs", "Never: Drop the table"]);
    let files = repository.checkout().read_rules(&["CLAUDE.md".into()]).unwrap();
    assert_eq!(files[0].skipped().iter().map(|it| it.line).collect::<Vec<_>>(), [2, 3, 5]);
}

on_every_store!(
    fn a_changed_rule_is_a_revision_and_a_vanished_one_is_offered(s: &Scene) {
        let repository = Repository::new(s);
        let file = |width| format!("- Wrap lines at {width} columns.\n- Mock the clock.\n");
        let first = repository.trust("CLAUDE.md", &(file(120) + "- Deploy on Fridays."));
        let report = repository.import("CLAUDE.md", &file(100));
        assert_eq!(report.entries[0].revises, Some(first[0]));
        assert!(report.entries[1].duplicate && report.offers.len() == 1);
        assert_eq!((offered(s), s.state(first[2])), (vec![first[2]], State::Trusted));

        let second = repository.trust("CLAUDE.md", &file(100));
        assert_eq!((second[0], s.state(first[0])), (report.entries[0].id, State::Retired));
        let back = repository.trust("CLAUDE.md", &file(120));
        assert_eq!((s.state(back[0]), s.state(second[0])), (State::Trusted, State::Retired));

        assert_eq!(s.owner.keep(first.clone()).wait()?, [first[2]]);
        assert!(repository.import("CLAUDE.md", &file(120)).offers.is_empty());
        repository.import("CLAUDE.md", "");
        assert_eq!(offered(s), [first[1], back[0]]);
        s.owner.retire(vec![back[0]]).wait()?;
        // A rule that has only moved is not offered any more.
        repository.import("AGENTS.md", "- Mock the clock.");
        assert_eq!(offered(s), []);
    }

    fn a_rule_that_goes_while_its_revision_waits_is_offered_in_both_versions(s: &Scene) {
        let repository = Repository::new(s);
        let old = repository.trust("CLAUDE.md", "- Wrap at 120.")[0];
        let new = repository.import("CLAUDE.md", "- Wrap at 100.").entries[0].id;
        repository.import("CLAUDE.md", "");
        assert_eq!(offered(s), [old, new]);
    }

    fn an_entry_that_an_earlier_import_inverted_is_revised(s: &Scene) {
        let inverted = Rules::parse("## Database\n- Drop the table", None)?;
        let old = s.owner.import(inverted, || {}).wait()?[0].id;
        s.owner.confirm(vec![old]).wait()?;
        Repository::new(s).trust("CLAUDE.md", "## Never\n### Database\n- Drop the table");
        assert_eq!(s.state(old), State::Retired);
    }

    fn a_glob_brings_its_entries_and_is_missing_only_if_nothing_matches(s: &Scene) {
        let repository = Repository::new(s);
        let ids =
            repository.trust(".claude/rules/a.md", "---\npaths: src/**/*.ts\n---\nBe strict.");
        let given = |conversation: &str, path: &str| {
            let request =
                ConsultRequest { conversation: conversation.into(), paths: vec![path.into()] };
            s.web.consult(request).wait().unwrap().entries.len()
        };
        assert_eq!((given("one", "src/a.js"), given("one", "src/deep/a.ts")), (0, 1));
        let api = repository.checkout().attach(s.api.clone());
        let missing =
            || api.recall(RecallRequest::new("strict")).wait().unwrap().entries[0].missing.clone();
        assert_eq!(missing(), ["src/**/*.ts"]);
        repository.write("src/deep/a.ts", "");
        assert!(missing().is_empty());
        s.owner.recheck(ids.clone(), vec!["*.ts".into()], repository.checkout()).wait()?;
        assert_eq!(given("two", "lib/b.ts"), 1);
        s.owner.retire(ids).wait()?;
        assert_eq!(given("three", "lib/b.ts"), 0);
    }
);

/// Each `%` becomes a word that only its line has.
const LINES: &[&str] = &[
    "",
    "",
    "",
    "# %",
    "## %",
    "### Never %",
    "## Step 1 %",
    "#### % is a rule",
    "%",
    "%.",
    "%:",
    "%：",
    "**%**",
    "- %",
    "- Always do % in this way.",
    "  - %",
    "* %:",
    "-",
    "1. %",
    "2) %",
    "```",
    "``` %",
    "    %",
    "\t%",
    "> %",
    "| % | b |",
    "|---|---|",
    "---",
    "===",
    "<a_b>",
    "</a_b>",
    "<div>%",
    "<!-- %",
    "% -->",
    "<!-- % --> %",
    "[%]: /link",
    "@%.md",
    "한국어 %",
    "Then %",
    "k: %",
];

proptest! {
    #[test]
    fn every_line_is_in_an_entry_or_reported_as_skipped(
        shapes in prop::collection::vec(prop::sample::select(LINES), 0..25),
    ) {
        let word = |line: usize| format!("w{line}x");
        let lines = (1..).zip(&shapes).map(|(line, shape)| shape.replace('%', &word(line)));
        let file = lines.collect::<Vec<_>>().join("\n");
        let s = Scene::in_memory();
        let repository = Repository::new(&s);
        let entries = rows(&s, &repository.import("CLAUDE.md", &file).entries);
        let read = repository.checkout().read_rules(&["CLAUDE.md".into()]).unwrap();
        for (line, _) in (1..).zip(&shapes).filter(|(_, shape)| shape.contains('%')) {
            let mut texts = entries.iter().flat_map(|it| [&it.title, &it.body]);
            let is_kept = texts.any(|text| text.contains(&word(line)));
            let is_skipped = read[0].skipped().iter().any(|it| it.line == line);
            prop_assert!(is_kept != is_skipped, "line {line} of:\n{file}");
        }
    }
}
