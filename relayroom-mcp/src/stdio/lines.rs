//! One JSON-RPC message to a line. rmcp's own reader says nothing of a line that it cannot parse,
//! which leaves the client waiting, and refuses a long one only once it has ended.

use relayroom_core::clip;
use rmcp::RoleServer;
use rmcp::model::{ErrorData, RequestId};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::io::{StdioReader, StdioWriter, stdio_pipes};
use rmcp::transport::{Transport, async_rw::AsyncRwTransport};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use std::{fmt, io};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader, Empty};
use tokio::{sync::watch, task::JoinHandle};

/// Room for the largest body with every character escaped.
const MAX_LINE_BYTES: usize = 2 * 1024 * 1024;

/// `receive` is raced against other work, so all that it has read so far is kept here.
pub(super) struct Lines {
    input: BufReader<StdioReader>,
    output: AsyncRwTransport<RoleServer, Empty, StdioWriter>,
    line: Vec<u8>,
    /// Whether what comes next is the rest of a line that has been refused.
    skipping: bool,
    refusal: Option<JoinHandle<io::Result<()>>>,
    closed: watch::Sender<bool>,
}

impl Lines {
    /// `closed` is set when the input ends.
    pub(super) fn on_stdio(closed: watch::Sender<bool>) -> Self {
        let (input, output) = stdio_pipes();
        Self {
            input: BufReader::with_capacity(64 * 1024, input),
            output: AsyncRwTransport::new_server(tokio::io::empty(), output),
            line: Vec::new(),
            skipping: false,
            refusal: None,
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
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        item: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(item)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        loop {
            if let Some(refusal) = &mut self.refusal {
                if let Err(error) = refusal.await.unwrap_or_else(|error| Err(error.into())) {
                    tracing::debug!(%error, "a refusal was not sent");
                }
                self.refusal = None;
            }
            let Some(line) = self.next_line().await else {
                self.closed.send_replace(true);
                return None;
            };
            let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            let error = match serde_json::from_slice(json) {
                _ if line.len() > MAX_LINE_BYTES => ErrorData::invalid_request(
                    format!("the line is over the limit of {MAX_LINE_BYTES} bytes (2 MiB)"),
                    None,
                ),
                Ok(message) => return Some(message),
                Err(_) if json.trim_ascii().is_empty() => continue,
                Err(error) => {
                    let refuse = if error.is_data() {
                        ErrorData::invalid_request
                    } else {
                        ErrorData::parse_error
                    };
                    refuse(
                        format!("the line is malformed: {}", clip(&error.to_string(), 200)),
                        None,
                    )
                }
            };
            let mut head = Head::default();
            let is_whole =
                serde_json::Deserializer::from_slice(json).deserialize_map(&mut head).is_ok();
            // JSON-RPC never answers a notification.
            if head.id.is_some() || !is_whole {
                self.refusal = Some(tokio::spawn(
                    self.send(TxJsonRpcMessage::<RoleServer>::error(error, head.id)),
                ));
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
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
