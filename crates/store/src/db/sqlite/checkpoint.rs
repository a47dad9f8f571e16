//! Copying the WAL into the database file, on a thread and a connection of its own. Left to the
//! commit that fills the WAL, the copy would hold every writer for up to a fifth of a second.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use tokio::sync::Mutex;

use super::Writer;

const LOOK_EVERY: Duration = Duration::from_millis(20);

/// A copy delays the commits that share its disk, so copies are small while the load allows.
const SMALL_COPY_FRAMES: i64 = 32;
const REST_PER_WORK: u32 = 8;

/// SQLite reuses the WAL only after a copy that no write overlapped. Past this length, writers wait for one.
const LONGEST_WAL_FRAMES: i64 = 4096;

/// Each copy takes what arrived during the one before, so little is left for the one that holds writers.
const COPIES_TO_CATCH_UP: usize = 3;

pub(super) struct Checkpointer {
    connection: Connection,
    writer: Arc<Mutex<Writer>>,
    rested_at: Instant,
}

impl Checkpointer {
    pub fn new(connection: Connection, writer: Arc<Mutex<Writer>>) -> Self {
        Self { connection, writer, rested_at: Instant::now() }
    }

    pub fn run(mut self, commits: &mpsc::Receiver<()>) {
        for () in commits {
            // The WAL keeps what could not be copied, and the next look tries again.
            if let Err(error) = self.look() {
                tracing::warn!(reason = %error, "SQLite could not checkpoint");
                std::thread::sleep(Duration::from_secs(1));
            }
            std::thread::sleep(LOOK_EVERY);
        }
    }

    fn look(&mut self) -> rusqlite::Result<()> {
        let started = Instant::now();
        let (frames, copied) = self.checkpoint("PRAGMA wal_checkpoint(NOOP)")?;
        if frames >= LONGEST_WAL_FRAMES {
            (0..COPIES_TO_CATCH_UP).try_for_each(|_| self.copy())?;
            let mut writer = self.writer.blocking_lock();
            writer.close("COMMIT");
            self.copy()?;
        } else if frames - copied >= SMALL_COPY_FRAMES && started >= self.rested_at {
            self.copy()?;
        } else {
            return Ok(());
        }
        self.rested_at = Instant::now() + started.elapsed() * REST_PER_WORK;
        Ok(())
    }

    fn copy(&self) -> rusqlite::Result<()> {
        self.checkpoint("PRAGMA wal_checkpoint(PASSIVE)").map(drop)
    }

    /// The frames in the WAL, and how many of them are in the database file.
    fn checkpoint(&self, pragma: &str) -> rusqlite::Result<(i64, i64)> {
        self.connection.query_one(pragma, [], |row| Ok((row.get(1)?, row.get(2)?)))
    }
}

/// Leaves everything in the database file and the WAL empty, unless another connection is in the way.
pub(super) fn empty_wal(connection: &Connection) -> rusqlite::Result<()> {
    // The second holds other processes' writers, so the first does the work and neither waits.
    connection.execute_batch("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)")
}
