//! Running `relayroom hook` as Claude Code does.

use crate::measure::timed;
use crate::rooms::Folder;
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::time::Duration;

pub(crate) fn prompt(text: &str) -> Value {
    json!({ "hook_event_name": "UserPromptSubmit", "prompt": text })
}

pub(crate) fn failure(command: &str, output: &str) -> Value {
    json!({
        "hook_event_name": "PostToolUseFailure",
        "tool_name": "Bash",
        "tool_input": { "command": command },
        "error": format!("Exit code 1\n{output}"),
    })
}

pub(crate) fn success(command: &str, output: &str) -> Value {
    json!({
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_input": { "command": command },
        "tool_response": { "stdout": output },
    })
}

/// What a hook of `p0` prints in a new conversation, and how long its process takes.
pub(crate) fn run(room: &Folder, mut input: Value) -> Result<(String, Duration)> {
    input["session_id"] = fastrand::u64(..).to_string().into();
    fs::write(room.join("input"), input.to_string())?;
    let mut command = room.program("relayroom");
    command.args(["hook", "claude", "--part", "p0"]).stdin(File::open(room.join("input"))?);
    let (output, took) = timed(|| Ok(command.output()?))?;
    // A hook ends with status 0 even if it fails.
    ensure!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok((String::from_utf8(output.stdout)?, took))
}
