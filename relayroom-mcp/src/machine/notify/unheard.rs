//! What a client has yet to show to the person who types into it.

use super::{Digest, Notifier, Settings, state_path, writable};
use crate::machine::state_file;
use relayroom_core::waiting::{Items, ItemsRequest, Topic};
use relayroom_core::{Agent, Result, Time};

/// The items that no client has shown this user. They then count as shown.
pub fn unheard(agent: &dyn Agent) -> Result<Option<Digest>> {
    if !Settings::load()?.has(&Notifier::Client) {
        return Ok(None);
    }
    let Items { project, mut items, .. } = agent.waiting_items(ItemsRequest {}).wait()?.result;
    if items.is_empty() {
        return Ok(None);
    }
    let path = state_path(&format!("shown-{}.json", project.id))?;
    let waiting: Vec<(Topic, Time)> = items.iter().map(|it| (it.topic.clone(), it.since)).collect();
    if state_file::load(&path).is_ok_and(|shown: Vec<(Topic, Time)>| shown == waiting) {
        return Ok(None);
    }
    let shown = state_file::edit(&writable(path)?, |shown| std::mem::replace(shown, waiting))?;
    items.retain(|item| !shown.contains(&(item.topic.clone(), item.since)));
    Ok(Digest::in_project(&project, items))
}
