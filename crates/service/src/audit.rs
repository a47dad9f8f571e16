//! Writing audit events, and queueing their webhooks, in the transaction of the change that they tell of.

use auth_domain::Result;
use auth_domain::email::Email;
use auth_domain::entity::audit::{ActorType, AuditEvent, EventType};
use auth_domain::id::{ApiKeyId, ClientId, EnvironmentId, EventId, Id, UserId, WorkspaceId};
use auth_domain::json::JsonObject;
use auth_store::Tx;
use serde_json::{Map, Value};

use crate::{App, Call, webhooks};

#[derive(Debug, Clone)]
pub enum Actor {
    ApiKey(ApiKeyId),
    Member(Email),
    User(UserId),
    Client(ClientId),
    Operator,
    System,
}

impl Actor {
    fn describe(&self) -> (ActorType, Option<String>) {
        match self {
            Self::ApiKey(id) => (ActorType::ApiKey, Some(id.to_string())),
            Self::Member(email) => (ActorType::Member, Some(email.to_string())),
            Self::User(id) => (ActorType::User, Some(id.to_string())),
            Self::Client(id) => (ActorType::Client, Some(id.to_string())),
            Self::Operator => (ActorType::Operator, None),
            Self::System => (ActorType::System, None),
        }
    }
}

pub(crate) struct Event {
    kind: EventType,
    target: Option<String>,
    user: Option<UserId>,
    client: Option<ClientId>,
    email: Option<Email>,
    details: Map<String, Value>,
}

impl Event {
    pub fn new(kind: EventType) -> Self {
        Self { kind, target: None, user: None, client: None, email: None, details: Map::new() }
    }

    pub fn on(kind: EventType, target: impl Id) -> Self {
        Self { target: Some(target.to_string()), ..Self::new(kind) }
    }

    pub fn user(self, user: impl Into<Option<UserId>>) -> Self {
        Self { user: user.into(), ..self }
    }

    pub fn client(self, client: impl Into<Option<ClientId>>) -> Self {
        Self { client: client.into(), ..self }
    }

    pub fn email(self, email: &Email) -> Self {
        Self { email: Some(email.clone()), ..self }
    }

    pub fn detail(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.to_owned(), value.into());
        self
    }
}

/// Who is making a change, and where.
#[derive(Clone)]
pub(crate) struct Author<'a> {
    pub app: &'a App,
    pub call: &'a Call,
    pub workspace: WorkspaceId,
    pub environment: Option<EnvironmentId>,
    pub actor: Actor,
}

impl Author<'_> {
    pub fn within(&self, environment: Option<EnvironmentId>) -> Self {
        Self { environment, ..self.clone() }
    }

    pub async fn record(&self, tx: &mut Tx, event: Event) -> Result<()> {
        let event = self.complete(event)?;
        tx.insert(&event).await?;
        webhooks::announce(self.app, tx, &event).await
    }

    /// Tells webhooks of something that follows from a change that has its own audit event.
    pub async fn announce(&self, tx: &mut Tx, event: Event) -> Result<()> {
        webhooks::announce(self.app, tx, &self.complete(event)?).await
    }

    fn complete(&self, event: Event) -> Result<AuditEvent> {
        let id: EventId = self.app.new_id();
        let (actor_type, actor_id) = self.actor.describe();
        Ok(AuditEvent {
            id,
            kind: event.kind,
            workspace_id: self.workspace,
            environment_id: self.environment,
            actor_type,
            actor_id,
            target_id: event.target,
            user_id: event.user,
            client_id: event.client,
            email: event.email,
            request_id: self.call.id,
            ip: self.call.ip.map(|ip| ip.to_string()),
            details: JsonObject::of(&event.details)?,
            created_at: id.made_at(),
        })
    }
}
