//! Stored answers to keyed writes, found by a keyed hash of Workspace, route and key.

use std::time::Duration;

use auth_domain::Result;
use auth_domain::crypto::leading;
use auth_domain::id::{Id, RecordId};
use auth_domain::time::{Timestamp, days};

use crate::{Conn, Tx};

pub(crate) const RETENTION: Duration = days(1);

pub type KeyHash = [u8; 16];

fn bucket(key_hash: &KeyHash) -> i64 {
    i32::from_be_bytes(leading(key_hash)).into()
}

/// An expired record stays until it is swept, so a key can have several. The newest counts.
pub async fn find(conn: &mut Conn, key_hash: &KeyHash, now: Timestamp) -> Result<Option<Vec<u8>>> {
    let select = sql!("SELECT id, sealed_record FROM idempotency_records WHERE bucket = $1 AND key_hash = $2");
    let records: Vec<(RecordId, Vec<u8>)> = conn.all(select, &[&bucket(key_hash), key_hash]).await?;
    let newest = records.into_iter().max_by_key(|(id, _)| *id);
    Ok(newest.filter(|(id, _)| now < id.made_at() + RETENTION).map(|(_, sealed_record)| sealed_record))
}

/// The caller holds the key's lock and found no live record. The id's time is that of the record.
pub async fn store(tx: &mut Tx, id: RecordId, key_hash: &KeyHash, sealed_record: &[u8]) -> Result<()> {
    let insert = sql!("INSERT INTO idempotency_records (id, bucket, key_hash, sealed_record) VALUES ($1, $2, $3, $4)");
    tx.write(insert, &[&id, &bucket(key_hash), key_hash, &sealed_record]).await
}
