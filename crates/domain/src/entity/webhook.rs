use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::id::{DeliveryId, EnvironmentId, WebhookId};
use crate::json::JsonObject;
use crate::time::{Timestamp, days};

pub const MAX_PER_ENVIRONMENT: usize = 10;
pub const LOG_RETENTION: Duration = days(30);

/// The pause after each failed attempt, in seconds: about three days in all.
const RETRY_PAUSES: [u64; 12] = [2, 5, 15, 60, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400];

/// `None` once a delivery has had all its attempts.
pub fn retry_pause(attempts: i64) -> Option<Duration> {
    RETRY_PAUSES.get(usize::try_from(attempts - 1).ok()?).copied().map(Duration::from_secs)
}

crate::text_enum! {
    /// The audit events that a webhook can hear of.
    pub enum WebhookEvent {
        UserCreated = "user.created",
        UserUpdated = "user.updated",
        UserDeleted = "user.deleted",
        UserSignedIn = "user.signed_in",
        SessionRevoked = "session.revoked",
        GrantRevoked = "grant.revoked",
        PasskeyCreated = "passkey.created",
        PasskeyDeleted = "passkey.deleted",
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Webhook {
    pub id: WebhookId,
    pub environment_id: EnvironmentId,
    pub url: String,
    pub events: Vec<WebhookEvent>,
    pub disabled: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(skip)]
    pub sealed_secret: Vec<u8>,
}

crate::text_enum! {
    pub enum DeliveryStatus {
        Pending = "pending",
        Delivered = "delivered",
        Failed = "failed",
    }
}

/// One event on its way to one webhook. Its `id` is the `webhook-id` header of every attempt.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Delivery {
    pub id: DeliveryId,
    pub webhook_id: WebhookId,
    #[serde(rename = "type")]
    pub kind: WebhookEvent,
    pub status: DeliveryStatus,
    /// The request's body.
    pub payload: JsonObject,
    pub attempts: i64,
    pub next_attempt_at: Option<Timestamp>,
    pub last_attempt_at: Option<Timestamp>,
    /// The HTTP status of the receiver's last answer.
    pub last_status: Option<i64>,
    pub last_error: Option<String>,
    pub created_at: Timestamp,
}
