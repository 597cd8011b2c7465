//! A proposal in a sitting.

use super::agenda::Item;
use super::decision::Decision;
use super::menu::{Menu, Turn};
use super::sitting::Sitting;
use crate::output;
use relayroom_core::{ProposalId, knowledge::Revision};

enum Choice {
    Approve,
    EditAndApprove,
    Reject,
}

impl Sitting<'_> {
    pub(super) fn proposal(&mut self, item: Item, id: ProposalId) -> Turn {
        let Some(proposal) = self.agenda.proposal(id) else { return Ok(()) };
        self.show(&item, &output::proposal(proposal))?;
        let mut menu = Menu::new();
        menu.add('a', "approve", Choice::Approve);
        menu.add('e', "edit and approve", Choice::EditAndApprove);
        menu.add('r', "reject", Choice::Reject);
        let decision = match self.choose(menu)? {
            Choice::Approve => Decision::Approve(id, Revision::default()),
            Choice::EditAndApprove => Decision::Approve(id, self.edit()?),
            Choice::Reject => Decision::Reject(id),
        };
        self.decide(item, decision)
    }
}
