//! Hints between processes. Each listening process reads a named pipe in the sync folder, and a
//! writer sends its hints to every pipe there, one per line, without ever waiting.

use super::{private_file, private_folder, random};
use crate::{Hint, Listener, StoreError, ownership};
use nix::{errno::Errno, fcntl::OFlag, sys::stat::Mode};
use parking_lot::{Mutex, RwLock};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

/// POSIX keeps a write of up to this many bytes to a pipe in one piece.
const ATOMIC_WRITE: usize = 512;
const STOP: &str = "stop";
/// How often listeners are told to look, where no bell can be hung.
const POLL: Duration = Duration::from_millis(250);

pub(super) struct Bells {
    folder: PathBuf,
    listeners: Arc<RwLock<Vec<Listener>>>,
    own: Mutex<Option<Bell>>,
}

struct Bell {
    path: PathBuf,
    pipe: File,
}

impl Bells {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder, listeners: Arc::default(), own: Mutex::default() }
    }

    pub(super) fn listen(&self, listener: Listener) -> Result<(), StoreError> {
        let mut own = self.own.lock();
        if self.listeners.read().is_empty() {
            match Bell::hang(&self.folder, self.listeners.clone()).map_err(StoreError::from) {
                Ok(bell) => *own = Some(bell),
                Err(StoreError::ReadOnly) => poll(Arc::downgrade(&self.listeners))?,
                Err(error) => return Err(error),
            }
        }
        self.listeners.write().push(listener);
        Ok(())
    }

    /// Follows a room that was replaced, perhaps with its folder, and tells the listeners.
    pub(super) fn start_afresh(&self) {
        if let Some(own) = &mut *self.own.lock() {
            match Bell::hang(&self.folder, self.listeners.clone()) {
                Ok(bell) => *own = bell,
                Err(error) => tracing::debug!(%error, "cannot hang a bell again"),
            }
        }
        self.listeners.read().iter().for_each(|listener| listener(&Hint::ANYTHING));
    }

    /// Failures are ignored: the write is already durable, and a lost hint only delays.
    pub(super) fn ring(&self, mut hints: Vec<Hint>) {
        if hints.is_empty() {
            return;
        }
        hints.sort_unstable();
        hints.dedup();
        for listener in self.listeners.read().iter() {
            hints.iter().for_each(&**listener);
        }
        let own = self.own.lock().as_ref().map(|bell| bell.path.clone());
        let mut packets = None;
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let is_pipe = entry.file_type().is_ok_and(|kind| kind.is_fifo());
            let path = entry.path();
            if is_pipe
                && path.extension().is_some_and(|it| it == "bell")
                && own.as_ref() != Some(&path)
            {
                send(&path, packets.get_or_insert_with(|| pack(&hints)));
            }
        }
    }
}

fn poll(listeners: Weak<RwLock<Vec<Listener>>>) -> io::Result<()> {
    let tell = move || {
        while let Some(listeners) = listeners.upgrade() {
            listeners.read().iter().for_each(|listener| listener(&Hint::ANYTHING));
            std::thread::sleep(POLL);
        }
    };
    std::thread::Builder::new().name("relayroom-poll".into()).spawn(tell).map(drop)
}

fn pack(hints: &[Hint]) -> Vec<String> {
    let mut packets: Vec<String> = Vec::new();
    for line in hints.iter().map(|hint| format!("{hint}\n")) {
        match packets.last_mut() {
            Some(packet) if packet.len() + line.len() <= ATOMIC_WRITE => packet.push_str(&line),
            _ => packets.push(line),
        }
    }
    packets
}

fn send(path: &Path, packets: &[String]) {
    let _ = match private_file().custom_flags(OFlag::O_NONBLOCK.bits()).open(path) {
        Ok(mut pipe) => packets.iter().try_for_each(|packet| pipe.write_all(packet.as_bytes())),
        // Nobody has it open, so its process was killed.
        Err(error) if error.raw_os_error() == Some(Errno::ENXIO as i32) => fs::remove_file(path),
        Err(error) => Err(error),
    };
}

impl Bell {
    fn hang(folder: &Path, listeners: Arc<RwLock<Vec<Listener>>>) -> io::Result<Self> {
        private_folder(folder)?;
        // It gets its real name only once it is open, or a writer could take it for a dead one.
        let draft = folder.join(format!("{:x}", random()));
        nix::unistd::mkfifo(&draft, Mode::S_IRUSR | Mode::S_IWUSR)?;
        ownership::inherit(&draft);
        let bell = Self {
            pipe: private_file().read(true).open(&draft)?,
            path: draft.with_extension("bell"),
        };
        fs::rename(&draft, &bell.path)?;

        let lines = BufReader::new(bell.pipe.try_clone()?).lines().map_while(Result::ok);
        std::thread::Builder::new().name("relayroom-bell".into()).spawn(move || {
            for hint in
                lines.take_while(|line| line != STOP).filter_map(|line| Hint::from_line(&line))
            {
                listeners.read().iter().for_each(|listener| listener(&hint));
            }
        })?;
        Ok(bell)
    }
}

impl Drop for Bell {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
        let _ = self.pipe.write_all(format!("{STOP}\n").as_bytes());
    }
}
