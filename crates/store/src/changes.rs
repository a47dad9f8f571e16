//! A short, gapless log of the cached objects that changed. Nodes read it to forget their copies.

use auth_domain::Result;

use crate::{Conn, Tx, meta};

const SEQUENCE: &[u8; 16] = b"changes         ";
const KEPT: i64 = 1000;

/// Call it last: it takes a lock that every such transaction needs.
pub async fn announce(tx: &mut Tx, id: &[u8; 16]) -> Result<()> {
    let number = meta::advance(tx, SEQUENCE, 1).await?;
    tx.execute(sql!("INSERT INTO changes (number, id) VALUES ($1, $2)"), &[&number, id]).await?;
    tx.execute(sql!("DELETE FROM changes WHERE number = $1"), &[&(number - KEPT)]).await.map(drop)
}

pub async fn latest(conn: &mut Conn) -> Result<i64> {
    Ok(conn.optional(sql!("SELECT value FROM sequences WHERE id = $1"), &[SEQUENCE]).await?.unwrap_or(0))
}

pub async fn since(conn: &mut Conn, number: i64) -> Result<Vec<(i64, [u8; 16])>> {
    conn.all(sql!("SELECT number, id FROM changes WHERE number > $1 ORDER BY number"), &[&number]).await
}
