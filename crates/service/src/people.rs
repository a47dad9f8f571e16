//! Changes to users and their sign-ins that several surfaces make.

use auth_domain::entity::audit::EventType;
use auth_domain::entity::user::User;
use auth_domain::id::{IdentityId, PasskeyId, SessionId, UserId};
use auth_domain::{Code, Error, Result};
use auth_store::{Tx, challenges, passkeys, providers, sessions, users};

use crate::audit::{Author, Event};

fn address_taken() -> Error {
    Code::AlreadyExists.saying("Another user has this email address.")
}

pub(crate) fn event_on(kind: EventType, user: &User) -> Event {
    Event::on(kind, user.id).user(user.id)
}

/// Fails with `already_exists`, and leaves the transaction usable, when the address or subject is taken.
pub(crate) async fn create(tx: &mut Tx, author: &Author<'_>, user: &User) -> Result<()> {
    if tx.try_insert(user).await? {
        return author.record(tx, event_on(EventType::UserCreated, user)).await;
    }
    Err(match users::find_by_email(tx, user.environment_id, &user.email).await? {
        Some(_) => address_taken(),
        None => Code::AlreadyExists.saying("Another user has this subject."),
    })
}

/// Stores the changes to a locked user, with all that follows from them.
pub(crate) async fn update(tx: &mut Tx, author: &Author<'_>, before: &User, after: &mut User) -> Result<()> {
    after.updated_at = author.app.now();
    users::update(tx, after)
        .await
        .map_err(|error| if error.code == Code::AlreadyExists { address_taken() } else { error })?;
    let mut event = event_on(EventType::UserUpdated, after);
    if before.email != after.email {
        challenges::end_open(tx, after.environment_id, &before.email).await?;
        challenges::end_open(tx, after.environment_id, &after.email).await?;
        event = event.email(&before.email);
    }
    if after.disabled && !before.disabled {
        put_out(tx, author, after.id, "user_disabled").await?;
    }
    author.record(tx, event.detail("changed", differences(before, after))).await
}

/// Ends all sessions and grants. The user's own event audits that; back ends hear of each session.
async fn put_out(tx: &mut Tx, author: &Author<'_>, user: UserId, cause: &str) -> Result<()> {
    for session in users::end_sign_ins(tx, user).await? {
        author.announce(tx, Event::on(EventType::SessionRevoked, session).user(user).detail("cause", cause)).await?;
    }
    Ok(())
}

pub(crate) fn differences(before: &User, after: &User) -> Vec<&'static str> {
    let fields = [
        ("email", before.email != after.email),
        ("email_verified", before.email_verified != after.email_verified),
        ("name", before.name != after.name),
        ("disabled", before.disabled != after.disabled),
        ("roles", before.roles != after.roles),
        ("metadata", before.metadata.as_str() != after.metadata.as_str()),
    ];
    fields.into_iter().filter_map(|(name, changed)| changed.then_some(name)).collect()
}

/// Whoever got into the account while its address was unproved may not be its owner, and is put out.
pub(crate) async fn prove_address(tx: &mut Tx, author: &Author<'_>, user: User) -> Result<User> {
    if user.email_verified {
        return Ok(user);
    }
    users::remove_credentials(tx, user.id).await?;
    put_out(tx, author, user.id, "address_proved").await?;
    let mut proved = User { email_verified: true, ..user.clone() };
    update(tx, author, &user, &mut proved).await?;
    Ok(proved)
}

pub(crate) async fn delete(tx: &mut Tx, author: &Author<'_>, user: &User) -> Result<()> {
    // The event comes first, while its webhooks can still read the user.
    let event = event_on(EventType::UserDeleted, user).email(&user.email).detail("subject", &*user.subject);
    author.record(tx, event).await?;
    users::delete(tx, user.id).await?;
    challenges::end_open(tx, user.environment_id, &user.email).await
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    /// Grants with `offline_access` go on.
    SignOut,
    /// The device may be lost, so all of its grants end.
    Revocation,
}

pub(crate) async fn end_session(
    tx: &mut Tx,
    author: &Author<'_>,
    user: UserId,
    id: SessionId,
    ending: Ending,
) -> Result<bool> {
    let ended = sessions::delete(tx, user, id, ending == Ending::Revocation).await?;
    if ended {
        let cause = if ending == Ending::SignOut { "sign_out" } else { "revocation" };
        author.record(tx, Event::on(EventType::SessionRevoked, id).user(user).detail("cause", cause)).await?;
    }
    Ok(ended)
}

pub(crate) async fn revoke_session(tx: &mut Tx, author: &Author<'_>, user: UserId, id: SessionId) -> Result<()> {
    let ended = end_session(tx, author, user, id, Ending::Revocation).await?;
    if ended { Ok(()) } else { Err(Error::not_found("session")) }
}

pub(crate) async fn delete_passkey(tx: &mut Tx, author: &Author<'_>, user: UserId, id: PasskeyId) -> Result<()> {
    if !passkeys::delete(tx, user, id).await? {
        return Err(Error::not_found("passkey"));
    }
    author.record(tx, Event::on(EventType::PasskeyDeleted, id).user(user)).await
}

pub(crate) async fn unlink_identity(tx: &mut Tx, author: &Author<'_>, user: UserId, id: IdentityId) -> Result<()> {
    if !providers::delete_identity(tx, user, id).await? {
        return Err(Error::not_found("identity"));
    }
    author.record(tx, Event::on(EventType::IdentityUnlinked, id).user(user)).await
}
