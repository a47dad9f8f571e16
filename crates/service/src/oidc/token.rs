//! The token endpoint, and the tokens that its grants issue.

use std::borrow::Cow;

use auth_domain::claims::{AccessClaims, IdClaims, UserClaims};
use auth_domain::crypto::jose::JwtType;
use auth_domain::crypto::token::TokenKind;
use auth_domain::entity::client::{Client, GrantType};
use auth_domain::entity::grant::Grant;
use auth_domain::entity::user::User;
use auth_domain::form::Form;
use auth_domain::id::Id;
use auth_domain::rate_limit::Rule;
use auth_domain::scope::{self, Scope};
use auth_domain::{Code, Error, Result, TextEnum};
use auth_store::grants;

use super::client_auth::{self, Basic};
use super::{client_credentials, code_exchange, refresh};
use crate::Ctx;

const ID_TOKEN_SECONDS: i64 = 3600;

pub struct Tokens {
    pub access_token: String,
    pub expires_in: u32,
    pub scope: Scope,
    pub refresh_token: Option<String>,
    pub id_token: Option<String>,
}

pub async fn token(ctx: Ctx<'_>, basic: Option<&Basic>, form: &Form<'_>) -> Result<Tokens> {
    // A proved secret counts as such even when the request is malformed.
    let client = client_auth::authenticate_request(ctx, basic, form).await;
    let (grant_type, client) = (form.required("grant_type")?, client?);
    if client.is_confidential() {
        ctx.count_volume(Rule::TokenClient, *client.id.as_bytes())?;
    }
    let grant_type = GrantType::parse(grant_type).ok_or_else(|| {
        Code::UnsupportedGrantType.saying(format!("The grant_type must be one of: {}.", GrantType::words().join(", ")))
    })?;
    client.check_grant_type(grant_type)?;
    match grant_type {
        GrantType::ClientCredentials => client_credentials::grant(ctx, &client, form).await,
        GrantType::AuthorizationCode => Box::pin(code_exchange::grant(ctx, &client, form)).await,
        GrantType::RefreshToken => Box::pin(refresh::grant(ctx, &client, form)).await,
    }
}

pub(super) fn dead(reason: &'static str) -> Error {
    Code::InvalidGrant.because(reason)
}

/// The grant behind a code or a refresh token of this Client, with the token's serial number.
pub(super) async fn presented_grant(
    ctx: Ctx<'_>,
    client: &Client,
    kind: TokenKind,
    token: &str,
) -> Result<(Grant, User, i64)> {
    let (id, serial) = ctx
        .app
        .keyring
        .read_token(kind, ctx.tenant.id(), token)
        .ok_or_else(|| dead("the code or refresh token is not one that this Environment issued"))?;
    let (grant, user) = grants::find_with_user(&mut ctx.read(), id)
        .await?
        .ok_or_else(|| dead("the grant has ended: by sign-out, revocation or expiry, or with its user"))?;
    if grant.client_id != client.id {
        Err(dead("the code or refresh token was issued to another Client"))
    } else if user.disabled {
        Err(dead("the user is disabled"))
    } else {
        Ok((grant, user, serial))
    }
}

/// A public Client has no secret, so a live code or grant is its proof, and counts per user.
pub(super) fn admit_holder(ctx: Ctx<'_>, client: &Client, user: &User) -> Result<()> {
    ctx.call.exempt_from_ip_limit();
    if client.is_confidential() {
        return Ok(());
    }
    let both = u128::from_be_bytes(*client.id.as_bytes()) ^ u128::from_be_bytes(*user.id.as_bytes()).rotate_left(64);
    ctx.count_volume(Rule::TokenUser, both.to_be_bytes())
}

/// The claims of a token that a Client gets for itself; a person's token adds to them.
pub(super) fn access_claims<'a>(
    ctx: Ctx<'a>,
    client: &Client,
    subject: &'a str,
    audience: &'a str,
    scope: &'a Scope,
) -> AccessClaims<'a> {
    let now = ctx.app.now().seconds();
    AccessClaims {
        iss: Cow::Borrowed(&ctx.tenant.issuer.url),
        sub: Cow::Borrowed(subject),
        aud: Cow::Borrowed(audience),
        exp: now + i64::from(client.settings.access_token_ttl),
        iat: now,
        jti: ctx.app.new_id(),
        client_id: client.id,
        scope: Cow::Borrowed(scope),
        grant_id: None,
        auth_time: None,
        amr: None,
        roles: None,
        groups: None,
    }
}

pub(super) async fn sign_access_token(ctx: Ctx<'_>, client: &Client, claims: &AccessClaims<'_>) -> Result<String> {
    let token = ctx.tenant.sign(ctx.app, client.settings.access_token_alg, JwtType::Access, claims).await?;
    ctx.app.verified_tokens.remember(&token);
    Ok(token)
}

/// What to issue under a person's grant.
pub(super) struct Issue<'a> {
    pub client: &'a Client,
    pub grant: &'a Grant,
    pub user: &'a User,
    pub audience: &'a str,
    pub scope: Scope,
    pub refresh_serial: i64,
    pub nonce: Option<&'a str>,
}

impl Issue<'_> {
    pub async fn sign(self, ctx: Ctx<'_>) -> Result<Tokens> {
        let Self { client, grant, user, audience, scope, refresh_serial, nonce } = self;
        let claims = AccessClaims {
            grant_id: Some(grant.id),
            auth_time: Some(grant.auth_time.seconds()),
            amr: Some(grant.method.amr()),
            roles: Some(Cow::Borrowed(&user.roles)),
            groups: scope.contains(scope::GROUPS).then_some(Cow::Borrowed(&user.roles)),
            ..access_claims(ctx, client, &user.subject, audience, &scope)
        };
        let granted = client.personal_scope(grant.scope.as_str());
        let id_claims = granted.contains(scope::OPENID).then(|| IdClaims {
            iss: &ctx.tenant.issuer.url,
            aud: client.id,
            exp: claims.iat + ID_TOKEN_SECONDS,
            iat: claims.iat,
            auth_time: grant.auth_time.seconds(),
            amr: grant.method.amr(),
            sid: grant.session_id,
            nonce,
            user: UserClaims::of(user, &granted),
        });
        Ok(Tokens {
            access_token: sign_access_token(ctx, client, &claims).await?,
            id_token: match &id_claims {
                Some(claims) => {
                    Some(ctx.tenant.sign(ctx.app, client.settings.id_token_alg, JwtType::Id, claims).await?)
                }
                None => None,
            },
            refresh_token: client
                .may_use(GrantType::RefreshToken)
                .then(|| ctx.app.keyring.issue_token(TokenKind::Refresh, ctx.tenant.id(), grant.id, refresh_serial)),
            expires_in: client.settings.access_token_ttl,
            scope,
        })
    }
}
