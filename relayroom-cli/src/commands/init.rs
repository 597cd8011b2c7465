use crate::failure::Outcome;
use crate::{Context, output};
use relayroom_core::{NewProject, Result, clip, limits};
use relayroom_mcp::machine::clients::Client;
use relayroom_mcp::machine::locate::{Location, OpenMode};
use serde_json::json;

#[derive(clap::Args)]
#[command(after_help = "\
Run this yourself, not through an agent: whoever sees the key is the owner.")]
pub(crate) struct Init {
    /// The project's name [default: the folder's]
    #[arg(long)]
    name: Option<String>,
}

impl Init {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let location = context.location()?;
        let NewProject { project, owner_key, .. } = create(&location, self.name)?;
        let db = location.db()?.to_string();
        let (client, other_clients) = Client::suggestions();
        context.print(&json!({ "project": project, "db": db, "ownerKey": owner_key }), |_| {
            format!(
                "Made the project {} in {db}\n\n{}\nNext, connect an agent: relayroom connect \
                 {client} (or {other_clients})",
                output::line(&project.name),
                shown_once("Your owner's key", &owner_key),
            )
        })
    }
}

pub(super) fn create(location: &Location, name: Option<String>) -> Result<NewProject> {
    let folder = location.worktree.as_ref().map_or(&location.folder, |worktree| &worktree.root);
    let folder_name = folder.file_name().map_or("project".into(), |name| name.to_string_lossy());
    let name = name
        .or_else(|| location.project.clone())
        .unwrap_or_else(|| clip(&folder_name, limits::PROJECT_NAME.0).into_owned());
    location.db()?.open(OpenMode::Create)?.init(name).wait()
}

pub(super) fn shown_once(what: &str, secret: &str) -> String {
    format!(
        "{what}, shown only this once:\n\n    {}\n\nKeep it in a password manager, where agents \
         cannot read it.\n",
        console::style(secret).bold()
    )
}
