//! SQLite's index of the records by bucket. Buckets are random, so an ordinary index would write one more page
//! for each record. Here a record's entry waits on a shelf with those of nearby buckets, and a full shelf is
//! filed at once, so that its entries share pages.
//!
//! The shelves are in memory, but only as a copy of what the table says: each use first checks them against it.

use auth_domain::Result;
use auth_domain::id::RecordId;

use crate::Tx;
use crate::db::{FromRow, Row, Sql};

/// Part of the stored format: `late_index_marks` has a row for each.
const SHELVES: usize = 64;

/// Few enough that filing them holds the writer for only a few milliseconds.
const ENTRIES_PER_SHELF: usize = 250;

/// Shelves outgrow this only with what other processes wrote, and have mostly filed too.
const MOST_GROWTH: usize = SHELVES * ENTRIES_PER_SHELF;

/// Where a record is. SQLite gives a new row a higher rowid than any in the table, whatever the clock says.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry {
    rowid: i64,
    bucket: i64,
    id: RecordId,
}

impl FromRow for Entry {
    fn from_row(row: &mut Row<'_>) -> Result<Self> {
        Ok(Self { rowid: row.column()?, bucket: row.column()?, id: row.column()? })
    }
}

fn shelf_of(bucket: i64) -> usize {
    (((bucket - i64::from(i32::MIN)) * SHELVES as i64) >> i32::BITS) as usize
}

async fn entries_from(tx: &mut Tx, rowid: i64, limit: i64) -> Result<Vec<Entry>> {
    let select = sql!("SELECT rowid, bucket, id FROM idempotency_records WHERE rowid >= $1 ORDER BY rowid LIMIT $2");
    tx.all(select, &[&rowid, &limit]).await
}

/// Every record up to `newest` is either filed in `late_index` or on its shelf.
pub(super) struct LateIndex {
    shelves: [Vec<(i64, RecordId)>; SHELVES],
    newest: Option<Entry>,
    shelved_at_rebuild: usize,
}

impl Default for LateIndex {
    fn default() -> Self {
        Self { shelves: std::array::from_fn(|_| Vec::new()), newest: None, shelved_at_rebuild: 0 }
    }
}

impl LateIndex {
    /// The ids of all records in the bucket, and perhaps of some that were swept.
    pub async fn find(&mut self, tx: &mut Tx, bucket: i64) -> Result<Vec<RecordId>> {
        self.catch_up(tx).await?;
        let mut ids = tx.all(sql!("SELECT id FROM late_index WHERE bucket = $1"), &[&bucket]).await?;
        ids.extend(self.shelves[shelf_of(bucket)].iter().filter(|entry| entry.0 == bucket).map(|entry| entry.1));
        Ok(ids)
    }

    /// Directly follows a record's insertion, so that no rollback can undo the filing and spare that record.
    pub async fn file_if_due(&mut self, tx: &mut Tx, bucket: i64, inserted: RecordId) -> Result<()> {
        let shelf = shelf_of(bucket);
        if self.shelves[shelf].len() + 1 < ENTRIES_PER_SHELF {
            return Ok(());
        }
        self.catch_up(tx).await?;
        // Meanwhile a sweep may have deleted the oldest records, or another process filed some.
        let oldest: RecordId = tx.one(sql!("SELECT min(id) FROM idempotency_records"), &[]).await?;
        self.shelves[shelf].sort_unstable();
        for (bucket, id) in self.shelves[shelf].iter().filter(|(_, id)| *id >= oldest) {
            tx.write(sql!("INSERT OR IGNORE INTO late_index (bucket, id) VALUES ($1, $2)"), &[bucket, id]).await?;
        }
        let mark = sql!("INSERT OR REPLACE INTO late_index_marks (shelf, last_filed) VALUES ($1, $2)");
        tx.write(mark, &[&(shelf as i64), &inserted]).await?;
        self.shelves[shelf].clear();
        Ok(())
    }

    /// While the newest known record stands, nothing that came before it was rolled back.
    async fn catch_up(&mut self, tx: &mut Tx) -> Result<()> {
        let Some(newest) = self.newest else { return self.rebuild(tx).await };
        let room = (self.shelved_at_rebuild + MOST_GROWTH).saturating_sub(self.shelved());
        match entries_from(tx, newest.rowid, room as i64 + 1).await?.split_first() {
            Some((first, later)) if *first == newest && later.len() < room => {
                later.iter().for_each(|entry| self.shelve(entry));
                self.newest = Some(*later.last().unwrap_or(first));
                Ok(())
            }
            _ => self.rebuild(tx).await,
        }
    }

    /// A shelf holds what came after its mark, or all of its records if the marked one was swept.
    async fn rebuild(&mut self, tx: &mut Tx) -> Result<()> {
        let marked = "SELECT bucket, idempotency_records.rowid FROM late_index_marks \
            CROSS JOIN idempotency_records ON id = last_filed";
        let mut filed_through = [0; SHELVES];
        for (bucket, rowid) in tx.all::<(i64, i64)>(&Sql::scanning(marked.to_owned()), &[]).await? {
            filed_through[shelf_of(bucket)] = rowid;
        }
        let entries = entries_from(tx, filed_through.into_iter().min().unwrap_or(0), i64::MAX).await?;
        *self = Self { newest: entries.last().copied(), ..Self::default() };
        for entry in entries.iter().filter(|entry| entry.rowid > filed_through[shelf_of(entry.bucket)]) {
            self.shelve(entry);
        }
        self.shelved_at_rebuild = self.shelved();
        Ok(())
    }

    fn shelved(&self) -> usize {
        self.shelves.iter().map(Vec::len).sum()
    }

    fn shelve(&mut self, entry: &Entry) {
        self.shelves[shelf_of(entry.bucket)].push((entry.bucket, entry.id));
    }
}

#[cfg(test)]
mod tests {
    use auth_domain::crypto::random_bytes;
    use auth_domain::time::Clock;

    use super::*;
    use crate::idempotency::Records;
    use crate::{Db, migrations};

    #[tokio::test]
    async fn a_process_that_only_looks_up_forgets_what_another_has_filed() {
        let folder = tempfile::tempdir().unwrap();
        let (db, clock) = (Db::sqlite(&folder.path().join("auth.db")).unwrap(), Clock::default());
        migrations::run(&db).await.unwrap();
        let (writer, mut reader, mut tx) = (Records::of(&db), LateIndex::default(), db.begin().await.unwrap());
        for count in 0..3 * MOST_GROWTH {
            let key_hash = random_bytes();
            writer.find(&mut tx, &key_hash, clock.now()).await.unwrap();
            writer.store(&mut tx, clock.new_id(), &key_hash, b"").await.unwrap();
            if count % 1000 == 0 {
                reader.find(&mut tx, 0).await.unwrap();
                assert!(reader.shelved() < 2 * MOST_GROWTH);
            }
        }
    }
}
