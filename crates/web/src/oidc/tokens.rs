//! The endpoints that Clients call directly.

use auth_domain::{Code, Result};
use auth_service::oidc::token::Tokens;
use auth_service::oidc::{access, introspect, revoke, token};
use hyper::header::PRAGMA;

use crate::exchange::Exchange;
use crate::respond::{self, Headers, JSON, Response};

pub(super) async fn token(exchange: &Exchange<'_>) -> Result<Response> {
    let tokens = token::token(exchange.ctx()?, exchange.basic()?.as_ref(), &exchange.form()?).await?;
    Ok(respond::content(200, JSON, token_reply(&tokens)).with(PRAGMA, "no-cache"))
}

/// Tokens and scope names hold nothing that JSON escapes, which spares scanning kilobytes for it.
fn token_reply(Tokens { access_token, expires_in, scope, refresh_token, id_token }: &Tokens) -> String {
    let mut reply = String::with_capacity(access_token.len() + id_token.as_ref().map_or(0, String::len) + 256);
    reply.extend([r#"{"token_type":"Bearer","expires_in":"#, &expires_in.to_string()]);
    let members = [
        ("access_token", Some(access_token.as_str())),
        ("scope", Some(scope.as_str())),
        ("refresh_token", refresh_token.as_deref()),
        ("id_token", id_token.as_deref()),
    ];
    for (name, value) in members {
        reply.extend(value.into_iter().flat_map(|value| [",\"", name, "\":\"", value, "\""]));
    }
    reply + "}"
}

pub(super) async fn revoke(exchange: &Exchange<'_>) -> Result<Response> {
    revoke::revoke(exchange.ctx()?, exchange.basic()?.as_ref(), &exchange.form()?).await?;
    Ok(respond::empty(200))
}

pub(super) async fn introspect(exchange: &Exchange<'_>) -> Result<Response> {
    Ok(respond::content(
        200,
        JSON,
        introspect::introspect(exchange.ctx()?, exchange.basic()?.as_ref(), &exchange.form()?).await?,
    ))
}

pub(super) async fn user_info(exchange: &Exchange<'_>) -> Result<Response> {
    let form = (exchange.is_post() && exchange.has_form()).then(|| exchange.form()).transpose()?.unwrap_or_default();
    let token = match (exchange.bearer(), form.get("access_token")?) {
        (Some(_), Some(_)) => {
            return Err(Code::InvalidRequest.saying("Send the token in the header or in the body, not both."));
        }
        (header, body) => header.or(body),
    };
    Ok(respond::content(200, JSON, access::user_info(exchange.ctx()?, token).await?))
}
