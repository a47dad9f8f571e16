//! Secrets that are handed out. API keys and Client secrets hold 256 random bits, so a plain SHA-256
//! is all that needs storing.

use aws_lc_rs::hmac;
use data_encoding::{BASE32_DNSSEC, BASE64};

use super::{Digest, leading, random_bytes, same, sha256};
use crate::id::{self, ApiKeyId, Id};
use crate::{Error, Result};

const WEBHOOK_SECRET_PREFIX: &str = "whsec_";
const API_KEY_PREFIX: &str = "apk_";
const CLIENT_SECRET_PREFIX: &str = "acs_";

/// The key carries its id, so that it is found without being stored.
pub fn new_api_key(id: ApiKeyId) -> String {
    let bytes = [id.as_bytes().as_slice(), &random_bytes::<32>()].concat();
    format!("{API_KEY_PREFIX}{}", BASE32_DNSSEC.encode_display(&bytes))
}

pub fn api_key_id(secret: &str) -> Option<ApiKeyId> {
    let bytes: [u8; 48] = id::decode(secret.strip_prefix(API_KEY_PREFIX)?)?;
    Some(ApiKeyId::from_bytes(leading(&bytes)))
}

pub fn new_client_secret() -> String {
    format!("{CLIENT_SECRET_PREFIX}{}", BASE32_DNSSEC.encode_display(&random_bytes::<32>()))
}

pub fn hash(secret: &str) -> Digest {
    sha256(secret.as_bytes())
}

pub fn matches(secret: &str, stored: &Digest) -> bool {
    same(&hash(secret), stored)
}

/// A Standard Webhooks secret. Its format is standard base64, so one without `+` and `/` is drawn.
pub fn new_webhook_secret() -> String {
    let drawn = std::iter::repeat_with(|| BASE64.encode(&random_bytes::<33>())).find(|text| !text.contains(['+', '/']));
    format!("{WEBHOOK_SECRET_PREFIX}{}", drawn.expect("the draws never end"))
}

/// The `webhook-signature` header.
pub fn sign_webhook(secret: &str, id: &str, timestamp: &str, payload: &str) -> Result<String> {
    let key = BASE64.decode(secret.trim_start_matches(WEBHOOK_SECRET_PREFIX).as_bytes()).map_err(Error::internal)?;
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), format!("{id}.{timestamp}.{payload}").as_bytes());
    Ok(format!("v1,{}", BASE64.encode(tag.as_ref())))
}
