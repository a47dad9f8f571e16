//! Token revocation (RFC 7009), and revoking grants for other causes.

use auth_domain::crypto::token::TokenKind;
use auth_domain::entity::audit::EventType;
use auth_domain::entity::client::Client;
use auth_domain::entity::grant::Grant;
use auth_domain::form::Form;
use auth_domain::{Error, Result};
use auth_store::{Tx, grants};

use super::client_auth::{self, Basic};
use super::{access, token};
use crate::Ctx;
use crate::audit::{Actor, Author, Event};

/// A token that is unknown, dead or another Client's is no error, and nothing happens.
pub async fn revoke(ctx: Ctx<'_>, basic: Option<&Basic>, form: &Form<'_>) -> Result<()> {
    let client = client_auth::authenticate_request(ctx, basic, form).await?;
    let token = form.required("token")?;
    let revoked = if token.contains('.') {
        access_token(ctx, &client, token).await
    } else {
        refresh_token(ctx, &client, token).await
    };
    revoked.or_else(|error| if error.is_fault() { Err(error) } else { Ok(()) })
}

async fn access_token(ctx: Ctx<'_>, client: &Client, token: &str) -> Result<()> {
    let claims = access::verify(ctx, token)?;
    if claims.client_id != client.id {
        return Ok(());
    }
    let id = access::check_standing(ctx, claims).await?.claims.jti;
    ctx.call.exempt_from_ip_limit();
    let mut tx = ctx.begin().await?;
    grants::revoke_token(&mut tx, id).await?;
    tx.commit().await
}

async fn refresh_token(ctx: Ctx<'_>, client: &Client, token: &str) -> Result<()> {
    let (grant, ..) = token::presented_grant(ctx, client, TokenKind::Refresh, token).await?;
    revoke_now(ctx, Actor::Client(client.id), &grant, "the Client revoked its refresh token").await
}

pub(crate) async fn revoke_grant(tx: &mut Tx, author: &Author<'_>, grant: &Grant, reason: &str) -> Result<bool> {
    let revoked = grants::delete(tx, grant.id).await?;
    if revoked {
        let event = Event::on(EventType::GrantRevoked, grant.id).user(grant.user_id).client(grant.client_id);
        author.record(tx, event.detail("reason", reason)).await?;
    }
    Ok(revoked)
}

async fn revoke_now(ctx: Ctx<'_>, actor: Actor, grant: &Grant, reason: &str) -> Result<()> {
    ctx.call.exempt_from_ip_limit();
    let mut tx = ctx.begin().await?;
    revoke_grant(&mut tx, &ctx.author(actor), grant, reason).await?;
    tx.commit().await
}

/// Revokes the grant and gives the `invalid_grant` that says so, or else the fault that prevented it.
pub(super) async fn revoke_for(ctx: Ctx<'_>, grant: &Grant, reason: &'static str) -> Error {
    Box::pin(revoke_now(ctx, Actor::System, grant, reason)).await.err().unwrap_or_else(|| token::dead(reason))
}
