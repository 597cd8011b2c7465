//! Tokens. On a hub, a token is the only identity: it is one part of one project.

use super::{parts, presence};
use crate::base::{Action, Actor, Change, View, secret};
use crate::{Cause, Code, Error, Name, ProjectId, Result, Time};
use relayroom_store::Reader;
use relayroom_store::records::{LedgerRow, Role, Token};
use serde::Serialize;

const TOKEN_PREFIX: &str = "rrt";
const ISSUE_ACTION: &str = "part.token";

/// A token that works, without its secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TokenRow {
    /// The part that it acts as.
    pub part: Name,
    /// When it was issued.
    pub issued_at: Time,
}

impl From<Token> for TokenRow {
    fn from(token: Token) -> Self {
        Self { part: token.part, issued_at: token.created_at }
    }
}

pub(crate) fn project_of_token(token: &str) -> Result<ProjectId> {
    secret::project_of(TOKEN_PREFIX, token).ok_or_else(wrong_token)
}

pub(crate) fn find_token(tx: &Reader<'_>, hash: &secret::Hash) -> Result<Token> {
    tx.first(Token::KEY.is(hash))?.ok_or_else(wrong_token)
}

fn wrong_token() -> Error {
    Error::new(Code::Unauthorized, "the token is wrong or revoked").because(Cause::WrongToken)
}

pub(crate) fn issue_token(
    change: &mut Change<'_>,
    me: &Actor,
    role: Role,
    part: &str,
) -> Result<String> {
    let part = parts::parse_part(part)?;
    let used = part == change.project.main
        || change.mailbox(&part)?.last_active_at.is_some()
        || change.first(Token::BY_PART.is(&part))?.is_some();
    if used && role != Role::Owner {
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
        issued_by: me.member.clone(),
    })?;
    change.log(&me.label(), Action::on(ISSUE_ACTION, &part))?;
    Ok(token)
}

pub(crate) fn revoke_tokens(change: &mut Change<'_>, me: &Actor, part: Name) -> Result<usize> {
    let tokens = change.all(Token::BY_PART.is(&parts::find(change, &part)?.name))?.len();
    if tokens > 0 {
        change.delete(Token::BY_PART.is(&part))?;
        presence::disconnect(change, &part)?;
        change.log(&me.label(), Action::on("part.revoke", &part))?;
    }
    Ok(tokens)
}

/// The tokens that a member issued and that still work, by part.
pub(crate) fn tokens_issued_by(view: &View<'_>, member: &Name) -> Result<Vec<Token>> {
    let mut tokens = view.all(Token::BY_PART)?;
    let mut issues = Vec::new();
    if tokens.iter().any(|token| token.issued_by.is_none()) {
        let actor = Actor::member(member.clone()).label();
        issues = view.all(LedgerRow::KEY)?;
        issues.retain(|row| row.action == ISSUE_ACTION && row.actor == actor);
    }
    tokens.retain(|token| match &token.issued_by {
        Some(issuer) => issuer == member,
        None => issues.iter().any(|row| {
            row.at == token.created_at && row.subject.as_deref() == Some(token.part.as_str())
        }),
    });
    Ok(tokens)
}

/// Ends one token, and leaves its part's others.
pub(crate) fn revoke_token(change: &mut Change<'_>, me: &Actor, token: &Token) -> Result<()> {
    change.delete(Token::KEY.is(&token.hash))?;
    presence::disconnect(change, &token.part)?;
    change.log(&me.label(), Action::on("part.revoke", &token.part))
}
