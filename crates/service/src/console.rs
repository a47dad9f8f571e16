//! Who may use the console, and its search. Everything else there is the Management API's use cases.

use auth_domain::email::Email;
use auth_domain::entity::environment::{Environment, Placement};
use auth_domain::entity::member::{Member, MemberRole};
use auth_domain::entity::request_failure::RequestFailure;
use auth_domain::entity::user::User;
use auth_domain::entity::workspace::Workspace;
use auth_domain::id::{EnvironmentId, Id, WorkspaceId};
use auth_domain::rate_limit::Rule;
use auth_domain::time::Clock;
use auth_domain::{Error, Result};
use auth_store::{members, request_failures, search};

use crate::Ctx;
use crate::audit::Actor;
use crate::management::{Caller, Target};
use crate::sign_in::browser::Browser;

const MAX_LISTED_WORKSPACES: i64 = 200;

fn no_workspace() -> WorkspaceId {
    WorkspaceId::from_bytes([0; 16])
}

/// Members sign in to an Environment that no Workspace owns, so no tenant's settings or users touch it.
pub(crate) fn member_pool(clock: &Clock) -> Environment {
    Environment::new(clock, no_workspace(), "auth-platform".to_owned(), Placement::Console)
}

/// Someone who is signed in to the member pool.
pub struct Visitor<'a> {
    console: Ctx<'a>,
    pub email: Email,
}

impl<'a> Visitor<'a> {
    pub async fn of(console: Ctx<'a>, browser: &Browser) -> Result<Option<Self>> {
        let person = browser.person(console).await?.filter(|_| console.tenant.is_console());
        let Some(person) = person else { return Ok(None) };
        // A script that has used up the Workspace's allowance must not lock out whoever comes to stop it.
        console.call.exempt_from_ip_limit();
        console.count_volume(Rule::ManagementKey, *person.user.id.as_bytes())?;
        Ok(Some(Self { console, email: person.user.email }))
    }

    pub async fn memberships(&self) -> Result<Vec<(Member, Workspace)>> {
        members::memberships(&mut self.console.read(), &self.email, no_workspace(), MAX_LISTED_WORKSPACES).await
    }

    /// Membership is read for every request, so a removed member is out at once.
    pub async fn enter(&self, workspace_id: &str) -> Result<(Caller, Workspace)> {
        let id = WorkspaceId::parse(workspace_id).ok_or_else(|| Error::not_found("workspace"))?;
        let found = members::memberships(&mut self.console.read(), &self.email, id, 1).await?.pop();
        let (member, workspace) =
            found.filter(|(_, workspace)| workspace.id == id).ok_or_else(|| Error::not_found("workspace"))?;
        {
            let mut notes = self.console.call.notes();
            (notes.workspace, notes.environment) = (Some(id), None);
        }
        let may_write = member.role == MemberRole::Owner;
        Ok((
            Caller {
                workspace: id,
                actor: Actor::Member(member.email),
                may_write,
                confined_to: None,
                expires_at: None,
            },
            workspace,
        ))
    }
}

pub async fn users_with_address(at: &Target<'_>, email: &Email) -> Result<Vec<User>> {
    search::users_with_address(&mut at.read(), at.caller.workspace, email).await
}

/// The Environment of an object within the caller's reach, and the id of the object whose page shows it.
pub async fn home_of(at: &Target<'_>, id: &str) -> Result<Option<(EnvironmentId, String)>> {
    let home = search::home_of(&mut at.read(), id).await?;
    let Some((environment, _)) = home else { return Ok(None) };
    let tenant = at.app.tenant(environment).await?;
    Ok(home.filter(|_| {
        tenant.is_some_and(|tenant| {
            !tenant.is_deleted() && at.caller.reaches(tenant.environment.workspace_id, Some(environment))
        })
    }))
}

pub async fn latest_failures(at: &Target<'_>, count: i64) -> Result<Vec<RequestFailure>> {
    request_failures::latest(&mut at.read(), at.environment()?.as_bytes(), count).await
}
