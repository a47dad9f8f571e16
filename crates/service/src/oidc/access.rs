//! Checking access tokens, and UserInfo.

use std::sync::Arc;

use auth_domain::claims::{AccessClaims, UserClaims};
use auth_domain::crypto::jose::{Jwt, JwtType};
use auth_domain::crypto::{leading, sha256};
use auth_domain::entity::user::User;
use auth_domain::{Code, Error, Result, scope};
use auth_store::grants;
use quick_cache::sync::Cache;

use super::client_auth;
use crate::Ctx;
use crate::directory::RegisteredClient;

/// Hashes of tokens whose signature is known to be good. It spares the arithmetic and nothing else:
/// the key, the expiry and revocation are checked every time.
pub(crate) struct VerifiedTokens(Cache<[u8; 16], ()>);

impl Default for VerifiedTokens {
    fn default() -> Self {
        Self(Cache::new(32_768))
    }
}

impl VerifiedTokens {
    pub fn remember(&self, token: &str) {
        self.0.insert(leading(&sha256(token.as_bytes())), ());
    }

    fn contains(&self, token: &str) -> bool {
        self.0.get(&leading(&sha256(token.as_bytes()))).is_some()
    }
}

/// A token that is good right now.
pub(crate) struct Access {
    pub claims: AccessClaims<'static>,
    pub client: Arc<RegisteredClient>,
    /// Absent when the Client acts for itself.
    pub user: Option<User>,
}

fn invalid(reason: &'static str) -> Error {
    Code::InvalidToken.because(reason)
}

pub(super) fn verify(ctx: Ctx<'_>, token: &str) -> Result<AccessClaims<'static>> {
    let now = ctx.app.now();
    let jwt = Jwt::split(token).ok_or_else(|| invalid("the token is not a JWT"))?;
    let key = ctx.tenant.key_of(&jwt, JwtType::Access).filter(|key| key.record.is_published(now));
    let key =
        key.ok_or_else(|| invalid("the token is not an access token signed by a published key of this Environment"))?;
    if !ctx.app.verified_tokens.contains(token) {
        if !key.signer(ctx.app)?.signed(&jwt) {
            return Err(invalid("the token's signature is wrong"));
        }
        ctx.app.verified_tokens.remember(token);
    }
    let claims: AccessClaims<'_> =
        jwt.claims().ok_or_else(|| invalid("the token's claims are not an access token's"))?;
    if claims.exp <= now.seconds() {
        Err(invalid("the access token has expired"))
    } else if claims.iss != ctx.tenant.issuer.url {
        Err(invalid("the access token is from before the issuer changed"))
    } else {
        Ok(claims)
    }
}

/// Whether a verified token's Client, user and grant all still stand.
pub(super) async fn check_standing(ctx: Ctx<'_>, claims: AccessClaims<'static>) -> Result<Access> {
    let client =
        client_auth::find(ctx, Some(claims.client_id)).await.map_err(|error| error.recoded(Code::InvalidToken))?;
    let revoked = || invalid("the access token or its grant was revoked, or its user disabled");
    let user = match claims.grant_id {
        Some(grant) => Some(grants::user_of_token(&mut ctx.read(), grant, claims.jti).await?.ok_or_else(revoked)?),
        None if grants::is_token_revoked(&mut ctx.read(), claims.jti).await? => return Err(revoked()),
        None => None,
    };
    Ok(Access { claims, client, user })
}

pub(crate) async fn authenticate(ctx: Ctx<'_>, token: Option<&str>) -> Result<Access> {
    let token = token.ok_or_else(|| Code::Unauthorized.saying("Send an access token as Authorization: Bearer."))?;
    check_standing(ctx, verify(ctx, token)?).await
}

/// OpenID Connect Core 5.3, as JSON.
pub async fn user_info(ctx: Ctx<'_>, token: Option<&str>) -> Result<Vec<u8>> {
    let Access { claims, user, .. } = authenticate(ctx, token).await?;
    ctx.call.exempt_from_ip_limit();
    let user = user.filter(|_| claims.scope.contains(scope::OPENID));
    let user = user.ok_or_else(|| Code::InsufficientScope.saying("UserInfo needs a token with the scope openid."))?;
    Ok(serde_json::to_vec(&UserClaims::of(&user, &claims.scope))?)
}
