//! SQLite with group commit. Each transaction is a savepoint on the one write connection; a thread
//! commits all that have gathered with one fsync, and nobody is answered before that.
//!
//! Statements run on the caller's thread: they take microseconds, less than a hand-over would.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use auth_domain::{Error, Result};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::types::{Null, ValueRef};
use rusqlite::{Connection, ErrorCode, ffi};
use tokio::sync::{Mutex, OwnedMutexGuard, watch};

use super::value::Columns;
use super::{OnRow, PATIENCE, Params, Row, Sql, Value, checked, timed_out, unique_violation};

const BUSY_PAUSE: Duration = Duration::from_millis(1);
const PAGES_PER_BACKUP_STEP: i32 = 1024;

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
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -8192;
                 PRAGMA wal_autocheckpoint = 4096; PRAGMA journal_size_limit = 33554432; PRAGMA busy_timeout = 0",
            )
            .map_err(failure)?;

        let writer = Arc::new(Mutex::new(Writer { connection, batch: None }));
        let (batch_ready, batches) = mpsc::channel();
        let committer = Arc::clone(&writer);
        std::thread::Builder::new()
            .name("sqlite-commit".to_owned())
            // The mutex is fair, so all who already wait for it join the batch first.
            .spawn(move || batches.iter().for_each(|()| committer.blocking_lock().close("COMMIT")))
            .map_err(Error::internal)?;
        Ok(Self { path: path.to_owned(), writer, batch_ready, readers: parking_lot::Mutex::default() })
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

    pub(super) async fn begin(&self) -> Result<Transaction> {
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
            if !first {
                control(&writer.connection, "SAVEPOINT member").inspect_err(|error| writer.abandon(error))?;
            }
            let opener = first.then(|| Opener {
                changes_before: Some(writer.connection.total_changes()),
                committer: self.batch_ready.clone(),
            });
            Ok(Transaction { writer: Some(writer), batch, opener, has_part: false })
        })
        .await
        .map_err(timed_out)?
    }

    pub(super) fn snapshot(&self, to: &Path, progress: &mut dyn FnMut(u64, u64)) -> Result<()> {
        let source = self.new_reader()?;
        // An open read transaction pins one version; without it each commit would restart the copy.
        source
            .execute_batch("BEGIN")
            .and_then(|()| source.query_one("SELECT count(*) FROM sqlite_schema", [], |_| Ok(())))
            .map_err(failure)?;
        let mut target = Connection::open(to).map_err(failure)?;
        let backup = Backup::new(&source, &mut target).map_err(failure)?;
        loop {
            let step = backup.step(PAGES_PER_BACKUP_STEP).map_err(failure)?;
            let state = backup.progress();
            progress((state.pagecount - state.remaining).unsigned_abs().into(), state.pagecount.unsigned_abs().into());
            match step {
                StepResult::Done => break,
                StepResult::More => {}
                _ => return Err(Error::unavailable("the backup's file is locked")),
            }
        }
        drop(backup);
        let verdict: String = target.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)).map_err(failure)?;
        if verdict != "ok" {
            return Err(Error::internal(format!("the copy is damaged: {verdict}")));
        }
        target.close().map_err(|(_, error)| failure(error))
    }
}

pub(super) struct Transaction {
    writer: Option<OwnedMutexGuard<Writer>>,
    batch: watch::Receiver<BatchOutcome>,
    opener: Option<Opener>,
    has_part: bool,
}

/// The member that opened its batch needs no savepoint, which would keep a copy of each page it changes.
struct Opener {
    /// `None` after a script, whose changes to the schema are not counted.
    changes_before: Option<u64>,
    committer: mpsc::Sender<()>,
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

    pub(super) fn control(&mut self, statement: &'static str) -> Result<()> {
        self.has_part = true;
        self.with_connection(|connection| control(connection, statement))
    }

    pub(super) fn script(&mut self, script: &str) -> Result<()> {
        self.opener.iter_mut().for_each(|opener| opener.changes_before = None);
        self.with_connection(|connection| connection.execute_batch(script).map_err(failure))
    }

    fn leave(&mut self, keep: bool) {
        let Some(mut writer) = self.writer.take().filter(|writer| writer.batch.is_some()) else { return };
        let statements: &[_] = match (&self.opener, keep) {
            (Some(_), false) => return writer.close("ROLLBACK"),
            // With nothing to make durable there is no fsync to wait for, and so no need of the thread.
            (Some(opener), true) if opener.changes_before == Some(writer.connection.total_changes()) => {
                return writer.close("COMMIT");
            }
            (Some(_), true) if self.has_part => &["RELEASE part"],
            (Some(_), true) => &[],
            (None, true) => &["RELEASE member"],
            (None, false) => &["ROLLBACK TO member", "RELEASE member"],
        };
        let left = statements.iter().try_for_each(|statement| control(&writer.connection, statement));
        let woken = self.opener.iter().try_for_each(|opener| opener.committer.send(()).map_err(Error::internal));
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

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path).map_err(failure)?;
    // Otherwise a statement is compiled again whenever a value such as its LIMIT is bound.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true).map_err(failure)?;
    connection.set_prepared_statement_cache_capacity(256);
    Ok(connection)
}

fn try_control(connection: &Connection, statement: &'static str) -> rusqlite::Result<()> {
    connection.prepare_cached(statement)?.raw_execute().map(drop)
}

fn control(connection: &Connection, statement: &'static str) -> Result<()> {
    try_control(connection, statement).map_err(failure)
}

fn run(connection: &Connection, sql: &Sql, params: Params<'_>, on_row: OnRow<'_>) -> Result<u64> {
    let mut statement = connection.prepare_cached(&sql.sqlite).map_err(failure)?;
    if cfg!(debug_assertions) && !sql.may_scan && statement.get_status(rusqlite::StatementStatus::Run) == 0 {
        refuse_table_scan(connection, sql)?;
    }
    for (number, param) in (1_usize..).zip(params) {
        match checked(param)? {
            Value::Null => statement.raw_bind_parameter(number, Null),
            Value::Integer(integer) => statement.raw_bind_parameter(number, integer),
            Value::Text(text) => statement.raw_bind_parameter(number, &*text),
            Value::Bytes(bytes) => statement.raw_bind_parameter(number, &*bytes),
        }
        .map_err(failure)?;
    }
    if statement.column_count() == 0 {
        return statement.raw_execute().map(|changed| changed as u64).map_err(failure);
    }
    let mut rows = statement.raw_query();
    let mut count = 0;
    while let Some(row) = rows.next().map_err(failure)? {
        on_row(&mut Row::new(row))?;
        count += 1;
    }
    Ok(count)
}

/// Makes every test a check that the statements it runs stay fast on large tables.
fn refuse_table_scan(connection: &Connection, sql: &Sql) -> Result<()> {
    let mut explanation = connection.prepare(&format!("EXPLAIN QUERY PLAN {}", sql.sqlite)).map_err(failure)?;
    let mut steps = explanation.raw_query();
    while let Some(step) = steps.next().map_err(failure)? {
        let step: String = step.get("detail").map_err(failure)?;
        let scans = step.starts_with("SCAN ") && !step.contains("CONSTANT ROW") && !step.contains("VALUES CLAUSE");
        if scans || step.starts_with("USE TEMP B-TREE") {
            return Err(Error::internal(format!("no index serves `{}`: {step}", sql.sqlite)));
        }
    }
    Ok(())
}

impl Columns for rusqlite::Row<'_> {
    fn get(&self, index: usize) -> Option<Value<'_>> {
        match self.get_ref(index).ok()? {
            ValueRef::Null => Some(Value::Null),
            ValueRef::Integer(integer) => Some(Value::Integer(integer)),
            ValueRef::Text(text) => str::from_utf8(text).ok().map(|text| Value::Text(text.into())),
            ValueRef::Blob(bytes) => Some(Value::Bytes(bytes.into())),
            ValueRef::Real(_) => None,
        }
    }
}

fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

fn failure(error: rusqlite::Error) -> Error {
    use ErrorCode::{CannotOpen, DatabaseBusy, DatabaseLocked, DiskFull, OutOfMemory, ReadOnly, SystemIoFailure};
    let message = format!("SQLite: {error}");
    match error.sqlite_error().map(|cause| (cause.code, cause.extended_code.get())) {
        Some((_, ffi::SQLITE_CONSTRAINT_UNIQUE)) => unique_violation(),
        Some((CannotOpen | DatabaseBusy | DatabaseLocked | DiskFull | OutOfMemory | ReadOnly | SystemIoFailure, _)) => {
            Error::unavailable(message)
        }
        _ => Error::internal(message),
    }
}
