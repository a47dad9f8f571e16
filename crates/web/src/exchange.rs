//! A request as a handler sees it.

use std::sync::Arc;

use auth_domain::form::{self, Form};
use auth_domain::input::Input;
use auth_domain::json::Json;
use auth_domain::{Code, Error, Result};
use auth_service::directory::Locator;
use auth_service::oidc::client_auth::Basic;
use auth_service::tenant::Tenant;
use auth_service::{App, Call, Ctx};
use data_encoding::BASE64;
use hyper::Method;
use hyper::header::{ACCEPT, AUTHORIZATION, AsHeaderName, CONTENT_TYPE};
use hyper::http::request::Parts;

use crate::front::Site;
use crate::respond::JSON;

const FORM: &str = "application/x-www-form-urlencoded";

pub(crate) struct Exchange<'a> {
    pub site: &'a Site,
    pub app: &'a App,
    pub call: &'a Call,
    pub head: &'a Parts,
    pub body: bytes::Bytes,
    pub locator: Locator,
    /// The path template.
    pub route: &'static str,
    pub parameters: Vec<(&'a str, &'a str)>,
    pub tenant: Option<Arc<Tenant>>,
}

pub(crate) fn header(head: &Parts, name: impl AsHeaderName) -> Option<&str> {
    head.headers.get(name)?.to_str().ok()
}

impl Exchange<'_> {
    pub fn ctx(&self) -> Result<Ctx<'_>> {
        let tenant = self.tenant.as_deref().ok_or_else(|| Error::not_found("issuer"))?;
        Ok(Ctx { app: self.app, call: self.call, tenant })
    }

    pub fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        header(self.head, name)
    }

    pub fn parameter(&self, name: &str) -> &str {
        self.parameters.iter().find(|(key, _)| *key == name).map_or("", |(_, value)| value)
    }

    pub fn is_post(&self) -> bool {
        self.head.method == Method::POST
    }

    pub fn wants_html(&self) -> bool {
        self.header(ACCEPT).is_some_and(|accept| accept.contains("text/html"))
    }

    fn credentials(&self, scheme: &str) -> Option<&str> {
        let (given, credentials) = self.header(AUTHORIZATION)?.split_once(' ')?;
        given.eq_ignore_ascii_case(scheme).then(|| credentials.trim())
    }

    pub fn bearer(&self) -> Option<&str> {
        self.credentials("bearer")
    }

    /// Both halves are form-encoded inside the base64 (RFC 6749 section 2.3.1).
    pub fn basic(&self) -> Result<Option<Basic>> {
        let Some(encoded) = self.credentials("basic") else { return Ok(None) };
        let decoded = BASE64.decode(encoded.as_bytes()).unwrap_or_default();
        let mut halves = decoded.splitn(2, |&byte| byte == b':').map(form::decode);
        match (halves.next().flatten(), halves.next().flatten()) {
            (Some(id), Some(secret)) => Ok(Some(Basic { id: id.into_owned(), secret: secret.into_owned() })),
            _ => Err(Code::InvalidClient.saying("The Basic credentials are not base64 of client_id:secret.")),
        }
    }

    fn has_media_type(&self, media_type: &str) -> bool {
        let given = self.header(CONTENT_TYPE).and_then(|value| value.split(';').next()).unwrap_or_default().trim();
        media_type.eq_ignore_ascii_case(given)
    }

    pub fn has_form(&self) -> bool {
        self.has_media_type(FORM)
    }

    pub fn query_text(&self) -> &str {
        self.head.uri.query().unwrap_or_default()
    }

    pub fn query(&self) -> Result<Form<'_>> {
        Form::parse(self.query_text().as_bytes())
    }

    /// The body of a POST, and otherwise the query.
    pub fn form(&self) -> Result<Form<'_>> {
        if !self.is_post() {
            self.query()
        } else if self.has_form() || self.body.is_empty() {
            Form::parse(&self.body)
        } else {
            Err(Code::InvalidRequest.saying(format!("The Content-Type must be {FORM}.")))
        }
    }

    pub fn json(&self) -> Result<Json> {
        if self.body.is_empty() {
            return match self.head.method {
                Method::DELETE => Ok(Json::Object(Vec::new())),
                _ => Err(Code::InvalidRequest.saying("The body is empty. Send a JSON object, if only {}.")),
            };
        }
        if !self.has_media_type(JSON) {
            return Err(Code::UnsupportedMediaType.saying("The Content-Type must be application/json."));
        }
        Json::parse(&self.body)
    }

    /// The checked query of a read, or the checked body of a write.
    pub fn input<I: Input>(&self) -> Result<I::Value> {
        let json = if self.head.method.is_safe() { self.query()?.to_json()? } else { self.json()? };
        Ok(I::read(&json)?)
    }
}
