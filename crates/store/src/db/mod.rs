//! One connection type and one transaction type over SQLite and PostgreSQL.

#[macro_use]
mod sql;
mod postgres;
mod postgres_tls;
mod sqlite;
mod value;

use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use auth_domain::{Code, Error, Result};
pub use sql::{Sql, placeholders, tuples};
pub use value::{FromRow, FromValue, Record, Row, ToValue, Value};

/// How long a request waits for a connection, a lock or a statement before it is answered 503.
const PATIENCE: Duration = Duration::from_secs(5);

pub type Params<'a> = &'a [&'a dyn ToValue];
type OnRow<'a> = &'a mut (dyn FnMut(&mut Row<'_>) -> Result<()> + Send);

enum Backend {
    Sqlite(sqlite::Database),
    Postgres(postgres::Database),
}

struct Shared {
    backend: Backend,
    write_failed: AtomicBool,
}

#[derive(Clone)]
pub struct Db(Arc<Shared>);

impl Db {
    pub fn sqlite(path: &Path) -> Result<Self> {
        Ok(Self::over(Backend::Sqlite(sqlite::Database::open(path)?)))
    }

    pub fn postgres(url: &str, pool_size: usize) -> Result<Self> {
        Ok(Self::over(Backend::Postgres(postgres::Database::open(url, pool_size)?)))
    }

    fn over(backend: Backend) -> Self {
        Self(Arc::new(Shared { backend, write_failed: AtomicBool::new(false) }))
    }

    /// Whether other nodes may be serving from the same database.
    pub fn is_shared(&self) -> bool {
        matches!(self.0.backend, Backend::Postgres(_))
    }

    /// Whether storage refused a write since this was last asked.
    pub fn take_write_failure(&self) -> bool {
        self.0.write_failed.swap(false, Ordering::Relaxed)
    }

    /// For plain reads of what is committed. Never use one while holding a transaction: on
    /// PostgreSQL that takes a second connection, and a full pool would wait on itself.
    pub fn read(&self) -> Conn {
        Conn { db: self.clone(), link: Link::Read, extent: Extent::Open, poisoned: false }
    }

    /// Nothing slow belongs inside, and transactions do not nest: on SQLite there is one at a time.
    pub async fn begin(&self) -> Result<Tx> {
        self.begin_with(Extent::Open).await
    }

    /// A cheaper transaction for just one statement, which a rollback or a time-out may no longer undo.
    pub async fn begin_single(&self) -> Result<Tx> {
        self.begin_with(Extent::Single).await
    }

    async fn begin_with(&self, extent: Extent) -> Result<Tx> {
        let single = extent == Extent::Single;
        let link = match &self.0.backend {
            Backend::Sqlite(database) => Link::Sqlite(database.begin(single).await?),
            Backend::Postgres(database) => Link::Postgres(Box::pin(database.begin(single)).await?),
        };
        Ok(Tx(Conn { db: self.clone(), link, extent, poisoned: false }))
    }

    /// Writes a consistent copy of a SQLite database to a new file, beside running writers.
    pub fn snapshot(&self, to: &Path, progress: &mut dyn FnMut(u64, u64)) -> Result<()> {
        match &self.0.backend {
            Backend::Sqlite(database) => database.snapshot(to, progress),
            Backend::Postgres(_) => {
                Err(Code::InvalidRequest.saying("PostgreSQL is backed up with its own tools, such as pg_dump"))
            }
        }
    }

    /// For a process that ends: makes SQLite's one file whole, as those who copy it expect.
    pub fn empty_wal(&self) -> Result<()> {
        if let Backend::Sqlite(database) = &self.0.backend { database.empty_wal() } else { Ok(()) }
    }

    fn note<T>(&self, outcome: &Result<T>) {
        if outcome.as_ref().is_err_and(|error| error.code == Code::ServiceUnavailable) {
            self.0.write_failed.store(true, Ordering::Relaxed);
        }
    }
}

enum Link {
    Read,
    Sqlite(sqlite::Transaction),
    Postgres(Box<postgres::Transaction>),
}

/// How many more statements may run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Open,
    Single,
    Spent,
}

pub struct Conn {
    db: Db,
    link: Link,
    extent: Extent,
    /// After a failed statement PostgreSQL would report a commit that was in fact a rollback.
    poisoned: bool,
}

impl Conn {
    /// Runs a statement, and says how many rows it returned or changed.
    pub(crate) async fn run(&mut self, sql: &Sql, params: Params<'_>, on_row: OnRow<'_>) -> Result<u64> {
        if self.poisoned {
            return Err(Error::internal("a statement followed a failed one in its transaction"));
        }
        match self.extent {
            Extent::Open => {}
            Extent::Single => self.extent = Extent::Spent,
            Extent::Spent => return Err(Error::internal("a second statement followed a single one")),
        }
        let outcome = match (&mut self.link, &self.db.0.backend) {
            (Link::Read, Backend::Sqlite(database)) => return database.read(sql, params, on_row),
            (Link::Read, Backend::Postgres(database)) => return Box::pin(database.read(sql, params, on_row)).await,
            (Link::Sqlite(tx), _) => tx.run(sql, params, on_row),
            (Link::Postgres(tx), _) => Box::pin(tx.run(sql, params, on_row)).await,
        };
        self.db.note(&outcome);
        self.poisoned = outcome.is_err();
        outcome
    }

    pub(crate) async fn optional<T: FromRow>(&mut self, sql: &Sql, params: Params<'_>) -> Result<Option<T>> {
        let mut found = None;
        self.run(sql, params, &mut |row| T::from_row(row).map(|value| found = Some(value))).await?;
        Ok(found)
    }

    pub(crate) async fn one<T: FromRow>(&mut self, sql: &Sql, params: Params<'_>) -> Result<T> {
        self.optional(sql, params).await?.ok_or_else(|| Error::internal("a statement returned no row"))
    }

    pub(crate) async fn all<T: FromRow>(&mut self, sql: &Sql, params: Params<'_>) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.run(sql, params, &mut |row| T::from_row(row).map(|value| rows.push(value))).await?;
        Ok(rows)
    }

    pub(crate) async fn exists(&mut self, sql: &Sql, params: Params<'_>) -> Result<bool> {
        Ok(self.run(sql, params, &mut |_| Ok(())).await? > 0)
    }
}

/// A transaction. Dropping it rolls it back.
pub struct Tx(Conn);

impl Tx {
    pub(crate) async fn execute(&mut self, sql: &Sql, params: Params<'_>) -> Result<u64> {
        self.run(sql, params, &mut |_| Ok(())).await
    }

    /// A statement that is expected to succeed, and whose result is not needed. On PostgreSQL it travels
    /// with the next one, or with the commit, which then reports its failure.
    pub(crate) async fn write(&mut self, sql: &'static Sql, params: Params<'_>) -> Result<()> {
        match &mut self.0.link {
            Link::Postgres(tx) if !self.0.poisoned && self.0.extent == Extent::Open => {
                Box::pin(tx.defer(sql, params)).await.inspect_err(|_| self.0.poisoned = true)
            }
            _ => self.execute(sql, params).await.map(drop),
        }
    }

    /// Inserts a row; `false` if a unique index already holds one like it.
    pub async fn try_insert<R: Record>(&mut self, record: &R) -> Result<bool> {
        Ok(self.execute(R::insert_unless_taken_sql(), &record.values()).await? == 1)
    }

    pub async fn insert<R: Record>(&mut self, record: &R) -> Result<()> {
        self.write(R::insert_sql(), &record.values()).await
    }

    /// Runs a migration, without the usual time limit.
    pub(crate) async fn script(&mut self, script: &str) -> Result<()> {
        self.lift_time_limit();
        match &mut self.0.link {
            Link::Sqlite(tx) => tx.script(&sql::schema_for_sqlite(script)),
            Link::Postgres(tx) => tx.script(&sql::schema_for_postgres(script)).await,
            Link::Read => unreachable!("a Tx is made with a transaction"),
        }
    }

    /// Lets SQLite keep a bulk write's pages in memory until its commit.
    pub fn expect_bulk_writes(&mut self) -> Result<()> {
        if let Link::Sqlite(tx) = &mut self.0.link { tx.script("PRAGMA cache_size = -32768") } else { Ok(()) }
    }

    pub(crate) fn lift_time_limit(&mut self) {
        if let Link::Postgres(tx) = &mut self.0.link {
            tx.lift_time_limit();
        }
    }

    /// Makes what follows wait for every other transaction that locked `key`, and holds it to the end.
    /// It is for things that have no row to lock yet.
    pub fn lock(&mut self, key: &[u8; 16]) {
        if let Link::Postgres(tx) = &mut self.0.link {
            // An id is random in its second half.
            let key = u64::from_be_bytes(auth_domain::crypto::leading(&key[8..])) >> 1;
            tx.defer_script(&format!("SELECT pg_advisory_xact_lock({key})"));
        }
    }

    pub fn savepoint(&mut self) -> Result<()> {
        self.control(sqlite::Transaction::savepoint, "SAVEPOINT part")
    }

    pub fn rollback_to_savepoint(&mut self) -> Result<()> {
        self.control(sqlite::Transaction::rollback_to_savepoint, "ROLLBACK TO part")?;
        self.0.poisoned = false;
        Ok(())
    }

    /// Only storage can fail what follows, so SQLite need keep no copies of pages to undo it with.
    /// If it does fail, so do the transactions that share its commit.
    pub fn expect_commit(&mut self) -> Result<()> {
        if let Link::Sqlite(tx) = &mut self.0.link { tx.release_savepoints() } else { Ok(()) }
    }

    fn control(&mut self, on_sqlite: fn(&mut sqlite::Transaction) -> Result<()>, on_postgres: &str) -> Result<()> {
        match &mut self.0.link {
            Link::Sqlite(tx) => on_sqlite(tx)?,
            Link::Postgres(tx) => tx.defer_script(on_postgres),
            Link::Read => unreachable!("a Tx is made with a transaction"),
        }
        Ok(())
    }

    /// Returns once the changes are durable.
    pub async fn commit(self) -> Result<()> {
        if self.poisoned {
            return Err(Error::internal("a commit followed a failed statement"));
        }
        self.end(true).await
    }

    pub async fn rollback(self) -> Result<()> {
        self.end(false).await
    }

    async fn end(self, commit: bool) -> Result<()> {
        let Conn { db, link, .. } = self.0;
        let outcome = match link {
            Link::Sqlite(tx) => tx.end(commit).await,
            Link::Postgres(tx) => Box::pin(tx.end(commit)).await,
            Link::Read => unreachable!("a Tx is made with a transaction"),
        };
        db.note(&outcome);
        outcome
    }

    /// Commits a success and rolls anything else back.
    pub async fn finish<T>(self, outcome: Result<T>) -> Result<T> {
        match &outcome {
            Ok(_) => self.commit().await?,
            Err(error) if error.is_fault() => {}
            Err(_) => self.rollback().await?,
        }
        outcome
    }

    /// Commits a refusal too, for those that leave a mark: a wrong guess, a replay's revocation.
    pub async fn finish_keeping_refusal<T>(self, outcome: Result<T>) -> Result<T> {
        match &outcome {
            Err(error) if !error.is_fault() && !self.poisoned => self.commit().await.and(outcome),
            _ => self.finish(outcome).await,
        }
    }
}

impl Deref for Tx {
    type Target = Conn;

    fn deref(&self) -> &Conn {
        &self.0
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Conn {
        &mut self.0
    }
}

/// PostgreSQL cannot store NUL in text and SQLite can, so both refuse it alike.
fn checked<'a>(param: &&'a dyn ToValue) -> Result<Value<'a>> {
    match param.to_value() {
        Value::Text(text) if text.contains('\0') => Err(Code::InvalidRequest.saying("Text must not contain NUL.")),
        value => Ok(value),
    }
}

fn unique_violation() -> Error {
    Code::AlreadyExists.because("a unique value is taken")
}

fn timed_out<E>(_: E) -> Error {
    Error::unavailable("the database did not answer in time")
}
