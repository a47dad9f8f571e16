//! Mail addresses, in the one form that is stored, counted and written to.

use std::fmt;

use email_address::{EmailAddress, Options};
use serde_json::{Value, json};

use crate::input::{self, Input, Read};
use crate::json::Json;

const MAX_LENGTH: usize = 254;

#[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Email(String);

impl Email {
    /// Quoted and non-ASCII forms are refused: they would give one mailbox many spellings, each
    /// with its own account and its own allowance of guesses.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim();
        if text.len() > MAX_LENGTH {
            return Err("must have at most 254 characters");
        }
        if !text.is_ascii() {
            return Err("must be an email address in ASCII characters (an international domain in its xn-- form)");
        }
        let options = Options::default().without_display_text().without_domain_literal().with_required_tld();
        let valid = !text.contains('"')
            && EmailAddress::parse_with_options(text, options)
                .is_ok_and(|address| crate::uri::is_host_name(address.domain()));
        if valid {
            Ok(Self(text.to_ascii_lowercase()))
        } else {
            Err("must be an email address, such as name@example.com")
        }
    }

    pub fn from_stored(text: String) -> Self {
        Self(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn domain(&self) -> &str {
        self.0.rsplit('@').next().unwrap_or_default()
    }
}

impl fmt::Display for Email {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Input for Email {
    type Value = Self;

    fn read(json: &Json) -> Read<Self> {
        Ok(Self::parse(input::string(json)?)?)
    }

    fn schema() -> Value {
        json!({ "type": "string", "format": "email", "maxLength": MAX_LENGTH })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_trimmed_and_put_in_lower_case() {
        assert_eq!(Email::parse("\u{3000} O'Neil+Tag@Example.CO.jp\r\n").unwrap().as_str(), "o'neil+tag@example.co.jp");
    }

    #[test]
    fn other_spellings_and_header_tricks_are_refused() {
        for text in [
            "",
            "a",
            "a@b",
            "Bob <a@example.com>",
            "\"a\"@example.com",
            "a@example.com.",
            "a@[127.0.0.1]",
            "a@example.com\r\nBcc: b@example.com",
            "a@example.com,b@example.com",
            "\u{212A}@example.com",
            "a\0@example.com",
            "a@exa/mple.com",
        ] {
            assert!(Email::parse(text).is_err(), "{text:?}");
        }
    }
}
