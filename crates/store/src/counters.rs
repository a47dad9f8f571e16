//! The counts that must be exact: rate-limit windows, and each address's wrong guesses.

use auth_domain::Result;
use auth_domain::otp::{GUESS_MEMORY, WrongGuesses};
use auth_domain::time::Timestamp;

use crate::db::{Sql, ToValue};
use crate::{Conn, Tx};

/// Counts one request in each window, and returns their counts by id. A window is given with the time
/// until which it reopens if it has closed.
pub async fn increment(tx: &mut Tx, windows: &[([u8; 16], Timestamp)], now: Timestamp) -> Result<Vec<([u8; 16], i64)>> {
    if windows.is_empty() {
        return Ok(Vec::new());
    }
    let rows: Vec<_> = (1..=windows.len()).map(|row| format!("(${}, 1, ${})", 2 * row, 2 * row + 1)).collect();
    let upsert = Sql::new(format!(
        "INSERT INTO counters (id, count, expires_at) VALUES {} ON CONFLICT (id) DO UPDATE SET
           count = CASE WHEN counters.expires_at > $1 THEN counters.count + 1 ELSE 1 END,
           expires_at = CASE WHEN counters.expires_at > $1 THEN counters.expires_at ELSE excluded.expires_at END
         RETURNING id, count",
        rows.join(", ")
    ));
    let mut params: Vec<&dyn ToValue> = vec![&now];
    windows.iter().for_each(|(id, closes_at)| params.extend([id as &dyn ToValue, closes_at]));
    tx.all(&upsert, &params).await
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
