//! Telling from its output alone whether a command failed.

/// Programs that print files, which may speak of errors as much as they like.
#[rustfmt::skip]
const PRINTERS: &[&str] = &[
    "awk", "bat", "cat", "cd", "diff", "echo", "fd", "find", "git blame", "git diff", "git grep",
    "git log", "git show", "git status", "grep", "head", "jq", "ls", "nl", "printf", "pwd",
    "relayroom", "rg", "sed", "sort", "tail", "tree", "uniq", "wc",
];

/// How programs announce a failure. Those in capitals are left alone in lower case.
#[rustfmt::skip]
const ANNOUNCEMENTS: &[&str] = &[
    "error:", "error[", "error ", "Error", "ERROR", "ERR!", "ERR_", "Exception", "FAIL", "failed",
    "Failed", "fatal", "Fatal", "FATAL", "panic", "Traceback", "denied", "refused", "not found",
    "No such", "annot ", "ould not ", "nable to ", "imed out", "Killed", "Aborted", "rejected",
    "Segmentation fault", "CONFLICT", "nvalid ", "does not exist", "already in use", "✗", "×", "✕",
    " errors", "Unknown ", "undefined", "exit status ", "❌",
    "오류", "실패", "エラー", "失敗", "错误", "失败", "шибка",
];

/// How a summary says that there were none.
const ALL_CLEAR: &[&str] = &[
    " 0 failed",
    " 0 error",
    " 0 Error",
    "Errors: 0",
    "Failed: 0",
    "ERROR=0",
    "failed=0",
    "o error",
];

/// `complaints` are the output's lines that speak of trouble.
pub(super) fn looks_failed<'a>(
    command: &str,
    mut complaints: impl Iterator<Item = &'a str>,
) -> bool {
    if only_prints(command) {
        // Their own errors start with their name, as in "cat: x: No such file".
        let is_own = |(name, _): (&str, &str)| name == "fatal" || PRINTERS.contains(&name);
        return complaints.any(|line| line.split_once(": ").is_some_and(is_own));
    }
    complaints.any(|line| {
        let spaced = format!(" {line}");
        let has = |words: &[&str]| words.iter().any(|word| spaced.contains(word));
        let is_warning =
            line.trim_start().get(..4).is_some_and(|it| it.eq_ignore_ascii_case("warn"));
        has(ANNOUNCEMENTS) && !has(ALL_CLEAR) && !is_warning
    })
}

fn only_prints(command: &str) -> bool {
    // What follows a pipe only filters, and a quoted pattern may hold one.
    let mut steps = command.split(['&', ';', '\n']).map(str::trim).filter(|step| !step.is_empty());
    steps.all(|step| {
        let runs = |name: &&str| {
            step.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        };
        PRINTERS.iter().any(runs) || step.starts_with(|c: char| c.is_ascii_digit())
    })
}
