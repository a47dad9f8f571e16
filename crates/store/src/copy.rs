//! Copying a SQLite database into an empty PostgreSQL one. It learns the tables from the source, so
//! a new table cannot be forgotten.

use auth_domain::{Code, Result};

use crate::db::{Sql, ToValue, Value, placeholders, tuples};
use crate::{Conn, Db, Page, Tx, migrations, workspaces};

const ROWS_PER_STATEMENT: usize = 500;

/// Copies in one transaction: all or nothing. Nobody may be writing to the source.
pub async fn copy_all(from: &Db, to: &Db, progress: &mut (dyn FnMut(u64, u64) + Send)) -> Result<u64> {
    migrations::run(from).await?;
    migrations::run(to).await?;
    let source = &mut from.read();
    // PostgreSQL has an ordinary index in place of the late one.
    let names = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' \
        AND name NOT IN ('schema_migrations', 'late_index', 'late_index_marks')";
    let tables: Vec<String> = source.all(&Sql::scanning(names.to_owned()), &[]).await?;
    let mut total = 0;
    for table in &tables {
        total += source.one::<i64>(&Sql::scanning(format!("SELECT count(*) FROM {table}")), &[]).await?.unsigned_abs();
    }

    let mut tx = to.begin().await?;
    tx.lift_time_limit();
    if !workspaces::list(&mut tx, Page::first(1)).await?.is_empty() {
        return Err(
            Code::AlreadyExists.saying("the PostgreSQL database already holds a Workspace; copy into an empty one")
        );
    }
    let mut copied = 0;
    for table in &tables {
        // A server that was started on the empty database has left keys of its own.
        tx.execute(&Sql::new(format!("DELETE FROM {table}")), &[]).await?;
        copy_table(source, &mut tx, table, &mut |rows| {
            copied += rows;
            progress(copied, total);
        })
        .await?;
    }
    tx.script("ANALYZE").await?;
    tx.finish(Ok(copied)).await
}

async fn copy_table(source: &mut Conn, tx: &mut Tx, table: &str, progress: &mut (dyn FnMut(u64) + Send)) -> Result<()> {
    let key_first = Sql::scanning("SELECT name, pk FROM pragma_table_info($1) ORDER BY pk = 0, pk".to_owned());
    let described: Vec<(String, i64)> = source.all(&key_first, &[&table]).await?;
    let names: Vec<&str> = described.iter().map(|(name, _)| name.as_str()).collect();
    let key_length = described.iter().filter(|(_, position)| *position > 0).count();
    let (columns, key) = (names.join(", "), names[..key_length].join(", "));

    let mut last_key: Vec<Value<'static>> = Vec::new();
    loop {
        let after = if last_key.is_empty() {
            String::new()
        } else {
            format!("WHERE ({key}) > ({})", placeholders(1, key_length))
        };
        let select =
            Sql::scanning(format!("SELECT {columns} FROM {table} {after} ORDER BY {key} LIMIT {ROWS_PER_STATEMENT}"));
        let mut values: Vec<Value<'static>> = Vec::new();
        let read_row = &mut |row: &mut crate::db::Row<'_>| {
            names.iter().try_for_each(|_| row.column().map(|value| values.push(value)))
        };
        let rows = source.run(&select, &as_params(&last_key), read_row).await?;
        let Some(last_row) = values.rchunks(names.len()).next() else { return Ok(()) };
        last_key = last_row[..key_length].to_vec();

        let insert = Sql::new(format!(
            "INSERT INTO {table} ({columns}) VALUES {}",
            tuples(values.len() / names.len(), names.len())
        ));
        tx.execute(&insert, &as_params(&values)).await?;
        progress(rows);
    }
}

fn as_params<'a>(values: &'a [Value<'static>]) -> Vec<&'a dyn ToValue> {
    values.iter().map(|value| value as _).collect()
}
