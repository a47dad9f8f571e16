use auth_domain::Result;
use auth_domain::entity::api_key::ApiKey;
use auth_domain::id::{ApiKeyId, EnvironmentId, WorkspaceId};
use auth_domain::time::Timestamp;

use crate::{Conn, Page, Tx};

record!(
    ApiKey,
    "api_keys",
    [id, workspace_id, name, scopes, environment_id, expires_at, created_at, secret_hash, deleted_at]
);

/// Finds a deleted key too.
pub async fn find(conn: &mut Conn, id: ApiKeyId) -> Result<Option<ApiKey>> {
    conn.optional(select!(ApiKey, "WHERE id = $1"), &[&id]).await
}

pub async fn list(
    conn: &mut Conn,
    workspace: WorkspaceId,
    confined_to: Option<EnvironmentId>,
    page: Page,
) -> Result<Vec<ApiKey>> {
    let query = select!(
        ApiKey,
        "WHERE workspace_id = $1 AND deleted_at IS NULL AND id > $2 AND (environment_id = $4 OR $4 IS NULL) ORDER BY id LIMIT $3"
    );
    conn.all(query, &[&workspace, &page.above(), &page.limit, &confined_to]).await
}

pub async fn rename(tx: &mut Tx, id: ApiKeyId, name: &str) -> Result<()> {
    tx.write(sql!("UPDATE api_keys SET name = $2 WHERE id = $1"), &[&id, &name]).await
}

pub async fn delete(tx: &mut Tx, id: ApiKeyId, now: Timestamp) -> Result<bool> {
    Ok(tx
        .execute(sql!("UPDATE api_keys SET deleted_at = $2 WHERE id = $1 AND deleted_at IS NULL"), &[&id, &now])
        .await?
        == 1)
}

pub async fn delete_confined_to(tx: &mut Tx, environment: EnvironmentId, now: Timestamp) -> Result<Vec<ApiKeyId>> {
    let update =
        sql!("UPDATE api_keys SET deleted_at = $2 WHERE environment_id = $1 AND deleted_at IS NULL RETURNING id");
    tx.all(update, &[&environment, &now]).await
}
