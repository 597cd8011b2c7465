//! An entry in a sitting.

use super::agenda::{Item, Section};
use super::decision::Decision;
use super::menu::{Leave, Menu, Turn};
use super::say;
use super::sitting::Sitting;
use crate::output;
use relayroom_core::knowledge::{Dossier, Revision, State};
use relayroom_core::member::Role;
use relayroom_core::waiting::Topic;
use relayroom_core::{EntryId, Result, clip, limits};
use relayroom_mcp::machine::staleness::{self, Stale};

/// The keys that map checks.
const DIGITS: &str = "123456789";

enum Choice {
    Decide(Decision),
    Revise,
    MapByName,
}

impl Sitting<'_> {
    pub(super) fn entry(&mut self, item: Item, id: EntryId) -> Turn {
        let shown = self.me.entry(id).wait()?;
        let stale = self.agenda.stale(id);
        let is_doubted =
            shown.entry.disputed || stale.is_some() || !shown.offered_for_retirement.is_empty();
        // An earlier decision, or somebody else, may have settled it since the agenda was read.
        let state = shown.entry.state;
        if state == State::Retired || (state == State::Trusted && !is_doubted) {
            return Ok(());
        }
        self.show(
            &item,
            &(output::dossier(&shown) + &stale.map(output::stale).unwrap_or_default()),
        )?;

        let mut menu = self.verdicts(&shown, stale);
        if state == State::Contradicted
            && let Some(withdrawal) = self.waiting(&Topic::Entry(id))?
        {
            menu.add(
                'd',
                "dismiss the alert: it stays withdrawn",
                Choice::Decide(Decision::dismiss(&withdrawal)),
            );
        }
        if self.me.role() == Role::Owner {
            self.add_checks(&mut menu, &shown)?;
        }
        let decision = match self.choose(menu)? {
            Choice::Decide(decision) => decision,
            Choice::Revise => return self.revise(id),
            Choice::MapByName => {
                Decision::Map { id, check: self.ask("The check's name: ")?.ok_or(Leave::Again)? }
            }
        };
        self.settle()?;
        if !is_same_case(&shown, &self.me.entry(id).wait()?) {
            say(&format!("{id} has changed since it was shown, so nothing was decided on it."))?;
            return Err(Leave::Again);
        }
        if matches!(decision, Decision::Map { .. }) {
            self.put_next(Some(item.clone()));
        }
        self.decide(item, decision)
    }

    fn verdicts(&self, dossier: &Dossier, stale: Option<&Stale>) -> Menu<Choice> {
        let (id, state, is_disputed) =
            (dossier.entry.id, dossier.entry.state, dossier.entry.disputed);
        let is_owner = self.me.role() == Role::Owner;
        let mut menu = Menu::new();
        let mut add = |key, label, decision| menu.add(key, label, Choice::Decide(decision));
        if is_disputed {
            let reports = dossier.disputes.iter().map(|it| format!("{}: {}", it.by, it.evidence));
            let reason = clip(&reports.collect::<Vec<_>>().join("\n"), limits::ENTRY_BODY.0).into();
            add('x', "contradict", Decision::Contradict { id, reason });
        }
        let files = stale.filter(|_| is_owner).map(|stale| stale.rechecked.clone());
        let keep = match (is_disputed, &files) {
            (true, Some(_)) => Some("recheck, and clear the dispute"),
            (true, None) => Some("keep, and clear the dispute"),
            (false, Some(_)) => Some("recheck: it still holds"),
            (false, None) => (!dossier.offered_for_retirement.is_empty()).then_some("keep"),
        };
        if let Some(label) = keep {
            add('k', label, Decision::Keep { id, is_disputed, files });
        }
        if is_owner && state != State::Trusted && dossier.block.is_none() {
            let retires = dossier.replaces.iter().map(|older| older.id).collect();
            add('c', "confirm", Decision::Confirm { id, retires });
        }
        if state == State::Candidate {
            add('s', "support", Decision::Support(id));
        }
        if is_owner {
            menu.add('e', "revise", Choice::Revise);
            menu.add('r', "retire", Choice::Decide(Decision::Retire(id)));
        }
        menu
    }

    /// A key for each check that could test the entry, led by its predecessor's.
    fn add_checks(&self, menu: &mut Menu<Choice>, dossier: &Dossier) -> Result<()> {
        let (id, offered) = (dossier.entry.id, &dossier.offered_checks);
        let reported = self.me.ci_setup().wait()?.reported;
        let checks = offered.iter().chain(reported.iter().filter(|it| !offered.contains(it)));
        let mut checks = checks.filter(|check| !dossier.checks.contains(check));
        for (key, check) in DIGITS.chars().zip(&mut checks) {
            let whose = if offered.contains(check) { ", as its predecessor is" } else { "" };
            let label = format!("map to {}{whose}", output::line(check));
            menu.add(key, label, Choice::Decide(Decision::Map { id, check: check.clone() }));
        }
        if checks.next().is_some() {
            menu.add('m', "map to another check", Choice::MapByName);
        }
        Ok(())
    }

    /// Writes the revision at once, since it is only a candidate, and shows it next.
    fn revise(&mut self, id: EntryId) -> Turn {
        let revision = self.edit()?;
        let mut kept = Vec::new();
        for value in self.me.would_mask(id, revision.clone()).wait()? {
            say(&format!("This looks like a secret:\n{}", output::quoted(&value)))?;
            let answer = self.ask("Keep it readable, for every agent? [y/N] ")?;
            kept.extend(answer.is_some_and(|it| crate::input::is_yes(&it)).then_some(value));
        }
        self.settle()?;
        let new = self.me.revise_keeping(id, revision, kept).wait()?.id;
        staleness::start_afresh(self.location, self.me, id, new);
        self.put_next(Some(Item::Entry(new, Section::Correction)));
        Ok(())
    }

    pub(super) fn edit(&self) -> Turn<Revision> {
        let ask = |what| self.ask(&format!("New {what} (Enter keeps it): "));
        Ok(Revision { title: ask("title")?, body: ask("body")?, when: ask("`when`")?, kind: None })
    }
}

/// Whether a decision on the one is a decision on the other.
fn is_same_case(shown: &Dossier, now: &Dossier) -> bool {
    let replaced = |it: &Dossier| it.replaces.iter().map(|older| older.id).collect::<Vec<_>>();
    shown.entry == now.entry && shown.disputes == now.disputes && replaced(shown) == replaced(now)
}
