//! People managing their own account, from the account page or through `/me`.

mod change_email;
pub mod passkeys;

use std::sync::Arc;

use auth_domain::email::Email;
use auth_domain::entity::provider::{Identity, Provider};
use auth_domain::entity::session::{self, Session};
use auth_domain::entity::user::User;
use auth_domain::id::{GrantId, Id, IdentityId, SessionId, UserId};
use auth_domain::time::Timestamp;
use auth_domain::{Code, Error, Result, scope};
use auth_store::{Tx, grants, providers, sessions, users};
use schemars::JsonSchema;
use serde::Serialize;

use crate::audit::{Actor, Author};
use crate::directory::RegisteredClient;
use crate::oidc::access::{self, Access};
use crate::paging::{Listing, Paging};
use crate::sign_in::Person;
use crate::sign_in::browser::Browser;
use crate::{Ctx, people};

/// The signed-in person. It leaves out `metadata`, which is the operator's.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Me {
    pub id: UserId,
    pub subject: String,
    pub email: Email,
    pub email_verified: bool,
    pub name: Option<String>,
    pub roles: Vec<String>,
    pub created_at: Timestamp,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OwnSession {
    #[serde(flatten)]
    pub session: Session,
    /// Whether the request came from this session.
    pub current: bool,
}

/// Someone who has shown that an account is theirs.
pub struct Holder<'a> {
    ctx: Ctx<'a>,
    pub user: User,
    session: SessionId,
    auth_time: Timestamp,
    /// The grant and Client of the access token, when that and not a cookie is the proof.
    token: Option<(GrantId, Arc<RegisteredClient>)>,
}

impl<'a> Holder<'a> {
    pub async fn of_browser(ctx: Ctx<'a>, browser: &Browser) -> Result<Option<Self>> {
        let Some(Person { session, user }) = browser.person(ctx).await? else { return Ok(None) };
        ctx.app.admit_person(ctx.call, user.id)?;
        Ok(Some(Self { ctx, user, session: session.id, auth_time: session.auth_time, token: None }))
    }

    pub async fn of_token(ctx: Ctx<'a>, token: Option<&str>, writes: bool) -> Result<Self> {
        let Access { claims, client, user } = access::authenticate(ctx, token).await?;
        match user.filter(|_| writes) {
            Some(user) => ctx.app.admit_person(ctx.call, user.id)?,
            None => ctx.call.exempt_from_ip_limit(),
        }
        let fit =
            client.settings.direct_auth && claims.scope.contains(scope::ACCOUNT) && claims.aud == ctx.tenant.issuer.url;
        let grant = claims.grant_id.filter(|_| fit).ok_or_else(|| {
            Code::Forbidden.saying(
                "This needs a direct_auth Client's token with the scope account and the issuer as its audience.",
            )
        })?;
        let (grant, user) = grants::find_with_user(&mut ctx.read(), grant).await?.ok_or_else(signed_out)?;
        Ok(Self { ctx, user, session: grant.session_id, auth_time: grant.auth_time, token: Some((grant.id, client)) })
    }

    pub fn check_fresh(&self) -> Result<()> {
        session::check_fresh(self.auth_time, self.ctx.app.now())
    }

    fn author(&self) -> Author<'a> {
        self.ctx.author(Actor::User(self.user.id))
    }

    /// Begins a transaction with the user locked, once sure that the holder has not just been put out.
    async fn begin(&self) -> Result<(Tx, User)> {
        let mut tx = self.ctx.begin().await?;
        let user = users::lock(&mut tx, self.ctx.tenant.id(), self.user.id).await?;
        let still_in = match &self.token {
            Some((grant, _)) => grants::find_with_user(&mut tx, *grant).await?.is_some(),
            None => sessions::lock(&mut tx, self.session, self.ctx.app.now()).await?.is_some(),
        };
        match user.filter(|_| still_in) {
            Some(user) => Ok((tx, user)),
            None => tx.rollback().await.and(Err(signed_out())),
        }
    }

    pub fn me(self) -> Me {
        let User { id, subject, email, email_verified, name, roles, created_at, .. } = self.user;
        Me { id, subject, email, email_verified, name, roles, created_at }
    }

    pub async fn sessions(&self, paging: &Paging) -> Result<Listing<OwnSession>> {
        let rows =
            sessions::list(&mut self.ctx.read(), self.user.id, self.ctx.app.now(), paging.page::<SessionId>()?).await?;
        Ok(paging
            .listing(rows, |session| session.id)
            .map(|session| OwnSession { current: session.id == self.session, session }))
    }

    pub async fn end_session(&self, id: &str) -> Result<()> {
        let id = SessionId::parse(id).ok_or_else(|| Error::not_found("session"))?;
        let (mut tx, user) = self.begin().await?;
        let ended = people::revoke_session(&mut tx, &self.author(), user.id, id).await;
        tx.finish(ended).await
    }

    pub async fn identities(&self) -> Result<Vec<(Identity, Provider)>> {
        providers::identities(&mut self.ctx.read(), self.user.id, Paging::largest().page::<IdentityId>()?).await
    }

    pub async fn unlink_identity(&self, id: &str) -> Result<()> {
        self.check_fresh()?;
        let id = IdentityId::parse(id).ok_or_else(|| Error::not_found("identity"))?;
        let (mut tx, user) = self.begin().await?;
        let unlinked = people::unlink_identity(&mut tx, &self.author(), user.id, id).await;
        tx.finish(unlinked).await
    }

    pub async fn delete_account(&self, browser: &mut Browser) -> Result<()> {
        self.check_fresh()?;
        let (mut tx, user) = self.begin().await?;
        people::delete(&mut tx, &self.author(), &user).await?;
        tx.commit().await?;
        browser.forget_session();
        Ok(())
    }
}

fn signed_out() -> Error {
    Code::Unauthorized.because("the sign-in ended during the request")
}
