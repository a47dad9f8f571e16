//! The `authorization_code` grant (RFC 6749 section 4.1.3). A request that fails a check leaves the
//! code as it was.

use std::time::Duration;

use auth_domain::crypto::token::TokenKind;
use auth_domain::entity::client::{Client, GrantType};
use auth_domain::entity::grant::ExchangeTerms;
use auth_domain::entity::session;
use auth_domain::form::Form;
use auth_domain::{Code, Result, pkce};
use auth_store::grants;

use super::revoke::revoke_for;
use super::token::{Issue, Tokens, admit_holder, dead, presented_grant};
use crate::Ctx;

const REPLAYED: &str = "the code was used a second time; the tokens of the first exchange are revoked";

pub(super) async fn grant(ctx: Ctx<'_>, client: &Client, form: &Form<'_>) -> Result<Tokens> {
    let (code, redirect_uri, verifier) =
        (form.required("code")?, form.get("redirect_uri")?, form.get("code_verifier")?);
    let (grant, user, _) = presented_grant(ctx, client, TokenKind::AuthorizationCode, code).await?;
    check_redirect_uri(&grant.exchange, redirect_uri)?;
    check_verifier(&grant.exchange, verifier)?;
    let audience = client.audience(super::resource(form)?.or(grant.resource.as_deref()), &ctx.tenant.issuer.url)?;

    let now = ctx.app.now();
    if grant.exchanged {
        return Err(revoke_for(ctx, &grant, REPLAYED).await);
    }
    if grant.expires_at <= now {
        return Err(dead("the code has expired; it lives 60 seconds"));
    }
    client.check_admits(&user).map_err(|error| error.recoded(Code::InvalidGrant))?;
    admit_holder(ctx, client, &user)?;

    let expires_at = if client.may_use(GrantType::RefreshToken) {
        session::expiry(grant.created_at, now)
    } else {
        now + Duration::from_secs(client.settings.access_token_ttl.into())
    };
    // A single statement could still take effect after its time-out, and the retry would read as a replay.
    let mut tx = ctx.begin().await?;
    let first = grants::mark_exchanged(&mut tx, grant.id, expires_at).await;
    if !tx.finish(first).await? {
        return Err(revoke_for(ctx, &grant, REPLAYED).await);
    }
    let scope = client.personal_scope(grant.scope.as_str());
    Issue {
        client,
        grant: &grant,
        user: &user,
        audience,
        scope,
        refresh_serial: 0,
        nonce: grant.exchange.nonce.as_deref(),
    }
    .sign(ctx)
    .await
}

fn check_redirect_uri(terms: &ExchangeTerms, given: Option<&str>) -> Result<()> {
    match (terms.redirect_uri.as_deref(), given) {
        (Some(_), None) => Err(dead("the redirect_uri is missing")),
        (Some(used), Some(given)) if used != given => {
            Err(dead("the redirect_uri differs from the authorization request's"))
        }
        _ => Ok(()),
    }
}

/// RFC 7636 section 4.6; a verifier without a challenge is a downgrade (RFC 9700 section 4.8).
fn check_verifier(terms: &ExchangeTerms, verifier: Option<&str>) -> Result<()> {
    match (terms.code_challenge.as_deref(), verifier) {
        (None, None) => Ok(()),
        (Some(challenge), Some(verifier)) if pkce::verifies(verifier, challenge) => Ok(()),
        (Some(_), Some(_)) => Err(dead("the code_verifier did not match the PKCE code_challenge")),
        (Some(_), None) => Err(dead("the PKCE code_verifier is missing")),
        (None, Some(_)) => Err(dead("a code_verifier was sent, but the authorization request had no code_challenge")),
    }
}
