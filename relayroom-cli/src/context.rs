//! What every command starts from: the global options, and the handles that they lead to.

use crate::failure::{Failure, Outcome};
use crate::output::Print;
use crate::{key, output};
use relayroom_core::{Agent, CallOptions, Code, Error, MemberHandle, ProjectHandle, Result};
use relayroom_mcp::machine::locate::{Location, Options};
use serde::Serialize;
use std::{path::PathBuf, sync::Arc};

#[derive(clap::Args)]
pub(crate) struct Context {
    #[command(flatten)]
    pub(crate) options: Options,
    /// Read a member's key from this file, or from standard input if it is -
    #[arg(long, global = true, value_name = "FILE", help_heading = "Room")]
    pub(crate) key_file: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, global = true, help_heading = "Room")]
    pub(crate) json: bool,
}

impl Context {
    pub(crate) fn location(&self) -> Result<Location> {
        self.options.locate()
    }

    pub(crate) fn project(&self) -> Result<ProjectHandle> {
        self.location()?.project()
    }

    /// The member whose key is given, in whichever project it belongs to.
    pub(crate) fn any_member(&self) -> Result<MemberHandle> {
        self.location()?.room()?.sign_in(&key::read(self.key_file.as_deref())?).wait()
    }

    /// The member whose key is given, who must belong to any project that was asked for.
    pub(crate) fn member(&self) -> Result<MemberHandle> {
        let asked_for = self.location()?.project.map(|_| self.project()).transpose()?;
        let member = self.any_member()?;
        match asked_for {
            Some(project) if project.id() != member.project().id() => Err(Error::new(
                Code::Unauthorized,
                "this key belongs to another project of the room",
            )),
            _ => Ok(member),
        }
    }

    pub(crate) fn agent(&self) -> Result<Arc<dyn Agent>> {
        self.agent_at(&self.options.locate_caller()?)
    }

    pub(crate) fn agent_at(&self, location: &Location) -> Result<Arc<dyn Agent>> {
        match &location.part {
            Some(part) if part.eq_ignore_ascii_case("human") => {
                Ok(location.attach(self.member()?.as_human()))
            }
            _ => location.agent(),
        }
    }

    /// Prints `value` as JSON, or else the text that `render` makes.
    pub(crate) fn print<T: Serialize>(
        &self,
        value: &T,
        render: impl FnOnce(&T) -> String,
    ) -> Outcome {
        Ok(if self.json { output::print_json(value) } else { output::print(&render(value)) }?)
    }

    /// Calls one tool as the agent here, and prints its answer.
    pub(crate) fn call<T: Print>(
        &self,
        options: CallOptions,
        request: impl FnOnce() -> Result<T>,
    ) -> Outcome {
        let location = self.options.locate_caller()?;
        // The agent comes before the request, since a key on standard input comes before a body.
        let refused = |error| Failure::of_tool(T::NAME, error);
        let agent = self.agent_at(&location).map_err(refused)?;
        if T::BEHAVIOUR.uses_roster {
            // What cannot be swept now is swept by a later call.
            location.sweep().ok();
        }
        self.print(&agent.call(request()?, options).wait().map_err(refused)?, output::answer::<T>)
    }
}
