use crate::sandbox::*;
use crate::served::*;
use relayroom_core::Agent;
use relayroom_core::files::{Edits, Finding};
use relayroom_core::reflection::ProposalStatus;

const SECTIONS: [&str; 11] = [
    "",
    "/agents",
    "/agents/web",
    "/threads",
    "/knowledge",
    "/proposals",
    "/ledger",
    "/events",
    "/charts",
    "/settings",
    "/search?q=x",
];
const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");

pub(crate) struct Browser<'a> {
    pub(crate) hub: &'a Served,
    pub(crate) cookie: String,
    pub(crate) home: String,
}

impl<'a> Browser<'a> {
    pub(crate) fn sign_in(hub: &'a Served, key: &str) -> Self {
        let reply = hub.request("POST", "/sign-in", &[FORM], &format!("key={key}"));
        let [cookie, home] =
            ["set-cookie", "location"].map(|name| reply.headers[name].to_str().unwrap().to_owned());
        assert!(cookie.contains("HttpOnly; SameSite=Lax"));
        assert!(!cookie.contains(key));
        Self { hub, cookie: cookie.split(';').next().unwrap().into(), home }
    }

    pub(crate) fn get(&self, path: &str) -> Reply {
        self.hub.request("GET", &format!("{}{path}", self.home), &[("cookie", &self.cookie)], "")
    }

    fn post(&self, path: &str, form: &str, header: (&str, &str)) -> u16 {
        self.hub
            .request(
                "POST",
                &format!("{}{path}", self.home),
                &[FORM, ("cookie", &self.cookie), header],
                form,
            )
            .status
    }

    pub(crate) fn act(&self, action: &str, form: &str) -> u16 {
        self.post(&format!("/do/{action}"), form, ("origin", &self.hub.url))
    }
}

pub(crate) fn owner_key(s: &Sandbox) -> String {
    std::fs::read_to_string(s.home.join("key")).unwrap()
}

#[test]
fn every_page_and_action_needs_its_own_projects_member_and_role() {
    let s = Sandbox::new();
    let entry = s.learn("CANARY", "x");
    let token = s.token("web");
    let thread = text(&s.json(&["send", "--to", "human", "--subject", "CANARY", "x"])["threadId"])
        .to_owned();
    let keys = ["kim", "lee"]
        .map(|name| s.as_owner(&["member", "add", name, "--role", "reviewer"])["key"].take());
    let other = s.as_owner(&["project", "add", "other"])["ownerKey"].take();
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    let reviewer = Browser::sign_in(&hub, text(&keys[0]));
    let cookies = [
        String::new(),
        format!("{}0", owner.cookie),
        format!("relayroom_x={token}"),
        Browser::sign_in(&hub, text(&keys[1])).cookie,
        Browser::sign_in(&hub, text(&other)).cookie,
    ];
    assert_eq!(owner.act("remove-member", "member=lee"), 303);
    assert_eq!(hub.request("POST", "/sign-in", &[FORM], &format!("key={token}")).status, 401);

    let pages: Vec<_> = SECTIONS
        .map(String::from)
        .into_iter()
        .chain([format!("/threads/{thread}"), format!("/knowledge/{entry}")])
        .collect();
    let form = format!(
        "entry={entry}&thread={thread}&part=web&status=paused&member=new&role=reviewer\
         &setting=max-recipients&value=9&check=unit&body=y"
    );
    let owners_only = [
        "map",
        "unmap",
        "confirm",
        "revise",
        "retire",
        "issue-token",
        "revoke-tokens",
        "make-main",
        "part-status",
        "set",
        "add-member",
        "remove-member",
        "issue-ci-key",
        "revoke-ci",
        "purge",
    ];
    for stranger in cookies.map(|cookie| Browser { hub: &hub, cookie, home: owner.home.clone() }) {
        for reply in
            pages.iter().map(String::as_str).chain(["/live"]).map(|page| stranger.get(page))
        {
            assert_eq!(reply.status, 401);
            assert!(reply.body.contains("Sign in"));
            assert!(!reply.body.contains("CANARY"));
            assert!(!reply.body.contains("shop"));
        }
        assert!(
            owners_only
                .iter()
                .chain(&["reply", "support"])
                .all(|action| stranger.act(action, &form) == 401)
        );
    }
    for page in &pages {
        let full = owner.get(page);
        let limited = reviewer.get(page);
        assert_eq!((full.status, limited.status), (200, 200), "{page}");
        assert!(
            !owners_only.iter().any(|action| limited.body.contains(&format!("/do/{action}"))),
            "{page}"
        );
    }
    assert_eq!(["support", "reply"].map(|action| reviewer.act(action, &form)), [303; 2]);
    for action in owners_only {
        assert_eq!(reviewer.act(action, &form), 403, "{action}");
        assert!([200, 303].contains(&owner.act(action, &form)), "{action}");
    }
}

#[test]
fn another_site_cannot_post_and_signing_out_ends_the_session() {
    let s = Sandbox::new();
    let form = format!("entry={}", s.learn("Totals", "x"));
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    for header in [
        ("origin", "https://evil.example.com"),
        ("origin", "http://127.0.0.1:3000"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
    ] {
        assert_eq!(owner.post("/do/confirm", &form, header), 403);
    }
    assert_eq!(s.json(&["recall"])["entries"], json!([]));
    assert_eq!(owner.post("/sign-out", "", ("origin", &hub.url)), 303);
    assert_eq!(owner.get("").status, 401);
}

#[test]
fn whatever_an_agent_writes_stays_inert() {
    let s = Sandbox::new();
    let attack = r#"</textarea>"><script>x</script><img src=x onerror=x>"#;
    let body = format!(
        "{attack}\n\n[a](javascript:x) <JavaScript:x> [b](data:text/html,x) \
         ![c](https://example.com/c.png)\n\n<div onclick=x>"
    );
    let mut agent = Probe::start(&mut s.command(&["mcp"]), attack).unwrap();
    let thread = agent
        .call("send", json!({ "to": "human", "subject": attack, "body": body, "tags": [attack] }))
        .unwrap()["threadId"]
        .take();
    let entry = agent
        .call("learn", json!({ "kind": "fact", "title": attack, "body": body }))
        .unwrap()["id"]
        .take();
    for kind in ["error", "error", "error", attack] {
        let detail = json!({ "contradicts": entry, "message": attack, attack: attack });
        let event = json!({
            "type": kind,
            "detail": detail,
            "spawnedAgentLabel": attack,
            "usage": { "model": attack },
        });
        agent.call("event", event).unwrap();
    }
    for (worktree, part) in [(1, "api"), (2, "web")] {
        let edits =
            Edits { worktree, finding: Finding::Made, paths: vec!["<script>edited".into()] };
        s.owner().project().join(part).wait().unwrap().report_edits(edits).wait().unwrap();
    }
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    assert!(
        ["", "/agents"].iter().all(|page| owner.get(page).body.contains("&lt;script&gt;edited"))
    );
    let thread = format!("/threads/{}", text(&thread));
    let entry = format!("/knowledge/{}", text(&entry));
    for page in [
        "",
        "/agents",
        "/threads",
        &thread,
        "/knowledge?state=contradicted",
        &entry,
        "/proposals",
        "/events",
        "/agents/main",
        &format!("{thread}?raw=0"),
        "/threads?q=script",
        "/threads?q=%22%3E%3Cscript%3Ex",
        "/search?q=%22%3E%3Cscript%3Ex",
    ] {
        let reply = owner.get(page);
        assert!(
            reply.headers["content-security-policy"]
                .to_str()
                .unwrap()
                .starts_with("default-src 'none'; script-src 'self';")
        );
        let html = reply.body.to_lowercase();
        assert!(html.contains("&lt;script&gt;"), "{page}");
        for live in [
            "<script>",
            "<img src=x",
            "<img src=\"http",
            "<div onclick",
            "href=\"javascript",
            "href=\"data",
        ] {
            assert!(!html.contains(live), "{page}: {live}");
        }
    }
}

#[test]
fn the_served_demo_has_agents_at_work_who_answer() {
    let s = Sandbox::without_room();
    let mut hub = s.start(&["demo", "--serve", "--listen", "127.0.0.1:0"]);
    let owner = Browser::sign_in(&hub, text(&hub.ready["ownerKey"]));
    let overview = owner.get("").body;
    assert!(
        ["Needs you", "withdrawn", "Candidates", "Proposals", "API agent"]
            .iter()
            .all(|it| overview.contains(it))
    );
    assert_eq!(owner.act("send", "to=web&subject=Hello&body=there"), 303);
    eventually(|| owner.get("").body.contains("Understood."));
    s.program("sh").args(["-c", &format!("kill {}", hub.child.id())]).status().unwrap();
    assert!(hub.child.wait().unwrap().success());
}

#[test]
fn the_demos_other_agents_go_on_when_one_is_paused() {
    let s = Sandbox::without_room();
    let mut hub = s.start(&["demo", "--serve", "--listen", "127.0.0.1:0"]);
    let owner = Browser::sign_in(&hub, text(&hub.ready["ownerKey"]));
    assert_eq!(owner.act("part-status", "part=main&status=paused"), 303);
    eventually(|| owner.get("/threads").body.contains("Pagination of /orders"));
    assert_eq!(owner.act("part-status", "part=main&status=active"), 303);
    assert_eq!(owner.act("send", "to=main&subject=Hello&body=there"), 303);
    eventually(|| owner.get("/search?q=scripted").body.contains("Understood."));
    s.program("sh").args(["-c", &format!("kill {}", hub.child.id())]).status().unwrap();
    assert!(hub.child.wait().unwrap().success());
}

#[test]
fn signing_in_leads_only_to_a_page_of_the_project() {
    let s = Sandbox::new();
    let hub = s.serve();
    let home = Browser::sign_in(&hub, &owner_key(&s)).home;
    let arrival = |next: &str| {
        let mut form = form_urlencoded::Serializer::new(String::new());
        let form = form.append_pair("key", &owner_key(&s)).append_pair("next", next).finish();
        let reply = hub.request("POST", "/sign-in", &[FORM], &form);
        reply.headers["location"].to_str().unwrap().to_owned()
    };
    let page = format!("{home}/threads?status=open#top");
    assert_eq!(arrival(&page), page);
    let in_project = ["x", "/live", "/do/retire", "/a\nb"].map(|rest| format!("{home}{rest}"));
    let elsewhere = ["", "//example.com", "https://example.com", "/p/prj_other/threads"];
    for next in in_project.iter().map(String::as_str).chain(elsewhere) {
        assert_eq!(arrival(next), home, "{next}");
    }
}

#[test]
fn a_members_name_may_be_in_any_script_and_a_parts_may_not() {
    let s = Sandbox::new();
    let add = |name| s.as_owner(&["member", "add", name, "--role", "reviewer"]);
    let key = add("김철수")["key"].take();
    let in_letters = "\u{1100}\u{1175}\u{11b7}철수";
    assert_eq!(add(in_letters)["error"]["code"], "conflict");
    assert_eq!(add("JOSÉ")["name"], "josé");
    for name in ["\u{3164}", "a\u{202e}b", "a b", "a:b"] {
        assert!(name.parse::<relayroom_core::Name>().is_err(), "{name:?}");
    }
    assert!(s.json(&["part", "add", "김철수"])["error"].is_object());

    let hub = s.serve();
    assert_eq!(Browser::sign_in(&hub, text(&key)).act("send", "to=main&subject=Hi&body=x"), 303);
    let inbox = hub.call(&s.token("main"), "inbox", json!({}));
    assert_eq!(inbox["messages"][0]["member"], "김철수");
}

#[test]
fn one_search_finds_threads_entries_parts_and_every_kind_of_id() {
    let s = Sandbox::new();
    s.json(&["part", "add", "billing"]);
    let entry = s.learn("Billing rounds up", "Always.");
    let sent = s.json(&["send", "--to", "human", "--subject", "Invoices", "Is billing late?"]);
    let fail = || s.json(&["event", "error", "--detail", r#"{"message":"disk is full"}"#]);
    let [event, ..] = [fail(), fail(), fail()];
    let pending = s.owner().proposals(ProposalStatus::Pending, 1).wait().unwrap();
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    let found = |words: &str| owner.get(&format!("/search?q={words}")).body;

    let page = found("billing");
    for title in [">billing</a>", ">Billing rounds up</a>", ">Invoices</a>", "Is billing late?"] {
        assert!(page.contains(title), "{title}");
    }
    for (id, title) in [
        (format!("see+{entry}."), "Billing rounds up"),
        (text(&sent["threadId"]).to_uppercase(), "Invoices"),
        (text(&sent["messageId"]).into(), "Invoices"),
        (text(&event["eventId"]).into(), "main: error"),
        (pending[0].id.to_string(), "disk is full"),
    ] {
        assert!(found(&id).contains(&format!(">{title}</a>")), "{id}");
    }
    for nothing in ["thr_1zzzzzz", "kno_1zzzzzz", "evt_zzzzzzzzzzzz", "%22(%00"] {
        assert!(found(nothing).contains("No thread, entry, part or id matches."), "{nothing}");
    }
}

#[test]
fn every_proposal_is_reached_by_paging() {
    let s = Sandbox::new();
    s.lift_limits();
    let mut agent = s.server("web");
    for code in (0..51).flat_map(|code| [code; 3]) {
        let detail = json!({ "code": format!("E{code}") });
        agent.call("event", json!({ "type": "error", "detail": detail })).unwrap();
    }
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    let first = owner.get("/proposals").body;
    let (_, cursor) = first.split_once("before=").unwrap();
    let second =
        owner.get(&format!("/proposals?before={}", cursor.split('"').next().unwrap())).body;
    assert_eq!([&first, &second].map(|page| page.matches("data-row").count()), [50, 1]);
    assert!(second.contains(">E0</a>") && !second.contains("before="));
}

#[test]
fn an_owner_is_shown_what_masking_would_take_and_chooses_what_stays() {
    let s = Sandbox::new();
    let entry = s.learn("Logins", "Ask.");
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    let form = format!("entry={entry}&body=password:+demo<i>1+and+DB_PASS%3Dhunter22");
    let headers = [FORM, ("cookie", &owner.cookie), ("origin", &hub.url)];
    let question = hub.request("POST", &format!("{}/do/revise", owner.home), &headers, &form);
    assert!(question.body.contains(r#"name="keep" value="hunter22""#), "{}", question.body);
    assert!(!question.body.contains("<i>"));
    let revisions = || s.owner().entry(entry.parse().unwrap()).wait().unwrap().revisions;
    assert_eq!(revisions(), []);

    let form = format!("entry={entry}&body=password:+demo1234+and+DB_PASS%3Dhunter22");
    assert_eq!(owner.act("revise", &format!("{form}&asked=true&keep=demo1234")), 303);
    assert_eq!(revisions()[0].body, "password: demo1234 and DB_PASS=[redacted]");
}
