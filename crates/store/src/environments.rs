use auth_domain::Result;
use auth_domain::entity::environment::{Environment, Placement};
use auth_domain::id::{EnvironmentId, WorkspaceId};

use crate::{Conn, Page, Tx};

record!(
    Environment,
    "environments",
    [id, workspace_id, placement, name, domain, settings, operator_limits, created_at, updated_at, deleted_at]
);

/// Finds a deleted Environment too.
pub async fn find(conn: &mut Conn, id: EnvironmentId) -> Result<Option<Environment>> {
    conn.optional(select!(Environment, "WHERE id = $1"), &[&id]).await
}

pub async fn lock(tx: &mut Tx, id: EnvironmentId) -> Result<Option<Environment>> {
    tx.optional(select!(Environment, "WHERE id = $1 AND deleted_at IS NULL FOR UPDATE"), &[&id]).await
}

pub async fn id_at(conn: &mut Conn, placement: Placement) -> Result<Option<EnvironmentId>> {
    conn.optional(sql!("SELECT id FROM environments WHERE placement = $1 AND placement <> 'own'"), &[&placement]).await
}

pub async fn id_on_domain(conn: &mut Conn, domain: &str) -> Result<Option<EnvironmentId>> {
    conn.optional(sql!("SELECT id FROM environments WHERE domain = $1"), &[&domain]).await
}

pub async fn list(
    conn: &mut Conn,
    workspace: WorkspaceId,
    only: Option<EnvironmentId>,
    page: Page,
) -> Result<Vec<Environment>> {
    let query = select!(
        Environment,
        "WHERE workspace_id = $1 AND deleted_at IS NULL AND id > $2 AND (id = $4 OR $4 IS NULL) IS TRUE ORDER BY id LIMIT $3"
    );
    conn.all(query, &[&workspace, &page.above(), &page.limit, &only]).await
}

/// Fails with `already_exists` when the domain is taken.
pub async fn update(tx: &mut Tx, environment: &Environment) -> Result<()> {
    let Environment { id, name, domain, settings, operator_limits, updated_at, deleted_at, .. } = environment;
    let update = sql!(
        "UPDATE environments SET name = $2, domain = $3, settings = $4, operator_limits = $5, updated_at = $6, deleted_at = $7
         WHERE id = $1"
    );
    tx.execute(update, &[id, name, domain, settings, operator_limits, updated_at, deleted_at]).await.map(drop)
}
