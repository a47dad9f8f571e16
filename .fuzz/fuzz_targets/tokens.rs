//! No text that we did not issue reads as a token, and none breaks a parser.
#![no_main]

use std::sync::LazyLock;

use auth_domain::claims::AccessClaims;
use auth_domain::crypto::jose::{Algorithm, Jwt, Signer, generate_private_key};
use auth_domain::crypto::keyring::{DataKeys, Keyring};
use auth_domain::crypto::secret;
use auth_domain::crypto::token::TokenKind;
use auth_domain::form::Form;
use auth_domain::id::{EnvironmentId, GrantId, Id};

static KEYRING: LazyLock<Keyring> = LazyLock::new(|| Keyring::new(&DataKeys::generate()));
static SIGNER: LazyLock<Signer> =
    LazyLock::new(|| Signer::new(Algorithm::Es256, &generate_private_key(Algorithm::Es256).unwrap()).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let environment = EnvironmentId::from_bytes([1; 16]);
    assert!(KEYRING.read_token::<GrantId>(TokenKind::Refresh, environment, &format!("art_{text}")).is_none());
    if let Some(id) = GrantId::parse(&format!("grant_{text}")) {
        assert_eq!(id.to_string(), format!("grant_{text}"));
    }
    if let Some(jwt) = Jwt::split(text) {
        assert!(!SIGNER.signed(&jwt));
        drop(jwt.claims::<AccessClaims<'_>>());
    }
    assert!(secret::api_key_id(text).is_none() || text.starts_with("apk_"));
    drop(Form::parse(text.as_bytes()).and_then(|form| form.to_json()));
});
