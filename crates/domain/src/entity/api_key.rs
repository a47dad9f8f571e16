use schemars::JsonSchema;
use serde::Serialize;

use crate::crypto::Digest;
use crate::id::{ApiKeyId, EnvironmentId, WorkspaceId};
use crate::time::Timestamp;

crate::text_enum! {
    /// `write` includes `read`.
    pub enum KeyScope {
        Read = "read",
        Write = "write",
    }
}

/// A credential for the Management API.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ApiKey {
    pub id: ApiKeyId,
    #[serde(skip)]
    pub workspace_id: WorkspaceId,
    pub name: String,
    pub scopes: Vec<KeyScope>,
    /// The only Environment that the key reaches, if it is confined.
    pub environment_id: Option<EnvironmentId>,
    pub expires_at: Option<Timestamp>,
    pub created_at: Timestamp,
    #[serde(skip)]
    pub secret_hash: Digest,
    /// The row stays, so that the caller of a replayed delete can still be checked against it.
    #[serde(skip)]
    pub deleted_at: Option<Timestamp>,
}
