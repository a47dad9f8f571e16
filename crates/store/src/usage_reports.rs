//! How nodes tell each other what they have counted against the volume limits.

use auth_domain::Result;
use auth_domain::id::ReportId;

use crate::{Conn, Tx};

pub async fn insert(tx: &mut Tx, id: ReportId, usage: &[u8]) -> Result<()> {
    tx.write(sql!("INSERT INTO usage_reports (id, usage) VALUES ($1, $2)"), &[&id, &usage]).await
}

pub async fn ids_from(conn: &mut Conn, first: ReportId) -> Result<Vec<ReportId>> {
    conn.all(sql!("SELECT id FROM usage_reports WHERE id >= $1 ORDER BY id"), &[&first]).await
}

pub async fn find(conn: &mut Conn, id: ReportId) -> Result<Option<Vec<u8>>> {
    conn.optional(sql!("SELECT usage FROM usage_reports WHERE id = $1"), &[&id]).await
}
