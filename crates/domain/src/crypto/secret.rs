//! API keys and Client secrets. Each holds 256 random bits, so a plain SHA-256 is all that needs storing.

use data_encoding::BASE32_DNSSEC;

use super::{Digest, leading, random_bytes, same, sha256};
use crate::id::{self, ApiKeyId, Id};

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
