//! What the operator does from the command line, with no API key.

use auth_domain::crypto::keyring::MasterKey;
use auth_domain::email::Email;
use auth_domain::entity::api_key::{ApiKey, KeyScope};
use auth_domain::entity::audit::EventType;
use auth_domain::entity::environment::{Environment, Placement};
use auth_domain::entity::member::MemberRole;
use auth_domain::entity::workspace::Workspace;
use auth_domain::id::{EnvironmentId, Id, WorkspaceId};
use auth_domain::issuer::Issuer;
use auth_domain::rate_limit::Overrides;
use auth_domain::{Code, Error, Result};
use auth_store::{Db, Page, Tx, environments, meta, migrations, workspaces};
use serde::Serialize;

use crate::app::DATA_KEYS_LOCK;
use crate::audit::{Actor, Author, Event};
use crate::management::api_keys::{self, NewApiKey};
use crate::management::environments::{KEYS_OF_A_NEW_ENVIRONMENT, try_create};
use crate::management::members::{self, NewMember};
use crate::management::reply::WithSecret;
use crate::management::signing_keys;
use crate::{App, Call, OpenError};

#[derive(Debug, Serialize)]
pub struct NewWorkspace {
    pub workspace_id: WorkspaceId,
    pub environment_id: EnvironmentId,
    pub issuer: String,
    pub api_key: String,
}

pub(crate) fn author<'a>(app: &'a App, call: &'a Call, workspace: WorkspaceId) -> Author<'a> {
    Author { app, call, workspace, environment: None, actor: Actor::Operator }
}

async fn issue_full_key(tx: &mut Tx, author: &Author<'_>, name: &str) -> Result<WithSecret<ApiKey>> {
    let key = NewApiKey {
        name: name.to_owned(),
        scopes: vec![KeyScope::Read, KeyScope::Write],
        environment_id: None,
        expires_at: None,
    };
    api_keys::issue(tx, author, key).await
}

pub async fn create_workspace(app: &App, name: &str, owner: Option<Email>) -> Result<NewWorkspace> {
    let mut keys = signing_keys::generate(KEYS_OF_A_NEW_ENVIRONMENT).await?;
    let workspace = Workspace { id: app.new_id(), name: name.to_owned(), created_at: app.now() };
    let call = Call::internal(app);
    let author = author(app, &call, workspace.id);

    let mut tx = app.db.begin().await?;
    tx.insert(&workspace).await?;
    author.record(&mut tx, Event::on(EventType::WorkspaceCreated, workspace.id)).await?;
    let mut environment = Environment::new(&app.clock, workspace.id, workspace.name, Placement::Root);
    while !try_create(&mut tx, &author, &environment, &mut keys).await? {
        environment = Environment::new(&app.clock, workspace.id, environment.name, Placement::Own);
    }
    if let Some(email) = owner {
        members::add(&mut tx, &author, NewMember { email, role: MemberRole::Owner }).await?;
    }
    let api_key = issue_full_key(&mut tx, &author, "First key").await?.secret;
    tx.commit().await?;
    let issuer = Issuer::of(&environment, &app.config.public_url).url;
    Ok(NewWorkspace { workspace_id: workspace.id, environment_id: environment.id, issuer, api_key })
}

pub async fn list_workspaces(app: &App) -> Result<Vec<Workspace>> {
    workspaces::list(&mut app.db.read(), Page::first(usize::MAX)).await
}

/// For a Workspace that has lost its keys.
pub async fn create_api_key(app: &App, workspace: WorkspaceId, name: &str) -> Result<WithSecret<ApiKey>> {
    workspaces::find(&mut app.db.read(), workspace).await?.ok_or_else(|| Error::not_found("Workspace"))?;
    let call = Call::internal(app);
    let mut tx = app.db.begin().await?;
    let key = issue_full_key(&mut tx, &author(app, &call, workspace), name).await;
    tx.finish(key).await
}

/// Replaces the limits that stand in for the server's in one Environment.
pub async fn set_environment_limits(app: &App, id: EnvironmentId, limits: Overrides) -> Result<()> {
    if let Some(rule) = limits.0.keys().find(|rule| !rule.counts_within_environment()) {
        return Err(Code::InvalidRequest
            .saying(format!("The rule {rule} does not count within an Environment; set it in AUTH_RATE_LIMITS.")));
    }
    let call = Call::internal(app);
    let mut tx = app.db.begin().await?;
    let environment = environments::lock(&mut tx, id).await?.ok_or_else(|| Error::not_found("Environment"))?;
    let event = Event::on(EventType::EnvironmentUpdated, id).detail("operator_limits", serde_json::to_value(&limits)?);
    author(app, &call, environment.workspace_id).within(Some(id)).record(&mut tx, event).await?;
    environments::update(&mut tx, &Environment { operator_limits: limits, updated_at: app.now(), ..environment })
        .await?;
    app.commit_changes(tx, &[*id.as_bytes()]).await
}

/// Checks, without changing it, that a database is one of ours that this release and this key can open.
pub async fn check_database(db: &Db, master_key: &MasterKey) -> Result<i64, OpenError> {
    let version = migrations::version(&mut db.read()).await?;
    let wrapped = meta::get(&mut db.read(), meta::DATA_KEYS).await?;
    wrapped.and_then(|wrapped| master_key.unwrap(wrapped)).map(|_| version).ok_or(OpenError::WrongMasterKey)
}

/// Wraps the data keys under a new master key. Running nodes hold them unwrapped, and go on.
pub async fn rotate_master_key(app: &App, old: &MasterKey, new: &MasterKey) -> Result<()> {
    let mut tx = app.db.begin().await?;
    tx.lock(DATA_KEYS_LOCK);
    let keys = meta::get(&mut tx, meta::DATA_KEYS).await?.and_then(|wrapped| old.unwrap(wrapped));
    let keys = keys.ok_or_else(|| Code::InvalidRequest.saying("The master key was changed meanwhile."))?;
    meta::set(&mut tx, meta::DATA_KEYS, &new.wrap(&keys)?).await?;
    tx.commit().await
}
