//! The steps of the Hosted Login.

use std::sync::Arc;

use auth_domain::email::Email;
use auth_domain::entity::challenge::{Challenge, Outcome, Purpose};
use auth_domain::entity::grant::CODE_LIFETIME;
use auth_domain::id::Id;
use auth_domain::json::JsonObject;
use auth_domain::{Code, Result};
use auth_store::{grants, sessions};

use super::browser::Browser;
use super::email_code::{self, EmailChallenge, Mailed, Requester, Verified};
use super::flow::{ClientResponse, Destination, Flow};
use super::passkey::{self, PasskeyChallenge};
use super::{Admitted, Entry, Next, Person, Request, challenge};
use crate::Ctx;
use crate::directory::RegisteredClient;
use crate::oidc::client_auth;

/// Where the browser goes after a step.
pub enum Step {
    Client(ClientResponse),
    /// One of our pages, by its path under the issuer.
    Page(String),
    OfferPasskey,
    /// Signed in; the next page issues the code.
    Continue,
    SignIn,
    /// The form was sent again after the app had finished the sign-in.
    AlreadyDone,
}

/// What the code form shows.
pub struct AwaitedCode {
    pub email: Email,
    pub length: u32,
    pub used: bool,
}

/// A flow that is live, in the browser that began it, for a Client that still stands.
pub struct Login<'a> {
    pub(super) ctx: Ctx<'a>,
    pub flow: Flow,
    client: Option<Arc<RegisteredClient>>,
}

impl<'a> Login<'a> {
    pub async fn resume(ctx: Ctx<'a>, flow: Flow, browser: &Browser) -> Result<Self> {
        let mut client = None;
        if let Destination::Client { authorization, callback, .. } = &flow.destination {
            let found = client_auth::find(ctx, Some(authorization.client_id)).await?;
            if !found.redirects_to(&callback.redirect_uri) {
                return Err(
                    Code::InvalidRedirectUri.because("the redirect URI was removed from the Client during the sign-in")
                );
            }
            client = Some(found);
        }
        flow.check_live(ctx, browser)?;
        Ok(Self { ctx, flow, client })
    }

    pub fn client_name(&self) -> Option<&str> {
        self.client.as_ref().map(|client| client.name.as_str())
    }

    fn purpose(&self) -> Purpose {
        Purpose::HostedSignIn { flow: self.flow.id }
    }

    fn request(&self) -> Option<Request<'_>> {
        match (&self.flow.destination, &self.client) {
            (Destination::Client { authorization, expected_subject, .. }, Some(client)) => {
                Some(Request { client, authorization, expected_subject: expected_subject.as_deref() })
            }
            _ => None,
        }
    }

    pub(super) fn entry<'e>(&'e self, previous: Option<&'e Person>, may_offer_passkey: bool) -> Entry<'e> {
        Entry {
            request: self.request(),
            previous: previous.map(|person| &person.session),
            ip: self.ctx.call.ip,
            may_offer_passkey,
            arrival: self.flow.arrival.as_ref(),
        }
    }

    fn requester(&self, browser: &Browser, email: &Email) -> Requester {
        Requester { ip: self.ctx.call.ip, back_end: None, known_device: browser.known_to(self.ctx, email) }
    }

    async fn own_challenge(&self, id: &str) -> Result<Challenge> {
        let challenge = challenge::find_unexpired(self.ctx, id).await?;
        let ours = matches!(challenge.purpose, Purpose::HostedSignIn { flow } if flow == self.flow.id);
        if ours { Ok(challenge) } else { Err(challenge::not_theirs()) }
    }

    pub async fn send_code(&self, browser: &Browser, email: Email) -> Result<EmailChallenge> {
        let requester = self.requester(browser, &email);
        email_code::start(self.ctx, email, self.purpose(), self.flow.locale.unwrap_or(self.ctx.call.locale), &requester)
            .await
    }

    pub async fn awaited_code(&self, challenge_id: &str) -> Result<AwaitedCode> {
        let challenge = self.own_challenge(challenge_id).await?;
        let mailed = Mailed::of(&challenge)?;
        Ok(AwaitedCode { email: mailed.email.clone(), length: mailed.length, used: challenge.outcome.is_some() })
    }

    pub async fn resend_code(&self, browser: &Browser, challenge_id: &str) -> Result<EmailChallenge> {
        let challenge = self.own_challenge(challenge_id).await?;
        if challenge.outcome.is_some() {
            return Err(challenge::used());
        }
        let mailed = Mailed::of(&challenge)?;
        email_code::resend(self.ctx, &mailed, &self.requester(browser, mailed.email)).await
    }

    pub async fn submit_code(
        &self,
        browser: &mut Browser,
        challenge_id: &str,
        typed: &str,
        passkey_capable: bool,
    ) -> Result<Step> {
        let challenge = self.own_challenge(challenge_id).await?;
        if challenge.outcome.as_ref().is_some_and(|outcome| self.ctx.app.now().since(outcome.at) >= CODE_LIFETIME) {
            return Ok(Step::AlreadyDone);
        }
        let previous = browser.person(self.ctx).await?;
        let entry = self.entry(previous.as_ref(), passkey_capable);
        match email_code::sign_in(self.ctx, &Mailed::of(&challenge)?, typed, &entry).await? {
            Verified::Now(admitted) => Ok(self.enter(browser, *admitted)),
            Verified::Before(outcome) => self.answer_again(browser, &outcome).await,
        }
    }

    /// The browser dropped the first answer when it sent the form again, cookies and all.
    async fn answer_again(&self, browser: &mut Browser, outcome: &Outcome) -> Result<Step> {
        let ctx = self.ctx;
        let Some(id) = outcome.session else { return Ok(Step::AlreadyDone) };
        let found = sessions::find_with_user(&mut ctx.read(), ctx.tenant.id(), id, ctx.app.now()).await?;
        let Some((session, user)) = found.filter(|(session, _)| session.auth_time == outcome.at) else {
            return Ok(Step::AlreadyDone);
        };
        let person = Person { session, user };
        browser.remember(ctx, &person);
        let Some(grant) = outcome.grant else { return self.continue_as(&person).await };
        // To send an exchanged code again would make the app revoke its own tokens.
        let waiting = grants::find_with_user(&mut ctx.read(), grant).await?.is_some_and(|(grant, _)| !grant.exchanged);
        Ok(if waiting { self.step(Next::Code(grant)) } else { Step::AlreadyDone })
    }

    pub async fn start_passkey(&self) -> Result<PasskeyChallenge> {
        passkey::start(self.ctx, self.purpose()).await
    }

    pub async fn submit_passkey(
        &self,
        browser: &mut Browser,
        challenge_id: &str,
        credential: &JsonObject,
    ) -> Result<Step> {
        let challenge = self.own_challenge(challenge_id).await?;
        let previous = browser.person(self.ctx).await?;
        // A script cannot post a form to the Client, so that code is issued by the page that follows.
        let by_form = matches!(&self.flow.destination, Destination::Client { callback, .. } if callback.form_post);
        let mut entry = self.entry(previous.as_ref(), false);
        entry.request = entry.request.filter(|_| !by_form);
        let admitted = passkey::sign_in(self.ctx, &challenge, credential, None, &entry).await?;
        Ok(self.enter(browser, admitted))
    }

    /// The person who signed in during this flow. An older session would get round `prompt=login`.
    pub async fn signed_in(&self, browser: &Browser) -> Result<Option<Person>> {
        Ok(browser.person(self.ctx).await?.filter(|person| person.session.auth_time >= self.flow.id.made_at()))
    }

    pub async fn continue_as(&self, person: &Person) -> Result<Step> {
        let Some(request) = self.request() else { return Ok(self.step(Next::Nothing)) };
        match super::single_sign_on(self.ctx, person, request).await {
            Ok(Some(grant)) => Ok(self.step(Next::Code(grant))),
            Ok(None) => Ok(Step::SignIn),
            Err(error) if error.is_fault() || error.limit.is_some() => Err(error),
            Err(refusal) => Ok(self.step(Next::Refused(refusal))),
        }
    }

    pub(super) fn enter(&self, browser: &mut Browser, admitted: Admitted) -> Step {
        browser.remember(self.ctx, &admitted.person);
        self.step(admitted.next)
    }

    fn step(&self, next: Next) -> Step {
        match (next, &self.flow.destination) {
            (Next::OfferPasskey, _) => Step::OfferPasskey,
            (_, Destination::Page(path)) => Step::Page(path.clone()),
            (Next::Code(grant), Destination::Client { callback, .. }) => {
                Step::Client(callback.success(self.ctx, grant))
            }
            (Next::Refused(error), Destination::Client { callback, .. }) => {
                Step::Client(callback.refusal(self.ctx, &error))
            }
            (Next::Nothing, Destination::Client { .. }) => Step::Continue,
        }
    }
}
