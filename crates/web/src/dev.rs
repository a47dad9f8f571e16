//! The inbox and the demo app of `auth-platform dev`.

use std::sync::Arc;

use askama::Template;
use auth_domain::crypto::jose::Jwt;
use auth_domain::crypto::random_bytes;
use auth_domain::form::Form;
use auth_domain::locale::Locale;
use auth_domain::{Error, Result, pkce, uri};
use auth_service::Ctx;
use auth_service::dev::{DEMO_CALLBACK_PATH, DEMO_PATH, Setup};
use auth_service::mail::inbox::{CaughtMail, Inbox};
use auth_service::oidc::token;
use auth_service::tenant::Tenant;
use cookie::Cookie;
use data_encoding::BASE64URL_NOPAD;
use hyper::header::{COOKIE, HOST, SET_COOKIE};
use serde_json::{Map, Value, json};

use crate::exchange::Exchange;
use crate::pages::{Page, Visit};
use crate::respond::{self, Headers, Response};
use crate::routes::{Route, Surface};
use auth_service::directory::Locator;

const VERIFIER_COOKIE: &str = "demo_verifier";
const ID_TOKEN_COOKIE: &str = "demo_id_token";

pub struct Dev {
    pub setup: Setup,
    pub inbox: Arc<Inbox>,
}

pub(crate) fn routes() -> Vec<Route> {
    vec![
        Route::get("/dev/inbox", Surface::Dev, handler!(inbox)),
        Route::get("/dev/settings.json", Surface::Dev, handler!(settings)),
        Route::get("/dev/console", Surface::Dev, handler!(console)),
        Route::get(DEMO_PATH, Surface::Dev, handler!(demo)),
        Route::get("/dev/demo/login", Surface::Dev, handler!(login)),
        Route::get(DEMO_CALLBACK_PATH, Surface::Dev, handler!(callback)),
        Route::get("/dev/demo/logout", Surface::Dev, handler!(logout)),
    ]
}

/// A site that points its own name at 127.0.0.1 could otherwise read the inbox and the key.
fn dev<'a>(exchange: &Exchange<'a>) -> Result<&'a Dev> {
    let host = exchange.header(HOST).and_then(|host| url::Url::parse(&format!("http://{host}")).ok());
    exchange
        .site
        .settings
        .dev
        .as_ref()
        .filter(|_| host.is_some_and(|url| uri::is_loopback(&url)))
        .ok_or_else(|| Error::not_found("page"))
}

async fn demo_client(exchange: &Exchange<'_>) -> Result<(Arc<Tenant>, String)> {
    let setup = &dev(exchange)?.setup;
    let tenant = exchange.app.locate(&setup.locator(exchange.app).await?).await?;
    tenant.zip(setup.client_id.map(|id| id.to_string())).ok_or_else(|| Error::not_found("demo Environment"))
}

fn own_url(exchange: &Exchange<'_>, path: &str) -> String {
    format!("{}{path}", exchange.app.config.public_url)
}

fn cookie(exchange: &Exchange<'_>, name: &str) -> Option<String> {
    Cookie::split_parse(exchange.header(COOKIE)?)
        .flatten()
        .find(|cookie| cookie.name() == name)
        .map(|cookie| cookie.value().to_owned())
}

fn with_cookie(response: Response, name: &str, value: &str) -> Result<Response> {
    let max_age = if value.is_empty() { 0 } else { 3600 };
    response
        .with_text(SET_COOKIE, format!("{name}={value}; HttpOnly; SameSite=Lax; Path={DEMO_PATH}; Max-Age={max_age}"))
}

#[derive(Template)]
#[template(path = "dev_inbox.html")]
struct InboxPage<'a> {
    page: &'a Page<'a>,
    mails: Vec<CaughtMail>,
}

async fn inbox(exchange: &Exchange<'_>) -> Result<Response> {
    let page = Page::of(exchange, Locale::English);
    page.respond(200, &InboxPage { page: &page, mails: dev(exchange)?.inbox.newest_first() })
}

async fn console(exchange: &Exchange<'_>) -> Result<Response> {
    dev(exchange)?;
    let tenant = exchange.app.locate(&Locator::Console).await?.ok_or_else(|| Error::not_found("console"))?;
    let mut visit = Visit::to(exchange, Ctx { app: exchange.app, call: exchange.call, tenant: &tenant });
    auth_service::dev::enter_console(visit.ctx, &mut visit.browser).await?;
    let response = visit.redirect("/", [])?;
    visit.end(response)
}

/// Lets the examples register their own Clients.
async fn settings(exchange: &Exchange<'_>) -> Result<Response> {
    let (tenant, _) = demo_client(exchange).await?;
    respond::json(
        200,
        &json!({ "issuer": tenant.issuer.url, "environment_id": tenant.id(), "api_key": dev(exchange)?.setup.api_key }),
    )
}

#[derive(Template)]
#[template(path = "dev_demo.html")]
struct DemoPage<'a> {
    page: &'a Page<'a>,
    claims: Option<Vec<(String, String)>>,
    account_url: String,
    error: Option<String>,
}

async fn show_demo(exchange: &Exchange<'_>, error: Option<String>) -> Result<Response> {
    let (tenant, _) = demo_client(exchange).await?;
    let claims = cookie(exchange, ID_TOKEN_COOKIE).and_then(|token| Jwt::split(&token)?.claims::<Map<String, Value>>());
    let as_text =
        |(name, value): (String, Value)| (name, value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    let page = Page::of(exchange, Locale::English);
    let claims = claims.map(|claims| claims.into_iter().map(as_text).collect());
    page.respond(200, &DemoPage { page: &page, claims, account_url: format!("{}/account", tenant.issuer.url), error })
}

async fn demo(exchange: &Exchange<'_>) -> Result<Response> {
    show_demo(exchange, None).await
}

async fn login(exchange: &Exchange<'_>) -> Result<Response> {
    let (tenant, client_id) = demo_client(exchange).await?;
    let verifier = BASE64URL_NOPAD.encode(&random_bytes::<32>());
    let parameters = [
        ("client_id", client_id.as_str()),
        ("redirect_uri", &own_url(exchange, DEMO_CALLBACK_PATH)),
        ("response_type", "code"),
        ("scope", "openid email profile"),
        ("code_challenge", &pkce::challenge_for(&verifier)),
        ("code_challenge_method", "S256"),
    ];
    with_cookie(
        respond::redirect(uri::with_query(&format!("{}/oauth2/authorize", tenant.issuer.url), parameters))?,
        VERIFIER_COOKIE,
        &verifier,
    )
}

async fn callback(exchange: &Exchange<'_>) -> Result<Response> {
    let (tenant, client_id) = demo_client(exchange).await?;
    let query = exchange.query()?;
    let parameters = [
        ("grant_type", "authorization_code"),
        ("client_id", &client_id),
        ("code", query.field("code")),
        ("redirect_uri", &own_url(exchange, DEMO_CALLBACK_PATH)),
        ("code_verifier", &cookie(exchange, VERIFIER_COOKIE).unwrap_or_default()),
    ];
    let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(parameters).finish();
    let ctx = Ctx { app: exchange.app, call: exchange.call, tenant: &tenant };
    match token::token(ctx, None, &Form::parse(body.as_bytes())?).await {
        Ok(tokens) => with_cookie(
            respond::redirect(own_url(exchange, DEMO_PATH))?,
            ID_TOKEN_COOKIE,
            &tokens.id_token.unwrap_or_default(),
        ),
        Err(error) => {
            show_demo(exchange, Some(format!("The sign-in failed: {}", query.get("error")?.unwrap_or(&error.reason))))
                .await
        }
    }
}

async fn logout(exchange: &Exchange<'_>) -> Result<Response> {
    let (tenant, client_id) = demo_client(exchange).await?;
    let parameters = [
        ("client_id", client_id.as_str()),
        ("id_token_hint", &cookie(exchange, ID_TOKEN_COOKIE).unwrap_or_default()),
        ("post_logout_redirect_uri", &own_url(exchange, DEMO_PATH)),
    ];
    with_cookie(
        respond::redirect(uri::with_query(&format!("{}/oauth2/logout", tenant.issuer.url), parameters))?,
        ID_TOKEN_COOKIE,
        "",
    )
}
