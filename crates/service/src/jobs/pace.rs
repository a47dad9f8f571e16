//! Bulk deletion in batches so short that requests hardly notice them.

use std::time::{Duration, Instant};

use auth_domain::Result;
use auth_store::{Db, Tx};

const TURN: Duration = Duration::from_secs(2);
const MOST_ROWS: u32 = 200;

/// On SQLite every writer waits for a batch, so it is sized by time: a row takes 2 µs or 200, by where it lies.
const SHORTEST_BATCH: Duration = Duration::from_micros(150);

/// A busy server makes rows quickly, and its turns come seldom: batches grow with the wait for one.
const WAIT_PER_WORK: u32 = 6;
const SHORTEST_REST: Duration = Duration::from_millis(2);

/// One chore's turn at the database.
pub(super) struct Turn<'a> {
    db: &'a Db,
    started: Instant,
    rows: u32,
    batch_asked: Instant,
    batch_begun: Instant,
}

impl<'a> Turn<'a> {
    pub fn new(db: &'a Db) -> Self {
        let now = Instant::now();
        Self { db, started: now, rows: 1, batch_asked: now, batch_begun: now }
    }

    pub fn goes_on(&self) -> bool {
        self.started.elapsed() < TURN
    }

    /// A transaction, and how many rows to delete in it.
    pub async fn begin_batch(&mut self) -> Result<(Tx, u32)> {
        self.batch_asked = Instant::now();
        let tx = self.db.begin().await?;
        self.batch_begun = Instant::now();
        Ok((tx, self.rows))
    }

    pub async fn commit_batch(&mut self, tx: Tx) -> Result<()> {
        let worked = self.batch_begun.elapsed();
        tx.commit().await?;
        let waited = self.batch_asked.elapsed().saturating_sub(worked);
        // On PostgreSQL a batch holds only its own rows, and most of its time is the network's.
        let allowed = if self.db.is_shared() { Duration::MAX } else { SHORTEST_BATCH.max(waited / WAIT_PER_WORK) };
        self.rows = next_size(self.rows, worked, allowed);
        tokio::time::sleep(SHORTEST_REST.max(worked)).await;
        Ok(())
    }
}

/// At most twice the last, since a few rows say little about the next ones.
fn next_size(rows: u32, worked: Duration, allowed: Duration) -> u32 {
    ((f64::from(rows) * allowed.div_duration_f64(worked).min(2.0)).round() as u32).clamp(1, MOST_ROWS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_settles_at_what_fits_its_time_within_bounds() {
        let settled = |row_micros: u64, allowed| {
            (0..12).fold(1, |rows, _| next_size(rows, Duration::from_micros(row_micros) * rows, allowed))
        };
        let allowed = Duration::from_micros(150);
        assert_eq!([settled(0, allowed), settled(5, allowed), settled(900, allowed)], [MOST_ROWS, 30, 1]);
        assert_eq!(settled(900, Duration::MAX), MOST_ROWS);
        assert_eq!(next_size(MOST_ROWS, Duration::from_millis(30), allowed), 1);
    }
}
