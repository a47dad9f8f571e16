use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::client::MAX_ACCESS_TOKEN_TTL;
use crate::crypto::jose::Algorithm;
use crate::id::{EnvironmentId, SigningKeyId};
use crate::json::JsonObject;
use crate::time::{Timestamp, days};

/// A retired key stays published until the longest-lived token that it may have signed has expired.
pub const PUBLISHED_AFTER_RETIREMENT: Duration = Duration::from_secs(MAX_ACCESS_TOKEN_TTL as u64 + 300);

/// After that it still vouches for `id_token_hint`, since apps keep ID tokens until sign-out.
pub const KEPT_AFTER_RETIREMENT: Duration = days(365);

crate::text_enum! {
    pub enum KeyStatus {
        Next = "next",
        Active = "active",
        Retired = "retired",
        Revoked = "revoked",
    }
}

/// A key that signs an Environment's tokens. Its `id` is the `kid`.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SigningKey {
    pub id: SigningKeyId,
    #[serde(skip)]
    pub environment_id: EnvironmentId,
    pub alg: Algorithm,
    pub status: KeyStatus,
    pub public_jwk: JsonObject,
    pub created_at: Timestamp,
    /// When it got its present status.
    pub updated_at: Timestamp,
    #[serde(skip)]
    pub sealed_private_key: Vec<u8>,
}

impl SigningKey {
    pub fn is_published(&self, now: Timestamp) -> bool {
        match self.status {
            KeyStatus::Next | KeyStatus::Active => true,
            KeyStatus::Retired => now < self.updated_at + PUBLISHED_AFTER_RETIREMENT,
            KeyStatus::Revoked => false,
        }
    }
}
