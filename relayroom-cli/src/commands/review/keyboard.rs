//! What a sitting waits for: a key, a line of text, a change in the room, or its end.
//!
//! Ctrl+C, a hang-up and `kill` all arrive as [`Input::End`], so the sitting can finish its work.

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::termios::{self, LocalFlags, SetArg, SpecialCharacterIndices, Termios};
use relayroom_core::Watch;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::{fd::AsFd, unix::net::UnixStream};
use std::{thread, time::Duration};

const CTRL_D: u8 = 0x04;
const ESCAPE: u8 = 0x1b;
const RIGHT_ARROW: &[u8] = b"[C";
/// What follows within this many milliseconds belongs to the same key or paste.
const BURST: u8 = 25;
/// A burst of writes to the room is one change.
const SETTLE: Duration = Duration::from_millis(250);
/// Git changes without a word to the room.
const TICK: Duration = Duration::from_secs(30);

pub(super) enum Input {
    Key(char),
    /// The room may have changed.
    Change,
    End,
}

pub(super) struct Keyboard {
    terminal: File,
    /// Its settings as they were found, for whole lines, and those for single keys.
    for_lines: Termios,
    for_keys: Termios,
    signals: UnixStream,
    changes: Option<UnixStream>,
}

impl Keyboard {
    pub(super) fn open(watch: Option<Watch>) -> io::Result<Self> {
        // Standard input may have carried the member's key.
        let terminal = File::from(if io::stdin().is_terminal() {
            io::stdin().as_fd().try_clone_to_owned()?
        } else {
            io::stdout().as_fd().try_clone_to_owned()?
        });
        let (signals, alarm) = UnixStream::pair()?;
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            signal_hook::low_level::pipe::register(signal, alarm.try_clone()?)?;
        }
        let for_lines = termios::tcgetattr(&terminal)?;
        let mut for_keys = for_lines.clone();
        for_keys.local_flags.remove(LocalFlags::ICANON | LocalFlags::ECHO);
        for_keys.control_chars[SpecialCharacterIndices::VMIN as usize] = 1;
        for_keys.control_chars[SpecialCharacterIndices::VTIME as usize] = 0;
        // After Ctrl+Z a shell would hand the terminal back set for lines.
        for_keys.control_chars[SpecialCharacterIndices::VSUSP as usize] = termios::_POSIX_VDISABLE;
        let changes = watch.map(relay).transpose()?;
        let keyboard = Self { terminal, for_lines, for_keys, signals, changes };
        keyboard.set(&keyboard.for_keys)?;
        Ok(keyboard)
    }

    pub(super) fn follows_the_room(&self) -> bool {
        self.changes.is_some()
    }

    pub(super) fn next(&self) -> Input {
        self.try_next().unwrap_or_else(|error| {
            tracing::debug!(%error, "the terminal has ended");
            Input::End
        })
    }

    fn try_next(&self) -> io::Result<Input> {
        loop {
            if let Some(mut changes) = self.changes.as_ref()
                && !self.wait(Some(changes), PollTimeout::NONE)?
            {
                return changes.read(&mut [0; 1024]).map(|_| Input::Change);
            }
            match self.read(1)?[0] {
                CTRL_D => return Ok(Input::End),
                ESCAPE => match self.rest_of_burst()?.as_slice() {
                    [] => return Ok(Input::End),
                    RIGHT_ARROW => return Ok(Input::Key(' ')),
                    _ => {}
                },
                byte => return Ok(Input::Key(byte.into())),
            }
        }
    }

    /// A typed line, or all of a pasted text, whose later lines must not be taken for keys.
    /// It is `None` if the sitting is to end.
    pub(super) fn text(&self, prompt: &str) -> Option<String> {
        let read = || -> io::Result<_> {
            let mut text = Vec::new();
            let mut prompt = prompt;
            while !text.ends_with(b"\n") {
                self.set(&self.for_lines)?;
                io::stdout().write_all(std::mem::take(&mut prompt).as_bytes())?;
                io::stdout().flush()?;
                text.extend(self.read(4096)?);
                self.set(&self.for_keys)?;
                text.extend(self.rest_of_burst()?);
            }
            Ok(String::from_utf8_lossy(&text).trim().to_owned())
        };
        read().inspect_err(|error| tracing::debug!(%error, "the terminal has ended")).ok()
    }

    fn rest_of_burst(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while self.wait(None, BURST.into())? {
            bytes.extend(self.read(4096)?);
        }
        Ok(bytes)
    }

    /// At least one byte.
    fn read(&self, at_most: usize) -> io::Result<Vec<u8>> {
        self.wait(None, PollTimeout::NONE)?;
        let mut bytes = vec![0; at_most];
        match (&self.terminal).read(&mut bytes)? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            count => Ok(bytes[..count].to_vec()),
        }
    }

    /// Whether the terminal can be read, once it or `other` can. A signal is an error.
    fn wait(&self, other: Option<&UnixStream>, timeout: PollTimeout) -> io::Result<bool> {
        let sources = [self.signals.as_fd(), self.terminal.as_fd()];
        let sources = sources.into_iter().chain(other.map(AsFd::as_fd));
        let mut sources: Vec<_> = sources.map(|fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
        while let Err(error) = poll(&mut sources, timeout) {
            if error != Errno::EINTR {
                return Err(error.into());
            }
        }
        let is_ready = |source: &PollFd<'_>| source.any().unwrap_or(true);
        if is_ready(&sources[0]) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        Ok(is_ready(&sources[1]))
    }

    fn set(&self, settings: &Termios) -> io::Result<()> {
        Ok(termios::tcsetattr(&self.terminal, SetArg::TCSANOW, settings)?)
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        if let Err(error) = self.set(&self.for_lines) {
            tracing::debug!(%error, "the terminal's settings were not restored");
        }
    }
}

/// A stream that gets a byte at each change, to wait for beside the terminal.
fn relay(mut watch: Watch) -> io::Result<UnixStream> {
    let (changes, mut bell) = UnixStream::pair()?;
    thread::spawn(move || {
        loop {
            futures_lite::future::block_on(watch.changed(TICK));
            if bell.write_all(&[0]).is_err() {
                break;
            }
            thread::sleep(SETTLE);
        }
    });
    Ok(changes)
}
