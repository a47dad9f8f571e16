//! Stored answers to keyed writes, found by a keyed hash of Workspace, route and key.

mod late_index;

use std::time::Duration;

use auth_domain::crypto::leading;
use auth_domain::id::{Id, RecordId};
use auth_domain::time::{Timestamp, days};
use auth_domain::{Error, Result};
use late_index::LateIndex;
use tokio::sync::{Mutex, MutexGuard};

use crate::{Db, Tx};

pub(crate) const RETENTION: Duration = days(1);

pub type KeyHash = [u8; 16];

fn bucket(key_hash: &KeyHash) -> i64 {
    i32::from_be_bytes(leading(key_hash)).into()
}

/// One process's way to the records of one database.
pub struct Records {
    /// It needs writers that take turns, so a shared database has an ordinary index.
    late_index: Option<Mutex<LateIndex>>,
}

impl Records {
    pub fn of(db: &Db) -> Self {
        Self { late_index: (!db.is_shared()).then(Mutex::default) }
    }

    /// Never waits, and so adds no point at which a write could be cancelled: the caller holds the one writer.
    fn late_index(&self) -> Result<Option<MutexGuard<'_, LateIndex>>> {
        self.late_index.as_ref().map(Mutex::try_lock).transpose().map_err(Error::internal)
    }

    /// An expired record stays until it is swept, so a key can have several. The newest counts.
    pub async fn find(&self, tx: &mut Tx, key_hash: &KeyHash, now: Timestamp) -> Result<Option<Vec<u8>>> {
        let newest = self.all(tx, key_hash).await?.into_iter().max_by_key(|(id, _)| *id);
        Ok(newest.filter(|(id, _)| now < id.made_at() + RETENTION).map(|(_, sealed_record)| sealed_record))
    }

    async fn all(&self, tx: &mut Tx, key_hash: &KeyHash) -> Result<Vec<(RecordId, Vec<u8>)>> {
        let Some(mut late_index) = self.late_index()? else {
            let select = sql!("SELECT id, sealed_record FROM idempotency_records WHERE bucket = $1 AND key_hash = $2");
            return tx.all(select, &[&bucket(key_hash), key_hash]).await;
        };
        let select = sql!("SELECT id, sealed_record FROM idempotency_records WHERE id = $1 AND key_hash = $2");
        let mut records = Vec::new();
        for id in late_index.find(tx, bucket(key_hash)).await? {
            records.extend(tx.optional(select, &[&id, key_hash]).await?);
        }
        Ok(records)
    }

    /// The caller holds the key's lock and found no live record. The id's time is that of the record.
    pub async fn store(&self, tx: &mut Tx, id: RecordId, key_hash: &KeyHash, sealed_record: &[u8]) -> Result<()> {
        let insert =
            sql!("INSERT INTO idempotency_records (id, bucket, key_hash, sealed_record) VALUES ($1, $2, $3, $4)");
        tx.write(insert, &[&id, &bucket(key_hash), key_hash, &sealed_record]).await?;
        match self.late_index()? {
            Some(mut late_index) => late_index.file_if_due(tx, bucket(key_hash), id).await,
            None => Ok(()),
        }
    }
}
