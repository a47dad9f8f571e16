//! Token introspection (RFC 7662). Any confidential Client of the Environment may ask about an
//! access token, since APIs are Clients too; only its holder may ask about a refresh token.

use auth_domain::claims::AccessClaims;
use auth_domain::crypto::token::TokenKind;
use auth_domain::entity::client::Client;
use auth_domain::form::Form;
use auth_domain::{Code, Result};
use serde::Serialize;
use serde_json::json;

use super::client_auth::{self, Basic};
use super::{access, token};
use crate::Ctx;

#[derive(Serialize)]
struct ActiveAccessToken {
    active: bool,
    token_type: &'static str,
    #[serde(flatten)]
    claims: AccessClaims<'static>,
}

/// The answer, as JSON.
pub async fn introspect(ctx: Ctx<'_>, basic: Option<&Basic>, form: &Form<'_>) -> Result<Vec<u8>> {
    let client = client_auth::authenticate_request(ctx, basic, form).await?;
    if !client.is_confidential() {
        return Err(Code::InvalidClient.saying("Introspection is for confidential Clients."));
    }
    let token = form.required("token")?;
    let described =
        if token.contains('.') { access_token(ctx, token).await } else { refresh_token(ctx, &client, token).await };
    ctx.call.notes().client = Some(client.id);
    match described {
        Err(error) if !error.is_fault() => Ok(br#"{"active":false}"#.to_vec()),
        described => described,
    }
}

async fn access_token(ctx: Ctx<'_>, token: &str) -> Result<Vec<u8>> {
    let claims = access::check_standing(ctx, access::verify(ctx, token)?).await?.claims;
    Ok(serde_json::to_vec(&ActiveAccessToken { active: true, token_type: "Bearer", claims })?)
}

async fn refresh_token(ctx: Ctx<'_>, client: &Client, token: &str) -> Result<Vec<u8>> {
    let (grant, user, _) = token::presented_grant(ctx, client, TokenKind::Refresh, token).await?;
    client.check_admits(&user)?;
    if grant.expires_at <= ctx.app.now() {
        return Err(token::dead("the grant has expired"));
    }
    Ok(serde_json::to_vec(&json!({
        "active": true,
        "iss": ctx.tenant.issuer.url,
        "sub": user.subject,
        "client_id": client.id,
        "scope": grant.scope,
        "iat": grant.created_at.seconds(),
        "exp": grant.expires_at.seconds(),
        "auth_time": grant.auth_time.seconds(),
    }))?)
}
