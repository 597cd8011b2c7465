//! A server's conversations. It has one, unless a client's daemon shares it among its terminals.

use super::arrival::Arrival;
use super::register::{self, Register, SERVER_LOCK};
use super::{Conversation, Origin, Stage, is_started_by_stranger};
use crate::machine::clients::Client;
use crate::machine::locate::{Link, Location, Options, Tenancy};
use crate::machine::{process::Process, state_file};
use parking_lot::Mutex;
use relayroom_core::{Agent, Result};
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};
use std::{sync::Arc, thread};

/// Others take a lock for an instant to look at it, so one refusal proves nothing.
const LOCK_ATTEMPTS: usize = 3;
const LOCK_PAUSE: Duration = Duration::from_millis(5);

/// What changes whenever the register is written.
type Version = Option<(u64, SystemTime)>;

/// Says whom a server acts for.
pub(crate) struct Host {
    /// Where the server is, before any conversation is known.
    location: Location,
    link: Link,
    tenancy: Option<Tenancy>,
    client: Option<Client>,
    is_stranger: bool,
    /// The process that started the server, unless there is no register.
    starter: Option<Process>,
    held: Mutex<Held>,
    /// The agents of recent calls, by the id that each came with.
    agents: Mutex<Agents>,
}

#[derive(Default)]
struct Agents {
    /// That of the register from which they were made.
    version: Version,
    by_id: HashMap<Option<String>, Arc<dyn Agent>>,
}

struct Held {
    /// The lock on each conversation that this is the server of, by its key.
    locks: BTreeMap<u64, File>,
    /// Whom a call that names no conversation acts for.
    default: Location,
}

impl Host {
    /// Opens the room, and enters the register.
    pub(crate) fn start(options: &Options, mut location: Location) -> Result<Self> {
        let is_stranger = options.client.is_some_and(|it| is_started_by_stranger(it, None));
        if is_stranger {
            location = location.without_bound_part(options);
        }
        let client = options.client.filter(|_| !is_stranger);
        let host = Self {
            link: location.link()?,
            tenancy: location.tenancy(),
            client,
            is_stranger,
            starter: Process::starter().filter(|_| location.has_register()),
            held: Mutex::new(Held { locks: BTreeMap::new(), default: location.clone() }),
            agents: Mutex::default(),
            location,
        };
        let id = client.and_then(|client| client.conversation_of_server());
        if let Some(arrival) = host.arrival(id.as_deref(), true)
            && let Some((key, register)) = arrival.try_to_enter()?
            && let Some(conversation) = register.get(key)
        {
            let mut held = host.held.lock();
            held.default = host.location.clone().speaking_for(conversation, None, &register);
            host.hold(&mut held, conversation);
        }
        Ok(host)
    }

    /// Its client, if that is one that RelayRoom knows.
    pub(crate) fn client(&self) -> Option<Client> {
        self.client
    }

    /// Where it acts for a call that names no conversation.
    pub(crate) fn location(&self) -> Location {
        self.held.lock().default.clone()
    }

    /// The numbered part that it acts as, if it acts as no other.
    pub(crate) fn numbered_part(&self) -> Option<String> {
        let conversation = self.location().conversation.filter(|_| !self.is_shared())?;
        conversation.numbered_part().map(String::from)
    }

    /// The agent at one of its locations.
    pub(crate) fn agent_at(&self, location: &Location) -> Result<Arc<dyn Agent>> {
        let agent = self.link.agent_at(location)?;
        Ok(match &self.tenancy {
            Some(tenancy) => tenancy.until_replaced(agent),
            None => agent,
        })
    }

    /// The location of each conversation that it is now the server of.
    pub(crate) fn conversations(&self) -> Vec<Location> {
        // Whether a conversation is a guest can change with no write to the register.
        self.agents.lock().by_id.clear();
        self.refresh(&Register::load(&self.location.state_folder))
    }

    /// What [`agent`](Self::agent) would give, if that is known without a wait.
    pub(crate) fn known_agent(&self, id: &Option<String>) -> Option<Arc<dyn Agent>> {
        let agents = self.agents.lock();
        agents.by_id.get(id).filter(|_| agents.version == self.version()).cloned()
    }

    /// The agent for a call, which may name its conversation.
    pub(crate) fn agent(&self, id: Option<String>) -> Result<Arc<dyn Agent>> {
        let version = self.version();
        let register = Register::load(&self.location.state_folder);
        self.refresh(&register);
        let named = id.as_deref().map(|id| self.named(id, register)).transpose()?.flatten();
        let agent = self.agent_at(&named.unwrap_or_else(|| self.location()))?;
        let mut agents = self.agents.lock();
        if agents.version != version {
            *agents = Agents { version, by_id: HashMap::new() };
        }
        agents.by_id.insert(id, agent.clone());
        Ok(agent)
    }

    /// Lets go of its conversations, which end unless something else attends them.
    pub(crate) fn leave(&self) -> Result<()> {
        self.held.lock().locks.clear();
        self.location.sweep_conversations()
    }

    /// The location of the conversation with this id. Without hooks, a call is its first sign.
    fn named(&self, id: &str, mut register: Register) -> Result<Option<Location>> {
        let origin = Origin::of(&self.location);
        if register.with_id(id, &origin).is_none()
            && let Some(arrival) = self.arrival(Some(id), false)
            && let Some((_, entered)) = arrival.try_to_enter()?
        {
            register = entered;
        }
        let conversation = register.with_id(id, &origin);
        Ok(conversation.map(|it| self.location.clone().speaking_for(it, Some(id), &register)))
    }

    fn refresh(&self, register: &Register) -> Vec<Location> {
        let mut held = self.held.lock();
        let Some(starter) = &self.starter else { return vec![held.default.clone()] };
        let is_shared = self.is_shared();
        held.locks.retain(|&key, _| {
            // A server of its own is itself the sign that a conversation is live.
            let is_live = |it| !is_shared || register.is_live(it);
            register.get(key).is_some_and(|it| it.stage == Stage::Live && is_live(it))
        });
        let origin = Origin::of(&self.location);
        for conversation in register.open() {
            if (is_shared || held.locks.is_empty())
                && conversation.host == starter.id
                && conversation.origin.is(&origin)
                && !held.locks.contains_key(&conversation.key)
                && !register.is_locked(conversation, SERVER_LOCK)
                && conversation.process.is_running() == Some(true)
            {
                self.hold(&mut held, conversation);
            }
        }
        let own = register.open().filter(|it| held.locks.contains_key(&it.key));
        let locations: Vec<_> =
            own.map(|it| self.location.clone().speaking_for(it, None, register)).collect();
        match locations.first() {
            Some(latest) => held.default = latest.clone(),
            None if !is_shared => return vec![held.default.clone()],
            None => {}
        }
        locations
    }

    /// Becomes the conversation's server, unless it has one.
    fn hold(&self, held: &mut Held, conversation: &Conversation) {
        let state_folder = &self.location.state_folder;
        let Ok(lock) = state_file::open(&conversation.state_folder(state_folder).join(SERVER_LOCK))
        else {
            return;
        };
        let take = |_| lock.try_lock().inspect_err(|_| thread::sleep(LOCK_PAUSE)).is_ok();
        if !(0..LOCK_ATTEMPTS).any(take) {
            return;
        }
        held.locks.insert(conversation.key, lock);
        // A daemon's server comes and goes by the daemon's own rules.
        if self.is_shared() {
            return;
        }
        let marked = Register::edit(state_folder, |register| {
            if let Some(conversation) = register.get_mut(conversation.key) {
                conversation.is_served = true;
            }
        });
        if let Err(error) = marked {
            tracing::debug!(%error, "the conversation will outlive its server");
        }
    }

    fn is_shared(&self) -> bool {
        self.arrival(None, false).is_some_and(|arrival| arrival.is_through_daemon())
    }

    fn arrival<'a>(&'a self, id: Option<&'a str>, is_server: bool) -> Option<Arrival<'a>> {
        Some(Arrival {
            location: &self.location,
            client: self.client,
            id,
            host: self.starter.as_ref()?,
            is_headless: false,
            is_stranger: self.is_stranger,
            is_server,
        })
    }

    fn version(&self) -> Version {
        let file = fs::metadata(self.location.state_folder.join(register::FILE)).ok()?;
        Some((file.ino(), file.modified().ok()?))
    }
}
