//! A server on loopback, and a client light enough not to be what is measured.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::io::BufRead;
use std::process::{Child, Command, Stdio};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

/// In this revision every request says who is asking, and repeats its method in headers.
const REVISION_2026: &str = "2026-07-28";
const META_2026: &str = r#","_meta":{
    "io.modelcontextprotocol/protocolVersion":"2026-07-28",
    "io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"},
    "io.modelcontextprotocol/clientCapabilities":{}}"#;

/// It is killed when this is dropped.
pub(crate) struct Server {
    pub(crate) child: Child,
    pub(crate) address: String,
    /// Whether new connections speak MCP's 2026 revision.
    pub(crate) in_2026: bool,
}

impl Server {
    pub(crate) fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        let line = std::io::BufReader::new(child.stdout.take().context("no stdout")?)
            .lines()
            .next()
            .context("the server ended")??;
        let url = serde_json::from_str::<Value>(&line)?["url"].as_str().context(line)?.to_owned();
        Ok(Self { child, address: url.trim_start_matches("http://").into(), in_2026: false })
    }

    pub(crate) async fn connect(&self) -> Result<Connection> {
        let stream = TcpStream::connect(&self.address).await?;
        stream.set_nodelay(true)?;
        Ok(Connection {
            stream: BufReader::with_capacity(32 * 1024, stream),
            in_2026: self.in_2026,
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub(crate) struct Connection {
    stream: BufReader<TcpStream>,
    in_2026: bool,
}

impl Connection {
    /// The body of a 200. `headers` are whole lines.
    pub(crate) async fn request(
        &mut self,
        target: &str,
        headers: &str,
        body: &str,
    ) -> Result<String> {
        let request = format!(
            "{target} HTTP/1.1\r\nhost: localhost\r\n{headers}content-length: {}\r\n\r\n{body}",
            body.len()
        );
        self.stream.write_all(request.as_bytes()).await?;
        let mut head = String::new();
        while self.stream.read_line(&mut head).await? > "\r\n".len() {}
        let length =
            head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.with_context(|| format!("no length in {head:?}"))?];
        self.stream.read_exact(&mut body).await?;
        let body = String::from_utf8(body)?;
        ensure!(head.starts_with("HTTP/1.1 200"), "{head}{body}");
        Ok(body)
    }

    /// Posts any body to the MCP route, as a call of `tool`.
    pub(crate) async fn post(&mut self, token: &str, tool: &str, body: &str) -> Result<String> {
        let revision = match self.in_2026 {
            true => &format!("{REVISION_2026}\r\nmcp-method: tools/call\r\nmcp-name: {tool}"),
            false => "2025-06-18",
        };
        let headers = format!(
            "authorization: Bearer {token}\r\ncontent-type: application/json\r\naccept: \
             application/json, text/event-stream\r\nmcp-protocol-version: {revision}\r\n"
        );
        self.request("POST /mcp", &headers, body).await
    }

    /// A tool's refusal is an error.
    pub(crate) async fn call(
        &mut self,
        token: &str,
        tool: &str,
        arguments: &Value,
    ) -> Result<String> {
        let meta = if self.in_2026 { META_2026 } else { "" };
        let call = format!(
            "{{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\
             \"params\":{{\"name\":\"{tool}\",\"arguments\":{arguments}{meta}}}}}"
        );
        let response = self.post(token, tool, &call).await?;
        ensure!(
            response.contains(r#""result""#) && !response.contains(r#""isError":true"#),
            "{response}"
        );
        Ok(response)
    }
}

pub(crate) fn runtime() -> Result<tokio::runtime::Runtime> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?)
}
