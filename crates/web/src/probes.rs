use auth_domain::Result;

use crate::exchange::Exchange;
use crate::respond::{self, JSON, Response};
use crate::routes::{Route, Surface};

pub(crate) fn routes() -> Vec<Route> {
    vec![
        Route::get("/healthz", Surface::Utility, handler!(alive)),
        Route::get("/readyz", Surface::Utility, handler!(ready)),
    ]
}

async fn alive(_: &Exchange<'_>) -> Result<Response> {
    Ok(respond::content(200, JSON, r#"{"status":"ok"}"#))
}

async fn ready(exchange: &Exchange<'_>) -> Result<Response> {
    exchange.app.check_ready().await?;
    alive(exchange).await
}
