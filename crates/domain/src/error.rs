//! One error type for every layer: a public code and detail, and a private reason.

use std::borrow::Cow;
use std::fmt;

use crate::rate_limit::Rule;

pub type Result<T, E = Error> = std::result::Result<T, E>;
type Text = Cow<'static, str>;

crate::text_enum! {
    /// The stable key that programs branch on.
    pub enum Code {
        InvalidRequest = "invalid_request",
        InvalidClient = "invalid_client",
        InvalidCode = "invalid_code",
        InvalidChallenge = "invalid_challenge",
        InvalidCredential = "invalid_credential",
        Unauthorized = "unauthorized",
        Forbidden = "forbidden",
        ReauthenticationRequired = "reauthentication_required",
        NotFound = "not_found",
        MethodNotAllowed = "method_not_allowed",
        IdempotencyKeyConflict = "idempotency_key_conflict",
        AlreadyExists = "already_exists",
        PayloadTooLarge = "payload_too_large",
        UnsupportedMediaType = "unsupported_media_type",
        RateLimited = "rate_limited",
        InternalError = "internal_error",
        ServiceUnavailable = "service_unavailable",
        InvalidGrant = "invalid_grant",
        UnauthorizedClient = "unauthorized_client",
        UnsupportedGrantType = "unsupported_grant_type",
        UnsupportedResponseType = "unsupported_response_type",
        InvalidScope = "invalid_scope",
        InvalidTarget = "invalid_target",
        InvalidToken = "invalid_token",
        InsufficientScope = "insufficient_scope",
        AccessDenied = "access_denied",
        LoginRequired = "login_required",
        RequestNotSupported = "request_not_supported",
        RequestUriNotSupported = "request_uri_not_supported",
        UnknownClient = "unknown_client",
        InvalidRedirectUri = "invalid_redirect_uri",
        LoginExpired = "login_expired",
    }
}

impl Code {
    pub fn status(self) -> u16 {
        match self {
            Self::Unauthorized | Self::InvalidToken => 401,
            Self::Forbidden | Self::ReauthenticationRequired | Self::InsufficientScope | Self::AccessDenied => 403,
            Self::NotFound => 404,
            Self::MethodNotAllowed => 405,
            Self::IdempotencyKeyConflict | Self::AlreadyExists => 409,
            Self::PayloadTooLarge => 413,
            Self::UnsupportedMediaType => 415,
            Self::RateLimited => 429,
            Self::InternalError => 500,
            Self::ServiceUnavailable => 503,
            _ => 400,
        }
    }

    /// An error whose cause the caller is told.
    pub fn saying(self, detail: impl Into<Text>) -> Error {
        let detail = detail.into();
        self.because(detail.clone()).with_detail(detail)
    }

    /// An error whose cause goes only to the log and the look-up by request id.
    pub fn because(self, reason: impl Into<Text>) -> Error {
        Error(Box::new(Failure { code: self, reason: reason.into(), detail: None, fields: Vec::new(), limit: None }))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
pub struct FieldError {
    /// A JSON Pointer into the request's body.
    pub pointer: String,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Exceeded {
    pub rule: Rule,
    pub retry_after: u32,
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub code: Code,
    pub reason: Text,
    pub detail: Option<Text>,
    pub fields: Vec<FieldError>,
    pub limit: Option<Exceeded>,
}

#[derive(Debug, Clone)]
pub struct Error(Box<Failure>);

impl Error {
    pub fn internal(cause: impl fmt::Display) -> Self {
        Code::InternalError.because(cause.to_string())
    }

    pub fn unavailable(cause: impl fmt::Display) -> Self {
        Code::ServiceUnavailable.because(cause.to_string())
    }

    pub fn not_found(what: &str) -> Self {
        Code::NotFound.saying(format!("There is no such {what}."))
    }

    pub fn invalid_fields(fields: Vec<FieldError>) -> Self {
        let summary: Vec<String> = fields
            .iter()
            .take(3)
            .map(|field| {
                let name = if field.pointer.is_empty() { "The body" } else { &field.pointer };
                format!("{name:.100} {}", field.detail)
            })
            .collect();
        let mut error = Code::InvalidRequest.saying(summary.join("; "));
        error.0.fields = fields;
        error
    }

    pub fn invalid_field(pointer: impl Into<String>, detail: impl Into<String>) -> Self {
        Self::invalid_fields(vec![FieldError { pointer: pointer.into(), detail: detail.into() }])
    }

    pub fn with_detail(mut self, detail: impl Into<Text>) -> Self {
        self.0.detail = Some(detail.into());
        self
    }

    /// The same cause under the code that another surface uses for it. A fault stays a fault.
    pub fn recoded(mut self, code: Code) -> Self {
        if !self.is_fault() && self.limit.is_none() {
            self.0.code = code;
        }
        self
    }

    /// A fault is ours and rolls everything back; a refusal is an answer, and may commit.
    pub fn is_fault(&self) -> bool {
        self.code.status() >= 500
    }
}

impl From<Exceeded> for Error {
    fn from(exceeded: Exceeded) -> Self {
        let mut error = Code::RateLimited.saying(format!("The rate limit {} was exceeded.", exceeded.rule));
        error.0.limit = Some(exceeded);
        error
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        // Serde's message can quote the value, which may be a secret.
        Self::internal(format!("stored JSON is not as expected at column {}", error.column()))
    }
}

impl std::ops::Deref for Error {
    type Target = Failure;

    fn deref(&self) -> &Failure {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

impl std::error::Error for Error {}
