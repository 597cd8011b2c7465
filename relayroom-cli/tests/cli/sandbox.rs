//! A git repository with a room, a HOME of its own and a cleared environment.

use relayroom_mcp::machine::locate::{Database, OpenMode};
pub(crate) use relayroom_mcp::machine::probe::Probe;
pub(crate) use serde_json::{Value, json};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_relayroom");

pub(crate) struct Sandbox {
    _folder: tempfile::TempDir,
    pub(crate) home: PathBuf,
    pub(crate) repo: PathBuf,
    /// The room's URL, unless it is in the repository.
    pub(crate) postgres: Option<String>,
}

impl Sandbox {
    pub(crate) fn without_room() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let sandbox = Self { repo: home.join("shop"), home, postgres: None, _folder: folder };
        std::fs::create_dir(&sandbox.repo).unwrap();
        sandbox.git("init -q");
        sandbox.git("commit -q --allow-empty -m Start");
        sandbox
    }

    pub(crate) fn new() -> Self {
        Self::without_room().with_room()
    }

    pub(crate) fn with_room(self) -> Self {
        self.write("../key", text(&self.json(&["init"])["ownerKey"]));
        self
    }

    pub(crate) fn db(&self) -> PathBuf {
        self.repo.join(".git/relayroom/room.db")
    }

    pub(crate) fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.repo.join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub(crate) fn program(&self, program: &str) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("TMUX_TMPDIR", &self.home)
            // So that no hook gives up because the machine is busy.
            .env("RELAYROOM_HOOK_SECONDS", "120")
            .env("RELAYROOM_BACKUPS", "off")
            .env("PATH", path);
        command.envs(self.postgres.iter().map(|url| ("RELAYROOM_DB", url)));
        command.current_dir(&self.repo).stdin(Stdio::null());
        command
    }

    pub(crate) fn git(&self, arguments: &str) {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        let output =
            self.program("git").args(identity).args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    pub(crate) fn worktree(&self, name: &str) -> PathBuf {
        self.git(&format!("worktree add -q ../{name}"));
        self.home.join(name)
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    /// The JSON of a command, whether it succeeds or not.
    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        json_of(self.command(&["--json"]).args(arguments))
    }

    /// The same in another folder, given from HOME. The arguments are split at spaces.
    pub(crate) fn json_in(&self, folder: &str, arguments: &str) -> Value {
        let mut command = self.command(&["--json"]);
        json_of(command.args(arguments.split(' ')).current_dir(self.home.join(folder)))
    }

    /// The names on the roster, as seen from a folder.
    pub(crate) fn roster_in(&self, folder: &str) -> Vec<String> {
        let roster = self.json_in(folder, "roster");
        let parts = roster["parts"].as_array().unwrap_or_else(|| panic!("{roster}"));
        parts.iter().map(|row| text(&row["part"]).into()).collect()
    }

    /// A trusted entry about a file, learned in a folder.
    pub(crate) fn fact_in(&self, folder: &str, path: &str, body: &str) -> String {
        let learn = format!("learn --kind fact --title {body} --path {path} {body}");
        let id = text(&self.json_in(folder, &learn)["id"]).to_owned();
        self.as_owner(&["knowledge", "confirm", &id]);
        id
    }

    /// An entry's `changed` and `missing` files, as seen from a folder.
    pub(crate) fn flags_in(&self, folder: &str, id: &str) -> Value {
        let entry = self.json_in(folder, &format!("recall {id}"))["entries"][0].take();
        assert_eq!(entry["id"], id);
        json!([entry["changed"], entry["missing"]])
    }

    pub(crate) fn as_owner(&self, arguments: &[&str]) -> Value {
        self.json(&[&["--key-file", "../key"], arguments].concat())
    }

    /// Through the library, in this process.
    pub(crate) fn owner(&self) -> relayroom_core::MemberHandle {
        let key = std::fs::read_to_string(self.home.join("key")).unwrap();
        let db = self.postgres.as_ref().map_or_else(|| self.db().into(), Database::from);
        db.open(OpenMode::Unchanged).unwrap().sign_in(&key).wait().unwrap()
    }

    pub(crate) fn lift_limits(&self) {
        for limit in [
            "messages-per-minute",
            "events-per-minute",
            "candidates-per-hour",
            "contradictions-per-day",
            "project-contradictions-per-day",
        ] {
            self.as_owner(&["config", "set", limit, "100000000"]);
        }
    }

    pub(crate) fn learn(&self, title: &str, body: &str) -> String {
        text(&self.json(&["learn", "--kind", "fact", "--title", title, body])["id"]).into()
    }

    /// One field of each of `main`'s unread messages.
    pub(crate) fn whole_inbox(&self, field: &str) -> Vec<Value> {
        let mut values = Vec::new();
        let mut cursor = json!("");
        while let Some(from) = cursor.as_str() {
            let mut page = self.json(&["inbox", "--peek", "--limit", "1000", "--cursor", from]);
            values.extend(page["messages"].as_array().unwrap().iter().map(|it| it[field].clone()));
            cursor = page["nextCursor"].take();
        }
        values
    }

    pub(crate) fn server(&self, part: &str) -> Probe {
        Probe::start(&mut self.command(&["mcp", "--part", part]), "claude-code").unwrap()
    }

    /// What a terminal would show of a shell script, with ids and times made constant.
    pub(crate) fn transcript(&self, script: &str) -> String {
        let echoed: String = script
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(|line| {
                format!(
                    "cat <<'END'\n\n$ {line}\nEND\n{{ {line}\n}} 2>&1 || echo \"[status $?]\"\n"
                )
            })
            .collect();
        let output = self.program("sh").args(["-c", &echoed]).output().unwrap();
        String::from_utf8(output.stdout).unwrap().replace(self.home.to_str().unwrap(), "~")
    }
}

pub(crate) fn json_of(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{command:?}: {output:?}"))
}

pub(crate) fn with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap()
}

#[track_caller]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}"))
}

/// Waits for something that another process is about to do.
#[track_caller]
pub(crate) fn eventually(mut done: impl FnMut() -> bool) {
    for _ in 0..600 {
        if done() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    panic!("it never happened");
}

pub(crate) fn pinned(name: &str, text: &str) {
    let filters = vec![
        (r"\b(rr[kst])_\w+", "${1}_SECRET"),
        (r"\b(prj|cik)_\w+", "${1}_ID"),
        (r"\b(thr|msg|kno|qry|evt|sig|prp)_(\w)\w{6}\b", "${1}_${2}xxxxxx"),
        (r"\d{4}-\d\d-\d\dT[\d:.]+Z", "TIMESTAMP"),
        (r"\d{4}-\d\d-\d\d \d\d:\d\d UTC", "YYYY-MM-DD hh:mm UTC"),
    ];
    insta::with_settings!({
        filters => filters,
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!(name, text);
    });
}

/// A pane on the sandbox's own tmux server, which ends when this is dropped.
pub(crate) struct Terminal<'a>(&'a Sandbox);

impl Sandbox {
    pub(crate) fn terminal(&self, command: &str) -> Terminal<'_> {
        let terminal = Terminal(self);
        terminal.tmux(&["new-session", "-d", "-x", "150", "-y", "400", "sh", "-c", command]);
        terminal
    }
}

impl Terminal<'_> {
    fn tmux(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.0.program("tmux").arg("-u").args(arguments).output().unwrap().stdout)
            .unwrap()
    }

    /// Runs another command in place of the first, on a clear screen.
    pub(crate) fn restart(&self, command: &str) {
        self.tmux(&["respawn-pane", "-k", "sh", "-c", command]);
    }

    pub(crate) fn has_rung(&self) -> bool {
        self.tmux(&["display-message", "-p", "#{window_bell_flag}"]).trim() == "1"
    }

    pub(crate) fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    #[track_caller]
    pub(crate) fn wait_for(&self, text: &str) {
        eventually(|| self.screen().contains(text));
    }

    pub(crate) fn type_keys(&self, keys: &str) {
        self.tmux(&["send-keys", "-l", keys]);
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.screen().trim_end());
        }
        self.tmux(&["kill-server"]);
    }
}
