//! One JSON-RPC message to a line. rmcp's own reader says nothing of a line that it cannot parse,
//! which leaves the client waiting, and refuses a long one only once it has ended.

use super::batches::{Batch, Batches};
use crate::{json, rpc};
use relayroom_core::clip;
use rmcp::RoleServer;
use rmcp::model::{ClientNotification, ErrorData, JsonRpcMessage, RequestId};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::io::{StdioReader, StdioWriter, stdio_pipes};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::VecDeque, fmt, io, pin::Pin, sync::Arc};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::{sync::Mutex, sync::watch, task::JoinHandle};

/// Room for the largest body with every character escaped.
const MAX_LINE_BYTES: usize = 2 * 1024 * 1024;

/// `receive` is raced against other work, so all that it has read so far is kept here.
pub(super) struct Lines {
    input: BufReader<StdioReader>,
    output: Arc<Mutex<StdioWriter>>,
    /// Messages that have been read and not yet handed on.
    queue: VecDeque<RxJsonRpcMessage<RoleServer>>,
    batches: Batches,
    line: Vec<u8>,
    /// Whether what comes next is the rest of a line that has been refused.
    skipping: bool,
    /// The writing of an answer that rmcp had no part in.
    own_answer: Option<JoinHandle<io::Result<()>>>,
    closed: watch::Sender<bool>,
}

impl Lines {
    /// `closed` is set when the input ends.
    pub(super) fn on_stdio(closed: watch::Sender<bool>) -> Self {
        let (input, output) = stdio_pipes();
        Self {
            input: BufReader::with_capacity(64 * 1024, input),
            output: Arc::new(Mutex::new(output)),
            queue: VecDeque::new(),
            batches: Batches::default(),
            line: Vec::new(),
            skipping: false,
            own_answer: None,
            closed,
        }
    }

    /// The next line, or as much of it as shows that it is too long.
    async fn next_line(&mut self) -> Option<Vec<u8>> {
        loop {
            let room = (MAX_LINE_BYTES + 1 - self.line.len()) as u64;
            (&mut self.input).take(room).read_until(b'\n', &mut self.line).await.ok()?;
            let goes_on = *self.line.last()? != b'\n';
            if !std::mem::replace(&mut self.skipping, goes_on) {
                return Some(std::mem::take(&mut self.line));
            }
            self.line.clear();
        }
    }

    fn write(
        &self,
        messages: &[impl Serialize],
    ) -> Pin<Box<dyn Future<Output = io::Result<()>> + Send>> {
        let lines: serde_json::Result<String> =
            messages.iter().map(|message| Ok(serde_json::to_string(message)? + "\n")).collect();
        let output = self.output.clone();
        Box::pin(async move {
            let mut output = output.lock().await;
            output.write_all(lines?.as_bytes()).await?;
            output.flush().await
        })
    }

    fn answer(&mut self, answers: &[impl Serialize]) {
        if !answers.is_empty() {
            self.own_answer = Some(tokio::spawn(self.write(answers)));
        }
    }

    /// Queues the line's messages, or says why it cannot be read.
    fn read(&mut self, json: &str) -> Result<(), ErrorData> {
        match rpc::batch(json) {
            Some(messages) => self.read_batch(&messages?),
            None if json.trim().is_empty() => {}
            None => self.queue.push_back(serde_json::from_str(json).map_err(malformed)?),
        }
        Ok(())
    }

    fn read_batch(&mut self, messages: &[Value]) {
        let mut batch = Batch::default();
        for json in messages {
            match RxJsonRpcMessage::<RoleServer>::deserialize(json) {
                Ok(message) => {
                    if let JsonRpcMessage::Request(request) = &message {
                        batch.awaited.push(request.id.clone());
                    }
                    self.queue.push_back(message);
                }
                Err(_) if rpc::needs_no_answer(json) => {}
                Err(error) => batch.answers.push(rpc::refusal(json, malformed(error))),
            }
        }
        self.batches.open(batch);
        self.answer_finished_batches();
    }

    fn answer_finished_batches(&mut self) {
        let finished = self.batches.finished();
        self.answer(&finished);
    }

    fn refuse(&mut self, json: &str, error: ErrorData) {
        let mut head = Head::default();
        let is_whole = serde_json::Deserializer::from_str(json).deserialize_map(&mut head).is_ok();
        // JSON-RPC never answers a notification.
        if head.id.is_some() || !is_whole {
            self.answer(&[TxJsonRpcMessage::<RoleServer>::error(error, head.id)]);
        }
    }

    /// A canceled request gets no answer, so its batch must not wait for one.
    fn note_cancellation(&mut self, message: &RxJsonRpcMessage<RoleServer>) {
        if let JsonRpcMessage::Notification(message) = message
            && let ClientNotification::CancelledNotification(canceled) = &message.notification
            && let Some(id) = &canceled.params.request_id
        {
            self.batches.settle(id);
            self.answer_finished_batches();
        }
    }
}

fn malformed(error: serde_json::Error) -> ErrorData {
    let refuse = if error.is_data() { ErrorData::invalid_request } else { ErrorData::parse_error };
    refuse(format!("the line is malformed: {}", clip(&error.to_string(), 200)), None)
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        item: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let id = match &item {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        let Some(answers) = id.and_then(|id| self.batches.settle(id)) else {
            return self.write(&[item]);
        };
        answers.push(serde_json::json!(item));
        let finished = self.batches.finished();
        self.write(&finished)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        loop {
            if let Some(answer) = &mut self.own_answer {
                if let Err(error) = answer.await.unwrap_or_else(|error| Err(error.into())) {
                    tracing::debug!(%error, "an answer was not sent");
                }
                self.own_answer = None;
            }
            if let Some(message) = self.queue.pop_front() {
                self.note_cancellation(&message);
                return Some(message);
            }
            let Some(line) = self.next_line().await else {
                self.closed.send_replace(true);
                return None;
            };
            let json = json::mend(&line);
            if line.len() > MAX_LINE_BYTES {
                let problem =
                    format!("the line is over the limit of {MAX_LINE_BYTES} bytes (2 MiB)");
                self.refuse(&json, ErrorData::invalid_request(problem, None));
            } else if let Err(error) = self.read(&json) {
                self.refuse(&json, error);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.lock().await.shutdown().await
    }
}

/// Finds a message's id, even if the message is cut short after it or nested too deep to build.
#[derive(Default)]
struct Head {
    id: Option<RequestId>,
}

impl<'de> Visitor<'de> for &mut Head {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON-RPC message")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            if name == "id" {
                self.id = fields.next_value()?;
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
