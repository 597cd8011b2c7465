//! A small blocking MCP client for a stdio server, for demonstrations, tests and benchmarks.

use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

/// A running server. Dropping it closes the server's stdin and waits for it to end.
#[derive(Debug)]
pub struct Probe {
    /// The server's process.
    pub child: Child,
    output: BufReader<ChildStdout>,
    requests: u64,
}

impl Probe {
    /// Starts a server and introduces itself as `client`.
    pub fn start(command: &mut Command, client: &str) -> io::Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let mut probe = Self { child, output, requests: 0 };
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": { "name": client, "version": "1" },
        });
        probe.request("initialize", hello)?;
        probe.write(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        Ok(probe)
    }

    /// Calls a tool, and gives the JSON in its text block: its result, or `{"error":…}`.
    pub fn call(&mut self, tool: &str, arguments: Value) -> io::Result<Value> {
        self.begin_call(tool, arguments)?;
        self.finish_call()
    }

    /// Calls a tool without waiting for its result.
    pub fn begin_call(&mut self, tool: &str, arguments: Value) -> io::Result<()> {
        self.begin("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// The next result of a tool.
    pub fn finish_call(&mut self) -> io::Result<Value> {
        Ok(serde_json::from_str(self.finish()?["content"][0]["text"].as_str().unwrap_or_default())?)
    }

    /// Sends any request, and gives its result.
    pub fn request(&mut self, method: &str, params: Value) -> io::Result<Value> {
        self.begin(method, params)?;
        self.finish()
    }

    fn begin(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.requests += 1;
        self.write(
            &json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params }),
        )
    }

    fn write(&mut self, message: &Value) -> io::Result<()> {
        self.write_raw(format!("{message}\n").as_bytes())
    }

    /// Sends bytes as they are.
    pub fn write_raw(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(bytes)
    }

    fn finish(&mut self) -> io::Result<Value> {
        let mut line = String::new();
        if self.output.read_line(&mut line)? == 0 {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the server has ended"));
        }
        let mut response: Value = serde_json::from_str(&line)?;
        response.get_mut("result").map(Value::take).ok_or_else(|| io::Error::other(line))
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        if let Err(error) = self.child.wait() {
            tracing::debug!(%error, "the server's end was not awaited");
        }
    }
}
