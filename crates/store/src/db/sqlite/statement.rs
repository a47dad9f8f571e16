//! Running statements on a connection, and what their failures mean.

use std::path::Path;

use auth_domain::{Error, Result};
use rusqlite::config::DbConfig;
use rusqlite::types::{Null, ValueRef};
use rusqlite::{Connection, ErrorCode, ffi};

use crate::db::value::Columns;
use crate::db::{OnRow, Params, Row, Sql, Value, checked, unique_violation};

pub(super) fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path).map_err(failure)?;
    // Otherwise a statement is compiled again whenever a value such as its LIMIT is bound.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true).map_err(failure)?;
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON").map_err(failure)?;
    connection.set_prepared_statement_cache_capacity(256);
    Ok(connection)
}

pub(super) fn try_control(connection: &Connection, statement: &'static str) -> rusqlite::Result<()> {
    connection.prepare_cached(statement)?.raw_execute().map(drop)
}

pub(super) fn control(connection: &Connection, statement: &'static str) -> Result<()> {
    try_control(connection, statement).map_err(failure)
}

pub(super) fn run(connection: &Connection, sql: &Sql, params: Params<'_>, on_row: OnRow<'_>) -> Result<u64> {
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

pub(super) fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

pub(super) fn failure(error: rusqlite::Error) -> Error {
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
