//! The `client_credentials` grant (RFC 6749 section 4.4). It touches no storage.

use auth_domain::Result;
use auth_domain::entity::client::Client;
use auth_domain::form::Form;

use super::token::{Tokens, access_claims, sign_access_token};
use crate::Ctx;

pub(super) async fn grant(ctx: Ctx<'_>, client: &Client, form: &Form<'_>) -> Result<Tokens> {
    let scope = client.own_scope(form.get("scope")?)?;
    let audience = client.audience(super::resource(form)?, &ctx.tenant.issuer.url)?;
    let access_token =
        sign_access_token(ctx, client, &access_claims(ctx, client, &client.id.to_string(), audience, &scope)).await?;
    Ok(Tokens {
        access_token,
        expires_in: client.settings.access_token_ttl,
        scope,
        refresh_token: None,
        id_token: None,
    })
}
