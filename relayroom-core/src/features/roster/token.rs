//! Tokens. On a hub, a token is the only identity: it is one part of one project.

use super::{parts, presence};
use crate::base::{Action, Actor, Change, secret};
use crate::{Cause, Code, Error, Name, ProjectId, Result};
use relayroom_store::Reader;
use relayroom_store::records::{Role, Token};

const TOKEN_PREFIX: &str = "rrt";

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
    })?;
    change.log(&me.label(), Action::on("part.token", &part))?;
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
