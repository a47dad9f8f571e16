use auth_domain::Result;
use auth_domain::entity::workspace::Workspace;
use auth_domain::id::WorkspaceId;

use crate::{Conn, Page, Tx};

record!(Workspace, "workspaces", [id, name, created_at]);

pub async fn find(conn: &mut Conn, id: WorkspaceId) -> Result<Option<Workspace>> {
    conn.optional(select!(Workspace, "WHERE id = $1"), &[&id]).await
}

pub async fn list(conn: &mut Conn, page: Page) -> Result<Vec<Workspace>> {
    conn.all(select!(Workspace, "WHERE id > $1 ORDER BY id LIMIT $2"), &[&page.above(), &page.limit]).await
}

pub async fn rename(tx: &mut Tx, id: WorkspaceId, name: &str) -> Result<()> {
    tx.write(sql!("UPDATE workspaces SET name = $2 WHERE id = $1"), &[&id, &name]).await
}
