//! Talking to upstream providers. What their answers may lead to is `sign_in::via_provider`.

pub(crate) mod apple;
mod github;
mod oidc;

use std::sync::Arc;
use std::time::Instant;

use auth_domain::email::Email;
use auth_domain::entity::audit::EventType;
use auth_domain::entity::provider::{Identity, Provider, ProviderKind};
use auth_domain::entity::user::User;
use auth_domain::id::{ChallengeId, Id, ProviderId};
use auth_domain::input::{Input, Name, Text};
use auth_domain::json::Json;
use auth_domain::{Code, Error, Result, outbound as rules, pkce, uri};
use auth_store::Tx;
use data_encoding::BASE64URL_NOPAD;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::Semaphore;

use crate::Ctx;
use crate::audit::{Actor, Event};
use crate::mail::{self, Mail, MailKind};
use crate::outbound::{self, Outgoing};
use crate::tenant::Tenant;

pub(crate) const SEALED_SECRET: &str = "provider secret";

/// Providers that hang must not hold all of the server's places for requests.
const MAX_CALLS_PER_PROVIDER: usize = 64;
static ALL_CALLS: Semaphore = Semaphore::const_new(256);

/// Each provider has its own, so that one cannot pass its answer off as another's (RFC 9700 section 4.4).
pub(crate) fn redirect_uri(tenant: &Tenant, provider: ProviderId) -> String {
    format!("{}/login/upstream/{provider}/callback", tenant.issuer.url)
}

pub struct Upstream {
    pub provider: Provider,
    discovered: Mutex<Option<(Instant, Arc<oidc::Discovered>)>>,
    calls: Semaphore,
}

impl Upstream {
    pub(crate) fn new(provider: Provider) -> Self {
        Self { provider, discovered: Mutex::default(), calls: Semaphore::new(MAX_CALLS_PER_PROVIDER) }
    }
}

/// Someone whom a provider has vouched for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Arrival {
    pub(crate) provider: ProviderId,
    pub(crate) subject: String,
    pub(crate) email: Option<Email>,
    pub(crate) email_is_proved: bool,
    pub(crate) name: Option<String>,
}

impl Arrival {
    fn from_claims(provider: &Provider, claims: &Value) -> Result<Self> {
        let text = |name: &str| Json::String(claims[name].as_str().unwrap_or_default().to_owned());
        let subject = Text::<255>::read(&text("sub")).ok().filter(|subject| claims["sub"] == **subject);
        let email = Email::read(&text("email")).ok();
        Ok(Self {
            provider: provider.id,
            subject: subject.ok_or_else(|| failed("it named no usable subject"))?,
            email_is_proved: email.as_ref().is_some_and(|email| provider.is_authoritative(email, claims)),
            email,
            name: Name::read(&text("name")).ok(),
        })
    }

    /// The account in a few words, such as "GitHub (name@example.com)".
    pub fn describe(&self, tenant: &Tenant) -> String {
        let provider = tenant.providers.iter().find(|upstream| upstream.provider.id == self.provider);
        let who = self.email.as_ref().map(Email::as_str).or(self.name.as_deref()).unwrap_or(&self.subject);
        format!("{} ({who})", provider.map_or("", |upstream| &upstream.provider.settings.name))
    }

    /// An identity that has meanwhile joined another user stays with them.
    pub(crate) async fn link(&self, ctx: Ctx<'_>, tx: &mut Tx, user: &User, is_new_user: bool) -> Result<()> {
        let Self { provider, subject, email, .. } = self.clone();
        let identity = Identity {
            id: ctx.app.new_id(),
            user_id: user.id,
            provider_id: provider,
            subject,
            email,
            created_at: ctx.app.now(),
        };
        if tx.try_insert(&identity).await? {
            let event = Event::on(EventType::IdentityLinked, identity.id)
                .user(user.id)
                .detail("provider_id", provider.to_string());
            ctx.author(Actor::User(user.id)).record(tx, event).await?;
            if !is_new_user {
                mail::queue(
                    ctx,
                    tx,
                    Mail::notice(ctx, MailKind::IdentityLinked, &user.email, user.id, self.describe(ctx.tenant)),
                )
                .await?;
            }
        }
        Ok(())
    }
}

pub(crate) fn failed(problem: impl std::fmt::Display) -> Error {
    Code::InvalidCredential.because(format!("the upstream provider's sign-in failed: {problem}"))
}

/// One person's visit to one provider. Its secrets are derived from the challenge, so no row holds them.
pub(crate) struct Trip<'a> {
    pub ctx: Ctx<'a>,
    pub upstream: &'a Upstream,
    pub challenge: ChallengeId,
}

impl Trip<'_> {
    fn provider(&self) -> &Provider {
        &self.upstream.provider
    }

    fn derived(&self, purpose: &str) -> String {
        BASE64URL_NOPAD.encode(&self.ctx.app.keyring.mac(purpose, &[self.challenge.as_bytes()]))
    }

    fn nonce(&self) -> String {
        self.derived("upstream nonce")
    }

    fn verifier(&self) -> String {
        self.derived("upstream verifier")
    }

    fn secret(&self) -> Result<String> {
        let provider = self.provider();
        String::from_utf8(self.ctx.app.keyring.open(
            SEALED_SECRET,
            provider.id.as_bytes(),
            provider.sealed_secret.clone(),
        )?)
        .map_err(Error::internal)
    }

    /// `again` asks the provider not to wave the person through on its own session.
    pub async fn departure(&self, again: bool) -> Result<String> {
        let provider = self.provider();
        let endpoint = match provider.kind {
            ProviderKind::GitHub => github::authorization_endpoint(provider),
            _ => self.discover(false).await?.authorization_endpoint.clone(),
        };
        self.checked(&endpoint)?;
        let particular = match provider.kind {
            // Apple gives the address only to a form_post.
            ProviderKind::Apple => Some(("response_mode", "form_post")),
            ProviderKind::Google | ProviderKind::GitHub => again.then_some(("prompt", "select_account")),
            ProviderKind::Oidc | ProviderKind::Microsoft | ProviderKind::Line => again.then_some(("prompt", "login")),
        };
        let parameters = [
            ("response_type", "code"),
            ("client_id", &provider.settings.client_id),
            ("redirect_uri", &redirect_uri(self.ctx.tenant, provider.id)),
            ("scope", &provider.settings.scopes.join(" ")),
            ("state", &self.challenge.to_string()),
            ("nonce", &self.nonce()),
            ("code_challenge", &pkce::challenge_for(&self.verifier())),
            ("code_challenge_method", "S256"),
        ];
        // Some providers do not read `+` as a space.
        let query = uri::with_query("", parameters.into_iter().chain(particular)).replace('+', "%20");
        Ok(format!("{endpoint}{}{}", if endpoint.contains('?') { '&' } else { '?' }, &query[1..]))
    }

    pub async fn arrival(&self, code: &str) -> Result<Arrival> {
        let claims = match self.provider().kind {
            ProviderKind::GitHub => self.github_claims(code).await?,
            _ => self.oidc_claims(code).await?,
        };
        Arrival::from_claims(self.provider(), &claims)
    }

    fn checked(&self, url: &str) -> Result<url::Url> {
        rules::check_url(url, &self.ctx.app.config.outbound_allow)
            .map_err(|problem| failed(format!("{url:.200} {problem}")))
    }

    async fn fetch(&self, request: Outgoing<'_>) -> Result<Value> {
        let (url, busy) = (request.url, |_| failed("too many calls to providers are waiting for an answer"));
        let _places = (self.upstream.calls.try_acquire().map_err(busy)?, ALL_CALLS.try_acquire().map_err(busy)?);
        let reply = outbound::send(request, &self.ctx.app.config.outbound_allow)
            .await
            .map_err(|problem| failed(format!("{url}: {problem}")))?;
        let json: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        // GitHub reports its errors with 200.
        match json["error"].as_str() {
            None if reply.status == 200 && !json.is_null() => Ok(json),
            error => Err(failed(format!(
                "{url} answered {} {:.100}",
                reply.status,
                error.unwrap_or("without the JSON that was expected")
            ))),
        }
    }

    async fn get(&self, url: &str, access_token: Option<&str>) -> Result<Value> {
        let bearer = access_token.map(|token| format!("Bearer {token}"));
        let headers: Vec<_> = [("accept", "application/json")]
            .into_iter()
            .chain(bearer.as_deref().map(|value| ("authorization", value)))
            .collect();
        self.fetch(Outgoing::get(&self.checked(url)?, &headers)).await
    }

    /// Exchanges the code, with the secret in the body or else as HTTP Basic.
    async fn exchange(&self, endpoint: &str, code: &str, secret: &str, in_body: bool) -> Result<Value> {
        let (provider, encode) =
            (self.provider(), |text: &str| url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>());
        let credentials = [("client_id", provider.settings.client_id.as_str()), ("client_secret", secret)];
        let body = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("grant_type", "authorization_code"), ("code", code), ("code_verifier", &self.verifier())])
            .append_pair("redirect_uri", &redirect_uri(self.ctx.tenant, provider.id))
            .extend_pairs(credentials.iter().filter(|_| in_body))
            .finish();
        let basic = format!(
            "Basic {}",
            data_encoding::BASE64.encode(credentials.map(|(_, value)| encode(value)).join(":").as_bytes())
        );
        let headers = [
            ("accept", "application/json"),
            ("content-type", "application/x-www-form-urlencoded"),
            ("authorization", &basic),
        ];
        self.fetch(Outgoing::post(&self.checked(endpoint)?, &headers[..if in_body { 2 } else { 3 }], body)).await
    }
}
