//! Each surface's form of an error. Handlers return errors; only this file renders them.

use auth_domain::id::RequestId;
use auth_domain::issuer::PublicUrl;
use auth_domain::problem::Problem;
use auth_domain::{Code, Error, Result, TextEnum};
use auth_service::oidc::errors as oauth;
use hyper::header::{AUTHORIZATION, HeaderName, WWW_AUTHENTICATE};
use serde_json::json;

use crate::exchange::Exchange;
use crate::pages;
use crate::respond::{self, Headers, PROBLEM_JSON, Response};
use crate::routes::Surface;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Problem,
    OAuth,
    Page,
}

fn shape(exchange: &Exchange<'_>, surface: Surface, error: &Error) -> Shape {
    match surface {
        Surface::Page | Surface::Logout | Surface::Console | Surface::Dev => Shape::Page,
        Surface::Authorize if exchange.wants_html() && (error.limit.is_some() || error.is_fault()) => Shape::Page,
        Surface::Reference if exchange.wants_html() => Shape::Page,
        Surface::Authorize | Surface::Token | Surface::UserInfo if error.limit.is_none() => Shape::OAuth,
        _ => Shape::Problem,
    }
}

/// The code as the caller sees it.
pub(crate) fn public_code(exchange: &Exchange<'_>, surface: Surface, error: &Error) -> &'static str {
    match shape(exchange, surface, error) {
        Shape::Problem => Problem::code_for(error).as_str(),
        Shape::OAuth => oauth::code(error),
        Shape::Page => error.code.as_str(),
    }
}

pub(crate) fn render(exchange: &Exchange<'_>, surface: Surface, error: &Error) -> Response {
    exchange.call.note_failure(error);
    let rendered = match shape(exchange, surface, error) {
        Shape::Problem => Ok(problem(error, exchange.call.id, &exchange.app.config.public_url)),
        Shape::OAuth => oauth_error(exchange, surface, error),
        Shape::Page => {
            pages::message::failure(&pages::Page::of(exchange, exchange.call.locale), error, exchange.call.id, None)
        }
    };
    rendered.unwrap_or_else(|fault| problem(&fault, exchange.call.id, &exchange.app.config.public_url))
}

pub(crate) fn problem(error: &Error, request_id: RequestId, public_url: &PublicUrl) -> Response {
    let problem = Problem::new(error, request_id, public_url);
    let response = respond::content(problem.status, PROBLEM_JSON, serde_json::to_vec(&problem).unwrap_or_default());
    if problem.status == 401 { response.with(WWW_AUTHENTICATE, "Bearer") } else { response }
}

fn oauth_error(exchange: &Exchange<'_>, surface: Surface, error: &Error) -> Result<Response> {
    let code = oauth::code(error);
    let status = if error.code == Code::InvalidClient { 401 } else { error.code.status() };
    let response = match oauth::description(error) {
        None => respond::json(status, &json!({ "error": code }))?,
        // The authorization endpoint's body is fixed to the letter.
        Some(description) if surface == Surface::Authorize => respond::json(status, &json!({ "error": code }))?
            .with_text(HeaderName::from_static("x-error-description"), description)?,
        Some(description) => respond::json(status, &json!({ "error": code, "error_description": description }))?,
    };
    match error.code {
        Code::InvalidClient if exchange.head.headers.contains_key(AUTHORIZATION) => {
            Ok(response.with(WWW_AUTHENTICATE, r#"Basic realm="oauth2""#))
        }
        // RFC 6750 section 3.1: a request without a token is told no error.
        Code::Unauthorized => Ok(response.with(WWW_AUTHENTICATE, r#"Bearer realm="oauth2""#)),
        Code::InvalidToken | Code::InsufficientScope => {
            response.with_text(WWW_AUTHENTICATE, format!(r#"Bearer error="{code}""#))
        }
        _ => Ok(response),
    }
}
