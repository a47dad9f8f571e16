//! Single values of the whole installation.

use auth_domain::Result;

use crate::{Conn, Tx};

pub const DATA_KEYS: &str = "data_keys";
pub const DEV_SETUP: &str = "dev_setup";
pub const PROBE: &str = "probe";

pub async fn get(conn: &mut Conn, name: &str) -> Result<Option<Vec<u8>>> {
    conn.optional(sql!("SELECT value FROM meta WHERE name = $1"), &[&name]).await
}

pub async fn set(tx: &mut Tx, name: &str, value: &[u8]) -> Result<()> {
    let upsert =
        sql!("INSERT INTO meta (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value");
    tx.write(upsert, &[&name, &value]).await
}

/// Adds to a named sequence and returns its new value. The row stays locked until the commit, so
/// numbers become visible in order.
pub(crate) async fn advance(tx: &mut Tx, sequence: &[u8; 16], by: i64) -> Result<i64> {
    let upsert = sql!(
        "INSERT INTO sequences (id, value) VALUES ($1, $2)
         ON CONFLICT (id) DO UPDATE SET value = sequences.value + excluded.value RETURNING value"
    );
    tx.one(upsert, &[sequence, &by]).await
}
