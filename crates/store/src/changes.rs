//! A short, gapless log of the cached objects that changed. Nodes read it to forget their copies.

use auth_domain::Result;
use auth_domain::crypto::random_bytes;

use crate::db::{FromRow, Row};
use crate::{Conn, Tx, meta};

const SEQUENCE: &[u8; 16] = b"changes         ";
const KEPT: i64 = 1000;

/// A place in the log. The stamp is random: after a failover or restore that lost commits, the same
/// number is given out again, and only the stamp tells the two apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Position {
    pub number: i64,
    stamp: i64,
}

impl FromRow for Position {
    fn from_row(row: &mut Row<'_>) -> Result<Self> {
        Ok(Self { number: row.column()?, stamp: row.column()? })
    }
}

/// Call it last: it takes a lock that every such transaction needs.
pub async fn announce(tx: &mut Tx, id: &[u8; 16]) -> Result<()> {
    let (number, stamp) = (meta::advance(tx, SEQUENCE, 1).await?, i64::from_be_bytes(random_bytes()));
    tx.write(sql!("INSERT INTO changes (number, stamp, id) VALUES ($1, $2, $3)"), &[&number, &stamp, id]).await?;
    tx.write(sql!("DELETE FROM changes WHERE number = $1"), &[&(number - KEPT)]).await
}

pub async fn latest(conn: &mut Conn) -> Result<Position> {
    let query = sql!("SELECT number, stamp FROM changes WHERE number > 0 ORDER BY number DESC LIMIT 1");
    Ok(conn.optional(query, &[]).await?.unwrap_or_default())
}

/// The changes after `last`; `None` if the log no longer leads on from there.
pub async fn since(conn: &mut Conn, last: Position) -> Result<Option<Vec<(Position, [u8; 16])>>> {
    let query = sql!("SELECT number, stamp, id FROM changes WHERE number >= $1 ORDER BY number");
    let mut rows: Vec<(Position, [u8; 16])> = conn.all(query, &[&last.number]).await?;
    Ok(match rows.first().map(|(first, _)| *first) {
        Some(first) if first == last => Some(rows.split_off(1)),
        first => (last.number == 0 && first.is_none_or(|first| first.number == 1)).then_some(rows),
    })
}
