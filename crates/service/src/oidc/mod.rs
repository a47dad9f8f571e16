//! The OpenID Provider: one file per endpoint or grant.

pub mod access;
pub mod authorize;
pub mod client_auth;
mod client_credentials;
mod code_exchange;
pub mod discovery;
pub mod errors;
pub mod introspect;
pub mod logout;
mod refresh;
pub mod revoke;
pub mod token;

use auth_domain::claims::IdTokenHint;
use auth_domain::crypto::jose::{Jwt, JwtType};
use auth_domain::form::Form;
use auth_domain::{Code, Result};

use crate::Ctx;

/// RFC 8707 allows several resources, but a token of ours has one audience.
fn resource<'a>(form: &'a Form<'_>) -> Result<Option<&'a str>> {
    let mut resources = form.all("resource");
    match (resources.next(), resources.next()) {
        (resource, None) => resource.transpose(),
        _ => Err(Code::InvalidTarget.saying("A token is for one resource; ask for each separately.")),
    }
}

/// An ID token that this Environment signed. It may have expired (OpenID Connect Core 3.1.2.2).
fn read_id_token_hint(ctx: Ctx<'_>, token: &str) -> Result<IdTokenHint> {
    if let Some(jwt) = Jwt::split(token)
        && let Some(key) = ctx.tenant.key_of(&jwt, JwtType::Id)
        && key.signer(ctx.app)?.signed(&jwt)
        && let Some(hint) = jwt.claims()
    {
        return Ok(hint);
    }
    Err(Code::InvalidRequest.saying("The id_token_hint is not an ID token of this issuer."))
}
