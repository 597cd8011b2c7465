//! A thread or a stuck agent in a sitting.

use super::agenda::Item;
use super::decision::Decision;
use super::menu::{Leave, Menu, Turn};
use super::say;
use super::sitting::Sitting;
use crate::output::{self, Print};
use relayroom_core::mail::ReplyRequest;
use relayroom_core::waiting::{self, Reason, Topic};
use relayroom_core::{Result, ThreadId};

enum Choice {
    Answer,
    ReadAll,
    Decide(Decision),
}

impl Sitting<'_> {
    pub(super) fn question(&mut self, topic: &Topic) -> Turn {
        // It may have grown, or been answered by another member, since the agenda was read.
        let Some(waiting) = self.waiting(topic)? else { return Ok(()) };
        let item = Item::question(&waiting);
        self.supersede(&item);
        let decision = match *topic {
            Topic::Thread(id) => match self.thread(&item, id, &waiting)? {
                Some(decision) => decision,
                None => return Ok(()),
            },
            _ => {
                self.show(&item, &output::waiting(&waiting))?;
                let mut menu = Menu::new();
                menu.add('d', "dismiss", Decision::dismiss(&waiting));
                self.choose(menu)?
            }
        };
        self.decide(item, decision)
    }

    /// The member's decision, unless they have answered.
    fn thread(&mut self, item: &Item, id: ThreadId, it: &waiting::Item) -> Turn<Option<Decision>> {
        let length = u32::try_from(it.version).unwrap_or(u32::MAX);
        let conversation = self.me.conversation(id, Some(length), length).wait()?;
        let (excerpt, is_whole) = output::excerpt(&conversation);
        self.show(item, &(output::waiting(it) + &excerpt))?;
        loop {
            let mut menu = Menu::new();
            menu.add('a', "answer", Choice::Answer);
            menu.add('c', "close", Choice::Decide(Decision::Close { id, version: it.version }));
            let dismiss = if it.reason == Reason::Runaway { "let it go on" } else { "dismiss" };
            menu.add('d', dismiss, Choice::Decide(Decision::dismiss(it)));
            if !is_whole {
                menu.add('w', "read the whole thread", Choice::ReadAll);
            }
            match self.choose(menu)? {
                Choice::Decide(decision) => return Ok(Some(decision)),
                Choice::ReadAll => say(&output::conversation(&conversation))?,
                Choice::Answer => return self.answer(id, it).map(|()| None),
            }
        }
    }

    /// Sends the answer at once, since an agent is waiting for it.
    fn answer(&mut self, id: ThreadId, shown: &waiting::Item) -> Turn {
        let body = self.ask("Your answer (Enter sends it): ")?.ok_or(Leave::Again)?;
        self.settle()?;
        let sent = self.me.reply(ReplyRequest::new(id, body), shown.version).wait()?;
        say(&ReplyRequest::print(&sent))?;
        let newer = self.waiting(&shown.topic)?;
        self.put_next(newer.as_ref().map(Item::question));
        Ok(())
    }

    pub(super) fn waiting(&self, topic: &Topic) -> Result<Option<waiting::Item>> {
        Ok(self.me.waiting_items().wait()?.into_iter().find(|it| it.topic == *topic))
    }
}
