//! CORS. No answer allows credentials: these endpoints take tokens, never cookies.

use auth_domain::Result;
use hyper::Method;
use hyper::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_MAX_AGE, HeaderValue, ORIGIN, VARY,
};

use crate::exchange::Exchange;
use crate::respond::{self, Headers, Response};
use crate::routes::Surface;

pub(crate) fn is_preflight(exchange: &Exchange<'_>, surface: Surface) -> bool {
    exchange.head.method == Method::OPTIONS
        && matches!(surface, Surface::Metadata | Surface::Token | Surface::UserInfo | Surface::PublicApi)
}

pub(crate) fn preflight(methods: String) -> Result<Response> {
    respond::empty(204)
        .with(ACCESS_CONTROL_ALLOW_HEADERS, "Authorization, Content-Type, *")
        .with(ACCESS_CONTROL_MAX_AGE, "600")
        .with_text(ACCESS_CONTROL_ALLOW_METHODS, methods)
}

pub(crate) async fn apply(exchange: &Exchange<'_>, surface: Surface, response: &mut Response) {
    let allowed = match (surface, exchange.head.headers.get(ORIGIN)) {
        (Surface::Metadata, _) => HeaderValue::from_static("*"),
        (Surface::Token | Surface::UserInfo | Surface::PublicApi, Some(origin)) => {
            response.headers_mut().append(VARY, HeaderValue::from_static("Origin"));
            // A fault tells nothing, and storage may be unable to say whose origin this is.
            if !response.status().is_server_error() && !is_listed(exchange, surface, origin).await {
                return;
            }
            origin.clone()
        }
        _ => return,
    };
    let headers = response.headers_mut();
    headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, allowed);
    headers.insert(
        ACCESS_CONTROL_EXPOSE_HEADERS,
        HeaderValue::from_static("X-Request-Id, Retry-After, WWW-Authenticate, Location"),
    );
}

async fn is_listed(exchange: &Exchange<'_>, surface: Surface, origin: &HeaderValue) -> bool {
    let (Some(tenant), Ok(origin)) = (&exchange.tenant, origin.to_str()) else { return false };
    let client = exchange.call.notes().client;
    let listed = exchange.app.allows_origin(tenant.id(), client, origin, surface == Surface::PublicApi).await;
    // With storage down a preflight still passes, so that the page can read the 503 that follows.
    listed.unwrap_or(exchange.head.method == Method::OPTIONS)
}
