//! The dashboard's pages for knowledge.

use crate::dashboard::{Browser, owner_key};
use crate::sandbox::*;
use crate::served::Reply;
use relayroom_core::EntryId;
use relayroom_core::knowledge::{Revision, Rules, State};
use std::collections::BTreeSet;

/// What stands between each `start` and the next quote.
fn values_after<'a>(page: &'a str, start: &str) -> Vec<&'a str> {
    page.split(start).skip(1).filter_map(|rest| rest.split('"').next()).collect()
}

fn rows(page: &str) -> Vec<&str> {
    values_after(page, "data-row=\"")
}

fn assert_shows(page: &str, texts: &[&str]) {
    for text in texts {
        assert!(page.contains(text), "{text} is not in {page}");
    }
}

impl Browser<'_> {
    /// The rows of a list, following "More" to its end.
    fn every_row(&self, path: &str) -> Vec<String> {
        let page = self.get(path).body;
        let mut all: Vec<_> = rows(&page).into_iter().map(String::from).collect();
        if let Some((before, _)) = page.split_once("\" rel=\"next\"") {
            let next = before.rsplit_once(&self.home).unwrap().1.replace("&amp;", "&");
            all.extend(self.every_row(&next));
        }
        all
    }

    fn act_from(&self, page: &str, action: &str, form: &str) -> Reply {
        let referer = format!("{}{}{page}", self.hub.url, self.home);
        let headers = [
            ("content-type", "application/x-www-form-urlencoded"),
            ("cookie", &self.cookie),
            ("origin", &self.hub.url),
            ("referer", &referer),
        ];
        self.hub.request("POST", &format!("{}/do/{action}", self.home), &headers, form)
    }
}

fn notice(reply: &Reply) -> String {
    let cookie = reply.headers["set-cookie"].to_str().unwrap().split_once('=').unwrap().1;
    form_urlencoded::parse(cookie.as_bytes()).next().unwrap().1.into_owned()
}

fn candidates(s: &Sandbox, count: usize) -> Vec<EntryId> {
    let rule = |n| format!("{}\n", json!({ "title": format!("Rule {n}"), "body": "It holds." }));
    let rules = Rules::parse(&(0..count).map(rule).collect::<String>(), None).unwrap();
    s.owner().import(rules, || {}).wait().unwrap().iter().map(|it| it.id).collect()
}

#[test]
fn more_goes_on_where_each_list_ended() {
    let s = Sandbox::new();
    let ids = candidates(&s, 110);
    s.owner().confirm(ids[..55].to_vec()).wait().unwrap();
    s.owner().map_check("unit", ids[..60].to_vec()).wait().unwrap();
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    for (list, count) in [
        ("/knowledge", 55),
        ("/knowledge?state=candidate&newest=1", 55),
        ("/knowledge?state=trusted", 55),
        ("/knowledge?q=rule", 110),
        ("/knowledge?q=rule&state=candidate", 55),
        ("/ledger?action=ci.map", 60),
        ("/checks?check=unit", 60),
    ] {
        let mut rows = owner.every_row(list);
        // The picker under the check map is on each of its pages.
        rows.retain(|key| !list.starts_with("/checks") || key.ends_with(" unit"));
        assert_eq!((rows.len(), BTreeSet::from_iter(&rows).len()), (count, count), "{list}");
    }
    assert_shows(&owner.get("/knowledge?q=rule").body, &["50 of 110 matches"]);
    assert_eq!(owner.every_row(&format!("/knowledge?q={}", ids[3])), [ids[3].to_string()]);
}

#[test]
fn each_verb_works_on_several_entries_and_keeps_the_filter() {
    let s = Sandbox::new();
    let ids = candidates(&s, 3);
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    let (list, form) = ("/knowledge?q=rule", format!("entry={}&entry={}", ids[0], ids[1]));
    for (action, told) in [
        ("support-chosen", "recorded (2 of 2)"),
        ("confirm-chosen", "promoted to trusted (2 of 2)"),
        ("pin", "Pinned 2 entries."),
        ("unpin", "Unpinned 2 entries."),
        ("retire", "retired for good (2 of 2)"),
    ] {
        assert_shows(&owner.get(list).body, &[&format!("/do/{action}\"")]);
        let reply = owner.act_from(list, action, &form);
        assert_eq!(reply.headers["location"], format!("{}{list}", owner.home));
        assert_shows(&notice(&reply), &[told]);
    }
    let states: Vec<_> =
        s.owner().entries_by_id(ids).wait().unwrap().iter().map(|it| it.state).collect();
    assert_eq!(states, [State::Retired, State::Retired, State::Candidate]);
}

#[test]
fn a_single_tick_does_not_pass_the_guard_on_look_alikes() {
    let s = Sandbox::new();
    let wrong = s.learn("Totals are in cents", "Divide each total by 100.");
    s.owner().contradict(wrong.parse().unwrap(), "They are dollars.").wait().unwrap();
    let alike = s.learn("Totals are always in cents", "Divide each total by 100 first.");
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    assert_shows(&owner.get("/knowledge").body, &["It resembles", "Totals are in cents"]);
    let form = format!("entry={alike}");
    for action in ["confirm-chosen", "support-chosen"] {
        let refusal = owner.act_from("/knowledge", action, &form);
        assert_eq!(refusal.status, 409);
        assert_shows(
            &refusal.body,
            &["“Totals are always in cents” resembles “Totals are in cents”"],
        );
    }
    assert_shows(&owner.get(&format!("/knowledge/{alike}")).body, &["They are dollars."]);
    assert_eq!(owner.act("confirm", &form), 303);
}

#[test]
fn a_list_shows_all_that_agents_will_get_and_what_a_correction_changes() {
    let s = Sandbox::new();
    let old = s.seeded("db/seed.sql");
    let body = format!("{}END", "Seed the users first. ".repeat(150));
    let revision =
        Revision { body: Some(body), when: Some("a fresh database".into()), ..Revision::default() };
    s.owner().revise(old.parse().unwrap(), revision).wait().unwrap();
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    let whole = ["first. END</pre>", "a fresh database", "db/seed.sql"];
    assert_shows(&owner.get("/checks").body, &whole);
    let page = owner.get("/knowledge").body;
    assert_shows(&page, &whole);
    assert_shows(&page, &["Corrects", "<del>", "<ins>", "Trusting it retires"]);
}

#[test]
fn an_offer_is_listed_until_its_entry_is_kept() {
    let s = Sandbox::new();
    let ids = candidates(&s, 2);
    s.owner().offer_retirement(ids[0], "AGENTS.md", "It left the file.").wait().unwrap();
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    for page in ["/knowledge?state=offered".into(), format!("/knowledge/{}", ids[0])] {
        assert_shows(&owner.get(&page).body, &["It left the file.", "/do/keep"]);
    }
    assert_eq!(owner.every_row("/knowledge?state=offered"), [ids[0].to_string()]);
    assert_eq!(owner.act("keep", &format!("entry={}", ids[0])), 303);
    assert!(owner.every_row("/knowledge?state=offered").is_empty());
}

#[test]
fn a_stale_entry_is_rechecked_only_against_what_was_shown() {
    let s = Sandbox::new();
    let id = s.seeded("db/seed.sql");
    let change = |text| {
        s.write("db/seed.sql", text);
        s.commit_all();
    };
    change("CREATE TABLE people;\n");
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    let list = || owner.get("/knowledge?state=stale").body;
    eventually(|| list().contains("db/seed.sql has changed"));
    assert_shows(&owner.get(&format!("/knowledge/{id}")).body, &["<ins>+CREATE TABLE people;"]);

    change("CREATE TABLE persons;\n");
    assert_eq!(owner.act("recheck", &format!("entry={id}")), 409);
    assert_shows(&list(), &["<ins>+CREATE TABLE persons;"]);
    assert_eq!(owner.act("recheck", &format!("entry={id}")), 303);
    assert!(rows(&list()).is_empty() && s.drifts().is_empty());
}

#[test]
fn a_purge_says_what_remains_in_the_source_thread_and_an_earlier_revision() {
    let s = Sandbox::new();
    let thread = s.json(&[
        "send",
        "--to",
        "human",
        "--subject",
        "Staging",
        "Decision: the door code is plum4471",
    ]);
    let thread = text(&thread["threadId"]);
    let first = text(&s.json(&["close", thread])["extracted"][0]).parse().unwrap();
    let revision = Revision {
        body: Some("The door code is plum4471, for now.".into()),
        ..Revision::default()
    };
    let second = s.owner().revise(first, revision).wait().unwrap().id;
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    let (page, remaining) = (format!("/purge?place={second}"), [thread, &first.to_string()]);
    assert_shows(&owner.get(&page).body, &remaining);

    let reply = owner.act_from(&page, "purge", &format!("place={second}"));
    assert_shows(&notice(&reply), &remaining);
    assert_eq!(reply.headers["location"], format!("{}{page}", owner.home));
    let after = owner.get(&page).body;
    assert_shows(&after, &remaining);
    assert_shows(&after, &["What a purge left", "Purge everywhere"]);
}

#[test]
fn the_ledger_and_the_check_map_speak_in_titles_and_plain_words() {
    let s = Sandbox::new();
    let id = s.learn("Totals are in cents", "Divide.");
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    for action in ["map", "confirm"] {
        assert_eq!(owner.act(action, &format!("entry={id}&check=unit")), 303);
    }
    for page in ["/ledger", "/checks", "/knowledge", &format!("/knowledge/{id}")] {
        let page = owner.get(page).body;
        let words: String = page.split('<').filter_map(|it| Some(it.split_once('>')?.1)).collect();
        assert_shows(&words, &["Totals are in cents"]);
        assert!(
            !["member:owner", "part:main", "ci.map"].iter().any(|it| words.contains(it)),
            "{words}"
        );
    }
    assert_eq!(owner.every_row("/ledger?actor=member:owner").len(), 2);
    assert_eq!(owner.every_row("/ledger?overrides=on").len(), 1);
    for page in ["/ledger?before=x", "/knowledge?after=x"] {
        let reply = owner.get(page);
        assert!(reply.status == 400 && !reply.body.contains("invalid digit"), "{page}");
    }
}

#[test]
fn a_chart_has_a_scale_and_counts_a_promoted_entry_once() {
    let s = Sandbox::new();
    s.owner().confirm(candidates(&s, 4)).wait().unwrap();
    let hub = s.serve();
    let page = Browser::sign_in(&hub, &owner_key(&s)).get("/charts").body;
    let scale = "<span>4</span><span>2</span><span>0</span>";
    assert_shows(&page, &[scale, "Knowledge per day, on a scale of 0 to 4"]);
}
