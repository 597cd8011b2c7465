use super::init::shown_once;
use crate::failure::Outcome;
use crate::{Context, output};
use serde_json::json;

#[derive(clap::Subcommand)]
pub(crate) enum Project {
    /// Add a project, with an owner's key of its own (needs any project's owner)
    Add { name: String },
    /// List the room's projects
    List,
}

impl Project {
    pub(super) fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Add { name } => {
                context.print(&context.any_member()?.add_project(name).wait()?, |new| {
                    let name = output::line(&new.project.name);
                    format!(
                        "Added the project {name}.\n\n{}\nThe room now has several projects, so \
                         agents must name theirs with --project or RELAYROOM_PROJECT.",
                        shown_once("Its owner's key", &new.owner_key)
                    )
                })
            }
            Self::List => {
                let projects = context.location()?.room()?.projects().wait()?;
                let rows =
                    projects.iter().map(|project| [project.id.to_string(), project.name.clone()]);
                context.print(&json!({ "projects": projects }), |_| {
                    output::table(["ID", "NAME"], rows, "No projects.")
                })
            }
        }
    }
}
