//! A stand-in for an agent's client: one process that starts a server, hooks and shell commands,
//! with the variables that the real one sets.

use crate::sandbox::*;
use std::io::{BufRead, BufReader, Write};
use std::os::{fd::OwnedFd, unix::net::UnixStream};
use std::path::{Path, PathBuf};

/// It takes commands on stderr, since stdin and stdout are its server's.
const SCRIPT: &str = r#"
relayroom mcp --client "$1" <&0 2>/dev/null &
exec </dev/null >/dev/null
while read -r line <&2; do eval "$line" >&2 2>/dev/null; printf '\0' >&2; done
"#;

/// Dropping it kills it, with no chance to say that it is ending.
pub(crate) struct Client {
    name: &'static str,
    pub(crate) id: String,
    /// The agent's working directory.
    pub(crate) folder: PathBuf,
    /// What its first hook told the model.
    pub(crate) briefing: String,
    shell: BufReader<UnixStream>,
    server: Probe,
}

impl Sandbox {
    pub(crate) fn claude(&self, id: &str) -> Client {
        self.client("claude", &self.repo, id, "startup")
    }

    pub(crate) fn client(
        &self,
        name: &'static str,
        folder: &Path,
        id: &str,
        source: &str,
    ) -> Client {
        let script = self.home.join("client.sh");
        if !script.exists() {
            std::fs::write(&script, SCRIPT).unwrap();
        }
        let (shell, theirs) = UnixStream::pair().unwrap();
        let mut command = self.program("bash");
        command.arg(script).arg(name).current_dir(folder).stderr(OwnedFd::from(theirs));
        if name == "claude" {
            command.env("CLAUDE_CODE_SESSION_ID", id).env("CLAUDE_PROJECT_DIR", folder);
        }
        let mut client = Client {
            name,
            id: id.into(),
            folder: folder.into(),
            briefing: String::new(),
            shell: BufReader::new(shell),
            server: Probe::start(&mut command, name).unwrap(),
        };
        client.begin(id, source);
        client
    }
}

impl Client {
    /// Starts another conversation in the same terminal, as `/clear` and `/new` do.
    pub(crate) fn begin(&mut self, id: &str, source: &str) {
        self.id = id.into();
        self.briefing = self.told("SessionStart", json!({ "source": source }));
    }

    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let meta = if self.name == "codex" { json!({ "threadId": self.id }) } else { json!({}) };
        let call = json!({ "name": tool, "arguments": arguments, "_meta": meta });
        let result = self.server.request("tools/call", call).unwrap();
        serde_json::from_str(text(&result["content"][0]["text"])).unwrap()
    }

    /// Its part, on which its server and its shell must agree.
    pub(crate) fn part(&mut self) -> String {
        let part = text(&self.call("whoami", json!({}))["part"]).to_owned();
        assert_eq!(self.command("whoami")["part"], part);
        part
    }

    /// Runs a line in the agent's shell.
    pub(crate) fn shell(&mut self, line: &str) -> String {
        let variable = match self.name {
            "claude" => "CLAUDE_CODE_SESSION_ID",
            "codex" => "CODEX_THREAD_ID",
            _ => "GEMINI_CLI",
        };
        let (id, folder) = (&self.id, self.folder.display());
        writeln!(self.shell.get_mut(), "export {variable}={id}; cd '{folder}'; {line}").unwrap();
        let mut output = Vec::new();
        self.shell.read_until(0, &mut output).unwrap();
        String::from_utf8(output).unwrap().trim_end_matches('\0').into()
    }

    pub(crate) fn command(&mut self, arguments: &str) -> Value {
        serde_json::from_str(&self.shell(&format!("relayroom --json {arguments}"))).unwrap()
    }

    /// The shell line that runs one of its hooks.
    pub(crate) fn hook_line(&self, event: &str, mut input: Value) -> String {
        input["hook_event_name"] = event.into();
        input["session_id"] = self.id.clone().into();
        input["cwd"] = json!(self.folder);
        format!("echo '{input}' | relayroom hook {}", self.name)
    }

    pub(crate) fn hook(&mut self, event: &str, input: Value) -> Value {
        let line = self.hook_line(event, input);
        serde_json::from_str(&self.shell(&line)).unwrap_or_default()
    }

    /// What a hook adds to the model's context.
    pub(crate) fn told(&mut self, event: &str, input: Value) -> String {
        let answer = self.hook(event, input);
        answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
    }

    /// What it is told after a tool call.
    pub(crate) fn news(&mut self) -> String {
        self.told("PostToolUse", json!({}))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.child.kill().unwrap();
    }
}
