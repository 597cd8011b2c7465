//! A server on loopback, and a client light enough not to be what is measured.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::io::BufRead;
use std::process::{Child, Command, Stdio};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

/// It is killed when this is dropped.
pub(crate) struct Server {
    pub(crate) child: Child,
    pub(crate) address: String,
}

impl Server {
    pub(crate) fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        let line = std::io::BufReader::new(child.stdout.take().context("no stdout")?)
            .lines()
            .next()
            .context("the server ended")??;
        let url = serde_json::from_str::<Value>(&line)?["url"].as_str().context(line)?.to_owned();
        Ok(Self { child, address: url.trim_start_matches("http://").into() })
    }

    pub(crate) async fn connect(&self) -> Result<Connection> {
        let stream = TcpStream::connect(&self.address).await?;
        stream.set_nodelay(true)?;
        Ok(Connection(BufReader::with_capacity(32 * 1024, stream)))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub(crate) struct Connection(BufReader<TcpStream>);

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
        self.0.write_all(request.as_bytes()).await?;
        let mut head = String::new();
        while self.0.read_line(&mut head).await? > "\r\n".len() {}
        let length =
            head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.with_context(|| format!("no length in {head:?}"))?];
        self.0.read_exact(&mut body).await?;
        let body = String::from_utf8(body)?;
        ensure!(head.starts_with("HTTP/1.1 200"), "{head}{body}");
        Ok(body)
    }

    /// Posts any body to the MCP route.
    pub(crate) async fn post(&mut self, token: &str, body: &str) -> Result<String> {
        let headers = format!(
            "authorization: Bearer {token}\r\ncontent-type: application/json\r\naccept: \
             application/json, text/event-stream\r\nmcp-protocol-version: 2025-06-18\r\n"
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
        let call = format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}"#
        );
        let response = self.post(token, &call).await?;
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
