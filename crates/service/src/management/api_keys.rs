use auth_domain::crypto::secret;
use auth_domain::entity::api_key::{ApiKey, KeyScope};
use auth_domain::entity::audit::EventType;
use auth_domain::id::{ApiKeyId, EnvironmentId};
use auth_domain::input::{Empty, Input, List, Name, Nullable};
use auth_domain::json::Json;
use auth_domain::time::Timestamp;
use auth_domain::{Code, Error, Result, input_object};
use auth_store::{Conn, Tx, api_keys, environments};

use super::reply::{Created, Deleted, Done, WithSecret};
use super::write::{Operation, Write};
use super::{Lookup, Target};
use crate::audit::{Author, Event};
use crate::paging::{Listing, Paging};

input_object! {
    pub struct NewApiKey {
        name: Name,
        /// `read`, or `write`, which includes it.
        scopes: List<KeyScope, 10>,
        /// Confines the key to one Environment.
        environment_id: Option<Nullable<EnvironmentId>>,
        expires_at: Option<Nullable<Timestamp>>,
    }
}

input_object! {
    pub struct ApiKeyChanges {
        name: Option<Name>,
    }
}

pub(crate) async fn issue(tx: &mut Tx, author: &Author<'_>, new: NewApiKey) -> Result<WithSecret<ApiKey>> {
    let id = author.app.new_id();
    let secret = secret::new_api_key(id);
    let key = ApiKey {
        id,
        workspace_id: author.workspace,
        name: new.name,
        scopes: new.scopes,
        environment_id: new.environment_id.flatten(),
        expires_at: new.expires_at.flatten(),
        created_at: author.app.now(),
        secret_hash: secret::hash(&secret),
        deleted_at: None,
    };
    tx.insert(&key).await?;
    author.within(key.environment_id).record(tx, Event::on(EventType::ApiKeyCreated, id)).await?;
    Ok(WithSecret { object: key, secret })
}

/// Finds a deleted key too.
async fn within_reach(at: &Target<'_>, conn: &mut Conn) -> Result<ApiKey> {
    let key = api_keys::find(conn, at.id("key")?).await?;
    key.filter(|key| at.caller.reaches(key.workspace_id, key.environment_id)).ok_or_else(|| Error::not_found("key"))
}

async fn find(at: &Target<'_>, conn: &mut Conn) -> Result<ApiKey> {
    Some(within_reach(at, conn).await?).filter(|key| key.deleted_at.is_none()).ok_or_else(|| Error::not_found("key"))
}

/// The path names no Environment, so a confined caller's reach is checked on the key itself.
async fn permit_change(at: &Target<'_>) -> Result<()> {
    match at.caller.confined_to {
        Some(_) => within_reach(at, &mut at.read()).await.map(drop),
        None => Ok(()),
    }
}

pub struct ListApiKeys;

impl Lookup for ListApiKeys {
    type Query = Paging;
    type Reply = Listing<ApiKey>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        let rows =
            api_keys::list(&mut at.read(), at.caller.workspace, at.caller.confined_to, paging.page::<ApiKeyId>()?)
                .await?;
        Ok(paging.listing(rows, |key| key.id))
    }
}

pub struct GetApiKey;

impl Lookup for GetApiKey {
    type Query = Empty;
    type Reply = ApiKey;

    async fn run(at: &Target<'_>, _: Empty) -> Result<ApiKey> {
        find(at, &mut at.read()).await
    }
}

pub struct CreateApiKey;

impl Operation for CreateApiKey {
    type Body = NewApiKey;
    type Reply = Created<WithSecret<ApiKey>>;

    /// No key makes a wider or longer-lived one. It cannot make a stronger one: only `write` gets here.
    async fn permit(at: &Target<'_>, body: &Json) -> Result<()> {
        let environment = body.get("environment_id").and_then(|json| EnvironmentId::read(json).ok());
        let expires_at = body.get("expires_at").and_then(|json| Timestamp::read(json).ok());
        if !at.caller.reaches(at.caller.workspace, environment) {
            Err(Code::Forbidden.saying("A confined key can make only keys with its own environment_id."))
        } else if at.caller.expires_at.is_some_and(|own| expires_at.is_none_or(|new| new > own)) {
            Err(Code::Forbidden
                .saying("A key that expires can make only keys whose expires_at is no later than its own."))
        } else {
            Ok(())
        }
    }

    async fn run(at: &Target<'_>, write: &mut Write, body: NewApiKey) -> Result<Self::Reply> {
        if body.scopes.is_empty() {
            return Err(Error::invalid_field("/scopes", "must have read or write"));
        }
        if body.expires_at.flatten().is_some_and(|time| time <= at.app.now()) {
            return Err(Error::invalid_field("/expires_at", "must be in the future"));
        }
        if let Some(id) = body.environment_id.flatten()
            && environments::lock(&mut write.tx, id)
                .await?
                .is_none_or(|environment| environment.workspace_id != at.caller.workspace)
        {
            return Err(Error::invalid_field("/environment_id", "must be an Environment of this Workspace"));
        }
        let key = issue(&mut write.tx, &at.author(), body).await?;
        Ok(Created::new(key.object.id, key))
    }
}

pub struct UpdateApiKey;

impl Operation for UpdateApiKey {
    type Body = ApiKeyChanges;
    type Reply = Done<ApiKey>;

    async fn permit(at: &Target<'_>, _: &Json) -> Result<()> {
        permit_change(at).await
    }

    async fn run(at: &Target<'_>, write: &mut Write, body: ApiKeyChanges) -> Result<Self::Reply> {
        let mut key = find(at, &mut write.tx).await?;
        if let Some(name) = body.name {
            api_keys::rename(&mut write.tx, key.id, &name).await?;
            key.name = name;
        }
        at.author()
            .within(key.environment_id)
            .record(&mut write.tx, Event::on(EventType::ApiKeyUpdated, key.id))
            .await?;
        Ok(Done(key))
    }
}

pub struct DeleteApiKey;

impl Operation for DeleteApiKey {
    type Body = Empty;
    type Reply = Deleted;

    async fn permit(at: &Target<'_>, _: &Json) -> Result<()> {
        permit_change(at).await
    }

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Deleted> {
        let key = within_reach(at, &mut write.tx).await?;
        if !api_keys::delete(&mut write.tx, key.id, at.app.now()).await? {
            return Err(Error::not_found("key"));
        }
        write.invalidate(key.id);
        at.author()
            .within(key.environment_id)
            .record(&mut write.tx, Event::on(EventType::ApiKeyDeleted, key.id))
            .await?;
        Ok(Deleted)
    }
}
