//! Building responses.

use auth_domain::{Error, Result};
use bytes::Bytes;
use hyper::StatusCode;
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderName, HeaderValue, LOCATION};
use serde::Serialize;

pub type Response = hyper::Response<Bytes>;

pub(crate) const JSON: &str = "application/json";
pub(crate) const PROBLEM_JSON: &str = "application/problem+json";

pub(crate) trait Headers: Sized {
    fn with(self, name: HeaderName, value: &'static str) -> Self;

    /// Fails for text that a header cannot hold.
    fn with_text(self, name: HeaderName, value: impl Into<String>) -> Result<Self>;

    fn cached(self, policy: &'static str) -> Self {
        self.with(CACHE_CONTROL, policy)
    }
}

impl Headers for Response {
    fn with(mut self, name: HeaderName, value: &'static str) -> Self {
        self.headers_mut().append(name, HeaderValue::from_static(value));
        self
    }

    fn with_text(mut self, name: HeaderName, value: impl Into<String>) -> Result<Self> {
        self.headers_mut().append(name, HeaderValue::try_from(value.into()).map_err(Error::internal)?);
        Ok(self)
    }
}

pub(crate) fn empty(status: u16) -> Response {
    let mut response = Response::default();
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    response.headers_mut().reserve(8);
    response
}

pub(crate) fn content(status: u16, media_type: &'static str, body: impl Into<Bytes>) -> Response {
    empty(status).map(|_| body.into()).with(CONTENT_TYPE, media_type)
}

pub(crate) fn json(status: u16, value: &impl Serialize) -> Result<Response> {
    Ok(content(status, JSON, serde_json::to_vec(value)?))
}

/// 303, so that a form's fields are never sent on (RFC 9700 section 4.12).
pub(crate) fn redirect(location: impl Into<String>) -> Result<Response> {
    empty(303).with_text(LOCATION, location)
}
