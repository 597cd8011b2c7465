//! Turns the store's hints into something to await.

use crate::Result;
use event_listener::{Event, EventListener};
use futures_lite::FutureExt;
use futures_timer::Delay;
use parking_lot::Mutex;
use relayroom_store::{Hint, Store};
use std::{collections::HashMap, sync::Arc, time::Duration};

#[derive(Default)]
pub(crate) struct Watchers {
    events: Arc<Mutex<HashMap<Hint, Arc<Event>>>>,
    listening: Mutex<bool>,
}

impl Watchers {
    /// The first call blocks, since it starts listening to the store.
    pub(crate) fn watch(&self, store: &dyn Store, hint: Hint) -> Result<Watch> {
        let mut listening = self.listening.lock();
        if !*listening {
            let events = self.events.clone();
            store.listen(Arc::new(move |hint| {
                let events = events.lock();
                if *hint == Hint::ANYTHING {
                    for event in events.values() {
                        event.notify(usize::MAX);
                    }
                } else if let Some(event) = events.get(hint) {
                    event.notify(usize::MAX);
                }
            }))?;
            *listening = true;
        }
        let event = self.events.lock().entry(hint).or_default().clone();
        Ok(Watch { next: event.listen(), event })
    }
}

/// A subscription to changes by any process. Make it before you read, and none is missed between.
#[derive(Debug)]
pub struct Watch {
    event: Arc<Event>,
    next: EventListener,
}

impl Watch {
    /// Ends with true once something may have changed since the last call, or with false after
    /// `timeout`. A writer that is killed can fail to announce its change, so look again anyway.
    pub async fn changed(&mut self, timeout: Duration) -> bool {
        let hinted = async {
            (&mut self.next).await;
            self.next = self.event.listen();
            true
        };
        let timed_out = async {
            Delay::new(timeout).await;
            false
        };
        hinted.or(timed_out).await
    }
}
