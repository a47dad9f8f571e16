use schemars::JsonSchema;
use serde::Serialize;

use crate::email::Email;
use crate::id::{MemberId, WorkspaceId};
use crate::time::Timestamp;

crate::text_enum! {
    pub enum MemberRole {
        Owner = "owner",
        Viewer = "viewer",
    }
}

/// Someone who may open a Workspace in the console, by proving this address.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Member {
    pub id: MemberId,
    #[serde(skip)]
    pub workspace_id: WorkspaceId,
    pub email: Email,
    pub role: MemberRole,
    pub created_at: Timestamp,
}
