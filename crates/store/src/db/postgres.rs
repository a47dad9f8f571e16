//! PostgreSQL through a pool, with a time limit on every wait.

use std::time::Duration;

use auth_domain::{Error, Result};
use bytes::BytesMut;
use deadpool_postgres::{Manager, Object, Pool, PoolError};
use futures_util::TryStreamExt;
use futures_util::future::join;
use tokio::time::timeout;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};

use super::value::Columns;
use super::{OnRow, PATIENCE, Params, Row, Sql, Value, checked, postgres_tls, timed_out, unique_violation};

const LONG_PATIENCE: Duration = Duration::from_hours(24);

/// The time-outs end the transactions of a node that froze or gave up, so that its locks hold no
/// other node. They are set per transaction, which is all that PgBouncer keeps apart.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; \
    SET LOCAL idle_in_transaction_session_timeout = 10000; SET LOCAL lock_timeout = 6000";

pub(super) struct Database {
    pool: Pool,
}

impl Database {
    pub(super) fn open(url: &str, pool_size: usize) -> Result<Self> {
        let (mut config, tls) = postgres_tls::configure(url)?;
        if config.get_application_name().is_none() {
            config.application_name("auth-platform");
        }
        let pool = Pool::builder(Manager::new(config, tls)).max_size(pool_size).build().map_err(Error::internal)?;
        Ok(Self { pool })
    }

    async fn connection(&self) -> Result<Lease> {
        let object = timeout(PATIENCE, self.pool.get()).await.map_err(timed_out)?.map_err(|error| match error {
            PoolError::Backend(error) => Error::unavailable(failure(error)),
            other => Error::unavailable(other),
        })?;
        Ok(Lease { object: Some(object), reusable: true })
    }

    pub(super) async fn read(&self, sql: &Sql, params: Params<'_>, on_row: OnRow<'_>) -> Result<u64> {
        let mut lease = self.connection().await?;
        lease.reusable = false;
        let outcome = timeout(PATIENCE, run(lease.client(), sql, params, on_row)).await.map_err(timed_out)?;
        lease.reusable = outcome.is_ok();
        outcome
    }

    pub(super) async fn begin(&self) -> Result<Box<Transaction>> {
        Ok(Box::new(Transaction { lease: self.connection().await?, begun: false, patience: PATIENCE }))
    }
}

/// A pooled connection. One whose state is unknown is closed, which also rolls it back.
struct Lease {
    object: Option<Object>,
    reusable: bool,
}

impl Lease {
    fn client(&self) -> &Object {
        self.object.as_ref().expect("a lease holds its connection until it is dropped")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(object) = self.object.take().filter(|_| !self.reusable) {
            drop(Object::take(object));
        }
    }
}

pub(super) struct Transaction {
    lease: Lease,
    begun: bool,
    patience: Duration,
}

impl Transaction {
    pub(super) fn lift_time_limit(&mut self) {
        self.patience = LONG_PATIENCE;
    }

    /// Whether `BEGIN` has yet to be sent. It travels with the first statement, to save a round trip.
    fn take_begin(&mut self) -> bool {
        self.lease.reusable = false;
        !std::mem::replace(&mut self.begun, true)
    }

    async fn after_begin<T>(&self, begin: bool, work: impl Future<Output = Result<T>>) -> Result<T> {
        let begun = async {
            let statement = if self.patience == PATIENCE { BEGIN } else { "BEGIN ISOLATION LEVEL READ COMMITTED" };
            if begin { self.lease.client().batch_execute(statement).await.map_err(failure) } else { Ok(()) }
        };
        // `join` polls in order, and the driver sends requests in the order of their first poll.
        let (begun, outcome) = timeout(self.patience, join(begun, work)).await.map_err(timed_out)?;
        begun.and(outcome)
    }

    pub(super) async fn run(&mut self, sql: &Sql, params: Params<'_>, on_row: OnRow<'_>) -> Result<u64> {
        let begin = self.take_begin();
        self.after_begin(begin, run(self.lease.client(), sql, params, on_row)).await
    }

    pub(super) async fn script(&mut self, script: &str) -> Result<()> {
        let begin = self.take_begin();
        self.after_begin(begin, async { self.lease.client().batch_execute(script).await.map_err(failure) }).await
    }

    pub(super) async fn end(mut self: Box<Self>, commit: bool) -> Result<()> {
        if self.begun {
            self.script(if commit { "COMMIT" } else { "ROLLBACK" }).await?;
            self.lease.reusable = true;
        }
        Ok(())
    }
}

async fn run(client: &Object, sql: &Sql, params: Params<'_>, on_row: OnRow<'_>) -> Result<u64> {
    let values = params.iter().map(checked).collect::<Result<Vec<_>>>()?;
    let statement = client.prepare_cached(&sql.postgres).await.map_err(failure)?;
    let mut rows = std::pin::pin!(client.query_raw(&statement, values).await.map_err(failure)?);
    while let Some(row) = rows.try_next().await.map_err(failure)? {
        on_row(&mut Row::new(&row))?;
    }
    Ok(rows.rows_affected().unwrap_or(0))
}

impl ToSql for Value<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(integer) if *kind == Type::BOOL => (*integer != 0).to_sql(kind, out),
            Self::Integer(integer) => integer.to_sql_checked(kind, out),
            Self::Text(text) => text.to_sql_checked(kind, out),
            Self::Bytes(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl Columns for tokio_postgres::Row {
    fn get(&self, index: usize) -> Option<Value<'_>> {
        let value = match *self.columns().get(index)?.type_() {
            Type::BOOL => self.try_get::<_, Option<bool>>(index).ok()?.map(|flag| Value::Integer(flag.into())),
            Type::INT8 => self.try_get::<_, Option<i64>>(index).ok()?.map(Value::Integer),
            Type::BYTEA => self.try_get::<_, Option<&[u8]>>(index).ok()?.map(|bytes| Value::Bytes(bytes.into())),
            _ => self.try_get::<_, Option<&str>>(index).ok()?.map(|text| Value::Text(text.into())),
        };
        Some(value.unwrap_or(Value::Null))
    }
}

fn failure(error: tokio_postgres::Error) -> Error {
    // Connection, transaction state, rollback, resources, locks, operator action and system errors.
    const PASSING_CLASSES: [&str; 7] = ["08", "25", "40", "53", "55", "57", "58"];
    // The server's DETAIL line is left out: it quotes stored values.
    match error.as_db_error() {
        Some(cause) if *cause.code() == SqlState::UNIQUE_VIOLATION => unique_violation(),
        Some(cause) => {
            let message = format!("PostgreSQL: {} ({})", cause.message(), cause.code().code());
            let passing = PASSING_CLASSES.iter().any(|class| cause.code().code().starts_with(class));
            if passing { Error::unavailable(message) } else { Error::internal(message) }
        }
        None => match std::error::Error::source(&error) {
            Some(source) => Error::unavailable(format!("PostgreSQL: {error}: {source}")),
            None => Error::unavailable(format!("PostgreSQL: {error}")),
        },
    }
}
