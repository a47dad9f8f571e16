//! A statement, written once and spelled for each database.

pub struct Sql {
    pub(super) postgres: String,
    pub(super) sqlite: String,
    pub(super) may_scan: bool,
}

impl Sql {
    /// Takes PostgreSQL's spelling. SQLite numbers `$N` by first appearance, so it gets `?N`; and
    /// with one writer at a time it needs no row locks. What stands in a comment is for SQLite alone.
    pub fn new(text: String) -> Self {
        let sqlite = text.replace('$', "?").replace(" FOR UPDATE SKIP LOCKED", "").replace(" FOR UPDATE", "");
        let sqlite = sqlite.replace("/* ", "").replace(" */", "");
        Self { postgres: text, sqlite, may_scan: false }
    }

    /// For the few statements that mean to read a whole table; debug builds refuse any other that does.
    pub fn scanning(text: String) -> Self {
        Self { may_scan: true, ..Self::new(text) }
    }
}

/// A migration's part for one database stands between the lines `/* Only on <database>` and `-- */`.
fn with_parts_for(database: &str, script: &str) -> String {
    script.replace(&format!("/* Only on {database}"), "--")
}

pub(super) fn schema_for_sqlite(script: &str) -> String {
    with_parts_for("SQLite", script)
}

/// A migration, which is written for SQLite, in PostgreSQL's types. The C collation gives both
/// databases the same order, and lets an index serve a prefix search.
pub(super) fn schema_for_postgres(script: &str) -> String {
    let script = with_parts_for("PostgreSQL", script);
    script.replace(" BLOB", " BYTEA").replace(" TEXT", " TEXT COLLATE \"C\"").replace(" WITHOUT ROWID", "")
}

/// `$first, …` for `count` parameters.
pub fn placeholders(first: usize, count: usize) -> String {
    (first..first + count).map(|number| format!("${number}")).collect::<Vec<_>>().join(", ")
}

/// `($1, $2), ($3, $4), …` for inserting several rows.
pub fn tuples(rows: usize, columns: usize) -> String {
    (0..rows).map(|row| format!("({})", placeholders(row * columns + 1, columns))).collect::<Vec<_>>().join(", ")
}

/// A statement with `format!`'s syntax, built on first use.
macro_rules! sql {
    ($($format:tt)+) => {{
        static SQL: std::sync::LazyLock<$crate::db::Sql> =
            std::sync::LazyLock::new(|| $crate::db::Sql::new(format!($($format)+)));
        &*SQL
    }};
}

/// `SELECT` of a [`Record`](super::Record)'s columns, followed by the given clauses.
macro_rules! select {
    ($record:ty, $clauses:literal) => {
        sql!(
            "SELECT {} FROM {} {}",
            <$record as $crate::db::Record>::COLUMNS.join(", "),
            <$record as $crate::db::Record>::TABLE,
            $clauses
        )
    };
}

/// Maps a struct to a table whose columns have the names of its fields.
macro_rules! record {
    ($record:ty, $table:literal, [$($field:ident),+ $(,)?]) => {
        impl $crate::db::FromRow for $record {
            fn from_row(row: &mut $crate::db::Row<'_>) -> auth_domain::Result<Self> {
                Ok(Self { $($field: row.column()?,)+ })
            }
        }

        impl $crate::db::Record for $record {
            const TABLE: &'static str = $table;
            const COLUMNS: &'static [&'static str] = &[$(stringify!($field)),+];

            fn insert_sql() -> &'static $crate::db::Sql {
                sql!("{}", <$record>::insert_text())
            }

            fn insert_unless_taken_sql() -> &'static $crate::db::Sql {
                sql!("{} ON CONFLICT DO NOTHING", <$record>::insert_text())
            }

            fn values(&self) -> Vec<&dyn $crate::db::ToValue> {
                vec![$(&self.$field),+]
            }
        }
    };
}
