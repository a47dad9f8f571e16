//! Webhooks and their deliveries.

use std::sync::LazyLock;

use auth_domain::Result;
use auth_domain::entity::webhook::{Delivery, Webhook};
use auth_domain::id::{DeliveryId, EnvironmentId, WebhookId};
use auth_domain::time::Timestamp;

use crate::db::{Record, Sql};
use crate::{Conn, Page, Tx};

record!(Webhook, "webhooks", [id, environment_id, url, events, disabled, created_at, updated_at, sealed_secret]);
record!(
    Delivery,
    "deliveries",
    [
        id,
        webhook_id,
        kind,
        status,
        payload,
        attempts,
        next_attempt_at,
        last_attempt_at,
        last_status,
        last_error,
        created_at
    ]
);

pub async fn find(conn: &mut Conn, id: WebhookId) -> Result<Option<Webhook>> {
    conn.optional(select!(Webhook, "WHERE id = $1"), &[&id]).await
}

pub async fn lock(tx: &mut Tx, id: WebhookId) -> Result<Option<Webhook>> {
    tx.optional(select!(Webhook, "WHERE id = $1 FOR UPDATE"), &[&id]).await
}

pub async fn list(conn: &mut Conn, environment: EnvironmentId, page: Page) -> Result<Vec<Webhook>> {
    conn.all(
        select!(Webhook, "WHERE environment_id = $1 AND id > $2 ORDER BY id LIMIT $3"),
        &[&environment, &page.above(), &page.limit],
    )
    .await
}

pub async fn update(tx: &mut Tx, webhook: &Webhook) -> Result<()> {
    let Webhook { id, url, events, disabled, updated_at, .. } = webhook;
    let update = sql!("UPDATE webhooks SET url = $2, events = $3, disabled = $4, updated_at = $5 WHERE id = $1");
    tx.write(update, &[id, url, events, disabled, updated_at]).await
}

pub async fn delete(tx: &mut Tx, id: WebhookId) -> Result<()> {
    tx.write(sql!("DELETE FROM webhooks WHERE id = $1"), &[&id]).await
}

pub async fn find_delivery(conn: &mut Conn, webhook: WebhookId, id: DeliveryId) -> Result<Option<Delivery>> {
    conn.optional(select!(Delivery, "WHERE id = $1 AND webhook_id = $2"), &[&id, &webhook]).await
}

/// Newest first.
pub async fn deliveries(conn: &mut Conn, webhook: WebhookId, page: Page) -> Result<Vec<Delivery>> {
    conn.all(
        select!(Delivery, "WHERE webhook_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3"),
        &[&webhook, &page.below(), &page.limit],
    )
    .await
}

/// The webhooks with a delivery that is due. It hops through the index from one webhook to the next,
/// so that one's backlog costs the others nothing.
pub async fn with_due_deliveries(conn: &mut Conn, now: Timestamp) -> Result<Vec<WebhookId>> {
    static QUERY: LazyLock<Sql> = LazyLock::new(|| {
        let first = "SELECT webhook_id FROM deliveries WHERE next_attempt_at IS NOT NULL";
        Sql::scanning(format!(
            "WITH RECURSIVE waiting (webhook) AS (
               SELECT ({first} ORDER BY webhook_id LIMIT 1)
               UNION ALL SELECT ({first} AND webhook_id > webhook ORDER BY webhook_id LIMIT 1) FROM waiting WHERE webhook IS NOT NULL
             )
             SELECT webhook FROM waiting WHERE ({first} AND webhook_id = webhook AND next_attempt_at <= $1 LIMIT 1) IS NOT NULL"
        ))
    });
    conn.all(&QUERY, &[&now]).await
}

/// Takes due deliveries until `until`; if this node dies, they are due again then.
pub async fn claim(
    tx: &mut Tx,
    webhook: WebhookId,
    now: Timestamp,
    until: Timestamp,
    limit: i64,
) -> Result<Vec<Delivery>> {
    let update = sql!(
        "UPDATE deliveries SET next_attempt_at = $3 WHERE id IN (
           SELECT id FROM deliveries WHERE webhook_id = $1 AND next_attempt_at <= $2 ORDER BY next_attempt_at LIMIT $4 FOR UPDATE SKIP LOCKED
         ) RETURNING {}",
        Delivery::COLUMNS.join(", ")
    );
    tx.all(update, &[&webhook, &now, &until, &limit]).await
}

/// Stores an attempt's outcome, unless a redelivery or another node has moved the delivery on from `claimed_until`.
pub async fn record_attempt(tx: &mut Tx, delivery: &Delivery, claimed_until: Timestamp) -> Result<()> {
    let Delivery { id, status, attempts, next_attempt_at, last_attempt_at, last_status, last_error, .. } = delivery;
    let update = sql!(
        "UPDATE deliveries SET status = $2, attempts = $3, next_attempt_at = $4, last_attempt_at = $5, last_status = $6, last_error = $7
         WHERE id = $1 AND next_attempt_at = $8"
    );
    tx.write(update, &[id, status, attempts, next_attempt_at, last_attempt_at, last_status, last_error, &claimed_until])
        .await
}

pub async fn requeue(tx: &mut Tx, webhook: WebhookId, id: DeliveryId, now: Timestamp) -> Result<Option<Delivery>> {
    let update = sql!(
        "UPDATE deliveries SET status = 'pending', next_attempt_at = $3 WHERE id = $1 AND webhook_id = $2 RETURNING {}",
        Delivery::COLUMNS.join(", ")
    );
    tx.optional(update, &[&id, &webhook, &now]).await
}
