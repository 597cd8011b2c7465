//! The most that this machine can do: a bare rmcp server with no authentication and no rules.
//! `whoami` is a constant; `send` inserts a thread, a message, a recipient and an FTS5 row, with
//! group commit.

use anyhow::Result;
use rmcp::model::*;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{RoleServer, ServerHandler, service::RequestContext};
use std::{path::Path, sync::mpsc};
use tokio::sync::oneshot;

type Job = (JsonObject, oneshot::Sender<i64>);

#[derive(Clone)]
struct Bare(mpsc::Sender<Job>);

impl ServerHandler for Bare {
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut text = r#"{"part":"main"}"#.to_owned();
        if request.name == "send" {
            let (done, id) = oneshot::channel();
            let _ = self.0.send((request.arguments.unwrap_or_default(), done));
            text = format!(
                r#"{{"messageId":{}}}"#,
                id.await.map_err(|_| ErrorData::internal_error("the writer has failed", None))?
            );
        }
        Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into())
    }
}

fn write(mut db: rusqlite::Connection, jobs: &mpsc::Receiver<Job>) -> Result<()> {
    while let Ok(first) = jobs.recv() {
        let tx = db.transaction()?;
        let mut stored = Vec::new();
        for (it, done) in [first].into_iter().chain(jobs.try_iter()).take(256) {
            let [subject, body, to] =
                [&it["subject"], &it["body"], &it["to"][0]].map(serde_json::Value::as_str);
            let thread = tx.prepare_cached("INSERT INTO threads VALUES (?)")?.insert([subject])?;
            let id =
                tx.prepare_cached("INSERT INTO messages VALUES (?, ?)")?.insert((thread, body))?;
            tx.prepare_cached("INSERT INTO recipients VALUES (?, ?)")?.execute((to, id))?;
            tx.prepare_cached("INSERT INTO words (rowid, subject, body) VALUES (?, ?, ?)")?
                .execute((id, subject, body))?;
            stored.push((done, id));
        }
        tx.commit()?;
        stored.into_iter().for_each(|(done, id)| _ = done.send(id));
    }
    Ok(())
}

#[tokio::main]
pub(crate) async fn serve(db: &Path) -> Result<()> {
    let db = rusqlite::Connection::open(db)?;
    db.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
         CREATE TABLE threads (subject); CREATE TABLE messages (thread, body);
         CREATE TABLE recipients (part, message, PRIMARY KEY (part, message)) WITHOUT ROWID;
         CREATE VIRTUAL TABLE words USING fts5 (subject, body, content = '')",
    )?;
    let (queue, jobs) = mpsc::channel();
    std::thread::spawn(move || write(db, &jobs));

    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let service = StreamableHttpService::<_, NeverSessionManager>::new(
        move || Ok(Bare(queue.clone())),
        Default::default(),
        config,
    );
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!(r#"{{"url":"http://{}"}}"#, listener.local_addr()?);
    Ok(axum::serve(listener, axum::Router::new().fallback_service(service)).await?)
}
