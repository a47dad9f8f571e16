use schemars::JsonSchema;
use serde::Serialize;

use crate::email::Email;
use crate::id::{ClientId, EnvironmentId, EventId, RequestId, UserId, WorkspaceId};
use crate::json::JsonObject;
use crate::time::Timestamp;

crate::text_enum! {
    pub enum EventType {
        WorkspaceCreated = "workspace.created",
        WorkspaceUpdated = "workspace.updated",
        ApiKeyCreated = "api_key.created",
        ApiKeyUpdated = "api_key.updated",
        ApiKeyDeleted = "api_key.deleted",
        EnvironmentCreated = "environment.created",
        EnvironmentUpdated = "environment.updated",
        EnvironmentDeleted = "environment.deleted",
        ClientCreated = "client.created",
        ClientUpdated = "client.updated",
        ClientDeleted = "client.deleted",
        ClientSecretCreated = "client_secret.created",
        ClientSecretDeleted = "client_secret.deleted",
        SigningKeysRotated = "signing_key.rotated",
        SigningKeyRevoked = "signing_key.revoked",
        UserCreated = "user.created",
        UserUpdated = "user.updated",
        UserDeleted = "user.deleted",
        UserSignedIn = "user.signed_in",
        UsersImported = "users.imported",
        IdentityLinked = "identity.linked",
        IdentityUnlinked = "identity.unlinked",
        SessionRevoked = "session.revoked",
        GrantRevoked = "grant.revoked",
        PasskeyCreated = "passkey.created",
        PasskeyUpdated = "passkey.updated",
        PasskeyDeleted = "passkey.deleted",
        PasskeyCounterRegressed = "passkey.counter_regressed",
        ProviderCreated = "provider.created",
        ProviderUpdated = "provider.updated",
        ProviderDeleted = "provider.deleted",
        WebhookCreated = "webhook.created",
        WebhookUpdated = "webhook.updated",
        WebhookDeleted = "webhook.deleted",
        WebhookRedelivered = "webhook.redelivered",
        MemberCreated = "member.created",
        MemberUpdated = "member.updated",
        MemberDeleted = "member.deleted",
        MailDelivered = "mail.delivered",
        MailFailed = "mail.failed",
        MailWithheld = "mail.withheld",
    }
}

crate::text_enum! {
    pub enum ActorType {
        ApiKey = "api_key",
        Member = "member",
        User = "user",
        Client = "client",
        Operator = "operator",
        System = "system",
    }
}

/// Who did what. It is written in the transaction of the change that it tells of.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct AuditEvent {
    pub id: EventId,
    #[serde(rename = "type")]
    pub kind: EventType,
    #[serde(skip)]
    pub workspace_id: WorkspaceId,
    pub environment_id: Option<EnvironmentId>,
    pub actor_type: ActorType,
    /// The id of the key, user or Client, or a member's address.
    pub actor_id: Option<String>,
    /// The id of the object that it happened to.
    pub target_id: Option<String>,
    pub user_id: Option<UserId>,
    pub client_id: Option<ClientId>,
    pub email: Option<Email>,
    pub request_id: RequestId,
    pub ip: Option<String>,
    pub details: JsonObject,
    pub created_at: Timestamp,
}
