//! The numbers that an owner can set.

use crate::base::setting::definition;
use crate::base::{Action, Actor, Change, View};
use crate::{Error, Result};
use relayroom_store::records::Deferred;
pub use relayroom_store::records::Setting;
use serde::Serialize;

/// A setting and its value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SettingValue {
    /// The setting.
    pub name: Setting,
    /// Its value now.
    pub value: u32,
    /// Its value in a new project.
    pub default: u32,
    /// What it means.
    pub about: &'static str,
}

fn value_of(view: &View<'_>, name: Setting) -> SettingValue {
    let definition = definition(name);
    SettingValue {
        name,
        value: view.setting(name),
        default: definition.default,
        about: definition.about,
    }
}
pub(crate) fn all(view: &View<'_>) -> Vec<SettingValue> {
    Setting::ALL.iter().map(|&setting| value_of(view, setting)).collect()
}

pub(crate) fn set(
    change: &mut Change<'_>,
    me: &Actor,
    setting: Setting,
    value: u32,
) -> Result<SettingValue> {
    let allowed = definition(setting).allowed.clone();
    if !allowed.contains(&value) {
        let (least, most) = allowed.into_inner();
        return Err(Error::invalid(format!("{setting} must be from {least} to {most}")));
    }
    let before = change.setting(setting);
    if before != value {
        // What waits for the old limit may fit under the new one.
        if setting == Setting::CandidatesPerHour && change.first(Deferred::KEY)?.is_some() {
            let now = change.now;
            change.edit_project(|project| project.deferred_until = Some(now))?;
        }
        change.edit_project(|project| project.settings.extend([(setting, value)]))?;
        change.log(&me.label(), Action::on("config.set", setting).values(before, value))?;
    }
    Ok(value_of(change, setting))
}
