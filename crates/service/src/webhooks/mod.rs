//! Webhooks (Standard Webhooks): queued in the transaction of the change, and sent by a worker.

pub(crate) mod worker;

use auth_domain::entity::audit::AuditEvent;
use auth_domain::entity::user::User;
use auth_domain::entity::webhook::{Delivery, DeliveryStatus, MAX_PER_ENVIRONMENT, WebhookEvent};
use auth_domain::id::{ClientId, EnvironmentId, RequestId, WebhookId};
use auth_domain::json::JsonObject;
use auth_domain::time::Timestamp;
use auth_domain::{Result, TextEnum};
use auth_store::{Page, Tx, users, webhooks};
use serde::Serialize;

use crate::App;
use crate::audit::Author;

pub(crate) const SEALED_SECRET: &str = "webhook secret";

#[derive(Serialize)]
struct Payload<'a> {
    #[serde(rename = "type")]
    kind: WebhookEvent,
    timestamp: Timestamp,
    /// The user that it happened to, as the Management API shows them.
    data: &'a User,
    request_id: RequestId,
    target_id: Option<&'a str>,
    client_id: Option<ClientId>,
    details: &'a JsonObject,
}

async fn subscribers(tx: &mut Tx, environment: EnvironmentId, kind: WebhookEvent) -> Result<Vec<WebhookId>> {
    let all = webhooks::list(tx, environment, Page::first(MAX_PER_ENVIRONMENT)).await?;
    Ok(all
        .iter()
        .filter(|webhook| !webhook.disabled && webhook.events.contains(&kind))
        .map(|webhook| webhook.id)
        .collect())
}

async fn queue(app: &App, tx: &mut Tx, subscribers: &[WebhookId], payload: &Payload<'_>) -> Result<()> {
    for &webhook_id in subscribers {
        let delivery = Delivery {
            id: app.new_id(),
            webhook_id,
            kind: payload.kind,
            status: DeliveryStatus::Pending,
            payload: JsonObject::of(payload)?,
            attempts: 0,
            next_attempt_at: Some(payload.timestamp),
            last_attempt_at: None,
            last_status: None,
            last_error: None,
            created_at: payload.timestamp,
        };
        tx.insert(&delivery).await?;
    }
    Ok(())
}

pub(crate) async fn announce(app: &App, tx: &mut Tx, event: &AuditEvent) -> Result<()> {
    if let (Some(kind), Some(environment), Some(user)) =
        (WebhookEvent::parse(event.kind.as_str()), event.environment_id, event.user_id)
        && let subscribers = subscribers(tx, environment, kind).await?
        && !subscribers.is_empty()
        && let Some(user) = users::find(tx, environment, user).await?
    {
        let AuditEvent { created_at, request_id, target_id, client_id, details, .. } = event;
        let payload = Payload {
            kind,
            timestamp: *created_at,
            data: &user,
            request_id: *request_id,
            target_id: target_id.as_deref(),
            client_id: *client_id,
            details,
        };
        queue(app, tx, &subscribers, &payload).await?;
    }
    Ok(())
}

pub(crate) async fn announce_imported(
    author: &Author<'_>,
    tx: &mut Tx,
    environment: EnvironmentId,
    imported: &[User],
) -> Result<()> {
    let kind = WebhookEvent::UserCreated;
    let subscribers = subscribers(tx, environment, kind).await?;
    let (timestamp, details) = (author.app.now(), &JsonObject::of(&serde_json::json!({ "imported": true }))?);
    for user in imported.iter().take_while(|_| !subscribers.is_empty()) {
        let id = user.id.to_string();
        let payload = Payload {
            kind,
            timestamp,
            data: user,
            request_id: author.call.id,
            target_id: Some(&id),
            client_id: None,
            details,
        };
        queue(author.app, tx, &subscribers, &payload).await?;
    }
    Ok(())
}
