//! Rooms to measure in. They live under `target/`, on a real disk, so that syncs cost what they do.

use crate::http::Server;
use crate::words::text;
use anyhow::{Context, Result, ensure};
use relayroom_core::knowledge::Rules;
use relayroom_core::mail::{ReplyRequest, SendRequest};
use relayroom_core::{Agent, AgentHandle, EntryId, MemberHandle, Room, settings::Setting};
use relayroom_mcp::machine::probe::Probe;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, sync::LazyLock};

pub(crate) const LARGE_PARTS: usize = 200;
const LARGE_MESSAGES: usize = 1_000_000;
const LARGE_ENTRIES: usize = 100_000;
const THREAD_LENGTH: usize = 4;

/// The folder of the release binaries, freshly built.
pub(crate) static BINARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let build = Command::new(env!("CARGO"))
        .args(["build", "--release", "--workspace", "--quiet"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .status();
    assert!(build.is_ok_and(|status| status.success()), "the binaries do not build");
    std::env::current_exe()
        .ok()
        .and_then(|exe| Some(exe.parent()?.into()))
        .expect("this program has a folder")
});

/// Where a room is, and so where programs that use it run.
pub(crate) struct Folder(pub(crate) PathBuf);

pub(crate) struct Bench {
    pub(crate) folder: Folder,
    pub(crate) owner: MemberHandle,
}

pub(crate) fn part(number: usize) -> String {
    format!("p{number}")
}

impl Bench {
    /// A new room with this many parts beside `main`, and no rate limit within reach.
    pub(crate) fn new(name: &str, parts: usize) -> Result<Self> {
        let folder = BINARIES.join("bench-rooms").join(name);
        let _ = fs::remove_dir_all(&folder);
        let key = Room::open_or_create(folder.join("room.db"))?.init("bench").wait()?.owner_key;
        fs::write(folder.join("key"), key)?;
        let bench = Self::open(folder)?;
        for setting in
            [Setting::MessagesPerMinute, Setting::EventsPerMinute, Setting::CandidatesPerHour]
        {
            bench.owner.set(setting, 100_000_000).wait()?;
        }
        bench.owner.project().add_parts(&(0..parts).map(part).collect::<Vec<_>>()).wait()?;
        Ok(bench)
    }

    fn open(folder: PathBuf) -> Result<Self> {
        let owner = Room::open(folder.join("room.db"))?
            .sign_in(&fs::read_to_string(folder.join("key"))?)
            .wait()?;
        Ok(Self { folder: Folder(folder), owner })
    }

    /// 1,000,000 messages, 100,000 trusted entries and 200 parts, of which `p0` has 50,000 unread.
    /// It takes minutes to fill, so it is kept; delete `bench-rooms` to fill it again.
    pub(crate) fn large() -> Result<Self> {
        let folder = BINARIES.join("bench-rooms/large");
        if folder.join("filled").exists() {
            return Self::open(folder);
        }
        eprintln!("Filling the large room…");
        let bench = Self::new("large", LARGE_PARTS)?;
        bench.owner.confirm(bench.import(LARGE_ENTRIES)?).wait()?;
        std::thread::scope(|scope| {
            let writers: Vec<_> = (0..40)
                .map(|writer| (writer, &bench))
                .map(|(writer, bench)| scope.spawn(move || bench.converse(writer, 40)))
                .collect();
            writers
                .into_iter()
                .try_for_each(|writer| writer.join().expect("a writer does not panic"))
        })?;
        fs::write(folder.join("filled"), "")?;
        Ok(bench)
    }

    fn converse(&self, writer: usize, writers: usize) -> Result<()> {
        for thread in (writer..LARGE_MESSAGES / THREAD_LENGTH).step_by(writers) {
            let from = 1 + thread % (LARGE_PARTS - 1);
            let to = if thread % 10 == 0 { 0 } else { 1 + (thread + 1) % (LARGE_PARTS - 1) };
            let pair = [self.agent(from)?, self.agent(to)?];
            let id =
                pair[0].send(SendRequest::new(text(6), text(60)).to([part(to)])).wait()?.thread_id;
            for turn in 1..THREAD_LENGTH {
                pair[turn % 2].reply(ReplyRequest::new(id, text(60))).wait()?;
            }
        }
        Ok(())
    }

    pub(crate) fn agent(&self, number: usize) -> Result<AgentHandle> {
        Ok(self.owner.project().agent(&part(number))?)
    }

    pub(crate) fn import(&self, entries: usize) -> Result<Vec<EntryId>> {
        let imported =
            self.owner.import(Rules::parse(&rules_file(entries), None)?, || {}).wait()?;
        Ok(imported.into_iter().map(|entry| entry.id).collect())
    }

    pub(crate) fn token(&self, number: usize) -> Result<String> {
        Ok(self.owner.issue_token(&part(number)).wait()?)
    }

    /// Closes this process's connections to the room.
    pub(crate) fn close(self) -> Folder {
        self.folder
    }
}

impl Folder {
    pub(crate) fn join(&self, file: &str) -> PathBuf {
        self.0.join(file)
    }

    /// One of our binaries, in this room.
    pub(crate) fn program(&self, name: &str) -> Command {
        let mut command = isolated(&BINARIES.join(name), &self.0);
        command.env("RELAYROOM_DB", "room.db");
        command
    }

    pub(crate) fn stdio(&self, number: usize) -> Result<Probe> {
        Ok(Probe::start(self.program("relayroom-mcp").args(["--part", &part(number)]), "bench")?)
    }

    pub(crate) fn serve(&self) -> Result<Server> {
        Server::start(self.program("relayroom").args([
            "serve",
            "--listen",
            "127.0.0.1:0",
            "--json",
        ]))
    }

    /// Installs the sentence model in this room's own HOME, and embeds the room's entries.
    pub(crate) fn install_model(&self, from: &Path) -> Result<()> {
        let from = std::path::absolute(from)?;
        output_of(self.program("relayroom").args(["model", "install", "--from"]).arg(from))
            .map(drop)
    }

    /// Runs `relayroom`, and gives what it prints.
    pub(crate) fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        output_of(self.program("relayroom").args(arguments))
    }
}

pub(crate) fn isolated(program: &Path, home: &Path) -> Command {
    let mut command = Command::new(program);
    // A copy of a room that was just filled would disturb the first measurements.
    command
        .env_clear()
        .env("RELAYROOM_BACKUPS", "off")
        .env("HOME", home)
        .current_dir(home)
        .stdin(Stdio::null());
    command
}

pub(crate) fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output =
        command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

pub(crate) fn rules_file(entries: usize) -> String {
    (0..entries).map(|_| format!("{}\n", json!({ "title": text(6), "body": text(50) }))).collect()
}
