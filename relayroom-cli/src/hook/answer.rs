//! What the hook has to say so far. The room counts that as told, so it is printed even if a later
//! step fails or runs into the time limit.

use crate::output;
use serde_json::{Value, json};
use std::process;
use std::sync::{Mutex, MutexGuard, PoisonError};

static ANSWER: Mutex<Value> = Mutex::new(Value::Null);

fn answer() -> MutexGuard<'static, Value> {
    ANSWER.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn add_context(event: &str, line: String) {
    let output = &mut answer()["hookSpecificOutput"];
    let text = match output["additionalContext"].as_str() {
        Some(earlier) => format!("{earlier}\n{line}"),
        None => line,
    };
    *output = json!({ "hookEventName": event, "additionalContext": text });
}

pub(super) fn go_on(reason: &str) {
    *answer() = json!({ "decision": "block", "reason": reason });
}

/// It keeps the lock, so that no other thread ends the process in mid-line.
pub(super) fn print_and_exit() -> ! {
    let answer = answer();
    if !answer.is_null() {
        let _ = output::print_json(&*answer);
    }
    process::exit(0)
}
