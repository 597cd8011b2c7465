//! What each setting means, and which values it may have.

use crate::base::view::View;
use relayroom_store::records::Setting;
use relayroom_trust::{Policy, Rate};
use std::ops::RangeInclusive;
use std::time::Duration;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const ANY_RATE: RangeInclusive<u32> = 0..=100_000_000;

pub(crate) struct Definition {
    setting: Setting,
    pub(crate) default: u32,
    pub(crate) allowed: RangeInclusive<u32>,
    pub(crate) about: &'static str,
}

/// In the order of [`Setting::ALL`], so a setting that lacks a definition does not compile.
static DEFINITIONS: [Definition; Setting::ALL.len()] = [
    Definition {
        setting: Setting::IssuersRequired,
        default: Policy::DEFAULT.issuers_required,
        allowed: 1..=100,
        about: "distinct issuers needed to promote; 1 lets CI promote alone",
    },
    Definition {
        setting: Setting::ContradictionWindowDays,
        default: (Policy::DEFAULT.window.as_secs() / DAY.as_secs()) as u32,
        allowed: 1..=3_650,
        about: "days that a new contradiction blocks promotion",
    },
    Definition {
        setting: Setting::ContradictionsPerDay,
        default: Policy::DEFAULT.part_contradictions.limit,
        allowed: ANY_RATE,
        about: "contradictions by one part",
    },
    Definition {
        setting: Setting::ProjectContradictionsPerDay,
        default: Policy::DEFAULT.project_demotions.limit,
        allowed: ANY_RATE,
        about: "entries that all parts together may demote",
    },
    Definition {
        setting: Setting::CandidatesPerHour,
        default: 60,
        allowed: ANY_RATE,
        about: "new candidates from one part",
    },
    Definition {
        setting: Setting::MessagesPerMinute,
        default: 30,
        allowed: ANY_RATE,
        about: "messages from one part",
    },
    Definition {
        setting: Setting::EventsPerMinute,
        default: 120,
        allowed: ANY_RATE,
        about: "events from one part",
    },
    Definition {
        setting: Setting::MaxRecipients,
        default: 8,
        allowed: 1..=200,
        about: "recipients that one message may name",
    },
    Definition {
        setting: Setting::WakesPerHour,
        default: 30,
        allowed: ANY_RATE,
        about: "ordinary wakes of one part; 0 means none",
    },
    Definition {
        setting: Setting::UrgentWakesPerHour,
        default: 5,
        allowed: ANY_RATE,
        about: "further wakes of one part, for urgent mail",
    },
    Definition {
        setting: Setting::ThreadWakesPerHour,
        default: 20,
        allowed: ANY_RATE,
        about: "wakes that one thread may cause before it goes quiet",
    },
];

pub(crate) fn definition(setting: Setting) -> &'static Definition {
    let definition = &DEFINITIONS[setting as usize];
    debug_assert_eq!(definition.setting, setting);
    definition
}

impl View<'_> {
    pub(crate) fn setting(&self, setting: Setting) -> u32 {
        self.project.settings.get(&setting).copied().unwrap_or(definition(setting).default)
    }

    pub(crate) fn rate(&self, setting: Setting) -> Rate {
        let per_period = match setting {
            Setting::MessagesPerMinute | Setting::EventsPerMinute => Rate::per_minute,
            Setting::ContradictionsPerDay | Setting::ProjectContradictionsPerDay => Rate::per_day,
            _ => Rate::per_hour,
        };
        per_period(self.setting(setting))
    }

    pub(crate) fn policy(&self) -> Policy {
        Policy {
            issuers_required: self.setting(Setting::IssuersRequired),
            window: DAY * self.setting(Setting::ContradictionWindowDays),
            part_contradictions: self.rate(Setting::ContradictionsPerDay),
            project_demotions: self.rate(Setting::ProjectContradictionsPerDay),
        }
    }
}
