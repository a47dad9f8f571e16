//! A committed idempotency record is always found, and no other, however its index was kept meanwhile.

use auth_domain::id::{Id, RecordId};
use auth_domain::time::Timestamp;
use auth_store::idempotency::{KeyHash, Records};
use auth_store::sweep::Expired;
use auth_store::{Db, migrations};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::support::*;

/// What one process has.
struct Node {
    db: Db,
    records: Records,
}

impl Node {
    async fn start(database: &Database) -> Self {
        let db = database.open();
        migrations::run(&db).await.unwrap();
        Self { records: Records::of(&db), db }
    }

    /// Does what keyed writes do, all in one transaction. Each record holds its own key.
    async fn write(&self, keys: &[KeyHash], now: Timestamp, commit: bool) {
        let mut tx = self.db.begin().await.unwrap();
        for key in keys {
            assert_eq!(self.records.find(&mut tx, key, now).await.unwrap(), None);
            let id = RecordId::from_order(now.0.unsigned_abs() << 16);
            self.records.store(&mut tx, id, key, key).await.unwrap();
        }
        if commit { tx.commit().await } else { tx.rollback().await }.unwrap();
    }

    async fn expect(&self, keys: &[KeyHash], now: Timestamp, found: bool) {
        let mut tx = self.db.begin().await.unwrap();
        for key in keys {
            assert_eq!(self.records.find(&mut tx, key, now).await.unwrap(), found.then(|| key.to_vec()));
        }
        tx.commit().await.unwrap();
    }

    async fn sweep(&self, now: Timestamp) {
        let mut tx = self.db.begin().await.unwrap();
        for expired in Expired::all(now, days(90)) {
            while expired.delete_batch(&mut tx, 10_000).await.unwrap() {}
        }
        tx.commit().await.unwrap();
    }
}

fn start_of_test() -> Timestamp {
    Timestamp(0) + days(1000)
}

/// SQLite alone files entries late. PostgreSQL has no such table, and so none in it.
async fn filed_entries(database: &Database) -> usize {
    if database.postgres_url.is_some() { 0 } else { database.count("late_index").await }
}

#[tokio::test]
async fn records_outlast_rollbacks_restarts_other_processes_sweeps_and_clock_steps() {
    for seed in 0..4 {
        let (database, mut random) = (Database::new().await, StdRng::seed_from_u64(seed));
        let mut nodes = [Node::start(&database).await, Node::start(&database).await];
        let mut now = start_of_test();
        let mut committed: Vec<(KeyHash, Timestamp)> = Vec::new();
        let mut most_filed = 0;

        for step in 0..100 {
            let node = &mut nodes[usize::from(random.random_bool(0.25))];
            match random.random_range(0..10) {
                0 => node.records = Records::of(&node.db),
                1 => now = now - HOUR * 3,
                2 => {
                    now = now + HOUR * random.random_range(0..14);
                    node.sweep(now).await;
                    committed.retain(|(_, made_at)| *made_at + days(1) >= now);
                }
                action => {
                    // Keys that begin alike share a shelf, so it fills often.
                    let mut keys: Vec<KeyHash> = (0..random.random_range(1..100)).map(|_| random.random()).collect();
                    keys.iter_mut().for_each(|key| key[0] &= 0x80);
                    node.write(&keys, now, action > 4).await;
                    if action > 4 {
                        committed.extend(keys.into_iter().map(|key| (key, now)));
                    } else if random.random_bool(0.5) {
                        node.expect(&keys, now, false).await;
                    }
                }
            }
            if step % 10 == 9 {
                let live = committed.iter().filter(|(_, made_at)| now < *made_at + days(1));
                node.expect(&live.map(|(key, _)| *key).collect::<Vec<_>>(), now, true).await;
                most_filed = most_filed.max(filed_entries(&database).await);
            }
        }
        assert_eq!(most_filed > 0, database.postgres_url.is_none(), "seed {seed}");
    }
}

#[tokio::test]
async fn a_large_table_is_mostly_filed_and_its_index_goes_with_it() {
    let (database, mut random, now) = (Database::new().await, StdRng::seed_from_u64(0), start_of_test());
    let (busy, idle) = (Node::start(&database).await, Node::start(&database).await);
    let keys: Vec<KeyHash> = (0..20_000).map(|_| random.random()).collect();
    idle.write(&keys[..2], now, true).await;
    busy.write(&keys[2..], now, true).await;
    assert_eq!(filed_entries(&database).await, if database.postgres_url.is_some() { 0 } else { 64 * 250 });

    idle.expect(&keys, now, true).await;

    let later = now + days(2);
    busy.sweep(later).await;
    assert_eq!(database.count("idempotency_records").await + filed_entries(&database).await, 0);
    idle.write(&keys[..100], later, true).await;
    busy.expect(&keys[..100], later, true).await;
}

#[tokio::test]
async fn records_that_were_swept_before_they_were_filed_leave_no_entry() {
    let (database, now) = (Database::new().await, start_of_test());
    let node = Node::start(&database).await;
    let keys: Vec<KeyHash> = (0..300_u128).map(u128::to_be_bytes).collect();
    node.write(&keys[..200], now, true).await;
    node.write(&keys[200..210], now + HOUR * 12, true).await;
    node.sweep(now + HOUR * 25).await;
    node.write(&keys[210..], now + HOUR * 25, true).await;

    node.expect(&keys[200..], now + HOUR * 25, true).await;
    assert_eq!(filed_entries(&database).await, if database.postgres_url.is_some() { 0 } else { 50 });
}
