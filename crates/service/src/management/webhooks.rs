use auth_domain::crypto::secret;
use auth_domain::entity::audit::EventType;
use auth_domain::entity::webhook::{Delivery, MAX_PER_ENVIRONMENT, Webhook, WebhookEvent};
use auth_domain::id::{DeliveryId, Id, WebhookId};
use auth_domain::input::{Empty, List, Text};
use auth_domain::{Code, Error, Result, assign_given, input_object, outbound};
use auth_store::{Page, webhooks};

use super::reply::{Created, Deleted, Done, WithSecret};
use super::write::{Operation, Write};
use super::{Lookup, Target};
use crate::audit::Event;
use crate::paging::{Listing, Paging};
use crate::webhooks::SEALED_SECRET;

input_object! {
    pub struct NewWebhook {
        /// An https URL on a public address, unless the operator allows its network.
        url: Text<2000>,
        events: List<WebhookEvent, 50>,
        /// A disabled webhook hears of nothing. Default: false.
        disabled: Option<bool>,
    }
}

input_object! {
    pub struct WebhookChanges {
        url: Option<Text<2000>>,
        events: Option<List<WebhookEvent, 50>>,
        disabled: Option<bool>,
    }
}

fn check(at: &Target<'_>, url: Option<&str>, events: &[WebhookEvent]) -> Result<()> {
    if let Some(Err(problem)) = url.map(|url| outbound::check_url(url, &at.app.config.outbound_allow)) {
        return Err(Error::invalid_field("/url", problem));
    }
    if events.is_empty() { Err(Error::invalid_field("/events", "must have at least one event")) } else { Ok(()) }
}

fn own(at: &Target<'_>, found: Option<Webhook>) -> Result<Webhook> {
    let environment = at.environment()?;
    found.filter(|webhook| webhook.environment_id == environment).ok_or_else(|| Error::not_found("webhook"))
}

async fn find(at: &Target<'_>) -> Result<Webhook> {
    own(at, webhooks::find(&mut at.read(), at.id("webhook")?).await?)
}

async fn lock(at: &Target<'_>, write: &mut Write) -> Result<Webhook> {
    own(at, webhooks::lock(&mut write.tx, at.id("webhook")?).await?)
}

pub struct ListWebhooks;

impl Lookup for ListWebhooks {
    type Query = Paging;
    type Reply = Listing<Webhook>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        Ok(paging.listing(
            webhooks::list(&mut at.read(), at.environment()?, paging.page::<WebhookId>()?).await?,
            |webhook| webhook.id,
        ))
    }
}

pub struct GetWebhook;

impl Lookup for GetWebhook {
    type Query = Empty;
    type Reply = Webhook;

    async fn run(at: &Target<'_>, _: Empty) -> Result<Webhook> {
        find(at).await
    }
}

pub struct CreateWebhook;

impl Operation for CreateWebhook {
    type Body = NewWebhook;
    type Reply = Created<WithSecret<Webhook>>;

    async fn run(
        at: &Target<'_>,
        write: &mut Write,
        NewWebhook { url, events, disabled }: NewWebhook,
    ) -> Result<Self::Reply> {
        check(at, Some(&url), &events)?;
        let environment_id = super::environments::lock(at, write).await?.id;
        if webhooks::list(&mut write.tx, environment_id, Page::first(MAX_PER_ENVIRONMENT)).await?.len()
            == MAX_PER_ENVIRONMENT
        {
            return Err(
                Code::InvalidRequest.saying(format!("An Environment can have at most {MAX_PER_ENVIRONMENT} webhooks."))
            );
        }
        let (id, now, secret): (WebhookId, _, _) = (at.app.new_id(), at.app.now(), secret::new_webhook_secret());
        let sealed_secret = at.app.keyring.seal(SEALED_SECRET, id.as_bytes(), secret.clone().into())?;
        let webhook = Webhook {
            id,
            environment_id,
            url,
            events,
            disabled: disabled.unwrap_or(false),
            created_at: now,
            updated_at: now,
            sealed_secret,
        };
        write.tx.insert(&webhook).await?;
        at.author().record(&mut write.tx, Event::on(EventType::WebhookCreated, id)).await?;
        Ok(Created::new(id, WithSecret { object: webhook, secret }))
    }
}

pub struct UpdateWebhook;

impl Operation for UpdateWebhook {
    type Body = WebhookChanges;
    type Reply = Done<Webhook>;

    async fn run(at: &Target<'_>, write: &mut Write, body: WebhookChanges) -> Result<Self::Reply> {
        let mut webhook = lock(at, write).await?;
        check(at, body.url.as_deref(), body.events.as_ref().unwrap_or(&webhook.events))?;
        assign_given!(body => webhook; url, events, disabled);
        webhook.updated_at = at.app.now();
        webhooks::update(&mut write.tx, &webhook).await?;
        at.author().record(&mut write.tx, Event::on(EventType::WebhookUpdated, webhook.id)).await?;
        Ok(Done(webhook))
    }
}

pub struct DeleteWebhook;

impl Operation for DeleteWebhook {
    type Body = Empty;
    type Reply = Deleted;

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Deleted> {
        let webhook = lock(at, write).await?;
        webhooks::delete(&mut write.tx, webhook.id).await?;
        at.author().record(&mut write.tx, Event::on(EventType::WebhookDeleted, webhook.id)).await?;
        Ok(Deleted)
    }
}

pub struct ListDeliveries;

impl Lookup for ListDeliveries {
    type Query = Paging;
    type Reply = Listing<Delivery>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        let rows = webhooks::deliveries(&mut at.read(), find(at).await?.id, paging.page::<DeliveryId>()?).await?;
        Ok(paging.listing(rows, |delivery| delivery.id))
    }
}

pub struct GetDelivery;

impl Lookup for GetDelivery {
    type Query = Empty;
    type Reply = Delivery;

    async fn run(at: &Target<'_>, _: Empty) -> Result<Delivery> {
        webhooks::find_delivery(&mut at.read(), find(at).await?.id, at.id("delivery")?)
            .await?
            .ok_or_else(|| Error::not_found("delivery"))
    }
}

pub struct RedeliverDelivery;

impl Operation for RedeliverDelivery {
    type Body = Empty;
    type Reply = Done<Delivery>;

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Self::Reply> {
        let webhook = lock(at, write).await?;
        if webhook.disabled {
            return Err(Code::InvalidRequest.saying("The webhook is disabled. Enable it first."));
        }
        let delivery = webhooks::requeue(&mut write.tx, webhook.id, at.id("delivery")?, at.app.now()).await?;
        let delivery = delivery.ok_or_else(|| Error::not_found("delivery"))?;
        at.author().record(&mut write.tx, Event::on(EventType::WebhookRedelivered, delivery.id)).await?;
        Ok(Done(delivery))
    }
}
