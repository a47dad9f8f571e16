use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::id::{ClientId, EnvironmentId, RequestId, WorkspaceId};
use crate::time::{Timestamp, days};

pub const RETENTION: Duration = days(7);

/// Per Environment, and once more for a Workspace's requests outside any Environment.
pub const MAX_KEPT: i64 = 10_000;

/// Why a request failed.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct RequestFailure {
    pub id: RequestId,
    pub request_id: RequestId,
    #[serde(skip)]
    pub workspace_id: WorkspaceId,
    pub environment_id: Option<EnvironmentId>,
    pub client_id: Option<ClientId>,
    pub method: String,
    /// The path template.
    pub route: String,
    pub status: i64,
    /// The `code` or OAuth `error` that the caller got.
    pub code: String,
    /// The precise cause, which the caller may not have been told.
    pub reason: String,
    pub created_at: Timestamp,
}
