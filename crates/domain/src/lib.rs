//! Identifiers, entities and protocol rules. Nothing here does I/O.

pub mod claims;
pub mod client_address;
pub mod crypto;
pub mod email;
pub mod entity;
pub mod error;
pub mod form;
pub mod id;
pub mod input;
pub mod issuer;
pub mod json;
pub mod locale;
pub mod otp;
pub mod outbound;
pub mod pkce;
pub mod problem;
pub mod rate_limit;
pub mod scope;
mod text_enum;
pub mod time;
pub mod uri;

pub use error::{Code, Error, Result};
pub use text_enum::TextEnum;

#[cfg(test)]
fn seeded_cases() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(9457),
        failure_persistence: None,
        ..Default::default()
    }
}
