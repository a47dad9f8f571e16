//! Deleting what has expired, and what a deleted Environment leaves behind, a batch at a time.

use std::time::Duration;

use auth_domain::Result;
use auth_domain::entity::client::MAX_ACCESS_TOKEN_TTL;
use auth_domain::entity::{challenge, request_failure, signing_key, webhook};
use auth_domain::id::{ClientId, EnvironmentId, EventId, Id, UserId};
use auth_domain::time::{MINUTE, Timestamp, days};

use crate::db::{Params, Sql, ToValue};
use crate::{Conn, Tx, clients, idempotency, users};

const LONGEST_ACCESS_TOKEN: Duration = Duration::from_secs(MAX_ACCESS_TOKEN_TTL as u64);

/// The rows of one table that are past their time.
pub struct Expired {
    any: Sql,
    delete: Sql,
    bound: Box<dyn ToValue + Send>,
}

impl Expired {
    fn new(table: &str, condition: &str, bound: impl ToValue + Send + 'static) -> Self {
        Self {
            any: Sql::new(format!("SELECT 1 FROM {table} WHERE {condition} LIMIT 1")),
            delete: Sql::new(format!(
                "DELETE FROM {table} WHERE id IN (SELECT id FROM {table} WHERE {condition} LIMIT $2 FOR UPDATE SKIP LOCKED)"
            )),
            bound: Box::new(bound),
        }
    }

    pub fn all(now: Timestamp, audit_retention: Duration) -> Vec<Self> {
        let past = |table, grace| Self::new(table, "expires_at < $1", now - grace);
        let older = |table, age| Self::new(table, "id < $1", EventId::first_at(now - age));
        vec![
            past("counters", Duration::ZERO),
            past("wrong_guesses", Duration::ZERO),
            past("statistics", Duration::ZERO),
            past("sessions", Duration::ZERO),
            // Access tokens depend on their grant's row until they expire themselves.
            past("grants", LONGEST_ACCESS_TOKEN),
            older("revoked_tokens", LONGEST_ACCESS_TOKEN + MINUTE),
            older("idempotency_records", idempotency::RETENTION),
            older("challenges", challenge::LIFETIME),
            older("usage_reports", MINUTE * 2),
            older("request_failures", request_failure::RETENTION),
            older("deliveries", webhook::LOG_RETENTION),
            older("audit_events", audit_retention),
            Self::new("api_keys", "deleted_at < $1", now - days(2)),
            Self::new(
                "signing_keys",
                "status IN ('retired', 'revoked') AND updated_at < $1",
                now - signing_key::KEPT_AFTER_RETIREMENT,
            ),
        ]
    }

    pub async fn any(&self, conn: &mut Conn) -> Result<bool> {
        conn.exists(&self.any, &[&*self.bound]).await
    }

    /// Says whether more may be left.
    pub async fn delete_batch(&self, tx: &mut Tx, rows: u32) -> Result<bool> {
        Ok(tx.execute(&self.delete, &[&*self.bound, &i64::from(rows)]).await? == u64::from(rows))
    }
}

pub async fn environment_to_purge(conn: &mut Conn, deleted_before: Timestamp) -> Result<Option<EnvironmentId>> {
    conn.optional(
        sql!("SELECT id FROM environments WHERE deleted_at < $1 AND purged_at IS NULL LIMIT 1"),
        &[&deleted_before],
    )
    .await
}

/// Deletes some of a deleted Environment's users or Clients, and marks it purged once none is left.
/// Says whether more may be left.
pub async fn purge_batch(tx: &mut Tx, environment: EnvironmentId, rows: u32, now: Timestamp) -> Result<bool> {
    tx.lock(environment.as_bytes());
    let params: Params<'_> = &[&environment, &i64::from(rows)];
    let user_ids: Vec<UserId> = tx.all(sql!("SELECT id FROM users WHERE environment_id = $1 LIMIT $2"), params).await?;
    let client_ids: Vec<ClientId> =
        tx.all(sql!("SELECT id FROM clients WHERE environment_id = $1 LIMIT $2"), params).await?;
    tx.write(sql!("DELETE FROM webhooks WHERE environment_id = $1"), &[&environment]).await?;
    for &id in &user_ids {
        users::delete(tx, id).await?;
    }
    for &id in &client_ids {
        clients::delete(tx, id).await?;
    }
    if !user_ids.is_empty() || !client_ids.is_empty() {
        return Ok(true);
    }
    tx.write(sql!("DELETE FROM providers WHERE environment_id = $1"), &[&environment]).await?;
    tx.write(sql!("DELETE FROM signing_keys WHERE environment_id = $1"), &[&environment]).await?;
    tx.write(sql!("UPDATE environments SET purged_at = $2, settings = '{{}}' WHERE id = $1"), &[&environment, &now])
        .await?;
    Ok(false)
}
