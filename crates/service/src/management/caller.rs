//! Who is calling the Management API, and what they can reach.

use std::sync::Arc;

use auth_domain::crypto::secret;
use auth_domain::entity::api_key::{ApiKey, KeyScope};
use auth_domain::id::{EnvironmentId, Id, WorkspaceId};
use auth_domain::rate_limit::Rule;
use auth_domain::time::Timestamp;
use auth_domain::{Code, Error, Result};
use auth_store::Conn;

use crate::audit::{Actor, Author};
use crate::tenant::Tenant;
use crate::{App, Call};

pub struct Caller {
    pub workspace: WorkspaceId,
    pub(crate) actor: Actor,
    pub may_write: bool,
    pub(crate) confined_to: Option<EnvironmentId>,
    pub(crate) expires_at: Option<Timestamp>,
}

impl Caller {
    async fn live_key(app: &App, call: &Call, presented: Option<&str>) -> Result<Arc<ApiKey>> {
        let presented =
            presented.ok_or_else(|| Code::Unauthorized.saying("Send an API key as Authorization: Bearer."))?;
        let unknown = || Code::Unauthorized.because("the API key is unknown");
        let key = app.api_key(secret::api_key_id(presented).ok_or_else(unknown)?).await?;
        let key = key.filter(|key| secret::matches(presented, &key.secret_hash)).ok_or_else(unknown)?;
        {
            let mut notes = call.notes();
            (notes.workspace, notes.environment) = (Some(key.workspace_id), key.environment_id);
        }
        if key.deleted_at.is_some() {
            return Err(Code::Unauthorized.because(format!("the API key {} was deleted", key.id)));
        }
        if key.expires_at.is_some_and(|expires_at| expires_at <= app.now()) {
            return Err(Code::Unauthorized.because(format!("the API key {} has expired", key.id)));
        }
        Ok(key)
    }

    pub async fn is_live_key(app: &App, call: &Call, presented: Option<&str>) -> bool {
        Self::live_key(app, call, presented).await.is_ok()
    }

    /// Authenticates an API key and counts the request against its limits.
    pub async fn with_key(app: &App, call: &Call, presented: Option<&str>) -> Result<Self> {
        let key = Self::live_key(app, call, presented).await?;
        call.exempt_from_ip_limit();
        let charge = |rule, subject: &[u8; 16]| (rule, *subject, app.config.rate_limits.limit(rule));
        app.count_volume(&[
            charge(Rule::ManagementKey, key.id.as_bytes()),
            charge(Rule::ManagementWorkspace, key.workspace_id.as_bytes()),
        ])?;
        Ok(Self {
            workspace: key.workspace_id,
            actor: Actor::ApiKey(key.id),
            may_write: key.scopes.contains(&KeyScope::Write),
            confined_to: key.environment_id,
            expires_at: key.expires_at,
        })
    }

    /// Whether something in this Environment, or with `None` in the Workspace at large, is the caller's to see.
    pub(crate) fn reaches(&self, workspace: WorkspaceId, environment: Option<EnvironmentId>) -> bool {
        workspace == self.workspace && (self.confined_to.is_none() || self.confined_to == environment)
    }

    pub(crate) fn check_unconfined(&self) -> Result<()> {
        match self.confined_to {
            None => Ok(()),
            Some(_) => Err(Code::Forbidden.saying("This needs a key that is not confined to one Environment.")),
        }
    }
}

/// A caller, and the objects that its request's path names.
pub struct Target<'a> {
    pub app: &'a App,
    pub call: &'a Call,
    pub caller: &'a Caller,
    parameters: &'a [(&'a str, &'a str)],
    pub(super) tenant: Option<Arc<Tenant>>,
}

impl<'a> Target<'a> {
    /// Refuses an Environment out of the caller's reach. A deleted one passes, for the sake of replays.
    pub(super) async fn within_reach(
        app: &'a App,
        call: &'a Call,
        caller: &'a Caller,
        parameters: &'a [(&'a str, &'a str)],
    ) -> Result<Self> {
        let mut target = Self { app, call, caller, parameters, tenant: None };
        if parameters.iter().any(|(name, _)| *name == "environment_id") {
            let tenant = app.tenant(target.id("environment")?).await?;
            let tenant = tenant.filter(|tenant| caller.reaches(tenant.environment.workspace_id, Some(tenant.id())));
            call.note_tenant(target.tenant.insert(tenant.ok_or_else(|| Error::not_found("environment"))?));
        }
        Ok(target)
    }

    pub async fn resolve(
        app: &'a App,
        call: &'a Call,
        caller: &'a Caller,
        parameters: &'a [(&'a str, &'a str)],
    ) -> Result<Self> {
        let target = Self::within_reach(app, call, caller, parameters).await?;
        target.check_not_deleted()?;
        Ok(target)
    }

    pub(super) fn check_not_deleted(&self) -> Result<()> {
        if self.tenant.as_ref().is_some_and(|tenant| tenant.is_deleted()) {
            Err(Error::not_found("environment"))
        } else {
            Ok(())
        }
    }

    /// The path parameter `{noun}_id`.
    pub fn id<I: Id>(&self, noun: &str) -> Result<I> {
        let value = self.parameters.iter().find(|(name, _)| name.strip_suffix("_id") == Some(noun));
        value.and_then(|(_, value)| I::parse(value)).ok_or_else(|| Error::not_found(noun))
    }

    pub fn tenant(&self) -> Result<&Tenant> {
        self.tenant.as_deref().ok_or_else(|| Error::internal("the route names no Environment"))
    }

    pub(crate) fn environment(&self) -> Result<EnvironmentId> {
        self.tenant().map(Tenant::id)
    }

    pub(crate) fn read(&self) -> Conn {
        self.app.db.read()
    }

    pub(crate) fn author(&self) -> Author<'a> {
        let environment = self.tenant.as_ref().map(|tenant| tenant.id());
        Author {
            app: self.app,
            call: self.call,
            workspace: self.caller.workspace,
            environment,
            actor: self.caller.actor.clone(),
        }
    }
}
