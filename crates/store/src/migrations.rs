//! Numbered migrations. A released one is never edited: add the next.

use auth_domain::{Error, Result};

use crate::db::{Conn, Db, Sql};

const MIGRATIONS: &[&str] = &[include_str!("../migrations/0001_initial.sql")];
const LOCK: &[u8; 16] = b"schema migration";

pub const LATEST_VERSION: i64 = MIGRATIONS.len() as i64;

/// Fails for a database from a newer release.
pub async fn version(conn: &mut Conn) -> Result<i64> {
    let newest = Sql::scanning("SELECT COALESCE(MAX(version), 0) FROM schema_migrations".to_owned());
    let version = conn.one(&newest, &[]).await?;
    if version > LATEST_VERSION {
        return Err(Error::internal(format!(
            "the database has schema version {version}, from a newer release; this one knows up to {LATEST_VERSION}"
        )));
    }
    Ok(version)
}

/// Brings the schema up to date in one transaction; of two processes, the second finds it done.
pub async fn run(db: &Db) -> Result<()> {
    let mut tx = db.begin().await?;
    tx.lift_time_limit();
    tx.lock(LOCK);
    tx.script("CREATE TABLE IF NOT EXISTS schema_migrations (version BIGINT PRIMARY KEY)").await?;
    let current = version(&mut tx).await?;
    for (version, script) in (1..).zip(MIGRATIONS).filter(|(version, _)| *version > current) {
        tx.script(script).await?;
        tx.execute(sql!("INSERT INTO schema_migrations (version) VALUES ($1)"), &[&version]).await?;
    }
    tx.commit().await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_migration_is_left_out_of_both_databases() {
        for part in MIGRATIONS.iter().flat_map(|script| script.split("/*").skip(1)) {
            assert!(part.starts_with(" Only on SQLite") || part.starts_with(" Only on PostgreSQL"), "{part}");
        }
    }
}
