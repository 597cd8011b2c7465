//! A running hub, and HTTP requests to it.

use crate::sandbox::*;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

pub(crate) struct Served {
    pub(crate) child: Child,
    pub(crate) url: String,
    /// The first line that it printed.
    pub(crate) ready: Value,
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: ureq::http::HeaderMap,
    pub(crate) body: String,
}

impl Sandbox {
    pub(crate) fn serve(&self) -> Served {
        self.start(&["serve", "--listen", "127.0.0.1:0"])
    }

    /// Starts a command that prints its URL, with its log in `log`.
    pub(crate) fn start(&self, arguments: &[&str]) -> Served {
        let log = std::fs::File::create(self.home.join("log")).unwrap();
        let mut child = self
            .command(arguments)
            .arg("--json")
            .env("RELAYROOM_LOG", "trace")
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn()
            .unwrap();
        let ready: Value = serde_json::from_str(
            &BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(),
        )
        .unwrap();
        Served { child, url: text(&ready["url"]).into(), ready }
    }

    pub(crate) fn token(&self, part: &str) -> String {
        text(&self.as_owner(&["part", "token", part])["token"]).into()
    }

    /// A command on another machine, which knows only the hub and a token.
    pub(crate) fn remote(&self, hub: &Served, token: &str, arguments: &[&str]) -> Command {
        let mut command = self.command(arguments);
        command
            .current_dir(&self.home)
            .env_remove("RELAYROOM_DB")
            .env("RELAYROOM_URL", &hub.url)
            .env("RELAYROOM_TOKEN", token);
        command
    }
}

impl Served {
    pub(crate) fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub(crate) fn try_request(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Result<Reply, ureq::Error> {
        let http: ureq::Agent = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .max_redirects(0)
            .build()
            .into();
        let request =
            ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let (head, mut body) = if method == "GET" {
            http.run(request.body(())?)
        } else {
            http.run(request.body(body)?)
        }?
        .into_parts();
        Ok(Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.read_to_string()?,
        })
    }

    pub(crate) fn request(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Reply {
        self.try_request(method, path, headers, body).unwrap()
    }

    pub(crate) fn try_call(
        &self,
        token: &str,
        tool: &str,
        arguments: Value,
    ) -> Result<Reply, ureq::Error> {
        let bearer = format!("Bearer {token}");
        self.try_request(
            "POST",
            "/mcp",
            &[MCP[0], MCP[1], ("authorization", &bearer)],
            &tool_call(tool, arguments),
        )
    }

    /// A tool's result, over MCP.
    pub(crate) fn call(&self, token: &str, tool: &str, arguments: Value) -> Value {
        self.try_call(token, tool, arguments).unwrap().tool_result()
    }
}

pub(crate) const MCP: [(&str, &str); 2] =
    [("content-type", "application/json"), ("accept", "application/json, text/event-stream")];

pub(crate) fn tool_call(tool: &str, arguments: Value) -> String {
    let params = json!({ "name": tool, "arguments": arguments });
    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }).to_string()
}

impl Reply {
    pub(crate) fn tool_result(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(text(
            &serde_json::from_str::<Value>(&self.body).unwrap()["result"]["content"][0]["text"],
        ))
        .unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
