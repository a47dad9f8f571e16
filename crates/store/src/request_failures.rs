use auth_domain::Result;
use auth_domain::entity::request_failure::{MAX_KEPT, RequestFailure};
use auth_domain::id::{Id, RequestId};

use crate::db::{FromRow, Row};
use crate::{Conn, Tx, meta};

const COLUMNS: &str = "id, workspace_id, environment_id, client_id, method, route, status, code, reason";

impl FromRow for RequestFailure {
    fn from_row(row: &mut Row<'_>) -> Result<Self> {
        let id: RequestId = row.column()?;
        Ok(Self {
            id,
            request_id: id,
            workspace_id: row.column()?,
            environment_id: row.column()?,
            client_id: row.column()?,
            method: row.column()?,
            route: row.column()?,
            status: row.column()?,
            code: row.column()?,
            reason: row.column()?,
            created_at: id.made_at(),
        })
    }
}

pub async fn find(conn: &mut Conn, id: RequestId) -> Result<Option<RequestFailure>> {
    conn.optional(sql!("SELECT {COLUMNS} FROM request_failures WHERE id = $1"), &[&id]).await
}

/// Newest first.
pub async fn latest(conn: &mut Conn, owner: &[u8; 16], limit: i64) -> Result<Vec<RequestFailure>> {
    conn.all(
        sql!("SELECT {COLUMNS} FROM request_failures WHERE owner_id = $1 ORDER BY number DESC LIMIT $2"),
        &[owner, &limit],
    )
    .await
}

/// Adds one owner's failures, and drops its oldest past the bound.
pub async fn append(tx: &mut Tx, owner: &[u8; 16], failures: &[RequestFailure]) -> Result<()> {
    let count = failures.len() as i64;
    let last = meta::advance(tx, owner, count).await?;
    let insert = sql!(
        "INSERT INTO request_failures (owner_id, number, {COLUMNS}) VALUES ({}) ON CONFLICT DO NOTHING",
        crate::db::placeholders(1, 11)
    );
    for (number, failure) in (last - count + 1..).zip(failures) {
        let RequestFailure { id, workspace_id, environment_id, client_id, method, route, status, code, reason, .. } =
            failure;
        tx.write(
            insert,
            &[owner, &number, id, workspace_id, environment_id, client_id, method, route, status, code, reason],
        )
        .await?;
    }
    tx.write(sql!("DELETE FROM request_failures WHERE owner_id = $1 AND number <= $2"), &[owner, &(last - MAX_KEPT)])
        .await
}
