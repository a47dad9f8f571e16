use auth_domain::Result;
use auth_domain::entity::session::Session;
use auth_domain::entity::user::User;
use auth_domain::id::{EnvironmentId, SessionId, UserId};
use auth_domain::time::Timestamp;

use crate::db::Record;
use crate::{Conn, Page, Tx};

record!(
    Session,
    "sessions",
    [id, environment_id, user_id, method, auth_time, ip, user_agent, created_at, last_used_at, expires_at]
);

pub async fn find_with_user(
    conn: &mut Conn,
    environment: EnvironmentId,
    id: SessionId,
    now: Timestamp,
) -> Result<Option<(Session, User)>> {
    let query = sql!(
        "SELECT {}, {} FROM sessions JOIN users ON users.id = sessions.user_id
         WHERE sessions.id = $1 AND sessions.environment_id = $2 AND sessions.expires_at > $3 AND NOT users.disabled",
        Session::qualified_columns(),
        User::qualified_columns()
    );
    conn.optional(query, &[&id, &environment, &now]).await
}

/// A grant is made under this lock, so that a sign-out at the same moment cannot miss it.
pub async fn lock(tx: &mut Tx, id: SessionId, now: Timestamp) -> Result<Option<Session>> {
    tx.optional(select!(Session, "WHERE id = $1 AND expires_at > $2 FOR UPDATE"), &[&id, &now]).await
}

/// Newest first.
pub async fn list(conn: &mut Conn, user: UserId, now: Timestamp, page: Page) -> Result<Vec<Session>> {
    let query =
        select!(Session, "WHERE user_id = $1 AND id < $2 AND (expires_at > $4) IS TRUE ORDER BY id DESC LIMIT $3");
    conn.all(query, &[&user, &page.below(), &page.limit, &now]).await
}

pub async fn update(tx: &mut Tx, session: &Session) -> Result<()> {
    let Session { id, method, auth_time, ip, user_agent, last_used_at, expires_at, .. } = session;
    let update = sql!(
        "UPDATE sessions SET method = $2, auth_time = $3, ip = $4, user_agent = $5, last_used_at = $6, expires_at = $7 WHERE id = $1"
    );
    tx.write(update, &[id, method, auth_time, ip, user_agent, last_used_at, expires_at]).await
}

/// Ends a session and its grants; those with `offline_access` only if `offline_too`.
pub async fn delete(tx: &mut Tx, user: UserId, id: SessionId, offline_too: bool) -> Result<bool> {
    if tx.execute(sql!("DELETE FROM sessions WHERE id = $1 AND user_id = $2"), &[&id, &user]).await? == 0 {
        return Ok(false);
    }
    let delete = sql!("DELETE FROM grants WHERE user_id = $1 AND session_id = $2 AND (NOT offline OR $3)");
    tx.write(delete, &[&user, &id, &offline_too]).await?;
    Ok(true)
}
