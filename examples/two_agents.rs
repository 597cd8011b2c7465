//! Two agents in one process, on tokio: a question, its answer, and a lesson that earns trust.
//!
//! `cargo run -p relayroom-examples --example two_agents`

use relayroom_core::knowledge::{Kind, LearnRequest, RecallRequest};
use relayroom_core::mail::{InboxRequest, ReplyRequest, SendRequest};
use relayroom_core::{Agent, AgentHandle, EntryId, Result, Room};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let room = Room::in_memory();
    let owner = room.sign_in(&room.init("shop").await?.owner_key).await?;
    let web = owner.project().join("web").await?;
    let api = tokio::spawn(answer_one(owner.project().join("api").await?));

    web.send(SendRequest::new("Order totals", "Cents or dollars?").to(["api"])).await?;
    println!("web hears: {:?}", web.inbox(waiting()).await?.messages[0].body);

    let entry = api.await??;
    println!(
        "before the owner confirms, web recalls {}",
        web.recall(RecallRequest::new("totals")).await?.entries.len()
    );
    owner.confirm(vec![entry]).await?;
    println!(
        "after, it recalls {:?}",
        web.recall(RecallRequest::new("totals")).await?.entries[0].title
    );
    Ok(())
}

async fn answer_one(api: AgentHandle) -> Result<EntryId> {
    let question = &api.inbox(waiting()).await?.messages[0];
    println!("api hears: {:?}", question.body);
    api.reply(ReplyRequest::new(question.thread_id, "Cents.")).await?;
    Ok(api
        .learn(LearnRequest::new(Kind::Fact, "Totals are in cents", "Divide by 100 to show one."))
        .await?
        .id)
}

fn waiting() -> InboxRequest {
    InboxRequest { wait_seconds: Some(10), ..InboxRequest::default() }
}
