use auth_domain::Result;
use auth_domain::entity::signing_key::{KeyStatus, SigningKey};
use auth_domain::id::{EnvironmentId, SigningKeyId};
use auth_domain::time::Timestamp;

use crate::{Conn, Page, Tx};

record!(
    SigningKey,
    "signing_keys",
    [id, environment_id, alg, status, public_jwk, created_at, updated_at, sealed_private_key]
);

pub async fn find(conn: &mut Conn, environment: EnvironmentId, id: SigningKeyId) -> Result<Option<SigningKey>> {
    conn.optional(select!(SigningKey, "WHERE id = $1 AND environment_id = $2"), &[&id, &environment]).await
}

/// Newest first.
pub async fn list(conn: &mut Conn, environment: EnvironmentId, page: Page) -> Result<Vec<SigningKey>> {
    let query = select!(SigningKey, "WHERE environment_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3");
    conn.all(query, &[&environment, &page.below(), &page.limit]).await
}

pub async fn unrevoked(conn: &mut Conn, environment: EnvironmentId) -> Result<Vec<SigningKey>> {
    conn.all(select!(SigningKey, "WHERE environment_id = $1 AND status <> 'revoked' ORDER BY id"), &[&environment])
        .await
}

pub async fn set_status(tx: &mut Tx, id: SigningKeyId, status: KeyStatus, now: Timestamp) -> Result<()> {
    tx.write(sql!("UPDATE signing_keys SET status = $2, updated_at = $3 WHERE id = $1"), &[&id, &status, &now]).await
}

/// A live Environment with a key that has been signing since before `time`.
pub async fn due_for_rotation(conn: &mut Conn, time: Timestamp) -> Result<Option<EnvironmentId>> {
    let query = sql!(
        "SELECT environment_id FROM signing_keys WHERE status = 'active' AND updated_at < $1
         AND EXISTS (SELECT 1 FROM environments WHERE environments.id = environment_id AND deleted_at IS NULL) LIMIT 1"
    );
    conn.optional(query, &[&time]).await
}
