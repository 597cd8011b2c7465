//! Tokens. On a hub, a token is the only identity: it is one part of one project.

use super::{parts, presence};
use crate::agent::Credential;
use crate::context::View;
use crate::ledger::{self, Action};
use crate::member::Role;
use crate::{
    AgentHandle, Call, Code, Error, MemberHandle, Name, ProjectRef, Result, Room, mail, secret,
};
use relayroom_store::Reader;
use relayroom_store::records::Token;

const TOKEN_PREFIX: &str = "rrt";

/// The holder of a token that worked a moment ago.
#[derive(Clone)]
pub struct Admitted {
    /// Its handle. Every call checks the token again, and a wait ends when it is revoked.
    pub agent: AgentHandle,
    /// Its project.
    pub project: ProjectRef,
    /// The client as which its calls show it online, unless that is due to be renewed.
    pub online_as: Option<String>,
}

pub(crate) fn find(tx: &Reader<'_>, hash: &secret::Hash) -> Result<Token> {
    tx.first(Token::KEY.is(hash))?.ok_or_else(wrong_token)
}

fn wrong_token() -> Error {
    Error::new(
        Code::Unauthorized,
        "the token is wrong or revoked; a member issues one with `relayroom part token NAME`",
    )
}

impl Room {
    /// Checks a token. It is refused while its part is paused.
    pub fn admit(&self, token: &str) -> Call<Admitted> {
        let (project, hash) = (secret::project_of(TOKEN_PREFIX, token), secret::hash(token));
        self.call(move |room| {
            let project = room.handle(project.ok_or_else(wrong_token)?);
            room.0.store.read(project.id, |tx| {
                let part = find(tx, &hash)?.part;
                let view = View::open(*tx, &*room.0.world)?;
                parts::find_active(&view, &part)?;
                let online_as = presence::calling_as(&view, &part)?;
                let agent = AgentHandle {
                    project: project.clone(),
                    credential: Credential::Token(part, hash),
                };
                Ok(Admitted { agent, project: view.project_ref(), online_as })
            })
        })
    }
}

impl MemberHandle {
    /// Issues one more token for a part, which is registered if it is new. The token cannot be shown
    /// again. A reviewer may do this only for a part that has never been used.
    pub fn issue_token(&self, part: &str) -> Call<String> {
        let (part, member) = (parts::parse_part(part), self.clone());
        self.change(move |change, me| {
            let part = part?;
            let used = part == change.project.main
                || mail::mailbox(change, &part)?.last_active_at.is_some()
                || change.first(Token::BY_PART.is(&part))?.is_some();
            if used && member.role_in(change)? != Role::Owner {
                return Err(Error::new(
                    Code::Forbidden,
                    format!("{part} is in use, so only an owner may issue a token for it"),
                ));
            }
            parts::register(change, &part, None)?;
            let token = secret::issue(TOKEN_PREFIX, change.project_ref().id, change.world);
            change.put(&Token {
                hash: secret::hash(&token),
                part: part.clone(),
                created_at: change.now,
            })?;
            ledger::record(change, &me.label(), Action::on("part.token", &part))?;
            Ok(token)
        })
    }

    /// Ends all of a part's tokens at once, and says how many it had. Owners only.
    pub fn revoke_tokens(&self, part: Name) -> Call<usize> {
        self.change_as_owner(move |change, me| {
            let tokens = change.all(Token::BY_PART.is(&parts::find(change, &part)?.name))?.len();
            if tokens > 0 {
                change.delete(Token::BY_PART.is(&part))?;
                presence::disconnect(change, &part)?;
                ledger::record(change, &me.label(), Action::on("part.revoke", &part))?;
            }
            Ok(tokens)
        })
    }
}
