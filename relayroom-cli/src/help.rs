//! The top page of `--help`, with the commands in groups.

use crate::Cli;
use clap::{Command, CommandFactory};

const GROUPS: &[(&str, &[&str])] = &[
    ("Every day", &["review", "watch", "status", "roster", "threads", "show", "reply", "send"]),
    ("Setting up", &["demo", "init", "connect", "disconnect", "notify", "serve", "doctor"]),
    ("Knowledge", &["knowledge", "recall", "learn", "proposal", "ci", "attest", "stats", "ledger"]),
    ("As an agent", &["whoami", "inbox", "ack", "search", "close", "note", "event", "recall_used"]),
    ("Managing the room", &["part", "member", "project", "config", "model"]),
    ("Upkeep", &["backup", "restore", "copy", "prune"]),
    ("For other programs", &["mcp", "hook", "completions"]),
];

/// The command line, ready to print its help. Parsing does without this, since hooks must be quick.
pub(crate) fn command() -> Command {
    let cli = Cli::command();
    let header = *cli.get_styles().get_header();
    let mut groups = String::new();
    for (heading, names) in GROUPS {
        groups += &format!("{header}{heading}:{header:#}\n{}\n", listing(&cli, names));
    }
    let template = [
        "{about-with-newline}\n{usage-heading} {usage}\n\n{before-help}",
        &format!("{header}Options:{header:#}\n"),
        "{options}{after-help}",
    ];
    cli.before_help(groups.trim_end().to_owned()).help_template(template.concat())
}

fn listing(cli: &Command, names: &[&str]) -> String {
    let commands = names.iter().filter_map(|name| cli.find_subcommand(name)).cloned();
    let in_order = commands.enumerate().map(|(place, command)| command.display_order(place));
    let mut group = Command::new("group")
        .subcommands(in_order)
        .disable_help_subcommand(true)
        .help_template("{subcommands}");
    group.render_help().ansi().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_lists_every_command_once() {
        let help = command().render_help().to_string();
        for command in Cli::command().get_subcommands().filter(|it| !it.is_hide_set()) {
            let start = format!("  {}  ", command.get_name());
            let times = help.lines().filter(|line| line.starts_with(&start)).count();
            assert_eq!(times, 1, "put `{}` in one of GROUPS", command.get_name());
        }
    }
}
