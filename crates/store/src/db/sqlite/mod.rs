//! SQLite with group commit. Each transaction is a savepoint on the one write connection; a thread
//! commits all that have gathered with one fsync, and nobody is answered before that.
//!
//! Statements run on the caller's thread: they take microseconds, less than a hand-over would.

mod checkpoint;
mod snapshot;
mod statement;

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use auth_domain::{Error, Result};
use checkpoint::Checkpointer;
use rusqlite::Connection;
use statement::{connect, control, failure, is_busy, run, try_control};
use tokio::sync::{Mutex, OwnedMutexGuard, watch};

use super::{OnRow, PATIENCE, Params, Sql, timed_out};

const BUSY_PAUSE: Duration = Duration::from_millis(1);

type BatchOutcome = Option<Result<()>>;

struct Writer {
    connection: Connection,
    batch: Option<watch::Sender<BatchOutcome>>,
}

impl Writer {
    fn close(&mut self, statement: &'static str) {
        if let Some(batch) = self.batch.take() {
            let outcome = control(&self.connection, statement);
            self.roll_back_if_open();
            batch.send_replace(Some(outcome));
        }
    }

    /// Tells every member of the batch that its work is gone.
    fn abandon(&mut self, cause: &Error) {
        self.roll_back_if_open();
        if let Some(batch) = self.batch.take() {
            batch.send_replace(Some(Err(Error::unavailable(format!("the batch was rolled back: {cause}")))));
        }
    }

    fn roll_back_if_open(&self) {
        if !self.connection.is_autocommit()
            && let Err(error) = control(&self.connection, "ROLLBACK")
        {
            tracing::error!(%error, "SQLite could not roll back");
        }
    }
}

pub(super) struct Database {
    path: PathBuf,
    writer: Arc<Mutex<Writer>>,
    batch_ready: mpsc::Sender<()>,
    checkpointer: Arc<Checkpointer>,
    readers: parking_lot::Mutex<Vec<Connection>>,
}

impl Database {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let connection = connect(path)?;
        // Two processes that start together can collide on the switch to WAL, which does not wait.
        let mut attempts = 0..PATIENCE.as_millis();
        while let Err(error) = connection.execute_batch("PRAGMA journal_mode = WAL") {
            if !is_busy(&error) || attempts.next().is_none() {
                return Err(failure(error));
            }
            std::thread::sleep(BUSY_PAUSE);
        }
        connection
            .execute_batch(
                "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -8192;
                 PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = 33554432; PRAGMA busy_timeout = 0",
            )
            .map_err(failure)?;

        let writer = Arc::new(Mutex::new(Writer { connection, batch: None }));
        let (batch_ready, batches) = mpsc::channel();
        let (committed, commits) = mpsc::sync_channel(1);
        let checkpointer = Arc::new(Checkpointer::new(connect(path)?, Arc::clone(&writer)));
        let background = Arc::clone(&checkpointer);
        spawn("sqlite-checkpoint", move || background.run(&commits))?;
        let committer = Arc::clone(&writer);
        spawn("sqlite-commit", move || {
            for () in batches {
                // The mutex is fair, so all who already wait for it join the batch first.
                committer.blocking_lock().close("COMMIT");
                // A full channel already tells of a commit.
                let _ = committed.try_send(());
            }
        })?;
        Ok(Self { path: path.to_owned(), writer, batch_ready, checkpointer, readers: parking_lot::Mutex::default() })
    }

    pub(super) fn read(&self, sql: &Sql, params: Params<'_>, on_row: OnRow<'_>) -> Result<u64> {
        let idle = self.readers.lock().pop();
        let connection = idle.map_or_else(|| self.new_reader(), Ok)?;
        let outcome = run(&connection, sql, params, on_row);
        self.readers.lock().push(connection);
        outcome
    }

    fn new_reader(&self) -> Result<Connection> {
        let connection = connect(&self.path)?;
        connection.execute_batch("PRAGMA query_only = ON").map_err(failure)?;
        Ok(connection)
    }

    pub(super) async fn begin(&self, single: bool) -> Result<Transaction> {
        tokio::time::timeout(PATIENCE, async {
            let mut writer = Arc::clone(&self.writer).lock_owned().await;
            let first = writer.batch.is_none();
            while writer.batch.is_none() {
                match try_control(&writer.connection, "BEGIN IMMEDIATE") {
                    Ok(()) => writer.batch = Some(watch::Sender::new(None)),
                    // Another process, such as an operator's command, is writing.
                    Err(error) if is_busy(&error) => tokio::time::sleep(BUSY_PAUSE).await,
                    Err(error) => return Err(failure(error)),
                }
            }
            let batch = writer.batch.as_ref().map(watch::Sender::subscribe).expect("the loop opened a batch");
            let role = match (first, single) {
                (true, _) => Role::Opener { committer: self.batch_ready.clone() },
                (false, true) => Role::Single,
                (false, false) => {
                    control(&writer.connection, "SAVEPOINT member").inspect_err(|error| writer.abandon(error))?;
                    Role::Member
                }
            };
            let changes_before = Some(writer.connection.total_changes());
            Ok(Transaction { writer: Some(writer), batch, role, changes_before, has_part: false })
        })
        .await
        .map_err(timed_out)?
    }

    pub(super) fn empty_wal(&self) -> Result<()> {
        self.checkpointer.empty_wal().map_err(failure)
    }

    pub(super) fn snapshot(&self, to: &Path, progress: &mut dyn FnMut(u64, u64)) -> Result<()> {
        snapshot::write(&self.new_reader()?, to, progress)
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    std::thread::Builder::new().name(name.to_owned()).spawn(work).map(drop).map_err(Error::internal)
}

pub(super) struct Transaction {
    writer: Option<OwnedMutexGuard<Writer>>,
    batch: watch::Receiver<BatchOutcome>,
    role: Role,
    /// `None` after a script, whose changes to the schema are not counted.
    changes_before: Option<u64>,
    has_part: bool,
}

/// A savepoint keeps a copy of each page that changes under it, so only those who need one have one.
enum Role {
    /// The first of its batch, who can roll all of that back.
    Opener {
        committer: mpsc::Sender<()>,
    },
    Member,
    /// A member that gave its savepoint up, and can be undone only with the whole batch.
    Merged,
    /// One statement, which undoes itself if it fails.
    Single,
}

impl Transaction {
    fn with_connection<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        // Without its batch a statement would commit by itself.
        let writer = self.writer.as_mut().filter(|writer| writer.batch.is_some());
        let writer = writer.ok_or_else(|| Error::unavailable("the batch was rolled back"))?;
        work(&writer.connection).inspect_err(|error| {
            if writer.connection.is_autocommit() {
                writer.abandon(error);
            }
        })
    }

    pub(super) fn run(&mut self, sql: &Sql, params: Params<'_>, on_row: OnRow<'_>) -> Result<u64> {
        self.with_connection(|connection| run(connection, sql, params, on_row))
    }

    fn control(&mut self, statement: &'static str) -> Result<()> {
        self.with_connection(|connection| control(connection, statement))
    }

    fn has_changed(&self) -> bool {
        self.writer.as_ref().is_none_or(|writer| self.changes_before != Some(writer.connection.total_changes()))
    }

    pub(super) fn savepoint(&mut self) -> Result<()> {
        // At a member's start, its own savepoint serves.
        if matches!(self.role, Role::Member) && !self.has_changed() {
            return Ok(());
        }
        self.has_part = true;
        self.control("SAVEPOINT part")
    }

    pub(super) fn rollback_to_savepoint(&mut self) -> Result<()> {
        self.control(if self.has_part { "ROLLBACK TO part" } else { "ROLLBACK TO member" })
    }

    pub(super) fn release_savepoints(&mut self) -> Result<()> {
        if matches!(self.role, Role::Member) {
            self.control("RELEASE member")?;
            self.role = Role::Merged;
        } else if self.has_part {
            self.control("RELEASE part")?;
        }
        self.has_part = false;
        Ok(())
    }

    pub(super) fn script(&mut self, script: &str) -> Result<()> {
        self.changes_before = None;
        self.with_connection(|connection| connection.execute_batch(script).map_err(failure))
    }

    fn leave(&mut self, keep: bool) {
        let changed = self.has_changed();
        let Some(mut writer) = self.writer.take().filter(|writer| writer.batch.is_some()) else { return };
        let statements: &[_] = match (&self.role, keep) {
            (Role::Opener { .. }, false) => return writer.close("ROLLBACK"),
            // With nothing to make durable there is no fsync to wait for, and so no need of the thread.
            (Role::Opener { .. }, true) if !changed => return writer.close("COMMIT"),
            (Role::Opener { .. }, true) if self.has_part => &["RELEASE part"],
            (Role::Opener { .. }, true) | (Role::Merged, true) | (Role::Single, _) => &[],
            (Role::Merged, false) => return writer.abandon(&Error::internal("a member failed at its last statement")),
            (Role::Member, true) => &["RELEASE member"],
            (Role::Member, false) => &["ROLLBACK TO member", "RELEASE member"],
        };
        let left = statements.iter().try_for_each(|statement| control(&writer.connection, statement));
        let woken = match &self.role {
            Role::Opener { committer, .. } => committer.send(()).map_err(Error::internal),
            Role::Member | Role::Merged | Role::Single => Ok(()),
        };
        if let Err(error) = left.and(woken) {
            writer.abandon(&error);
        }
    }

    /// A rollback waits for the batch too, since what it read there may yet be lost.
    pub(super) async fn end(mut self, commit: bool) -> Result<()> {
        self.leave(commit);
        let outcome = tokio::time::timeout(PATIENCE, self.batch.wait_for(Option::is_some)).await.map_err(timed_out)?;
        outcome
            .ok()
            .and_then(|outcome| outcome.clone())
            .unwrap_or_else(|| Err(Error::unavailable("the database closed")))
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        self.leave(false);
    }
}
