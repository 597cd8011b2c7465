//! The course of a sitting: which item is next, and the one decision that can still be undone.

use super::agenda::{Agenda, Item};
use super::decision::Decision;
use super::keyboard::{Input, Keyboard};
use super::menu::{Leave, Menu, Turn, label};
use super::say;
use crate::failure::{Failure, Outcome, complain};
use console::style;
use relayroom_core::{Code, MemberHandle};
use relayroom_mcp::machine::locate::Location;
use std::collections::{HashSet, VecDeque};

pub(super) struct Sitting<'a> {
    pub(super) me: &'a MemberHandle,
    pub(super) location: &'a Location,
    pub(super) agenda: Agenda,
    keyboard: Keyboard,
    queue: VecDeque<Item>,
    /// What has been queued, so that nothing that was skipped comes back as news.
    known: HashSet<Item>,
    /// The last decision, which is carried out when the next is made or the sitting ends.
    held: Option<(Item, Decision)>,
    /// Whether the item on the screen has got as far as its keys.
    has_asked: bool,
}

impl<'a> Sitting<'a> {
    pub(super) fn new(
        me: &'a MemberHandle,
        location: &'a Location,
        agenda: Agenda,
        keyboard: Keyboard,
    ) -> Self {
        let queue = VecDeque::from(agenda.items());
        let known = queue.iter().cloned().collect();
        Self { me, location, agenda, keyboard, queue, known, held: None, has_asked: false }
    }

    /// However it ends, the last decision is carried out.
    pub(super) fn hold(mut self) -> Outcome {
        let outcome = self.go_through();
        if let Some((_, decision)) = self.held.take() {
            say(&decision.carry_out(self.me)?.report)?;
        }
        outcome
    }

    fn go_through(&mut self) -> Outcome {
        loop {
            let item = self.next_position().and_then(|position| self.queue.remove(position));
            self.has_asked = false;
            let turn = match &item {
                Some(item) => self.present(item.clone()),
                None => self.pause(),
            };
            match turn {
                Ok(()) | Err(Leave::Skip) => {}
                Err(Leave::Again) => self.put_next(item),
                Err(Leave::Undo) => {
                    self.put_next(item);
                    self.undo()?;
                }
                Err(Leave::Quit) => return Ok(()),
                Err(Leave::Failed(Failure::Refused(error))) if error.code != Code::Unauthorized => {
                    complain(&error);
                    // An item that cannot even be shown would fail for ever.
                    self.put_next(item.filter(|_| self.has_asked));
                }
                Err(Leave::Failed(failure)) => return Err(failure),
            }
        }
    }

    fn next_position(&self) -> Option<usize> {
        self.queue.iter().position(|item| !self.held().is_some_and(|it| it.settles(item)))
    }

    fn present(&mut self, item: Item) -> Turn {
        match item {
            Item::Question(topic, _) => self.question(&topic),
            Item::Entry(id, _) => self.entry(item, id),
            Item::Proposal(id) => self.proposal(item, id),
        }
    }

    pub(super) fn show(&self, item: &Item, text: &str) -> Outcome {
        let heading = format!("── {}, {} left ──", item.section().heading(), self.queue.len() + 1);
        say(&format!("\n{}\n{text}", style(heading).dim()))
    }

    /// With nothing to show, offers to undo the last decision, and waits for more if it is to.
    fn pause(&mut self) -> Turn {
        let mut labels = Vec::new();
        if self.held.is_some() {
            labels.push(label("Enter", "carry out your last decision"));
        } else if !self.keyboard.follows_the_room() {
            return Err(Leave::Quit);
        }
        let state =
            if self.keyboard.follows_the_room() { "Waiting for more" } else { "That is all" };
        say(&format!("\n{}", style(format!("── {state} ──")).dim()))?;
        self.offer(labels)?;
        while self.next_position().is_none() {
            if self.key()? == Some('\n') && self.held.is_some() {
                return self.settle();
            }
        }
        Ok(())
    }

    pub(super) fn choose<T>(&mut self, mut menu: Menu<T>) -> Turn<T> {
        self.has_asked = true;
        self.offer(menu.labels().chain([label('n', "skip")]).collect())?;
        loop {
            match self.key()? {
                Some('n' | ' ' | '\n') => return Err(Leave::Skip),
                key => {
                    if let Some(choice) = key.and_then(|key| menu.take(key)) {
                        return Ok(choice);
                    }
                }
            }
        }
    }

    fn offer(&self, mut labels: Vec<String>) -> Outcome {
        labels.extend(self.held().map(|decision| label('u', &format!("undo {decision}"))));
        labels.push(label('q', "quit"));
        say(&format!("\n{}", labels.join("  ")))
    }

    /// The next key, unless it means the same everywhere, or `None` after a change in the room.
    fn key(&mut self) -> Turn<Option<char>> {
        match self.keyboard.next() {
            Input::End | Input::Key('q') => Err(Leave::Quit),
            Input::Key('u') if self.held.is_some() => Err(Leave::Undo),
            Input::Key(key) => Ok(Some(key)),
            Input::Change => self.take_in_news().map(|()| None),
        }
    }

    /// What is typed, unless that is nothing.
    pub(super) fn ask(&self, prompt: &str) -> Turn<Option<String>> {
        let text = self.keyboard.text(prompt).ok_or(Leave::Quit)?;
        Ok(Some(text).filter(|text| !text.is_empty()))
    }

    fn take_in_news(&mut self) -> Turn {
        self.agenda.refresh(self.me, self.location)?;
        let mut news = self.agenda.items();
        let known = std::mem::replace(&mut self.known, news.iter().cloned().collect());
        news.retain(|item| !known.contains(item));
        for item in news {
            let position = self.queue.iter().position(|it| it.section() > item.section());
            say(&format!("\u{7}New: {}.", item.section().heading().to_lowercase()))?;
            self.queue.insert(position.unwrap_or(self.queue.len()), item);
        }
        Ok(())
    }

    pub(super) fn put_next(&mut self, item: Option<Item>) {
        if let Some(item) = item {
            self.supersede(&item);
            self.queue.push_front(item);
        }
    }

    /// Takes the item off the queue, in any version, since it is being dealt with.
    pub(super) fn supersede(&mut self, item: &Item) {
        self.queue.retain(|queued| match (queued, item) {
            (Item::Question(topic, _), Item::Question(other, _)) => topic != other,
            _ => queued != item,
        });
        self.known.insert(item.clone());
    }

    pub(super) fn held(&self) -> Option<&Decision> {
        self.held.as_ref().map(|(_, decision)| decision)
    }

    pub(super) fn decide(&mut self, item: Item, decision: Decision) -> Turn {
        self.settle()?;
        self.held = Some((item, decision));
        Ok(())
    }

    /// Carries out the last decision. If the room refuses it, its item comes back.
    pub(super) fn settle(&mut self) -> Turn {
        let Some((item, decision)) = self.held.take() else { return Ok(()) };
        let rechecked = match decision {
            Decision::Keep { id, files: Some(_), .. } => Some(id),
            _ => None,
        };
        match decision.carry_out(self.me) {
            Ok(done) => {
                if let Some(id) = rechecked {
                    self.agenda.note_recheck(id);
                }
                self.put_next(done.sequel);
                // If the terminal has gone, the next key says so, once a new decision is held.
                say(&done.report).ok();
            }
            Err(error) if error.code == Code::Unauthorized => return Err(error.into()),
            Err(error) => {
                complain(&error);
                self.put_next(Some(item));
            }
        }
        Ok(())
    }

    fn undo(&mut self) -> Outcome {
        let Some((item, decision)) = self.held.take() else { return Ok(()) };
        self.put_next(Some(item));
        say(&format!("Undone: {decision}."))
    }
}
