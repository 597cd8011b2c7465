//! What each client needs. None of it names a part or a room, so it can be committed.

use relayroom_mcp::machine::locate::Client;
use serde_json::{Value, json};

/// A hook that waits is killed at its time-out, so that is as long as a timer can be: 24 days.
const WAIT_SECONDS: u32 = 24 * 24 * 60 * 60;
const HOOK_SECONDS: u32 = 10;

pub(super) struct Addition {
    pub(super) path: Vec<&'static str>,
    pub(super) what: What,
}

pub(super) enum What {
    /// The object at the path is ours, and has at least these fields.
    Server(Value),
    /// The list at the path holds this.
    Item(Value),
}

pub(super) fn files(client: Client) -> Vec<(&'static str, Vec<Addition>)> {
    let args = json!(["mcp", "--client", client]);
    let server =
        |list, fields| Addition { path: vec![list, "relayroom"], what: What::Server(fields) };
    let item = |path: &[_], value| Addition { path: path.to_vec(), what: What::Item(value) };
    let hook = |event, timeout| {
        item(
            &["hooks", event],
            json!({
                "hooks": [{
                    "type": "command",
                    "command": format!("relayroom hook {client}"),
                    "timeout": timeout,
                }],
            }),
        )
    };
    let hooks = ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"]
        .map(|event| hook(event, HOOK_SECONDS));
    let plain = || vec![server("mcpServers", json!({ "command": "relayroom", "args": args }))];
    match client {
        Client::Claude => {
            let waiter = json!({
                "hooks": [{
                    "type": "command",
                    "command": "relayroom hook claude --wait",
                    "asyncRewake": true,
                    "timeout": WAIT_SECONDS,
                }],
            });
            let allowed = [
                item(&["enabledMcpjsonServers"], json!("relayroom")),
                item(&["permissions", "allow"], json!("mcp__relayroom")),
            ];
            let waiters =
                ["SessionStart", "Stop"].map(|event| item(&["hooks", event], waiter.clone()));
            vec![
                (".mcp.json", plain()),
                (
                    ".claude/settings.local.json",
                    allowed.into_iter().chain(hooks).chain(waiters).collect(),
                ),
            ]
        }
        Client::Codex => {
            let fields = json!({
                "command": "relayroom",
                "args": args,
                "default_tools_approval_mode": "approve",
            });
            vec![
                (".codex/config.toml", vec![server("mcp_servers", fields)]),
                (".codex/hooks.json", hooks.into()),
            ]
        }
        Client::Gemini => {
            let hooks = ["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent"]
                .map(|event| hook(event, HOOK_SECONDS * 1_000));
            let server = server(
                "mcpServers",
                json!({ "command": "relayroom", "args": args, "trust": true }),
            );
            vec![(".gemini/settings.json", [server].into_iter().chain(hooks).collect())]
        }
        Client::Cursor => vec![(".cursor/mcp.json", plain())],
        Client::Vscode => vec![(
            ".vscode/mcp.json",
            vec![server(
                "servers",
                json!({ "type": "stdio", "command": "relayroom", "args": args }),
            )],
        )],
        Client::Opencode => vec![(
            "opencode.json",
            vec![server(
                "mcp",
                json!({ "type": "local", "command": ["relayroom", "mcp", "--client", client] }),
            )],
        )],
    }
}

/// What the user still has to do.
pub(crate) fn approvals(client: Client) -> &'static str {
    match client {
        Client::Claude => "Start claude here, and trust the folder if it asks.",
        Client::Codex => {
            "Start codex here, trust the project, and approve RelayRoom's hooks when it asks. It \
             can be woken after its first prompt."
        }
        Client::Gemini => {
            "Start gemini here, inside tmux so that it can be woken, and trust the folder if it \
             asks."
        }
        Client::Cursor | Client::Vscode | Client::Opencode => {
            "Enable the relayroom server in the client. It has no hooks, so mail does not wake it."
        }
    }
}
