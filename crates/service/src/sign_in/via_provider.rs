//! Signing in through an upstream provider. An identity joins or creates a user only once the address
//! is proved: by a provider that is authoritative for it, or else by our own code.

use auth_domain::entity::challenge::{Challenge, Proof, Purpose};
use auth_domain::entity::session::SignInMethod;
use auth_domain::entity::user::User;
use auth_domain::id::{Id, ProviderId};
use auth_domain::{Code, Error, Result};
use auth_store::{Tx, providers, users};

use super::browser::Browser;
use super::challenge;
use super::flow::Flow;
use super::hosted::{Login, Step};
use crate::Ctx;
use crate::upstream::{self, Arrival, Trip, Upstream};

pub enum Arrived {
    SignedIn(Step),
    /// The sign-in goes on in this sealed flow, which waits for an email code.
    NeedsProof(String),
}

/// A visit to a provider that the person has come back from.
pub struct Return {
    challenge: Challenge,
    provider: ProviderId,
    pub sealed_flow: String,
}

impl Return {
    pub async fn find(ctx: Ctx<'_>, provider_id: &str, state: &str) -> Result<Self> {
        let challenge =
            challenge::find_unexpired(ctx, state).await.map_err(|error| error.recoded(Code::LoginExpired))?;
        match challenge.purpose.clone() {
            Purpose::Upstream { provider, flow } if ProviderId::parse(provider_id) == Some(provider) => {
                Ok(Self { challenge, provider, sealed_flow: flow })
            }
            _ => Err(challenge::not_theirs().recoded(Code::LoginExpired)),
        }
    }
}

impl<'a> Login<'a> {
    fn upstream(&self, id: Option<ProviderId>) -> Result<&'a Upstream> {
        let found = self.ctx.tenant.providers.iter().find(|upstream| Some(upstream.provider.id) == id);
        found.ok_or_else(|| upstream::failed("it is unknown or disabled"))
    }

    /// The provider's URL to send the browser to.
    pub async fn depart(&self, browser: &Browser, provider_id: &str) -> Result<String> {
        let ctx = self.ctx;
        let upstream = self.upstream(ProviderId::parse(provider_id))?;
        ctx.app.admit_stranger(ctx.call)?;
        let purpose = Purpose::Upstream { provider: upstream.provider.id, flow: self.flow.seal(ctx)? };
        let challenge = challenge::new(ctx, None, purpose, Proof::Upstream);
        // Someone who is signed in and still at the login page was asked to sign in again.
        let url =
            Trip { ctx, upstream, challenge: challenge.id }.departure(browser.person(ctx).await?.is_some()).await?;
        let mut tx = ctx.begin().await?;
        tx.insert(&challenge).await?;
        tx.finish(Ok(url)).await
    }

    /// `answer` is the provider's code, or else its error.
    pub async fn arrive(&self, browser: &mut Browser, from: &Return, answer: Result<&str, &str>) -> Result<Arrived> {
        let ctx = self.ctx;
        ctx.app.admit_stranger(ctx.call)?;
        let mut tx = ctx.begin().await?;
        let first = challenge::use_up(ctx, &mut tx, &from.challenge).await;
        tx.finish(first).await?;
        let code = answer.map_err(|error| upstream::failed(format!("it answered {error:.100}")))?;
        let arrival = Trip { ctx, upstream: self.upstream(Some(from.provider))?, challenge: from.challenge.id }
            .arrival(code)
            .await?;

        let previous = browser.person(ctx).await?;
        let mut tx = ctx.begin().await?;
        let admitted = async {
            let Some(user) = user_for(ctx, &mut tx, &arrival).await? else { return Ok(None) };
            super::admit(ctx, &mut tx, user, SignInMethod::Upstream, &self.entry(previous.as_ref(), false))
                .await
                .map(Some)
        }
        .await;
        Ok(match tx.finish(admitted).await? {
            Some(admitted) => Arrived::SignedIn(self.enter(browser, admitted)),
            None => {
                let mut flow: Flow = self.flow.clone();
                (flow.login_hint, flow.arrival) = (arrival.email.as_ref().map(ToString::to_string), Some(arrival));
                Arrived::NeedsProof(flow.seal(ctx)?)
            }
        })
    }
}

fn denied(reason: &'static str) -> Error {
    Code::AccessDenied.because(reason)
}

/// The locked user that an arrival signs in as; `None` while no address is proved.
async fn user_for(ctx: Ctx<'_>, tx: &mut Tx, arrival: &Arrival) -> Result<Option<User>> {
    if let Some(id) = providers::linked_user(tx, arrival.provider, &arrival.subject).await?
        && let Some(user) = users::lock(tx, ctx.tenant.id(), id).await?
        // The link may have been removed while this waited for the lock.
        && providers::linked_user(tx, arrival.provider, &arrival.subject).await? == Some(id)
    {
        return if user.disabled { Err(denied("the user is disabled")) } else { Ok(Some(user)) };
    }
    let Some(email) = arrival.email.as_ref().filter(|_| arrival.email_is_proved) else { return Ok(None) };
    let found = users::lock_by_email(tx, ctx.tenant.id(), email).await?;
    match super::obstacle(ctx, tx, found.as_ref(), email).await? {
        Some(reason) => Err(denied(reason)),
        None => super::owner_of_proved(ctx, tx, found, email, Some(arrival)).await.map(Some),
    }
}
