//! Problem Details (RFC 9457), and what each of their codes means.

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::FieldError;
use crate::id::RequestId;
use crate::issuer::PublicUrl;
use crate::{Code, Error, TextEnum};

/// An error of the Management API or the Public Authentication API.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Problem<'a> {
    /// A page about this error.
    #[serde(rename = "type")]
    pub page: String,
    /// The status's reason phrase.
    pub title: &'static str,
    pub status: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<&'a str>,
    /// The stable key to branch on.
    #[schemars(schema_with = "code_schema")]
    pub code: Code,
    pub request_id: RequestId,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub errors: &'a [FieldError],
    /// The same number as the Retry-After header of a 429.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_seconds: Option<u32>,
}

fn code_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let codes: Vec<Code> = Code::ALL.iter().copied().filter(|&code| explain(code).is_some()).collect();
    schemars::json_schema!({ "type": "string", "enum": codes })
}

impl<'a> Problem<'a> {
    /// The nearest of these APIs' codes, for an error that a use case shares with OAuth.
    pub fn code_for(error: &Error) -> Code {
        match error.code {
            Code::InvalidToken => Code::Unauthorized,
            Code::AccessDenied | Code::InsufficientScope => Code::Forbidden,
            Code::UnknownClient | Code::UnauthorizedClient => Code::InvalidClient,
            Code::LoginExpired => Code::InvalidChallenge,
            code if explain(code).is_some() => code,
            _ => Code::InvalidRequest,
        }
    }

    pub fn new(error: &'a Error, request_id: RequestId, public_url: &PublicUrl) -> Self {
        let code = Self::code_for(error);
        Self {
            page: format!("{public_url}{}", page_path(code)),
            title: reason_phrase(code.status()),
            status: code.status(),
            detail: error.detail.as_deref(),
            code,
            request_id,
            errors: &error.fields,
            retry_after_seconds: error.limit.map(|limit| limit.retry_after),
        }
    }
}

pub fn page_path(code: Code) -> String {
    format!("/errors/{}", code.as_str().replace('_', "-"))
}

pub fn reason_phrase(status: u16) -> &'static str {
    match status {
        400 => "Bad Request",
        401 => "Unauthorized",
        403 => "Forbidden",
        404 => "Not Found",
        405 => "Method Not Allowed",
        409 => "Conflict",
        413 => "Payload Too Large",
        415 => "Unsupported Media Type",
        429 => "Too Many Requests",
        503 => "Service Unavailable",
        _ => "Internal Server Error",
    }
}

/// What a Problem Details code means and what to do about it; `None` for codes of other surfaces.
pub fn explain(code: Code) -> Option<(&'static str, &'static str)> {
    Some(match code {
        Code::InvalidRequest => (
            "The request is malformed, or some of its fields are invalid.",
            "Correct the fields that `errors` lists. The corrected request needs a new Idempotency-Key.",
        ),
        Code::InvalidClient => (
            "The Client is unknown, disabled or without `direct_auth`, or its secret is missing or wrong.",
            "Check the client_id, the issuer and the Client's settings. A confidential Client sends its secret with HTTP Basic.",
        ),
        Code::InvalidCode => (
            "The email code is not the right one.",
            "Let the person type it again. Wrong codes count towards the challenge's limit.",
        ),
        Code::InvalidChallenge => ("The challenge is unknown, has expired or was used.", "Start the sign-in again."),
        Code::InvalidCredential => (
            "The passkey was not accepted.",
            "Start again, or offer an email code. The look-up by request id has the precise reason.",
        ),
        Code::Unauthorized => (
            "The API key or access token is missing, wrong, expired or revoked.",
            "Send a live one as `Authorization: Bearer`.",
        ),
        Code::Forbidden => (
            "The caller is known, but may not do this.",
            "Use a key or token with the scope and reach that `detail` names.",
        ),
        Code::ReauthenticationRequired => (
            "This change needs a sign-in within the last 10 minutes.",
            "Have the person sign in again, and send the new access token. A refresh is not enough.",
        ),
        Code::NotFound => (
            "There is no such path or object, or it is out of the caller's reach.",
            "Check the path, the ids and the Environment that the key is confined to.",
        ),
        Code::MethodNotAllowed => ("The path does not take this method.", "Use a method that the Allow header lists."),
        Code::IdempotencyKeyConflict => (
            "The Idempotency-Key was used on this route for a different request.",
            "Use a new key for each new request, and repeat a key only with the same method, path, query and body.",
        ),
        Code::AlreadyExists => (
            "Something that must be unique, such as an address, is taken.",
            "Fetch the object that exists, or choose another value.",
        ),
        Code::PayloadTooLarge => ("The body is larger than 1 MiB.", "Send less, or split a batch."),
        Code::UnsupportedMediaType => ("The body is not declared as JSON.", "Send `Content-Type: application/json`."),
        Code::RateLimited => (
            "A rate limit was exceeded. The request had no effect and used no allowance.",
            "Wait for the seconds in Retry-After and send it again. At 0 the challenge is dead: start a new one.",
        ),
        Code::InternalError => (
            "The server met a fault of its own.",
            "Retry with backoff, under the same Idempotency-Key. The operator can find the request id in the log.",
        ),
        Code::ServiceUnavailable => (
            "Storage is down, or the server is overloaded.",
            "Retry after the seconds in Retry-After, under the same Idempotency-Key.",
        ),
        _ => return None,
    })
}
