use super::common_hooks::{self, Vocabulary};
use super::hook::{HookAnswer, HookInput, StartCause};
use super::settings::{SettingsFile, Switch};
use super::transcript::TranscriptLine;
use crate::machine::waker::{Pane, WakeTarget};
use rmcp::model::JsonObject;
use serde_json::Value;
use std::{io::Read, path::PathBuf, process::Command};

/// All that is particular to one client. The defaults suit a client that has no hooks, which needs
/// only a name, a title and its settings.
///
/// A hook runs after every tool call, so an adapter is a unit struct with nothing to set up.
pub trait Adapter: Sync {
    // Names

    /// Its name on the command line and in stored files. It never changes once released.
    fn name(&self) -> &'static str;

    /// Its name for people.
    fn title(&self) -> &'static str;

    /// The name that it gives an MCP server, if that is known.
    fn mcp_name(&self) -> Option<&'static str> {
        None
    }

    // Setting up

    /// What `connect` adds to its files. Nothing in them names a part or a room, so that they can
    /// be committed.
    fn settings(&self) -> Vec<SettingsFile>;

    /// The files whose settings it merges, the strongest first. A relative path is from the top of
    /// the worktree.
    fn settings_layers(&self) -> Vec<PathBuf> {
        self.settings().iter().map(|file| file.path.into()).collect()
    }

    /// The settings in those files that can turn RelayRoom off.
    fn switches(&self) -> &'static [Switch] {
        &[]
    }

    /// What the user still has to do after `connect`.
    fn next_step(&self) -> &'static str {
        "Enable the relayroom server in the client. It has no hooks, so mail does not wake it."
    }

    /// Its line among the examples in `connect --help`.
    fn connect_example(&self) -> Option<&'static str> {
        None
    }

    /// Whether its hooks and servers get the environment of their own terminal. If they do not, no
    /// part or token is taken from the environment.
    fn has_own_environment(&self) -> bool {
        true
    }

    // Conversations

    /// The conversation's id, as it gives that to its shell commands.
    fn conversation_in_environment(&self) -> Option<String> {
        None
    }

    /// The conversation's id, if it gives that to a server that it starts.
    fn conversation_of_server(&self) -> Option<String> {
        None
    }

    /// The conversation's id, if it puts that in the `_meta` of a tool's call.
    fn conversation_of_call(&self, _meta: &JsonObject) -> Option<String> {
        None
    }

    /// Whether the environment is that of a command which its agent runs.
    fn is_in_shell(&self) -> bool {
        self.conversation_in_environment().is_some()
    }

    /// Whether this is the command line of a process that runs several terminals' conversations.
    fn is_daemon(&self, _command_line: &[String]) -> bool {
        false
    }

    /// Whether other clients load its settings.
    fn has_borrowed_settings(&self) -> bool {
        false
    }

    /// If others load its settings, whether this is the command line of its own program.
    fn is_program(&self, _command_line: &[String]) -> bool {
        true
    }

    // Hooks

    /// Its words for events and tools, if its hooks use the common format. A client with another
    /// format overrides the next three methods instead.
    fn vocabulary(&self) -> Option<&'static Vocabulary> {
        None
    }

    /// Whether `connect` gives it hooks.
    fn has_hooks(&self) -> bool {
        self.vocabulary().is_some()
    }

    /// Reads what it passes to a hook, without waiting for the end of the stream.
    fn read_hook(&self, input: &mut dyn Read) -> serde_json::Result<HookInput> {
        common_hooks::read(input)
    }

    /// What a hook prints to give it an answer.
    fn format_answer(&self, input: &HookInput, answer: HookAnswer<'_>) -> Value {
        common_hooks::format_answer(input, answer)
    }

    /// The field of a hook's answer that it shows to the person, and keeps from the model.
    fn field_for_person(&self) -> Option<&'static str> {
        None
    }

    /// The folder in which it was started, if it tells its hooks.
    fn project_folder(&self) -> Option<PathBuf> {
        None
    }

    /// Whether this hook belongs to a run that has no user and ends by itself.
    fn is_headless(&self, _input: &HookInput) -> bool {
        false
    }

    /// Whether its model gets what a hook says at such a start. If not, the next prompt briefs it.
    fn hears_start(&self, _cause: StartCause) -> bool {
        true
    }

    /// The model and the token counts in one line of its transcript.
    fn read_transcript_line(&self, _line: &[u8]) -> Option<TranscriptLine> {
        None
    }

    // Waking

    /// How the conversation that runs this hook can be woken. Any program can be, through tmux.
    fn wake_target(&self, _input: &HookInput) -> Option<WakeTarget> {
        Pane::current().map(WakeTarget::Tmux)
    }

    /// The command that gives `message` to the conversation at a [`WakeTarget::Command`].
    fn wake_command(&self, _address: &Value, _message: &str) -> Option<Command> {
        None
    }

    /// The hint that it shows in an empty prompt, which tmux waking must not take for a draft.
    fn prompt_placeholder(&self) -> Option<&'static str> {
        None
    }

    /// What `doctor` says once it has a wake target.
    fn woken_note(&self) -> &'static str {
        "woken through tmux"
    }

    /// What `doctor` says while it has no wake target.
    fn not_woken_note(&self) -> &'static str {
        "it has no hooks, so it sees mail only when it looks"
    }
}
