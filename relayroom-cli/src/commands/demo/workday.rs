//! Scripted agents that keep a room busy through the real tools, for the dashboard to show.

use super::Player;
use crate::failure::{Failure, Outcome};
use relayroom_core::{EntryId, MemberHandle};
use serde_json::json;
use std::path::Path;
use std::time::{Duration, Instant};

const WEB: usize = 0;
const API: usize = 1;
const MAIN: usize = 2;
const PACE: Duration = Duration::from_secs(8);

/// Who asks, who answers, the subject, the question and the answer.
const EXCHANGES: [(usize, usize, &str, &str, &str); 6] = [
    (
        WEB,
        API,
        "Order totals",
        "Is `total` in cents or dollars?",
        "Cents, always.\n\nFact: `Order.total` is an integer number of cents.",
    ),
    (
        MAIN,
        WEB,
        "Checkout test is flaky",
        "`checkout.spec.ts` fails one run in five. Yours?",
        "Mine, and fixed:\n\n```ts\nconst now = Date.now();\n```\n\nRoot cause: the test read the \
         clock twice, across a second boundary.",
    ),
    (
        API,
        MAIN,
        "Queue for order events",
        "SQS or Redis streams?",
        "**Decision:** use SQS for order events, since Redis is not durable in staging.",
    ),
    (
        WEB,
        API,
        "Pagination of /orders",
        "Does it take `page` or a cursor?",
        "A cursor.\n\nConvention: list endpoints take `cursor` and return `nextCursor`.",
    ),
    (
        MAIN,
        API,
        "Ready to merge?",
        "Is `feat/tax` done?",
        "Yes. Tests pass and the migration is reversible.",
    ),
    (
        API,
        WEB,
        "Product images",
        "Why do new images 404?",
        "Pitfall: the CDN caches a 404 for ten minutes, so upload an image before linking to it.",
    ),
];

pub(super) struct Workday {
    players: [Player; 3],
}

impl Workday {
    /// Starts the agents, and gives the room something of each kind that needs a person.
    pub(super) fn begin(db: &Path, owner: &MemberHandle) -> Result<Self, Failure> {
        let players = [
            Player::enter(db, "web", "Web agent")?,
            Player::enter(db, "api", "API agent")?,
            Player::enter(db, "main", "Lead agent")?,
        ];
        let mut day = Self { players };
        let seeds = day.learn(
            "pitfall",
            "Run migrations before seeding",
            "The seed script needs the orders table.",
        )?;
        let node = day.learn(
            "fact",
            "The build needs Node 18",
            "Later versions break the image pipeline.",
        )?;
        owner.confirm(vec![seeds, node]).wait()?;
        day.players[WEB].call("recall", json!({ "query": "which node for the build" }))?;
        let evidence =
            json!({ "contradicts": node, "message": "the build fails on Node 18: it needs 22" });
        day.players[API].call("event", json!({ "type": "error", "detail": evidence }))?;
        for (who, port) in [(WEB, 5432), (API, 5433)] {
            let detail = json!({
                "area": "tests",
                "message": format!("connect ECONNREFUSED 127.0.0.1:{port}"),
            });
            day.players[who].call("event", json!({ "type": "error", "detail": detail }))?;
        }
        for turn in 0..2 {
            day.exchange(turn)?;
        }
        let body =
            "Nothing has read `legacy_orders` since March. May I drop it in the next migration?";
        day.players[API].call(
            "send",
            json!({ "to": "human", "subject": "Drop the legacy table?", "body": body }),
        )?;
        let task =
            json!({ "to": "web", "subject": "Show tax", "body": "At checkout.", "task": true });
        day.players[MAIN].call("send", task)?;
        day.players[WEB].call("note", json!({ "text": "Tax at checkout: the tests are left" }))?;
        Ok(day)
    }

    /// Plays the other exchanges at a readable pace, and answers people. A visitor may pause or
    /// remove a part at any moment, which must not stop the others.
    pub(super) fn carry_on(mut self) {
        let mut waiting: Vec<_> = (2..EXCHANGES.len()).collect();
        loop {
            let start = Instant::now();
            while start.elapsed() < PACE {
                for player in &mut self.players {
                    pass_over(answer_people(player));
                }
                std::thread::sleep(Duration::from_millis(500));
            }
            if let Some(next) = waiting.iter().position(|&turn| self.can_play(turn)) {
                pass_over(self.exchange(waiting.remove(next)));
            }
        }
    }

    fn can_play(&mut self, turn: usize) -> bool {
        let (asker, answerer, ..) = EXCHANGES[turn];
        [asker, answerer].iter().all(|&who| self.players[who].call("roster", json!({})).is_ok())
    }

    fn learn(&mut self, kind: &str, title: &str, body: &str) -> Result<EntryId, Failure> {
        super::entry_of(
            self.players[API]
                .call("learn", json!({ "kind": kind, "title": title, "body": body }))?,
        )
    }

    fn exchange(&mut self, turn: usize) -> Outcome {
        let (asker, answerer, subject, question, answer) = EXCHANGES[turn];
        self.players[asker].call("recall", json!({ "query": subject }))?;
        let request =
            json!({ "to": self.players[answerer].part, "subject": subject, "body": question });
        let thread = self.players[asker].call("send", request)?["threadId"].take();
        self.players[answerer].call("inbox", json!({}))?;
        self.players[answerer].call("reply", json!({ "threadId": thread, "body": answer }))?;
        let usage = json!({
            "input_tokens": 90 * question.len(),
            "output_tokens": 12 * answer.len(),
            "cache_tokens": 8_000,
            "model": "scripted",
        });
        self.players[answerer].call("event", json!({ "type": "turn", "usage": usage }))?;
        self.players[asker].call("inbox", json!({}))?;
        self.players[asker].call("close", json!({ "threadId": thread })).map(drop)
    }
}

fn pass_over(outcome: Outcome) {
    if let Err(Failure::Refused(error)) = outcome {
        tracing::debug!(%error, "a scripted agent was refused");
    }
}

fn answer_people(player: &mut Player) -> Outcome {
    // A visitor may pause the part or close the thread at any moment, so refusals are passed over.
    let inbox = player.server.call("inbox", json!({}))?;
    let messages = inbox["messages"].as_array().into_iter().flatten();
    for message in messages.filter(|message| message["from"] == "human") {
        player.server.call("ack", json!({ "messageId": message["messageId"] }))?;
        player.server.call(
            "reply",
            json!({
                "threadId": message["threadId"],
                "body": "Understood. (This agent is scripted, and says that to everything.)",
            }),
        )?;
    }
    Ok(())
}
