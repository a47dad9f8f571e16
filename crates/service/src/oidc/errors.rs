//! Errors in OAuth's words (RFC 6749 sections 4.1.2.1 and 5.2).

use auth_domain::{Code, Error, TextEnum};

pub fn code(error: &Error) -> &'static str {
    match error.code {
        Code::InternalError => "server_error",
        Code::ServiceUnavailable => "temporarily_unavailable",
        Code::Unauthorized => Code::InvalidToken.as_str(),
        Code::NotFound | Code::MethodNotAllowed | Code::PayloadTooLarge | Code::UnsupportedMediaType => {
            Code::InvalidRequest.as_str()
        }
        code => code.as_str(),
    }
}

/// The public detail, in the characters that `error_description` allows.
pub fn description(error: &Error) -> Option<String> {
    let allowed = |c: char| (c == ' ' || c.is_ascii_graphic()) && c != '"' && c != '\\';
    error.detail.as_ref().map(|detail| detail.chars().map(|c| if allowed(c) { c } else { '?' }).collect())
}
