//! The `refresh_token` grant (RFC 6749 section 6). A lost reply or a race signs nobody out.

use auth_domain::crypto::token::TokenKind;
use auth_domain::entity::client::Client;
use auth_domain::entity::grant::{self, Grant, Rotation};
use auth_domain::entity::session::{self, TOUCH_INTERVAL};
use auth_domain::form::Form;
use auth_domain::scope::{self, Scope};
use auth_domain::{Code, Result};
use auth_store::grants;

use super::revoke::revoke_for;
use super::token::{Issue, Tokens, admit_holder, dead, presented_grant};
use crate::{Ctx, sign_in};

pub(super) async fn grant(ctx: Ctx<'_>, client: &Client, form: &Form<'_>) -> Result<Tokens> {
    let token = form.required("refresh_token")?;
    let mut admitted = false;
    // A round is lost only to another request's rotation, after which this one repeats it or is theft.
    loop {
        let (grant, user, presented) = presented_grant(ctx, client, TokenKind::Refresh, token).await?;
        let now = ctx.app.now();
        if grant.expires_at <= now {
            return Err(dead("the grant has expired: after 30 idle days, or 365 in all"));
        }
        let rotation = if client.is_confidential() {
            Rotation::Repeat
        } else {
            grant::rotation(grant.serial, grant.previous_serial, now.since(grant.rotated_at), presented)
        };
        let next = match rotation {
            Rotation::Advance(next) => Some(next),
            Rotation::Repeat => None,
            Rotation::Theft => {
                return Err(revoke_for(
                    ctx,
                    &grant,
                    "a refresh token was reused after its replacement; the grant is revoked",
                )
                .await);
            }
        };
        if client.check_admits(&user).is_err() {
            return Err(revoke_for(ctx, &grant, "the user no longer has the Client's required_role").await);
        }
        if !std::mem::replace(&mut admitted, true) {
            admit_holder(ctx, client, &user)?;
        }
        let scope = narrowed(client, &grant, form.get("scope")?)?;
        let audience = client.audience(super::resource(form)?.or(grant.resource.as_deref()), &ctx.tenant.issuer.url)?;
        if note_use(ctx, &grant, presented, next).await? {
            let refresh_serial = next.unwrap_or(grant.serial);
            return Issue { client, grant: &grant, user: &user, audience, scope, refresh_serial, nonce: None }
                .sign(ctx)
                .await;
        }
    }
}

/// Apps repeat the scope that they first asked for, so one that the Client lacks is dropped as it was then.
fn narrowed(client: &Client, grant: &Grant, requested: Option<&str>) -> Result<Scope> {
    let scope = client.personal_scope(requested.unwrap_or(grant.scope.as_str()));
    let widens = scope::names(scope.as_str()).any(|name| !grant.scope.contains(name));
    if widens || (requested.is_some() && scope.as_str().is_empty()) {
        return Err(Code::InvalidScope.saying("A refresh cannot add to the scope that was granted."));
    }
    Ok(scope)
}

/// Rotates, and now and then extends the grant's life. `false` when another request rotated first.
async fn note_use(ctx: Ctx<'_>, grant: &Grant, presented: i64, next: Option<i64>) -> Result<bool> {
    let now = ctx.app.now();
    let touch = now.since(grant.last_used_at) >= TOUCH_INTERVAL;
    if !touch && next.is_none() {
        return Ok(true);
    }
    let mut tx = if touch { ctx.begin().await } else { ctx.begin_single().await }?;
    if touch {
        // The session must live as long as its grants, or a sign-out could no longer end them.
        if sign_in::use_session(&mut tx, grant.session_id, now).await?.is_none() && !grant.offline {
            return tx.finish(Err(dead("the grant's session has ended"))).await;
        }
        grants::touch(&mut tx, grant.id, now, session::expiry(grant.created_at, now)).await?;
    }
    let stored = match next {
        Some(next) => grants::rotate(&mut tx, grant, presented, next, now).await,
        None => Ok(true),
    };
    tx.finish(stored).await
}
