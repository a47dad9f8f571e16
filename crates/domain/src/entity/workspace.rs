use schemars::JsonSchema;
use serde::Serialize;

use crate::id::WorkspaceId;
use crate::time::Timestamp;

/// The owner of API keys and Environments.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Workspace {
    pub id: WorkspaceId,
    pub name: String,
    pub created_at: Timestamp,
}
