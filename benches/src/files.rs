//! Hooks and recall in a repository of 100,000 files.

use crate::measure::{Timings, report, timed};
use crate::rooms::{Bench, Folder, isolated, output_of};
use crate::words::text;
use anyhow::{Result, ensure};
use relayroom_core::knowledge::{Kind, LearnRequest, RecallRequest};
use relayroom_core::{Agent, files::Checkout};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::{process::Command, time::Duration};

const FILES: usize = 100_000;
/// The first files are this long, and each is named by an entry or two.
const LONG_FILES: usize = 2_000;
const LONG_FILE_WORDS: usize = 4_000;
const ENTRIES: usize = 1_000;
const PATHS_PER_ENTRY: usize = 3;
const RUNS: usize = 200;

fn path(number: usize) -> String {
    format!("src/m{}/n{}/f{number}.rs", number % 50, number / 50 % 40)
}

fn git(room: &Folder, arguments: &str) -> Result<()> {
    let mut git = isolated("git".as_ref(), &room.0);
    git.args(["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]);
    output_of(git.env("PATH", std::env::var("PATH")?).args(arguments.split(' '))).map(drop)
}

pub(crate) fn run() -> Result<()> {
    let bench = Bench::new("files", 2)?;
    let room = &bench.folder;
    for number in 0..FILES {
        let file = room.join(&path(number));
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(file, if number < LONG_FILES { text(LONG_FILE_WORDS) } else { "short".into() })?;
    }
    fs::write(room.join(".gitignore"), "/*\n!/src\n")?;
    ["init -q", "add src", "commit -qm Files"].into_iter().try_for_each(|it| git(room, it))?;
    // Or writing them back would be measured too.
    output_of(&mut Command::new("sync"))?;
    report("git status, 100,000 files", Timings::of(5, || git(room, "status -s"))?);

    let plain = bench.agent(0)?;
    let attached = Checkout::new(&room.0).attach(bench.agent(0)?);
    let learn = |_| {
        let paths = (0..PATHS_PER_ENTRY).map(|_| path(fastrand::usize(..LONG_FILES))).collect();
        let lesson = LearnRequest::new(Kind::Pitfall, text(6), text(50));
        Ok(attached.learn(LearnRequest { paths, ..lesson }).wait()?.id)
    };
    bench.owner.confirm((0..ENTRIES).map(learn).collect::<Result<_>>()?).wait()?;
    let recall = |agent: &dyn Agent| {
        Timings::of(1_000, || Ok(agent.recall(RecallRequest::new(text(2))).wait()?))
    };
    let without = recall(&plain)?.median();
    let with = recall(&attached)?;
    report(
        "recall, comparing 15 files of 20 KB",
        format_args!("{with}; {:.2} ms more than without", with.median() - without),
    );
    hooks(&bench.close())
}

fn hooks(room: &Folder) -> Result<()> {
    let hook = |part: &str, tool: &str, arguments: Value| {
        let conversation = fastrand::u64(..).to_string();
        let input = json!({
            "hook_event_name": "PostToolUse",
            "session_id": conversation,
            "tool_name": tool,
            "tool_input": arguments,
        });
        fs::write(room.join("input"), input.to_string())?;
        let mut command = room.program("relayroom");
        command.args(["hook", "claude", "--part", part]).env("PATH", std::env::var("PATH")?);
        timed(|| output_of(command.stdin(File::open(room.join("input"))?)))
    };
    let edit = |part: &str, number: usize| {
        fs::write(room.join(&path(number)), text(9))?;
        hook(part, "Edit", json!({ "file_path": path(number) }))
    };
    let measure = |what: &str, once: &dyn Fn(usize) -> Result<(Vec<u8>, Duration)>| {
        let timings: Timings = (0..RUNS).map(|run| Ok(once(run)?.1)).collect::<Result<_>>()?;
        report(&format!("a hook after {what}"), timings);
        anyhow::Ok(())
    };
    measure("reading a file with no entry", &|run| {
        hook("p0", "Read", json!({ "file_path": path(FILES - 1 - run) }))
    })?;
    measure("reading a file, with entries to give", &|run| {
        hook("p0", "Read", json!({ "file_path": path(run) }))
    })?;
    measure("a command, while git surveys", &|_| {
        hook("p0", "Bash", json!({ "command": "cargo test --workspace | tail" }))
    })?;
    measure("a first edit to a file, while git surveys", &|run| edit("p0", LONG_FILES + run))?;

    let collide = |run| {
        let (said, took) = edit("p1", LONG_FILES + run)?;
        ensure!(String::from_utf8(said)?.contains("you and p0"), "no warning was given");
        Ok(took)
    };
    report(
        "a hook that checks an overlap with git, and warns",
        (0..20).map(collide).collect::<Result<Timings>>()?,
    );
    Ok(())
}
