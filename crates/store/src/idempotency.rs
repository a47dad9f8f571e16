//! Stored answers to keyed writes. An id is a keyed hash of Workspace, route and key.

use auth_domain::Result;
use auth_domain::time::Timestamp;

use crate::{Conn, Tx};

pub async fn find(conn: &mut Conn, id: &[u8; 16], now: Timestamp) -> Result<Option<Vec<u8>>> {
    conn.optional(sql!("SELECT sealed_record FROM idempotency_records WHERE id = $1 AND expires_at > $2"), &[id, &now])
        .await
}

/// The caller holds the id's lock and found no live record, so only an expired one is replaced.
pub async fn store(tx: &mut Tx, id: &[u8; 16], sealed_record: &[u8], expires_at: Timestamp) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO idempotency_records (id, sealed_record, expires_at) VALUES ($1, $2, $3)
         ON CONFLICT (id) DO UPDATE SET sealed_record = excluded.sealed_record, expires_at = excluded.expires_at"
    );
    tx.write(upsert, &[id, &sealed_record, &expires_at]).await
}
