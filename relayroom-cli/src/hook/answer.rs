//! What the hook has to say so far. The room counts that as told, so it is printed even if a later
//! step fails or runs into the time limit.

use crate::output;
use serde_json::Value;
use std::process;
use std::sync::{Mutex, MutexGuard, PoisonError};

static ANSWER: Mutex<Option<Value>> = Mutex::new(None);

fn lock() -> MutexGuard<'static, Option<Value>> {
    ANSWER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Replaces these fields of what will be printed.
pub(super) fn set(fields: Value) {
    match (&mut *lock(), fields) {
        (Some(Value::Object(answer)), Value::Object(fields)) => answer.extend(fields),
        (answer, fields) => *answer = Some(fields),
    }
}

/// It keeps the lock, so that no other thread ends the process in mid-line.
pub(super) fn print_and_exit() -> ! {
    let answer = lock();
    if let Some(answer) = &*answer
        && let Err(error) = output::print_json(answer)
    {
        tracing::debug!(%error, "the answer was not printed");
    }
    process::exit(0)
}
