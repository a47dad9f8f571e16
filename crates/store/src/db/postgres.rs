//! PostgreSQL through a pool, with a time limit on every wait.

use std::time::Duration;

use auth_domain::{Error, Result};
use bytes::BytesMut;
use deadpool_postgres::{Manager, Object, Pool, PoolError};
use futures_util::TryStreamExt;
use futures_util::future::{join, join_all};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::value::Columns;
use super::{OnRow, PATIENCE, Params, Row, Sql, Value, checked, postgres_tls, timed_out, unique_violation};

const LONG_PATIENCE: Duration = Duration::from_hours(24);

/// Few enough that `join_all` polls them as a plain list.
const MAX_WAITING_STEPS: usize = 20;

/// The time-outs end the transactions of a node that froze or gave up, so that its locks hold no
/// other node. They are set per transaction, which is all that PgBouncer keeps apart.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; \
    SET LOCAL idle_in_transaction_session_timeout = 10000; SET LOCAL lock_timeout = 4500";

pub(super) struct Database {
    pool: Pool,
    tls: MakeRustlsConnect,
}

impl Database {
    pub(super) fn open(url: &str, pool_size: usize) -> Result<Self> {
        let (mut config, tls) = postgres_tls::configure(url)?;
        if config.get_application_name().is_none() {
            config.application_name("auth-platform");
        }
        let pool =
            Pool::builder(Manager::new(config, tls.clone())).max_size(pool_size).build().map_err(Error::internal)?;
        Ok(Self { pool, tls })
    }

    async fn connection(&self) -> Result<Lease> {
        let object = timeout(PATIENCE, self.pool.get()).await.map_err(timed_out)?.map_err(|error| match error {
            PoolError::Backend(error) => Error::unavailable(failure(error)),
            other => Error::unavailable(other),
        })?;
        Ok(Lease { object: Some(object), reusable: true, tls: self.tls.clone() })
    }

    pub(super) async fn read(&self, sql: &Sql, params: Params<'_>, on_row: OnRow<'_>) -> Result<u64> {
        let mut lease = self.connection().await?;
        lease.reusable = false;
        let outcome = lease.cancelling_at(Instant::now() + PATIENCE, run(lease.client(), sql, params, on_row)).await;
        lease.reusable = outcome.is_ok();
        outcome
    }

    pub(super) async fn begin(&self, single: bool) -> Result<Box<Transaction>> {
        Ok(Box::new(Transaction {
            lease: self.connection().await?,
            single,
            begun: false,
            waiting: Vec::new(),
            patience: PATIENCE,
        }))
    }
}

/// A pooled connection. One whose state is unknown is closed, which also rolls it back.
struct Lease {
    object: Option<Object>,
    reusable: bool,
    tls: MakeRustlsConnect,
}

impl Lease {
    fn client(&self) -> &Object {
        self.object.as_ref().expect("a lease holds its connection until it is dropped")
    }

    /// For work outside [`BEGIN`]'s time-outs: a server process that waits for a lock does not notice that its
    /// connection closed, and would stay. Never for a `COMMIT`, which would stop waiting for a synchronous standby.
    async fn cancelling_at<T>(&self, deadline: Instant, work: impl Future<Output = Result<T>>) -> Result<T> {
        timeout_at(deadline, work).await.map_err(|elapsed| {
            let (token, tls) = (self.client().cancel_token(), self.tls.clone());
            tokio::spawn(async move { timeout(PATIENCE, token.cancel_query(tls)).await });
            timed_out(elapsed)
        })?
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(object) = self.object.take().filter(|_| !self.reusable) {
            drop(Object::take(object));
        }
    }
}

/// A statement whose result nobody reads, held back to travel with the next one that is waited for.
enum Step {
    Script(String),
    Statement(&'static Sql, Vec<Value<'static>>),
}

pub(super) struct Transaction {
    lease: Lease,
    /// Its one statement takes the `COMMIT` along.
    single: bool,
    begun: bool,
    waiting: Vec<Step>,
    patience: Duration,
}

impl Transaction {
    pub(super) fn lift_time_limit(&mut self) {
        self.patience = LONG_PATIENCE;
    }

    /// Neighbouring scripts share a message.
    pub(super) fn defer_script(&mut self, script: &str) {
        match self.waiting.last_mut() {
            Some(Step::Script(earlier)) => earlier.extend(["; ", script]),
            _ => self.waiting.push(Step::Script(script.to_owned())),
        }
    }

    pub(super) async fn defer(&mut self, sql: &'static Sql, params: Params<'_>) -> Result<()> {
        if self.waiting.len() >= MAX_WAITING_STEPS {
            return self.run(sql, params, &mut |_| Ok(())).await.map(drop);
        }
        let values = params.iter().map(|param| checked(param).map(Value::into_owned)).collect::<Result<_>>()?;
        self.waiting.push(Step::Statement(sql, values));
        Ok(())
    }

    fn take_waiting(&mut self) -> Vec<Step> {
        self.lease.reusable = false;
        if !std::mem::replace(&mut self.begun, true) {
            let begin = if self.patience == PATIENCE { BEGIN } else { "BEGIN ISOLATION LEVEL READ COMMITTED" };
            match self.waiting.first_mut() {
                Some(Step::Script(script)) => *script = format!("{begin}; {script}"),
                _ => self.waiting.insert(0, Step::Script(begin.to_owned())),
            }
        }
        std::mem::take(&mut self.waiting)
    }

    /// Sends the steps and the work in one round trip.
    async fn after<T>(&self, steps: &[Step], work: impl Future<Output = Result<T>>) -> Result<T> {
        let (client, deadline) = (self.lease.client(), Instant::now() + self.patience);
        // A statement that had yet to be prepared would be overtaken by those behind it.
        let prepare = async {
            for step in steps {
                if let Step::Statement(sql, _) = step {
                    client.prepare_cached(&sql.postgres).await.map_err(failure)?;
                }
            }
            Ok(())
        };
        self.lease.cancelling_at(deadline, prepare).await?;
        // These are polled in order, and the driver sends requests in the order of their first poll.
        let pipeline = join(join_all(steps.iter().map(|step| step.send(client))), work);
        let (earlier, outcome) = timeout_at(deadline, pipeline).await.map_err(timed_out)?;
        earlier.into_iter().collect::<Result<()>>().and(outcome)
    }

    pub(super) async fn run(&mut self, sql: &Sql, params: Params<'_>, on_row: OnRow<'_>) -> Result<u64> {
        let steps = self.take_waiting();
        let client = self.lease.client();
        if !self.single {
            return self.after(&steps, run(client, sql, params, on_row)).await;
        }
        let with_commit = async {
            client.prepare_cached(&sql.postgres).await.map_err(failure)?;
            let (count, committed) = join(run(client, sql, params, on_row), client.batch_execute("COMMIT")).await;
            count.and_then(|count| committed.map(|()| count).map_err(failure))
        };
        let count = self.after(&steps, with_commit).await?;
        (self.begun, self.lease.reusable) = (false, true);
        Ok(count)
    }

    pub(super) async fn script(&mut self, script: &str) -> Result<()> {
        let steps = self.take_waiting();
        self.after(&steps, async { self.lease.client().batch_execute(script).await.map_err(failure) }).await
    }

    pub(super) async fn end(mut self: Box<Self>, commit: bool) -> Result<()> {
        if !commit {
            self.waiting.clear();
        }
        if self.begun || !self.waiting.is_empty() {
            self.script(if commit { "COMMIT" } else { "ROLLBACK" }).await?;
            self.lease.reusable = true;
        }
        Ok(())
    }
}

impl Step {
    async fn send(&self, client: &Object) -> Result<()> {
        match self {
            Self::Script(script) => client.batch_execute(script).await.map_err(failure),
            Self::Statement(sql, values) => {
                let statement = client.prepare_cached(&sql.postgres).await.map_err(failure)?;
                client.execute_raw(&statement, values).await.map(drop).map_err(failure)
            }
        }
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
