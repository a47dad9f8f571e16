use auth_domain::entity::audit::EventType;
use auth_domain::entity::workspace::Workspace;
use auth_domain::input::{Empty, Name};
use auth_domain::json::Json;
use auth_domain::{Error, Result, input_object};
use auth_store::{Conn, workspaces};

use super::reply::Done;
use super::write::{Operation, Write};
use super::{Lookup, Target};
use crate::audit::Event;

input_object! {
    pub struct WorkspaceChanges {
        name: Option<Name>,
    }
}

async fn find(at: &Target<'_>, conn: &mut Conn) -> Result<Workspace> {
    workspaces::find(conn, at.caller.workspace).await?.ok_or_else(|| Error::not_found("workspace"))
}

pub struct GetWorkspace;

impl Lookup for GetWorkspace {
    type Query = Empty;
    type Reply = Workspace;

    async fn run(at: &Target<'_>, _: Empty) -> Result<Workspace> {
        find(at, &mut at.read()).await
    }
}

pub struct UpdateWorkspace;

impl Operation for UpdateWorkspace {
    type Body = WorkspaceChanges;
    type Reply = Done<Workspace>;

    async fn permit(at: &Target<'_>, _: &Json) -> Result<()> {
        at.caller.check_unconfined()
    }

    async fn run(at: &Target<'_>, write: &mut Write, body: WorkspaceChanges) -> Result<Self::Reply> {
        if let Some(name) = &body.name {
            workspaces::rename(&mut write.tx, at.caller.workspace, name).await?;
        }
        at.author().record(&mut write.tx, Event::on(EventType::WorkspaceUpdated, at.caller.workspace)).await?;
        find(at, &mut write.tx).await.map(Done)
    }
}
