//! Going through the queue with single keys.

use super::knowledge::{Masked, revise, sync};
use crate::failure::{Failure, Outcome};
use crate::{Context, output};
use console::{Key, Term, style};
use relayroom_core::knowledge::{Revision, State};
use relayroom_core::member::Role;
use relayroom_core::reflection::{ProposalRow, ProposalStatus};
use relayroom_core::{EntryId, Error, MemberHandle, clip, files::Checkout, limits};
use std::collections::{HashSet, VecDeque};

enum Item {
    Entry(EntryId),
    Proposal(ProposalRow),
}

#[derive(Clone, Copy)]
enum Choice {
    Confirm,
    Support,
    Contradict,
    ClearDispute,
    Keep,
    Revise,
    Retire,
    Approve,
    EditAndApprove,
    Reject,
    Skip,
    Quit,
}

impl Choice {
    fn key_and_label(self) -> (char, &'static str) {
        match self {
            Self::Confirm => ('c', "confirm"),
            Self::Support => ('s', "support"),
            Self::Contradict => ('x', "contradict"),
            Self::ClearDispute => ('k', "keep, and clear the dispute"),
            Self::Keep => ('k', "keep"),
            Self::Revise => ('e', "revise"),
            Self::Retire => ('r', "retire"),
            Self::Approve => ('a', "approve"),
            Self::EditAndApprove => ('e', "edit and approve"),
            Self::Reject => ('r', "reject"),
            Self::Skip => ('n', "skip"),
            Self::Quit => ('q', "quit"),
        }
    }
}

pub(super) fn run(context: &Context) -> Outcome {
    let terminal = Term::stdout();
    if !context.json && !terminal.is_term() {
        return Err(Error::invalid(
            "review is interactive and needs a terminal; --json lists its queue",
        )
        .into());
    }
    let me = context.member()?;
    let mut entries = me.disputed(usize::MAX).wait()?;
    for state in [State::Candidate, State::Contradicted] {
        entries.extend(
            me.most_wanted(state, usize::MAX).wait()?.into_iter().filter(|it| !it.disputed),
        );
    }
    let offers = me.retirement_offers().wait()?;
    // After the candidates, since confirming one of those may settle an offer.
    let mut queued: HashSet<_> = entries.iter().map(|entry| entry.id).collect();
    entries.extend(offers.iter().map(|it| it.entry.clone()).filter(|it| queued.insert(it.id)));
    let proposals = me.proposals(ProposalStatus::Pending, usize::MAX).wait()?;
    let location = context.location()?;
    if context.json {
        let files = sync::reminders(&location, &me);
        return Ok(output::print_json(&serde_json::json!({
            "entries": entries, "offers": offers, "proposals": proposals, "unsynced": files
        }))?);
    }

    let items = entries
        .iter()
        .map(|entry| Item::Entry(entry.id))
        .chain(proposals.into_iter().map(Item::Proposal));
    let checkout = location.clone().recognised().checkout();
    let mut review = Review { me, checkout, terminal, queue: items.collect() };
    while let Some(item) = review.queue.pop_front() {
        match review.present(&item) {
            Err(Failure::Refused(error)) if error.code == relayroom_core::Code::Unauthorized => {
                return Err(error.into());
            }
            Err(Failure::Refused(error)) => {
                crate::failure::complain(&error);
                review.queue.push_front(item);
            }
            other => other?,
        }
    }
    output::print(&format!("\nNow {}.", review.me.project().waiting().wait()?))?;
    for reminder in sync::reminders(&location, &review.me) {
        output::print(&reminder)?;
    }
    Ok(())
}

struct Review {
    me: MemberHandle,
    checkout: Option<Checkout>,
    terminal: Term,
    queue: VecDeque<Item>,
}

impl Review {
    fn present(&mut self, item: &Item) -> Outcome {
        output::print(&format!(
            "\n{}",
            style(format!("── {} left ──", self.queue.len() + 1)).dim()
        ))?;
        match item {
            Item::Entry(id) => self.entry(*id),
            Item::Proposal(proposal) => self.proposal(proposal),
        }
    }

    fn entry(&mut self, id: EntryId) -> Outcome {
        let dossier = self.me.entry(id).wait()?;
        // An earlier choice, or somebody else, may have settled it since the queue was read.
        let is_disputed = dossier.entry.disputed;
        let is_offered = !dossier.offered_for_retirement.is_empty();
        let is_trusted = dossier.entry.state == State::Trusted;
        if dossier.entry.state == State::Retired || (is_trusted && !is_disputed && !is_offered) {
            return Ok(output::print(&format!("{id} is already {}.", dossier.entry.state))?);
        }
        output::print(&output::dossier(&dossier))?;
        let is_owner = self.me.role() == Role::Owner;
        let choices = [
            is_disputed.then_some(Choice::Contradict),
            is_disputed.then_some(Choice::ClearDispute),
            (is_offered && !is_disputed).then_some(Choice::Keep),
            (is_owner && !is_trusted && dossier.block.is_none()).then_some(Choice::Confirm),
            (dossier.entry.state == State::Candidate).then_some(Choice::Support),
            is_owner.then_some(Choice::Revise),
            is_owner.then_some(Choice::Retire),
        ];
        let ruling = match self.choose(choices.into_iter().flatten())? {
            Choice::Confirm => self.me.confirm(vec![id]),
            Choice::Support => self.me.support(vec![id]),
            Choice::Contradict => {
                let reports: Vec<_> = dossier
                    .disputes
                    .iter()
                    .map(|it| format!("{}: {}", it.by, it.evidence))
                    .collect();
                self.me.contradict(id, clip(&reports.join("\n"), limits::ENTRY_BODY.0))
            }
            Choice::ClearDispute => self.me.clear_dispute(vec![id]),
            Choice::Keep => {
                self.me.keep(vec![id]).wait()?;
                return Ok(output::print(&format!("{id}: kept."))?);
            }
            Choice::Retire => self.me.retire(vec![id]),
            Choice::Revise => {
                let revised =
                    revise(&self.me, id, self.edit()?, Masked::Ask, self.checkout.clone())?;
                self.queue.push_front(Item::Entry(revised.id));
                return Ok(());
            }
            _ => return Ok(()),
        };
        let rulings = ruling.wait()?;
        match rulings.iter().find_map(|ruling| ruling.error.clone()) {
            Some(refusal) => Err(refusal.into()),
            None => Ok(output::print(&output::rulings(&rulings))?),
        }
    }

    fn proposal(&mut self, proposal: &ProposalRow) -> Outcome {
        output::print(&output::proposal(proposal))?;
        let edit = match self.choose([Choice::Approve, Choice::EditAndApprove, Choice::Reject])? {
            Choice::Approve => Revision::default(),
            Choice::EditAndApprove => self.edit()?,
            Choice::Reject => return Ok(self.me.reject(vec![proposal.id]).wait()?),
            _ => return Ok(()),
        };
        self.queue.push_front(Item::Entry(self.me.approve(proposal.id, edit).wait()?.id));
        Ok(())
    }

    fn choose(&mut self, choices: impl IntoIterator<Item = Choice>) -> Result<Choice, Failure> {
        let choices: Vec<_> = choices.into_iter().chain([Choice::Skip, Choice::Quit]).collect();
        let label = |(key, label)| format!("{} {label}", style(format!("[{key}]")).bold());
        output::print(&format!(
            "\n{}",
            choices
                .iter()
                .map(|choice| label(choice.key_and_label()))
                .collect::<Vec<_>>()
                .join("  ")
        ))?;
        loop {
            let choice = match self.terminal.read_key() {
                Ok(Key::Char(' ') | Key::Enter | Key::ArrowRight) => Some(Choice::Skip),
                Ok(Key::Char(key)) if key != '\u{4}' => {
                    choices.iter().copied().find(|choice| choice.key_and_label().0 == key)
                }
                Ok(Key::Char(_) | Key::Escape | Key::CtrlC) | Err(_) => Some(Choice::Quit),
                Ok(_) => None,
            };
            if let Some(choice) = choice {
                if let Choice::Quit = choice {
                    self.queue.clear();
                }
                return Ok(choice);
            }
        }
    }

    fn edit(&self) -> Result<Revision, Failure> {
        let ask = |what| -> std::io::Result<_> {
            self.terminal.write_str(&format!("New {what} (Enter keeps it): "))?;
            Ok(Some(self.terminal.read_line()?).filter(|text| !text.trim().is_empty()))
        };
        Ok(Revision { title: ask("title")?, body: ask("body")?, when: ask("`when`")?, kind: None })
    }
}
