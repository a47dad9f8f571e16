//! Sends deliveries. Each webhook has a lane of its own, so a dead receiver holds up only itself.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use auth_domain::crypto::secret;
use auth_domain::entity::audit::EventType;
use auth_domain::entity::webhook::{Delivery, DeliveryStatus, Webhook, retry_pause};
use auth_domain::id::{Id, WebhookId};
use auth_domain::{Error, Result, TextEnum};
use auth_store::{environments, webhooks};
use futures_util::future::join_all;
use tokio::task::{self, JoinSet};

use super::SEALED_SECRET;
use crate::audit::{Actor, Author, Event};
use crate::jobs::{Stop, report};
use crate::outbound::{self, Outgoing};
use crate::{App, Call};

const LOOK_EVERY: Duration = Duration::from_millis(250);
const MAX_LANES: usize = 256;
const AT_ONCE_PER_LANE: i64 = 4;
const GIVEN_UP_AT_ONCE: i64 = 200;

/// Then a lane makes room, in case others wait for one.
const TURN: Duration = Duration::from_secs(2);

/// Longer than an attempt can take.
const LEASE: Duration = Duration::from_secs(15);

const GONE: i64 = 410;

pub(crate) async fn run(app: Arc<App>, mut stop: Stop) {
    let mut lanes = JoinSet::new();
    let mut busy: HashMap<task::Id, WebhookId> = HashMap::new();
    let mut last_started = None;
    while stop.pause(LOOK_EVERY).await {
        while let Some(ended) = lanes.try_join_next_with_id() {
            busy.remove(&ended.map_or_else(|panic| panic.id(), |(id, _)| id));
        }
        let mut due =
            report("webhooks", webhooks::with_due_deliveries(&mut app.db.read(), app.now()).await).unwrap_or_default();
        due.retain(|id| !busy.values().any(|running| running == id));
        // With more due than there are lanes, they take turns.
        due.sort_by_key(|&id| (Some(id) <= last_started, id));
        for id in due.into_iter().take(MAX_LANES - busy.len()) {
            let (app, stop) = (Arc::clone(&app), stop.clone());
            busy.insert(lanes.spawn(async move { report("webhooks", lane(&app, id, &stop).await) }).id(), id);
            last_started = Some(id);
        }
    }
    lanes.join_all().await;
}

async fn lane(app: &App, id: WebhookId, stop: &Stop) -> Result<()> {
    let started = Instant::now();
    while started.elapsed() < TURN && !stop.is_requested() {
        let mut tx = app.db.begin().await?;
        let enabled = webhooks::find(&mut tx, id).await?.filter(|webhook| !webhook.disabled);
        let (until, count) = (app.now() + LEASE, if enabled.is_some() { AT_ONCE_PER_LANE } else { GIVEN_UP_AT_ONCE });
        let mut claimed = webhooks::claim(&mut tx, id, app.now(), until, count).await?;
        tx.commit().await?;
        if claimed.is_empty() {
            break;
        }
        join_all(claimed.iter_mut().map(|delivery| attempt(app, enabled.as_ref(), delivery))).await;

        let mut tx = app.db.begin().await?;
        if claimed.iter().any(|delivery| delivery.last_status == Some(GONE)) {
            disable(app, &mut tx, id).await?;
        }
        for delivery in &claimed {
            webhooks::record_attempt(&mut tx, delivery, until).await?;
        }
        tx.commit().await?;
        if claimed.iter().any(|delivery| delivery.status == DeliveryStatus::Pending) {
            break;
        }
    }
    Ok(())
}

async fn attempt(app: &App, webhook: Option<&Webhook>, delivery: &mut Delivery) {
    let Some(webhook) = webhook else {
        (delivery.status, delivery.next_attempt_at, delivery.last_status) = (DeliveryStatus::Failed, None, None);
        delivery.last_error = Some("the webhook was disabled before this was delivered".to_owned());
        return;
    };
    let answer = send(app, webhook, delivery).await.unwrap_or_else(|fault| Err(fault.to_string()));
    delivery.attempts += 1;
    delivery.last_attempt_at = Some(app.now());
    delivery.last_status = answer.as_ref().ok().map(|&status| status.into());
    delivery.last_error = match answer {
        Ok(200..=299) => None,
        Ok(300..=399) => Some("the receiver redirects, and redirects are not followed".to_owned()),
        Ok(status) => Some(format!("the receiver answered {status}")),
        Err(problem) => Some(problem),
    };
    let pause =
        retry_pause(delivery.attempts).filter(|_| delivery.last_error.is_some() && delivery.last_status != Some(GONE));
    delivery.next_attempt_at = pause.map(|pause| app.now() + pause);
    delivery.status = match (&delivery.last_error, pause) {
        (None, _) => DeliveryStatus::Delivered,
        (Some(_), Some(_)) => DeliveryStatus::Pending,
        (Some(_), None) => DeliveryStatus::Failed,
    };
    app.metrics.count_delivery("webhook", if pause.is_some() { "delayed" } else { delivery.status.as_str() });
}

/// The receiver's status, or why there is none.
async fn send(app: &App, webhook: &Webhook, delivery: &Delivery) -> Result<Result<u16, String>> {
    let secret = app.keyring.open(SEALED_SECRET, webhook.id.as_bytes(), webhook.sealed_secret.clone())?;
    let (id, timestamp, payload) =
        (delivery.id.to_string(), app.now().seconds().to_string(), delivery.payload.as_str());
    let signature = secret::sign_webhook(str::from_utf8(&secret).map_err(Error::internal)?, &id, &timestamp, payload)?;
    let headers = [
        ("content-type", "application/json"),
        ("webhook-id", &id),
        ("webhook-timestamp", &timestamp),
        ("webhook-signature", &signature),
    ];
    let url = webhook.url.parse().map_err(Error::internal)?;
    let request = Outgoing { wants_body: false, ..Outgoing::post(&url, &headers, payload.to_owned()) };
    Ok(outbound::send(request, &app.config.outbound_allow).await.map(|reply| reply.status))
}

/// Standard Webhooks: with 410 a receiver asks to hear no more.
async fn disable(app: &App, tx: &mut auth_store::Tx, id: WebhookId) -> Result<()> {
    if let Some(webhook) = webhooks::lock(tx, id).await?.filter(|webhook| !webhook.disabled)
        && let Some(environment) = environments::find(tx, webhook.environment_id).await?
    {
        webhooks::update(tx, &Webhook { disabled: true, updated_at: app.now(), ..webhook }).await?;
        let call = Call::internal(app);
        let author = Author {
            app,
            call: &call,
            workspace: environment.workspace_id,
            environment: Some(environment.id),
            actor: Actor::System,
        };
        author
            .record(
                tx,
                Event::on(EventType::WebhookUpdated, id).detail("reason", "disabled, since the receiver answered 410"),
            )
            .await?;
    }
    Ok(())
}
