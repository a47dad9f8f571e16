use auth_domain::{Error, Result};
use auth_service::Ctx;
use auth_service::directory::Locator;
use auth_service::oidc::discovery;

use crate::exchange::Exchange;
use crate::respond::{self, Headers, JSON, Response};

/// Short, since a revoked key stays trusted for as long as a cache holds it.
const BRIEFLY: &str = "public, max-age=300";

pub(super) async fn discovery(exchange: &Exchange<'_>) -> Result<Response> {
    Ok(respond::content(200, JSON, discovery::metadata(exchange.ctx()?.tenant).to_owned()).cached(BRIEFLY))
}

pub(super) async fn key_set(exchange: &Exchange<'_>) -> Result<Response> {
    Ok(respond::content(200, JSON, discovery::key_set(exchange.ctx()?)).cached(BRIEFLY))
}

/// These files speak for a whole host, so an Environment writes them only on its own domain.
pub(super) async fn association(exchange: &Exchange<'_>) -> Result<Response> {
    let name = exchange.route.trim_start_matches("/.well-known/");
    let document = if matches!(exchange.locator, Locator::Domain(_)) {
        let tenant = &*exchange.app.locate(&exchange.locator).await?.ok_or_else(|| Error::not_found("issuer"))?;
        match name {
            "webauthn" => discovery::related_origins(Ctx { app: exchange.app, call: exchange.call, tenant }).await?,
            "assetlinks.json" => discovery::android_association(tenant),
            _ => discovery::apple_association(tenant),
        }
        .to_string()
    } else {
        exchange.site.settings.association_files.get(name).cloned().ok_or_else(|| Error::not_found("file"))?
    };
    Ok(respond::content(200, JSON, document).cached(BRIEFLY))
}
