use auth_domain::Result;
use auth_domain::email::Email;
use auth_domain::entity::challenge::{Challenge, Outcome};
use auth_domain::id::{ChallengeId, EnvironmentId};

use crate::{Conn, Tx};

record!(Challenge, "challenges", [id, environment_id, email, purpose, proof, wrong_guesses, outcome, expires_at]);

pub async fn find(conn: &mut Conn, environment: EnvironmentId, id: ChallengeId) -> Result<Option<Challenge>> {
    conn.optional(select!(Challenge, "WHERE id = $1 AND environment_id = $2"), &[&id, &environment]).await
}

/// The parts of a challenge that change: its wrong guesses and its outcome.
pub async fn lock_state(tx: &mut Tx, id: ChallengeId) -> Result<Option<(i64, Option<Outcome>)>> {
    tx.optional(sql!("SELECT wrong_guesses, outcome FROM challenges WHERE id = $1 FOR UPDATE"), &[&id]).await
}

pub async fn set_wrong_guesses(tx: &mut Tx, id: ChallengeId, count: i64) -> Result<()> {
    tx.write(sql!("UPDATE challenges SET wrong_guesses = $2 WHERE id = $1"), &[&id, &count]).await
}

/// For a caller that holds the lock, and saw no outcome.
pub async fn set_outcome(tx: &mut Tx, id: ChallengeId, outcome: &Outcome) -> Result<()> {
    tx.write(sql!("UPDATE challenges SET outcome = $2 WHERE id = $1"), &[&id, outcome]).await
}

/// `false` when it was already used, or ended.
pub async fn use_up(tx: &mut Tx, id: ChallengeId, outcome: &Outcome) -> Result<bool> {
    Ok(tx
        .execute(sql!("UPDATE challenges SET outcome = $2 WHERE id = $1 AND outcome IS NULL"), &[&id, outcome])
        .await?
        == 1)
}

pub async fn end_open(tx: &mut Tx, environment: EnvironmentId, email: &Email) -> Result<()> {
    let delete = sql!("DELETE FROM challenges WHERE environment_id = $1 AND email = $2 AND outcome IS NULL");
    tx.write(delete, &[&environment, email]).await
}
