use auth_store::Db;
use tempfile::TempDir;
use tokio_postgres::{NoTls, SimpleQueryMessage};

/// A database of one test's own.
pub struct Database {
    pub directory: TempDir,
    pub postgres_url: Option<String>,
}

async fn on_postgres(url: &str, sql: &str) -> Vec<SimpleQueryMessage> {
    let (client, connection) = tokio_postgres::connect(url, NoTls).await.unwrap();
    tokio::spawn(connection);
    client.simple_query(sql).await.unwrap()
}

impl Database {
    pub async fn new() -> Self {
        let mut postgres_url = std::env::var("TEST_DATABASE_URL").ok();
        if let Some(url) = &mut postgres_url {
            let schema = format!("test_{:016x}", rand::random::<u64>());
            on_postgres(url, &format!("CREATE SCHEMA {schema}")).await;
            *url += &format!("{}options=-csearch_path%3D{schema}", if url.contains('?') { '&' } else { '?' });
        }
        Self { directory: TempDir::new().unwrap(), postgres_url }
    }

    pub fn open(&self) -> Db {
        match &self.postgres_url {
            Some(url) => Db::postgres(url, 16).unwrap(),
            None => Db::sqlite(&self.directory.path().join("auth.db")).unwrap(),
        }
    }

    fn sqlite(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.directory.path().join("auth.db")).unwrap()
    }

    pub async fn execute(&self, sql: &str) {
        match &self.postgres_url {
            Some(url) => drop(on_postgres(url, sql).await),
            None => {
                // The server's open batch needs this thread to finish, so the wait for its lock is elsewhere.
                let (connection, sql) = (self.sqlite(), sql.to_owned());
                tokio::task::spawn_blocking(move || connection.execute_batch(&sql).unwrap()).await.unwrap();
            }
        }
    }

    /// Every cell of a query's result, as bytes.
    async fn cells(&self, sql: &str) -> Vec<Vec<u8>> {
        if let Some(url) = &self.postgres_url {
            let rows = on_postgres(url, sql)
                .await
                .into_iter()
                .filter_map(|message| if let SimpleQueryMessage::Row(row) = message { Some(row) } else { None });
            let bytes = |cell: &str| {
                cell.strip_prefix("\\x")
                    .and_then(|hex| data_encoding::HEXLOWER.decode(hex.as_bytes()).ok())
                    .unwrap_or_else(|| cell.into())
            };
            return rows
                .flat_map(|row| {
                    (0..row.len()).map(|index| bytes(row.get(index).unwrap_or_default())).collect::<Vec<_>>()
                })
                .collect();
        }
        let connection = self.sqlite();
        let mut statement = connection.prepare(sql).unwrap();
        let columns = statement.column_count();
        let cell = |value: rusqlite::types::ValueRef<'_>| {
            value
                .as_i64()
                .map_or_else(|_| value.as_bytes().unwrap_or_default().to_vec(), |number| number.to_string().into())
        };
        let rows = statement
            .query_map([], |row| Ok((0..columns).map(|index| cell(row.get_ref_unwrap(index))).collect::<Vec<_>>()));
        rows.unwrap().flat_map(Result::unwrap).collect()
    }

    /// Counts the rows of `table`, which may be followed by a WHERE clause.
    pub async fn count(&self, table: &str) -> usize {
        str::from_utf8(&self.cells(&format!("SELECT count(*) FROM {table}")).await[0]).unwrap().parse().unwrap()
    }

    /// All that a thief would find in a copy.
    pub async fn dump(&self) -> String {
        let tables = match self.postgres_url {
            Some(_) => "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()",
            None => "SELECT name FROM sqlite_schema WHERE type = 'table'",
        };
        let mut dump = Vec::new();
        for table in self.cells(tables).await {
            dump.extend(self.cells(&format!("SELECT * FROM {}", str::from_utf8(&table).unwrap())).await);
        }
        String::from_utf8_lossy(&dump.join(&b'\n')).into_owned()
    }

    /// Makes every INSERT or UPDATE (as `operation` says) on a table fail, until `mend`.
    pub async fn sabotage(&self, operation: &str, table: &str) {
        let action = match self.postgres_url {
            Some(_) => {
                self.execute("CREATE OR REPLACE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''sabotage''; END'").await;
                "EXECUTE FUNCTION fail()"
            }
            None => "BEGIN SELECT RAISE(ABORT, 'sabotage'); END",
        };
        self.execute(&format!("CREATE TRIGGER sabotage BEFORE {operation} ON {table} FOR EACH ROW {action}")).await;
    }

    pub async fn mend(&self) {
        self.execute(if self.postgres_url.is_some() {
            "DROP FUNCTION fail() CASCADE"
        } else {
            "DROP TRIGGER sabotage"
        })
        .await;
    }
}
