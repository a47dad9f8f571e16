//! Styles and scripts, inside the binary. Their URLs hold a hash, so they are cached for good.

use std::sync::LazyLock;

use auth_domain::crypto::sha256;
use auth_domain::entity::environment::text_color_on;
use auth_domain::{Error, Result};
use data_encoding::HEXLOWER;

use crate::exchange::Exchange;
use crate::respond::{self, Headers, Response};
use crate::routes::{Route, Surface};

const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const FOR_GOOD: &str = "public, max-age=31536000, immutable";

macro_rules! assets {
    ($($name:literal => $media_type:expr,)+) => {
        &[$(($name, $media_type, include_str!(concat!("../assets/", $name))),)+]
    };
}

const ASSETS: &[(&str, &str, &str)] = assets! {
    "pages.css" => CSS,
    "reference.css" => CSS,
    "console.css" => CSS,
    "console.js" => SCRIPT,
    "pages.js" => SCRIPT,
    "form-post.js" => SCRIPT,
    "inbox.js" => SCRIPT,
    "icon.svg" => "image/svg+xml",
};

static VERSION: LazyLock<String> = LazyLock::new(|| {
    let all: String = ASSETS.iter().map(|(_, _, content)| *content).collect();
    HEXLOWER.encode(&sha256(all.as_bytes())[..6])
});

pub(crate) fn url(name: &str) -> String {
    format!("/assets/{}/{name}", *VERSION)
}

/// A stylesheet with one brand colour, since the CSP allows no inline style.
pub(crate) fn theme_url(color: &str) -> String {
    format!("/assets/theme/{}.css", color.trim_start_matches('#'))
}

pub(crate) fn routes() -> Vec<Route> {
    vec![
        Route::get("/assets/{version}/{name}", Surface::Utility, handler!(asset)),
        Route::get("/assets/theme/{name}", Surface::Utility, handler!(theme)),
    ]
}

async fn asset(exchange: &Exchange<'_>) -> Result<Response> {
    let found = ASSETS.iter().find(|(name, ..)| *name == exchange.parameter("name"));
    let &(_, media_type, content) = found.ok_or_else(|| Error::not_found("asset"))?;
    let response = respond::content(200, media_type, content);
    // During an upgrade a page from another node may ask; it gets ours, but must not keep it.
    Ok(if exchange.parameter("version") == *VERSION { response.cached(FOR_GOOD) } else { response })
}

async fn theme(exchange: &Exchange<'_>) -> Result<Response> {
    let color = format!("#{}", exchange.parameter("name").trim_end_matches(".css"));
    let text = text_color_on(&color).ok_or_else(|| Error::not_found("asset"))?;
    Ok(respond::content(200, CSS, format!(":root{{--brand:{color};--on-brand:{text}}}\n")).cached(FOR_GOOD))
}
