//! Finding and authenticating Clients (RFC 6749 section 2.3).

use std::sync::Arc;

use auth_domain::crypto::{same, secret};
use auth_domain::form::Form;
use auth_domain::id::{ClientId, Id};
use auth_domain::{Code, Result};

use crate::Ctx;
use crate::directory::RegisteredClient;

/// The halves of an HTTP Basic header.
pub struct Basic {
    pub id: String,
    pub secret: String,
}

/// To callers, a disabled Client is an unknown one.
pub(crate) async fn find(ctx: Ctx<'_>, id: Option<ClientId>) -> Result<Arc<RegisteredClient>> {
    let unknown = || Code::UnknownClient.because("no Client of this Environment has that client_id");
    let client = ctx.app.client(ctx.tenant.id(), id.ok_or_else(unknown)?).await?.ok_or_else(unknown)?;
    ctx.call.notes().client = Some(client.id);
    if client.settings.disabled { Err(Code::UnknownClient.because("the Client is disabled")) } else { Ok(client) }
}

/// A confidential Client must prove one of its live secrets, and a public one has none to send.
pub(crate) async fn authenticate(
    ctx: Ctx<'_>,
    id: Option<ClientId>,
    secret: Option<&str>,
) -> Result<Arc<RegisteredClient>> {
    let client = find(ctx, id).await.map_err(|error| error.recoded(Code::InvalidClient))?;
    let refusal = match (client.is_confidential(), secret.filter(|secret| !secret.is_empty()).map(secret::hash)) {
        (false, None) => return Ok(client),
        (false, Some(_)) => "a secret was sent, but the Client is public",
        (true, None) => "the Client is confidential, and no secret was sent",
        (true, Some(hash)) if client.secret_hashes.iter().any(|stored| same(stored, &hash)) => {
            ctx.call.exempt_from_ip_limit();
            return Ok(client);
        }
        (true, Some(_)) => "the secret is not one of the Client's live secrets",
    };
    Err(Code::InvalidClient.because(refusal))
}

pub(super) async fn authenticate_request(
    ctx: Ctx<'_>,
    basic: Option<&Basic>,
    form: &Form<'_>,
) -> Result<Arc<RegisteredClient>> {
    let (id, secret) = match (basic, form.get("client_id")?, form.get("client_secret")?) {
        (Some(_), _, Some(_)) => {
            return Err(Code::InvalidRequest.saying("Send the secret either with HTTP Basic or in the body, not both."));
        }
        (Some(basic), Some(id), None) if basic.id != id => {
            return Err(Code::InvalidRequest.saying("The client_id differs from the one in the Authorization header."));
        }
        (Some(basic), _, None) => (basic.id.as_str(), Some(basic.secret.as_str())),
        (None, Some(id), secret) => (id, secret),
        (None, None, _) => return Err(Code::InvalidClient.saying("The request names no Client.")),
    };
    authenticate(ctx, ClientId::parse(id), secret).await
}
