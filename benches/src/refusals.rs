//! Input far past the limits, given to servers that may use 256 MB.

use crate::http::{Server, runtime};
use crate::measure::{peak_memory, report, timed};
use crate::rooms::{BINARIES, Bench, Folder, isolated};
use anyhow::{Context, Result, ensure};
use relayroom_mcp::machine::probe::Probe;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::Command;
use std::thread;

const MEGABYTE: usize = 1 << 20;

fn capped(folder: &Folder, arguments: &[&str]) -> Command {
    let mut command = isolated("/bin/sh".as_ref(), &folder.0);
    command.args(["-c", r#"ulimit -d 262144 && exec "$@""#, "sh"]).arg(BINARIES.join("relayroom"));
    command.args(["--db", "room.db"]).args(arguments).env("RELAYROOM_LOG", "error");
    command
}

fn nested() -> String {
    let detail = "[".repeat(100_000) + &"]".repeat(100_000);
    let params = format!(r#"{{"name":"event","arguments":{{"type":"x","detail":{detail}}}}}"#);
    format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#)
}

fn crowd() -> Value {
    json!({
        "subject": "Hi",
        "body": "x",
        "to": (0..100_000).map(|n| format!("p{n}")).collect::<Vec<_>>(),
    })
}

/// Times an exchange, whose answer must hold `cause`.
fn refused(what: &str, cause: &str, exchange: impl FnOnce() -> Result<String>) -> Result<()> {
    let (answer, took) = timed(|| Ok(exchange().unwrap_or_else(|error| error.to_string())))?;
    ensure!(answer.contains(cause), "{what}: {answer}");
    report(what, format_args!("refused after {:.1} ms", took.as_secs_f64() * 1e3));
    Ok(())
}

pub(crate) fn run() -> Result<()> {
    let bench = Bench::new("refusals", 1)?;
    over_stdio(&bench.folder)?;
    over_http(&bench)
}

fn over_stdio(folder: &Folder) -> Result<()> {
    let mut server = Probe::start(&mut capped(folder, &["mcp"]), "bench")?;
    let mut input = server.child.stdin.take().context("no stdin")?;
    let flood = thread::spawn(move || {
        let filler = vec![b'x'; MEGABYTE];
        input.write_all(br#"{"id":1,"method":"tools/call","params":""#)?;
        (0..1024).try_for_each(|_| input.write_all(&filler))?;
        input.write_all(b"\"}\n").map(|()| input)
    });
    refused("a 1 GB line on stdio", "2 MiB", || Ok(server.finish_call()?.to_string()))?;
    server.child.stdin = Some(flood.join().expect("writing does not panic")?);

    let nested = nested() + "\n";
    let crowd = crowd();
    refused("JSON 100,000 deep on stdio", "recursion limit", || {
        server.write_raw(nested.as_bytes())?;
        Ok(server.finish_call()?.to_string())
    })?;
    refused("100,000 recipients on stdio", "too_large", || {
        Ok(server.call("send", crowd)?.to_string())
    })?;
    ensure!(server.call("whoami", json!({}))?["part"] == "main");
    report(
        "the stdio server goes on, with a peak of",
        format_args!("{:.0} MB", peak_memory(server.child.id())?),
    );
    Ok(())
}

fn over_http(bench: &Bench) -> Result<()> {
    let token = bench.token(0)?;
    let hub =
        Server::start(&mut capped(&bench.folder, &["serve", "--listen", "127.0.0.1:0", "--json"]))?;
    for (what, framing) in [
        ("a 100 MB HTTP body", format!("content-length: {}\r\n\r\n", 100 * MEGABYTE)),
        (
            "the same, with no length given",
            format!("transfer-encoding: chunked\r\n\r\n{:x}\r\n", 100 * MEGABYTE),
        ),
    ] {
        refused(what, "413", || {
            let stream = TcpStream::connect(&hub.address)?;
            write!(
                &stream,
                "POST /mcp HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer \
                 {token}\r\n{framing}"
            )?;
            let (mut body, filler) = (stream.try_clone()?, vec![b'x'; MEGABYTE]);
            thread::spawn(move || (0..100).try_for_each(|_| body.write_all(&filler)));
            Ok(BufReader::new(stream).lines().next().context("no answer")??)
        })?;
    }
    let runtime = runtime()?;
    let nested = nested();
    let crowd = crowd();
    let mut client = runtime.block_on(hub.connect())?;
    refused("JSON 100,000 deep over HTTP", "recursion limit", || {
        runtime.block_on(client.post(&token, "event", &nested))
    })?;
    refused("100,000 recipients over HTTP", "too_large", || {
        runtime.block_on(client.call(&token, "send", &crowd))
    })?;
    runtime.block_on(client.call(&token, "whoami", &json!({})))?;
    report(
        "the hub goes on, with a peak of",
        format_args!("{:.0} MB", peak_memory(hub.child.id())?),
    );
    Ok(())
}
