//! Apple's client secret, which is a short-lived JWT signed with the team's key.

use auth_domain::crypto::jose::{Algorithm, Signer};
use auth_domain::entity::provider::Provider;
use auth_domain::time::Timestamp;
use auth_domain::{Error, Result};
use data_encoding::BASE64URL_NOPAD;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::json;

const SECRET_SECONDS: i64 = 300;

pub(crate) fn signer(pem: &str) -> Option<Signer> {
    Signer::new(Algorithm::Es256, PrivatePkcs8KeyDer::from_pem_slice(pem.as_bytes()).ok()?.secret_pkcs8_der()).ok()
}

pub(super) fn client_secret(provider: &Provider, pem: &str, now: Timestamp) -> Result<String> {
    let (settings, now) = (&provider.settings, now.seconds());
    let header =
        BASE64URL_NOPAD.encode(json!({ "alg": Algorithm::Es256, "kid": settings.apple_key_id }).to_string().as_bytes());
    let claims = json!({ "iss": settings.apple_team_id, "sub": settings.client_id, "aud": provider.issuer, "iat": now, "exp": now + SECRET_SECONDS });
    signer(pem).ok_or_else(|| Error::internal("the stored Apple key is unusable"))?.sign(&header, &claims)
}
