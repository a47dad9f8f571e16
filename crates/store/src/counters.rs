//! The counts that must be exact: rate-limit windows, and each address's wrong guesses.

use auth_domain::Result;
use auth_domain::otp::{GUESS_MEMORY, WrongGuesses};
use auth_domain::time::Timestamp;

use crate::{Conn, Tx};

/// Counts one request and returns the window's count. A closed window reopens until `closes_at`.
pub async fn increment(tx: &mut Tx, id: &[u8; 16], now: Timestamp, closes_at: Timestamp) -> Result<i64> {
    let upsert = sql!(
        "INSERT INTO counters (id, count, expires_at) VALUES ($1, 1, $3) ON CONFLICT (id) DO UPDATE SET
           count = CASE WHEN counters.expires_at > $2 THEN counters.count + 1 ELSE 1 END,
           expires_at = CASE WHEN counters.expires_at > $2 THEN counters.expires_at ELSE excluded.expires_at END
         RETURNING count"
    );
    tx.one(upsert, &[id, &now, &closes_at]).await
}

pub async fn count(conn: &mut Conn, id: &[u8; 16], now: Timestamp) -> Result<i64> {
    Ok(conn
        .optional(sql!("SELECT count FROM counters WHERE id = $1 AND expires_at > $2"), &[id, &now])
        .await?
        .unwrap_or(0))
}

pub async fn wrong_guesses(conn: &mut Conn, id: &[u8; 16]) -> Result<WrongGuesses> {
    Ok(conn.optional(sql!("SELECT times FROM wrong_guesses WHERE id = $1"), &[id]).await?.unwrap_or_default())
}

pub async fn record_wrong_guess(tx: &mut Tx, id: &[u8; 16], now: Timestamp) -> Result<()> {
    let claim = sql!(
        "INSERT INTO wrong_guesses (id, times, expires_at) VALUES ($1, '[]', $2)
         ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at RETURNING times"
    );
    let mut guesses: WrongGuesses = tx.one(claim, &[id, &(now + GUESS_MEMORY)]).await?;
    guesses.record(now);
    tx.write(sql!("UPDATE wrong_guesses SET times = $2 WHERE id = $1"), &[id, &guesses]).await
}
