//! The commands. Each module holds one, or one family.

mod attest;
mod background;
mod backups;
mod ci;
mod config;
mod connect;
mod copy;
mod demo;
mod doctor;
mod init;
mod knowledge;
mod leaving;
mod ledger;
mod member;
mod model;
mod notify;
mod part;
mod project;
mod proposal;
mod purge;
mod recover;
mod reply;
mod review;
mod serve;
mod stats;
mod status;
mod tools;
mod upkeep;
mod watch;

pub(crate) use ci::variables as ci_variables;
pub(crate) use status::overview;

use crate::failure::Outcome;
use crate::{Cli, Context};
use clap::CommandFactory;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// See it work, in a throw-away room
    Demo(demo::Demo),
    /// Make a room for this repository, and show its owner's key
    Init(init::Init),
    /// Set up a coding agent's client in this worktree
    Connect {
        #[command(flatten)]
        command: connect::Setup,
        /// Take all of the repository's clients and worktrees along to --db or --url, as after a
        /// copy (owner)
        #[arg(long = "move")]
        moves: bool,
        /// Which of the project's repositories this is, new or not [default: found by its history]
        #[arg(long, value_name = "NAME")]
        repository: Option<relayroom_core::Name>,
    },
    /// Undo `connect`
    Disconnect {
        #[command(flatten)]
        command: connect::Setup,
        /// Also forget which room disconnected clients were in (owner)
        #[arg(long)]
        forget: bool,
    },
    /// Answer a client's hook; `connect` sets this up
    Hook(crate::hook::Hook),
    /// Serve the tools to an MCP client over stdio
    Mcp,
    /// Serve the dashboard, and the room to agents on other machines
    Serve(serve::Serve),
    /// Check that everything works, and say how to mend what does not
    Doctor,
    #[command(flatten)]
    Tool(tools::Tool),
    /// Read and judge knowledge
    #[command(subcommand)]
    Knowledge(knowledge::Knowledge),
    /// Go through what waits for a person, most useful first (member)
    Review(review::Review),
    /// Choose how you are told that something waits for you
    #[command(subcommand)]
    Notify(notify::Notify),
    /// Follow mail, tasks, wakes, presence and trust, live
    Watch(watch::Watch),
    /// Say in one line how many are online and how much waits, for a prompt or tmux
    Status,
    /// Judge drafts about failures that keep happening (member)
    #[command(subcommand)]
    Proposal(proposal::Proposal),
    /// Say how well knowledge is working (member)
    Stats,
    /// Let CI vouch for knowledge
    #[command(subcommand)]
    Ci(ci::Ci),
    /// Report from CI that a check has passed or failed
    Attest(attest::Attest),
    /// List every change of trust, members and settings
    Ledger(ledger::Ledger),
    /// Add, pause and remove parts
    #[command(subcommand)]
    Part(part::Part),
    /// Add and remove people
    #[command(subcommand)]
    Member(member::Member),
    /// Keep several projects in one room
    #[command(subcommand)]
    Project(project::Project),
    /// See and change a project's settings
    #[command(subcommand)]
    Config(config::Config),
    /// Install the sentence model, which finds entries by their meaning
    #[command(subcommand)]
    Model(model::Model),
    /// Copy the room to a file, while it is in use
    Backup(upkeep::Backup),
    /// Bring a lost room back, or replace the room with a backup (owner)
    Restore(upkeep::Restore),
    /// Back up the room that standard input names, if that is due
    #[command(hide = true)]
    RoutineBackup,
    /// Copy the project to another database, SQLite or PostgreSQL (owner)
    Copy(copy::Copy),
    /// Delete old events and finished threads (owner)
    Prune(upkeep::Prune),
    /// Replace a lost owner key
    #[command(hide = true)]
    Recover(recover::Recover),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let may_trust = self.may_trust_entries();
        let copy_target = if let Self::Copy(copy) = &self { Some(copy.to.clone()) } else { None };
        let leaves_backups = self.leaves_backups_to_others();
        let may_change_knowledge = self.may_change_knowledge();
        let outcome = self.dispatch(context);
        // Even a command that fails may have trusted some of its entries.
        if may_trust {
            let here = || context.location()?.db().cloned();
            model::background::start(|| copy_target.map_or_else(here, Ok));
        }
        if !leaves_backups {
            backups::start(context, may_change_knowledge);
        }
        outcome
    }

    /// These have no room of the user's, or see to its backups as they run.
    fn leaves_backups_to_others(&self) -> bool {
        matches!(
            self,
            Self::Demo(_)
                | Self::Completions { .. }
                | Self::Model(_)
                | Self::Hook(_)
                | Self::Mcp
                | Self::Serve(_)
                | Self::RoutineBackup
        )
    }

    fn may_change_knowledge(&self) -> bool {
        use tools::Tool::{Close, Event, Learn};
        match self {
            Self::Tool(tool) => matches!(tool, Learn { .. } | Event { .. } | Close { .. }),
            Self::Status => false,
            _ => true,
        }
    }

    fn may_trust_entries(&self) -> bool {
        matches!(
            self,
            Self::Knowledge(_)
                | Self::Review(_)
                | Self::Proposal(_)
                | Self::Ci(_)
                | Self::Attest(_)
                | Self::Config(_)
                | Self::Copy(_)
                | Self::Restore(_)
        )
    }

    fn dispatch(self, context: &Context) -> Outcome {
        match self {
            Self::Demo(command) => command.run(context),
            Self::Init(command) => command.run(context),
            Self::Connect { command, moves, repository } => {
                command.connect(context, moves, repository)
            }
            Self::Disconnect { command, forget } => command.disconnect(context, forget),
            Self::Hook(command) => command.run(context),
            Self::Mcp => {
                relayroom_mcp::machine::logging::to_stderr();
                Ok(relayroom_mcp::stdio::run(&context.options)?)
            }
            Self::Serve(command) => command.run(context),
            Self::Doctor => doctor::run(context),
            Self::Tool(command) => command.run(context),
            Self::Knowledge(command) => command.run(context),
            Self::Review(review) => review.run(context),
            Self::Notify(command) => command.run(context),
            Self::Proposal(command) => command.run(context),
            Self::Watch(command) => command.run(context),
            Self::Status => status::line(context),
            Self::Stats => stats::run(context),
            Self::Ci(command) => command.run(context),
            Self::Attest(command) => command.run(context),
            Self::Ledger(command) => command.run(context),
            Self::Part(command) => command.run(context),
            Self::Member(command) => command.run(context),
            Self::Project(command) => command.run(context),
            Self::Config(command) => command.run(context),
            Self::Model(command) => command.run(context),
            Self::Backup(command) => command.run(context),
            Self::Restore(command) => command.run(context),
            Self::RoutineBackup => backups::keep_up(),
            Self::Copy(command) => command.run(context),
            Self::Prune(command) => command.run(context),
            Self::Recover(command) => command.run(context),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "relayroom", &mut script);
                let script = String::from_utf8_lossy(&script);
                context.print(&serde_json::json!({ "script": script }), |_| script.to_string())
            }
        }
    }
}
