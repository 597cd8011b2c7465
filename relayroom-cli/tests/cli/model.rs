//! Installing the sentence model, and who embeds with it.

use crate::sandbox::*;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;

const VOCABULARY_BYTES: usize = 231_508;

/// The URL of a loopback server that answers each path with these raw bytes.
fn mirror(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            // A client that has seen enough hangs up.
            let _ = stream.write_all(&answer(head[0].split(' ').nth(1).unwrap()));
        }
    });
    url
}

fn response(status: &str, declared_bytes: usize, body: &[u8]) -> Vec<u8> {
    let head = format!(
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {declared_bytes}\r\n\r\n"
    );
    [head.as_bytes(), body].concat()
}

fn ok(body: &[u8]) -> Vec<u8> {
    response("200 OK", body.len(), body)
}

/// The folder into which `.ci/run` has downloaded the model.
fn real_model() -> PathBuf {
    std::env::var_os("RELAYROOM_TEST_MODEL").expect("RELAYROOM_TEST_MODEL is set").into()
}

impl Sandbox {
    fn model_folder(&self) -> PathBuf {
        self.home.join(".local/share/relayroom/models/all-MiniLM-L6-v2")
    }

    fn download_model(&self, endpoint: &str) -> Value {
        json_of(self.command(&["model", "install", "--json"]).env("HF_ENDPOINT", endpoint))
    }

    pub(crate) fn install_model(&self) -> Value {
        self.json(&["model", "install", "--from", real_model().to_str().unwrap()])
    }

    fn model_check(&self) -> Value {
        let doctor = self.json(&["doctor"]);
        doctor["checks"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["name"] == "model")
            .unwrap()
            .clone()
    }

    fn confirm_new(&self, title: &str) {
        self.as_owner(&["knowledge", "confirm", &self.learn(title, "Always.")]);
    }
}

#[test]
fn a_bad_download_says_why_and_leaves_nothing() {
    let s = Sandbox::without_room();
    for (answer, cause) in [
        (response("404 Not Found", 0, b""), "from 127.0.0.1: it answered 404 Not Found"),
        (ok(&vec![b'x'; VOCABULARY_BYTES]), "its SHA-256 is not the expected"),
        (ok(&vec![b'x'; VOCABULARY_BYTES * 2]), "it is longer than the expected"),
        (ok(b"<html>"), "it ends after 6 of 231508 bytes"),
        (response("200 OK", VOCABULARY_BYTES, b"[PAD]"), "disconnected"),
        (Vec::new(), "disconnected"),
    ] {
        let endpoint = mirror(move |_| answer.clone()).replace("//", "//me:hunter2@");
        let refusal = s.download_model(&endpoint);
        let message = text(&refusal["error"]["message"]);
        assert!(message.starts_with("cannot download vocab.txt"), "{message}");
        assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
        assert!(!s.model_folder().exists());
    }
    assert_eq!(s.download_model("no url")["error"]["code"], "invalid_argument");
}

#[test]
fn a_folder_without_the_right_files_is_refused() {
    let s = Sandbox::without_room();
    let refusal = || s.json(&["model", "install", "--from", "copy"])["error"]["message"].take();
    assert!(text(&refusal()).starts_with("there is no vocab.txt in copy"));
    s.write("copy/vocab.txt", "[PAD]");
    assert!(text(&refusal()).starts_with("cannot use copy/vocab.txt: it ends after 5"));
    assert!(!s.model_folder().exists());
}

#[test]
fn an_absent_model_is_no_failure_but_a_damaged_one_is() {
    let s = Sandbox::new();
    assert_eq!(s.json(&["model", "status"])["status"], "absent");
    assert_eq!(s.model_check()["ok"], true);

    s.write(s.model_folder().join("vocab.txt").to_str().unwrap(), "[PAD]");
    assert_eq!(s.json(&["model", "status"])["status"], "damaged");
    assert_eq!(s.model_check()["fix"], "relayroom model install");
    s.confirm_new("Totals are in cents");
    assert!(s.json(&["recall", "totals"]).to_string().contains("in cents"));

    assert_eq!(s.json(&["model", "remove"])["removed"], true);
    assert_eq!(s.json(&["model", "remove"])["removed"], false);
    assert!(!s.model_folder().exists());
}

#[test]
fn the_model_is_kept_in_the_data_folder_unless_that_is_relative() {
    let s = Sandbox::without_room();
    let folder = |data: &str| {
        json_of(s.command(&["model", "status", "--json"]).env("XDG_DATA_HOME", data))["folder"]
            .take()
    };
    assert_eq!(folder("/absent"), "/absent/relayroom/models/all-MiniLM-L6-v2");
    assert_eq!(folder("data"), json!(s.model_folder()));
}

#[test]
#[ignore = "needs tmux"]
fn init_offers_the_model_and_survives_a_failed_download() {
    for (keys, downloads) in [("\r", true), ("n\r", false)] {
        let s = Sandbox::without_room();
        let endpoint = mirror(|_| response("404 Not Found", 0, b""));
        let script = format!("HF_ENDPOINT={endpoint} {BINARY} init; echo status $?; sleep 60");
        let terminal = s.terminal(&script);
        terminal.wait_for("[Y/n]");
        terminal.type_keys(keys);
        terminal.wait_for("status 0");
        assert_eq!(terminal.screen().contains("404"), downloads);
    }
}

#[test]
#[ignore = "needs the sentence model"]
fn a_download_follows_redirects_and_mends_a_damaged_model() {
    let s = Sandbox::without_room();
    let endpoint =
        mirror(|path| match path.strip_prefix("/Xenova/all-MiniLM-L6-v2/resolve/main/") {
            Some("vocab.txt") => response("302 Found\r\nLocation: /vocab.txt", 0, b""),
            Some("onnx/model_quantized.onnx") => {
                response("302 Found\r\nLocation: /model_quantized.onnx", 0, b"")
            }
            _ => ok(&std::fs::read(real_model().join(&path[1..])).unwrap()),
        });
    assert_eq!(s.download_model(&format!("{endpoint}/"))["fetched"], true);
    assert_eq!(s.download_model(&endpoint)["fetched"], false);

    std::fs::write(s.model_folder().join("vocab.txt"), vec![b'x'; VOCABULARY_BYTES]).unwrap();
    assert_eq!(s.json(&["model", "status"])["status"], "damaged");
    s.download_model(&endpoint);
    assert_eq!(s.json(&["model", "status"])["status"], "installed");
}

#[test]
#[ignore = "needs the sentence model"]
fn installing_embeds_the_room_and_later_entries_follow_in_the_background() {
    let s = Sandbox::new();
    s.confirm_new("Totals are in cents");
    assert_eq!(s.install_model()["embedded"], 1);

    s.confirm_new("Deploys need a tag");
    eventually(|| s.json(&["model", "status"])["unembedded"] == 0);
}
