//! Keeping Ctrl+Z from stopping a process while others wait for its lock.

use parking_lot::Mutex;
use signal_hook::{consts::SIGTSTP, flag, low_level::emulate_default_handler};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

static PROCESS: LazyLock<Process> = LazyLock::new(|| Process {
    locks: Mutex::new(0),
    may_stop: Arc::new(true.into()),
    asked_to_stop: Arc::default(),
});

struct Process {
    /// How many locks it holds or queues for.
    locks: Mutex<usize>,
    may_stop: Arc<AtomicBool>,
    asked_to_stop: Arc<AtomicBool>,
}

/// Makes Ctrl+Z wait until this process has finished its writes to any room. A process that is
/// suspended in the middle of one holds up every other writer.
///
/// This installs a handler for `SIGTSTP`, so it is for a program to call, once, as it starts. The
/// library never handles a signal unasked.
pub fn suspend_only_between_writes() -> std::io::Result<()> {
    flag::register(SIGTSTP, PROCESS.asked_to_stop.clone())?;
    flag::register_conditional_default(SIGTSTP, PROCESS.may_stop.clone())?;
    Ok(())
}

/// Puts off a suspension until it is dropped.
pub(crate) struct StayAwake(());

impl StayAwake {
    pub(crate) fn begin() -> Self {
        let mut locks = PROCESS.locks.lock();
        if *locks == 0 {
            // An earlier request was granted at once.
            PROCESS.asked_to_stop.store(false, SeqCst);
            PROCESS.may_stop.store(false, SeqCst);
        }
        *locks += 1;
        Self(())
    }
}

impl Drop for StayAwake {
    fn drop(&mut self) {
        let mut locks = PROCESS.locks.lock();
        *locks -= 1;
        if *locks > 0 {
            return;
        }
        PROCESS.may_stop.store(true, SeqCst);
        if PROCESS.asked_to_stop.swap(false, SeqCst)
            && let Err(error) = emulate_default_handler(SIGTSTP)
        {
            tracing::debug!(%error, "cannot suspend the process");
        }
    }
}
