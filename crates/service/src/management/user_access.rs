//! A user's sessions, grants, passkeys and upstream identities.

use auth_domain::entity::grant::Grant;
use auth_domain::entity::passkey::Passkey;
use auth_domain::entity::provider::Identity;
use auth_domain::entity::session::Session;
use auth_domain::id::{GrantId, IdentityId, PasskeyId, SessionId};
use auth_domain::input::Empty;
use auth_domain::{Error, Result};
use auth_store::{grants, passkeys, providers, sessions};

use super::reply::Deleted;
use super::write::{Operation, Write};
use super::{Lookup, Target, users};
use crate::oidc::revoke::revoke_grant;
use crate::paging::{Listing, Paging};
use crate::people;

pub struct ListSessions;

impl Lookup for ListSessions {
    type Query = Paging;
    type Reply = Listing<Session>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        let rows = sessions::list(&mut at.read(), users::find(at).await?.id, at.app.now(), paging.page::<SessionId>()?)
            .await?;
        Ok(paging.listing(rows, |session| session.id))
    }
}

pub struct DeleteSession;

impl Operation for DeleteSession {
    type Body = Empty;
    type Reply = Deleted;

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Deleted> {
        let user = users::lock(at, write).await?;
        people::revoke_session(&mut write.tx, &at.author(), user.id, at.id("session")?).await?;
        Ok(Deleted)
    }
}

pub struct ListGrants;

impl Lookup for ListGrants {
    type Query = Paging;
    type Reply = Listing<Grant>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        let rows =
            grants::list(&mut at.read(), users::find(at).await?.id, at.app.now(), paging.page::<GrantId>()?).await?;
        Ok(paging.listing(rows, |grant| grant.id))
    }
}

pub struct DeleteGrant;

impl Operation for DeleteGrant {
    type Body = Empty;
    type Reply = Deleted;

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Deleted> {
        let user = users::lock(at, write).await?;
        let found = grants::find_with_user(&mut write.tx, at.id("grant")?).await?;
        match found.filter(|(grant, _)| grant.user_id == user.id) {
            Some((grant, _)) if revoke_grant(&mut write.tx, &at.author(), &grant, "it was deleted").await? => {
                Ok(Deleted)
            }
            _ => Err(Error::not_found("grant")),
        }
    }
}

pub struct ListPasskeys;

impl Lookup for ListPasskeys {
    type Query = Paging;
    type Reply = Listing<Passkey>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        let rows = passkeys::list(&mut at.read(), users::find(at).await?.id, paging.page::<PasskeyId>()?).await?;
        Ok(paging.listing(rows, |passkey| passkey.id))
    }
}

pub struct DeletePasskey;

impl Operation for DeletePasskey {
    type Body = Empty;
    type Reply = Deleted;

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Deleted> {
        let user = users::lock(at, write).await?;
        people::delete_passkey(&mut write.tx, &at.author(), user.id, at.id("passkey")?).await?;
        Ok(Deleted)
    }
}

pub struct ListIdentities;

impl Lookup for ListIdentities {
    type Query = Paging;
    type Reply = Listing<Identity>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        let rows =
            providers::identities(&mut at.read(), users::find(at).await?.id, paging.page::<IdentityId>()?).await?;
        Ok(paging.listing(rows, |(identity, _)| identity.id).map(|(identity, _)| identity))
    }
}

pub struct DeleteIdentity;

impl Operation for DeleteIdentity {
    type Body = Empty;
    type Reply = Deleted;

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Deleted> {
        let user = users::lock(at, write).await?;
        people::unlink_identity(&mut write.tx, &at.author(), user.id, at.id("identity")?).await?;
        Ok(Deleted)
    }
}
