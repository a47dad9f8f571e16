//! The sign-in calls of the Public Authentication API.

use std::net::IpAddr;
use std::sync::Arc;

use auth_domain::email::Email;
use auth_domain::entity::challenge::{Challenge, Purpose};
use auth_domain::entity::client::{Client, GrantType};
use auth_domain::entity::grant::{Authorization, ExchangeTerms};
use auth_domain::id::{ClientId, Id};
use auth_domain::input::{Opaque, Text};
use auth_domain::json::JsonObject;
use auth_domain::locale::Locale;
use auth_domain::pkce::CodeChallenge;
use auth_domain::{Code, Error, Result, input_object};
use schemars::JsonSchema;
use serde::Serialize;

use super::email_code::{self, EmailChallenge, Mailed, Requester, Verified};
use super::passkey::{self, PasskeyChallenge};
use super::{Admitted, Entry, Next, Request, challenge, flow};
use crate::Ctx;
use crate::directory::RegisteredClient;
use crate::oidc::client_auth::{self, Basic};

const DEFAULT_SCOPE: &str = "openid email";

input_object! {
    pub struct SignInStart {
        /// A Client with `direct_auth`.
        client_id: Opaque<200>,
        /// The S256 hash of the PKCE verifier that will exchange the authorization code.
        code_challenge: CodeChallenge,
        /// Scope names, separated by spaces. Default: `openid email`.
        scope: Option<Text<4096>>,
        /// The access token's audience, one of the Client's `audiences`.
        resource: Option<Text<500>>,
        /// Comes back in the ID token.
        nonce: Option<Opaque<1024>>,
        /// The person's address, from a confidential Client's back end.
        client_ip: Option<IpAddr>,
    }
}

input_object! {
    pub struct OtpStart {
        email: Email,
        /// The mail's language, as a language tag. Default: by Accept-Language.
        locale: Option<Text<100>>,
        ..sign_in: SignInStart,
    }
}

input_object! {
    pub struct ChallengeReference {
        challenge_id: Opaque<200>,
        /// The person's address, from a confidential Client's back end. Default: the one given at the start.
        client_ip: Option<IpAddr>,
    }
}

input_object! {
    pub struct OtpVerify {
        /// The code as typed: spaces and hyphens are dropped, and full-width digits are read.
        code: Opaque<200>,
        ..challenge: ChallengeReference,
    }
}

input_object! {
    pub struct PasskeyVerify {
        /// The result of `navigator.credentials.get`, as `toJSON` gives it.
        credential: JsonObject,
        ..challenge: ChallengeReference,
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SignedIn {
    /// Exchange it within 60 seconds at the token endpoint, with the `code_verifier` and no `redirect_uri`.
    pub authorization_code: String,
}

async fn authenticate(
    ctx: Ctx<'_>,
    id: Option<ClientId>,
    basic: Option<&Basic>,
    client_ip: Option<IpAddr>,
) -> Result<Arc<RegisteredClient>> {
    if basic.is_some_and(|basic| ClientId::parse(&basic.id) != id) {
        return Err(Code::InvalidClient.because("the Authorization header names another Client"));
    }
    let client = client_auth::authenticate(ctx, id, basic.map(|basic| basic.secret.as_str())).await?;
    if !client.settings.direct_auth {
        return Err(Code::InvalidClient.because("the Client does not have direct_auth: true"));
    }
    if client_ip.is_some() && !client.is_confidential() {
        return Err(Error::invalid_field("/client_ip", "is only for confidential Clients"));
    }
    client.check_grant_type(GrantType::AuthorizationCode)?;
    Ok(client)
}

/// Knows a back end by its secret before anything else, so that the `ip` rule never hides its real error.
pub async fn recognize(ctx: Ctx<'_>, basic: Option<&Basic>) -> Result<()> {
    match basic {
        Some(named) => authenticate(ctx, ClientId::parse(&named.id), basic, None).await.map(drop),
        None => Ok(()),
    }
}

fn requester(ctx: Ctx<'_>, client: &Client, client_ip: Option<IpAddr>) -> Requester {
    let back_end = (client.is_confidential() && client_ip.is_none()).then_some(client.id);
    Requester { ip: client_ip.or(ctx.call.ip), back_end, known_device: None }
}

async fn begin(ctx: Ctx<'_>, basic: Option<&Basic>, start: SignInStart) -> Result<(Purpose, Requester)> {
    let client = authenticate(ctx, ClientId::parse(&start.client_id), basic, start.client_ip).await?;
    if client.audience(start.resource.as_deref(), &ctx.tenant.issuer.url).is_err() {
        return Err(Error::invalid_field("/resource", "must be one of the Client's audiences"));
    }
    let authorization = Authorization {
        client_id: client.id,
        scope: client.personal_scope(start.scope.as_deref().unwrap_or(DEFAULT_SCOPE)),
        resource: start.resource,
        exchange: ExchangeTerms { redirect_uri: None, code_challenge: Some(start.code_challenge), nonce: start.nonce },
    };
    Ok((
        Purpose::DirectSignIn { authorization, on_behalf_of: start.client_ip },
        requester(ctx, &client, start.client_ip),
    ))
}

/// An open challenge of this API, called for by the Client that started it.
struct Resumed {
    challenge: Challenge,
    client: Arc<RegisteredClient>,
    authorization: Authorization,
    requester: Requester,
}

impl Resumed {
    async fn find(ctx: Ctx<'_>, basic: Option<&Basic>, reference: &ChallengeReference) -> Result<Self> {
        let named = basic.and_then(|basic| ClientId::parse(&basic.id));
        let challenge = challenge::find_open(ctx, &reference.challenge_id).await?;
        let Purpose::DirectSignIn { authorization, on_behalf_of } = challenge.purpose.clone() else {
            return Err(challenge::not_theirs());
        };
        if named.is_some_and(|named| named != authorization.client_id) {
            return Err(challenge::not_theirs());
        }
        let client = authenticate(ctx, Some(authorization.client_id), basic, reference.client_ip).await?;
        let requester = requester(ctx, &client, reference.client_ip.or(on_behalf_of));
        Ok(Self { challenge, client, authorization, requester })
    }

    fn entry(&self) -> Entry<'_> {
        let request = Request { client: &self.client, authorization: &self.authorization, expected_subject: None };
        Entry { request: Some(request), previous: None, ip: self.requester.ip, may_offer_passkey: false, arrival: None }
    }
}

fn signed_in(ctx: Ctx<'_>, admitted: Admitted) -> Result<SignedIn> {
    match admitted.next {
        Next::Code(grant) => Ok(SignedIn { authorization_code: flow::authorization_code(ctx, grant) }),
        Next::Refused(refusal) => Err(refusal),
        Next::OfferPasskey | Next::Nothing => Err(Error::internal("a direct sign-in ended without a code")),
    }
}

pub async fn start_otp(ctx: Ctx<'_>, basic: Option<&Basic>, body: OtpStart) -> Result<EmailChallenge> {
    let (purpose, requester) = begin(ctx, basic, body.sign_in).await?;
    let locale = body.locale.as_deref().and_then(Locale::from_list).unwrap_or(ctx.call.locale);
    email_code::start(ctx, body.email, purpose, locale, &requester).await
}

pub async fn resend_otp(ctx: Ctx<'_>, basic: Option<&Basic>, body: ChallengeReference) -> Result<EmailChallenge> {
    let resumed = Resumed::find(ctx, basic, &body).await?;
    email_code::resend(ctx, &Mailed::of(&resumed.challenge)?, &resumed.requester).await
}

pub async fn verify_otp(ctx: Ctx<'_>, basic: Option<&Basic>, body: OtpVerify) -> Result<SignedIn> {
    let resumed = Resumed::find(ctx, basic, &body.challenge).await?;
    match email_code::sign_in(ctx, &Mailed::of(&resumed.challenge)?, &body.code, &resumed.entry()).await? {
        Verified::Now(admitted) => signed_in(ctx, *admitted),
        Verified::Before(_) => Err(challenge::used()),
    }
}

pub async fn start_passkey(ctx: Ctx<'_>, basic: Option<&Basic>, body: SignInStart) -> Result<PasskeyChallenge> {
    passkey::start(ctx, begin(ctx, basic, body).await?.0).await
}

pub async fn verify_passkey(ctx: Ctx<'_>, basic: Option<&Basic>, body: PasskeyVerify) -> Result<SignedIn> {
    let resumed = Resumed::find(ctx, basic, &body.challenge).await?;
    signed_in(
        ctx,
        passkey::sign_in(ctx, &resumed.challenge, &body.credential, Some(&resumed.client), &resumed.entry()).await?,
    )
}
