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
    /// SQLite runs one checkpoint at a time and refuses a second, so ours take turns here.
    connection: parking_lot::Mutex<Connection>,
    writer: Arc<Mutex<Writer>>,
}

impl Checkpointer {
    pub fn new(connection: Connection, writer: Arc<Mutex<Writer>>) -> Self {
        Self { connection: connection.into(), writer }
    }

    pub fn run(&self, commits: &mpsc::Receiver<()>) {
        let mut rested_at = Instant::now();
        for () in commits {
            // The WAL keeps what could not be copied, and the next look tries again.
            if let Err(error) = self.look(&mut rested_at) {
                tracing::warn!(reason = %error, "SQLite could not checkpoint");
                std::thread::sleep(Duration::from_secs(1));
            }
            std::thread::sleep(LOOK_EVERY);
        }
    }

    fn look(&self, rested_at: &mut Instant) -> rusqlite::Result<()> {
        let started = Instant::now();
        let (frames, copied) = self.checkpoint("PRAGMA wal_checkpoint(NOOP)")?;
        if frames >= LONGEST_WAL_FRAMES {
            (0..COPIES_TO_CATCH_UP).try_for_each(|_| self.copy())?;
            let mut writer = self.writer.blocking_lock();
            writer.close("COMMIT");
            self.copy()?;
        } else if frames - copied >= SMALL_COPY_FRAMES && started >= *rested_at {
            self.copy()?;
        } else {
            return Ok(());
        }
        *rested_at = Instant::now() + started.elapsed() * REST_PER_WORK;
        Ok(())
    }

    /// Leaves everything in the database file and the WAL empty, unless another process is in the way.
    pub fn empty_wal(&self) -> rusqlite::Result<()> {
        // The second holds that process's writers, so the first does the work and neither waits.
        let both = "PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)";
        self.connection.lock().execute_batch(both)
    }

    fn copy(&self) -> rusqlite::Result<()> {
        self.checkpoint("PRAGMA wal_checkpoint(PASSIVE)").map(drop)
    }

    /// The frames in the WAL, and how many of them are in the database file.
    fn checkpoint(&self, pragma: &str) -> rusqlite::Result<(i64, i64)> {
        self.connection.lock().query_one(pragma, [], |row| Ok((row.get(1)?, row.get(2)?)))
    }
}
