//! The numbers that an owner can set.

use crate::context::View;
use crate::ledger::{self, Action};
use crate::{Call, Error, MemberHandle, ProjectHandle};
pub use relayroom_store::records::Setting;
use relayroom_trust::Policy;
use serde::Serialize;
use std::{ops::RangeInclusive, time::Duration};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_RATE: u32 = 100_000_000;

/// A setting and its value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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

/// The default, the allowed values and the meaning.
fn definition(setting: Setting) -> (u32, RangeInclusive<u32>, &'static str) {
    use Setting::*;
    let policy = Policy::default();
    let window_days = (policy.window.as_secs() / DAY.as_secs()) as u32;
    match setting {
        IssuersRequired => (
            policy.issuers_required,
            1..=100,
            "distinct issuers needed to promote; 1 lets CI promote alone",
        ),
        ContradictionWindowDays => {
            (window_days, 1..=3_650, "days that a new contradiction blocks promotion")
        }
        ContradictionsPerDay => {
            (policy.part_contradictions.limit, 0..=MAX_RATE, "contradictions by one part")
        }
        ProjectContradictionsPerDay => (
            policy.project_demotions.limit,
            0..=MAX_RATE,
            "trusted entries that all parts may demote",
        ),
        CandidatesPerHour => (60, 0..=MAX_RATE, "new candidates from one part"),
        MessagesPerMinute => (30, 0..=MAX_RATE, "messages from one part"),
        EventsPerMinute => (120, 0..=MAX_RATE, "events from one part"),
        MaxRecipients => (8, 1..=200, "recipients that one message may name"),
        WakesPerHour => (30, 0..=MAX_RATE, "ordinary wakes of one part; 0 means none"),
        UrgentWakesPerHour => (5, 0..=MAX_RATE, "further wakes of one part, for urgent mail"),
        ThreadWakesPerHour => {
            (20, 0..=MAX_RATE, "wakes that one thread may cause before it goes quiet")
        }
    }
}

impl View<'_> {
    pub(crate) fn setting(&self, setting: Setting) -> u32 {
        self.project.settings.get(&setting).copied().unwrap_or_else(|| definition(setting).0)
    }

    pub(crate) fn policy(&self) -> Policy {
        Policy {
            issuers_required: self.setting(Setting::IssuersRequired),
            window: DAY * self.setting(Setting::ContradictionWindowDays),
            part_contradictions: self.rate(Setting::ContradictionsPerDay),
            project_demotions: self.rate(Setting::ProjectContradictionsPerDay),
        }
    }

    fn setting_value(&self, name: Setting) -> SettingValue {
        let (default, _, about) = definition(name);
        SettingValue { name, value: self.setting(name), default, about }
    }
}

impl ProjectHandle {
    /// Every setting, with its value.
    pub fn settings(&self) -> Call<Vec<SettingValue>> {
        self.call(|project| {
            project.view(|view| Ok(Setting::ALL.iter().map(|&it| view.setting_value(it)).collect()))
        })
    }
}

impl MemberHandle {
    /// Changes a setting. Owners only. It promotes nothing by itself, and moves no block.
    pub fn set(&self, setting: Setting, value: u32) -> Call<SettingValue> {
        self.change_as_owner(move |change, me| {
            let (_, allowed, _) = definition(setting);
            if !allowed.contains(&value) {
                let (least, most) = allowed.into_inner();
                return Err(Error::invalid(format!("{setting} must be from {least} to {most}")));
            }
            let before = change.setting(setting);
            if before != value {
                change.edit_project(|project| project.settings.extend([(setting, value)]))?;
                ledger::record(
                    change,
                    &me.label(),
                    Action::on("config.set", setting).values(before, value),
                )?;
            }
            Ok(change.setting_value(setting))
        })
    }
}
