//! Grants, and the single access tokens that were revoked.

use auth_domain::Result;
use auth_domain::entity::grant::Grant;
use auth_domain::entity::user::User;
use auth_domain::id::{GrantId, TokenId, UserId};
use auth_domain::time::Timestamp;

use crate::db::Record;
use crate::{Conn, Page, Tx};

record!(
    Grant,
    "grants",
    [
        id,
        environment_id,
        client_id,
        user_id,
        session_id,
        scope,
        resource,
        offline,
        method,
        auth_time,
        exchange,
        exchanged,
        serial,
        previous_serial,
        rotated_at,
        created_at,
        last_used_at,
        expires_at,
    ]
);

/// Finds an expired grant too, so that the refusal can say so.
pub async fn find_with_user(conn: &mut Conn, id: GrantId) -> Result<Option<(Grant, User)>> {
    let query = sql!(
        "SELECT {}, {} FROM grants JOIN users ON users.id = grants.user_id WHERE grants.id = $1",
        Grant::qualified_columns(),
        User::qualified_columns()
    );
    conn.optional(query, &[&id]).await
}

/// The user behind an access token, unless the token or its grant was revoked.
pub async fn user_of_token(conn: &mut Conn, id: GrantId, token: TokenId) -> Result<Option<User>> {
    let query = sql!(
        "SELECT {} FROM grants JOIN users ON users.id = grants.user_id
         WHERE grants.id = $1 AND NOT users.disabled AND NOT EXISTS (SELECT 1 FROM revoked_tokens WHERE revoked_tokens.id = $2)",
        User::qualified_columns()
    );
    conn.optional(query, &[&id, &token]).await
}

/// Newest first.
pub async fn list(conn: &mut Conn, user: UserId, now: Timestamp, page: Page) -> Result<Vec<Grant>> {
    let query = select!(
        Grant,
        "WHERE user_id = $1 AND id < $2 AND (exchanged AND expires_at > $4) IS TRUE ORDER BY id DESC LIMIT $3"
    );
    conn.all(query, &[&user, &page.below(), &page.limit, &now]).await
}

/// `false` when another request exchanged or revoked it first.
pub async fn mark_exchanged(tx: &mut Tx, id: GrantId, expires_at: Timestamp) -> Result<bool> {
    let update = sql!("UPDATE grants SET exchanged = TRUE, expires_at = $2 WHERE id = $1 AND NOT exchanged");
    Ok(tx.execute(update, &[&id, &expires_at]).await? == 1)
}

/// `false` when another request rotated or revoked the grant since it was read.
pub async fn rotate(tx: &mut Tx, grant: &Grant, presented: i64, next: i64, now: Timestamp) -> Result<bool> {
    let update =
        sql!("UPDATE grants SET serial = $3, previous_serial = $4, rotated_at = $5 WHERE id = $1 AND serial = $2");
    Ok(tx.execute(update, &[&grant.id, &grant.serial, &next, &presented, &now]).await? == 1)
}

pub async fn touch(tx: &mut Tx, id: GrantId, now: Timestamp, expires_at: Timestamp) -> Result<()> {
    tx.write(sql!("UPDATE grants SET last_used_at = $2, expires_at = $3 WHERE id = $1"), &[&id, &now, &expires_at])
        .await
}

pub async fn delete(tx: &mut Tx, id: GrantId) -> Result<bool> {
    Ok(tx.execute(sql!("DELETE FROM grants WHERE id = $1"), &[&id]).await? == 1)
}

pub async fn revoke_token(tx: &mut Tx, token: TokenId) -> Result<()> {
    tx.write(sql!("INSERT INTO revoked_tokens (id) VALUES ($1) ON CONFLICT DO NOTHING"), &[&token]).await
}

pub async fn is_token_revoked(conn: &mut Conn, token: TokenId) -> Result<bool> {
    conn.exists(sql!("SELECT 1 FROM revoked_tokens WHERE id = $1"), &[&token]).await
}
