use super::{backups, upkeep};
use crate::failure::{Failure, Outcome};
use crate::{Context, output};
use relayroom_core::{NewProject, Result, clip, limits};
use relayroom_mcp::machine::clients::Client;
use relayroom_mcp::machine::locate::{Bindings, Destination, Location, OpenMode};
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
        let lost = backups::of_lost_room(&location);
        if let Some(backup) = &lost
            && backups::is_wanted_back(context, backup)?
        {
            return upkeep::bring_back(context, &location, backup);
        }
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
        })?;
        if let Some(backup) = &lost {
            eprintln!(
                "\nThis repository had a room before. To have it back in place of the new one, \
                 give its backup to `relayroom restore`, with the new key.\n{}",
                backups::describe(backup)
            );
        }
        // The room is made, so a file that cannot be read is no failure of this command.
        match super::knowledge::sync::offer(context, &owner_key) {
            Err(Failure::Refused(error)) => crate::failure::complain(&error),
            other => other?,
        }
        super::model::offer(context);
        Ok(())
    }
}

pub(super) fn create(location: &Location, name: Option<String>) -> Result<NewProject> {
    let folder_name = match (&location.worktree, location.folder.file_name()) {
        (Some(worktree), _) => worktree.repository_name(),
        (None, name) => name.unwrap_or_default().to_string_lossy().into(),
    };
    let folder_name = if folder_name.is_empty() { "project".into() } else { folder_name };
    let name = name
        .or_else(|| location.project.clone())
        .unwrap_or_else(|| clip(&folder_name, limits::PROJECT_NAME.0).into_owned());
    let new = location.db()?.open(OpenMode::Create)?.init(name).wait()?;
    // The key must be shown whatever happens here.
    if let Err(error) = take_over_bindings(location, &new).and_then(|()| move_in(location, &new)) {
        crate::failure::complain(&error);
    }
    Ok(new)
}

/// Makes this repository the project's first, and its worktrees the first parts.
fn move_in(location: &Location, new: &NewProject) -> Result<()> {
    let mut location = Location { project_id: Some(new.project.id), ..location.clone() };
    location.enrol(None)?;
    location.introduce_worktrees()
}

/// The room was empty, so whatever project was bound there has been deleted.
fn take_over_bindings(location: &Location, new: &NewProject) -> Result<()> {
    let state_folder = &location.state_folder;
    if !Bindings::load(state_folder)?.has_default() {
        return Ok(());
    }
    let room = location.address();
    let project = new.project.name.clone();
    let target = Destination { room, project, id: Some(new.project.id) };
    Bindings::edit(state_folder, |bindings| {
        bindings.redirect(|it| it.room.is(&target.room, state_folder), &target)
    })
}

pub(super) fn shown_once(what: &str, secret: &str) -> String {
    format!(
        "{what}, shown only this once:\n\n    {}\n\nKeep it in a password manager, where agents \
         cannot read it.\n",
        console::style(secret).bold()
    )
}
