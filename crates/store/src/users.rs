use auth_domain::Result;
use auth_domain::email::Email;
use auth_domain::entity::user::User;
use auth_domain::id::{EnvironmentId, UserId};
use auth_domain::time::Timestamp;

use crate::{Conn, Page, Tx};

record!(
    User,
    "users",
    [
        id,
        environment_id,
        subject,
        email,
        email_verified,
        name,
        disabled,
        roles,
        metadata,
        created_at,
        updated_at,
        last_sign_in_at,
        passkey_offered_at,
    ]
);

pub async fn find(conn: &mut Conn, environment: EnvironmentId, id: UserId) -> Result<Option<User>> {
    conn.optional(select!(User, "WHERE id = $1 AND environment_id = $2"), &[&id, &environment]).await
}

/// Whatever adds or removes a user's sessions, passkeys or identities holds this lock.
pub async fn lock(tx: &mut Tx, environment: EnvironmentId, id: UserId) -> Result<Option<User>> {
    tx.optional(select!(User, "WHERE id = $1 AND environment_id = $2 FOR UPDATE"), &[&id, &environment]).await
}

pub async fn find_by_email(conn: &mut Conn, environment: EnvironmentId, email: &Email) -> Result<Option<User>> {
    conn.optional(select!(User, "WHERE environment_id = $1 AND email = $2"), &[&environment, email]).await
}

pub async fn lock_by_email(tx: &mut Tx, environment: EnvironmentId, email: &Email) -> Result<Option<User>> {
    tx.optional(select!(User, "WHERE environment_id = $1 AND email = $2 FOR UPDATE"), &[&environment, email]).await
}

pub async fn find_by_subject(conn: &mut Conn, environment: EnvironmentId, subject: &str) -> Result<Option<User>> {
    conn.optional(select!(User, "WHERE environment_id = $1 AND subject = $2"), &[&environment, &subject]).await
}

pub async fn list(conn: &mut Conn, environment: EnvironmentId, page: Page) -> Result<Vec<User>> {
    let query = select!(User, "WHERE environment_id = $1 AND id > $2 ORDER BY id LIMIT $3");
    conn.all(query, &[&environment, &page.above(), &page.limit]).await
}

/// In the order of their addresses, which are ASCII: DEL sorts after every character in one.
pub async fn list_by_email_prefix(
    conn: &mut Conn,
    environment: EnvironmentId,
    prefix: &str,
    after: &str,
    limit: i64,
) -> Result<Vec<User>> {
    let query = select!(User, "WHERE environment_id = $1 AND email >= $2 AND email < $3 ORDER BY email LIMIT $4");
    let from = format!("{after}\u{1}").max(prefix.to_owned());
    conn.all(query, &[&environment, &from, &format!("{prefix}\u{7f}"), &limit]).await
}

/// Fails with `already_exists` when the address is taken.
pub async fn update(tx: &mut Tx, user: &User) -> Result<()> {
    let User { id, email, email_verified, name, disabled, roles, metadata, updated_at, .. } = user;
    let update = sql!(
        "UPDATE users SET email = $2, email_verified = $3, name = $4, disabled = $5, roles = $6, metadata = $7, updated_at = $8
         WHERE id = $1"
    );
    tx.execute(update, &[id, email, email_verified, name, disabled, roles, metadata, updated_at]).await.map(drop)
}

pub async fn note_sign_in(tx: &mut Tx, id: UserId, now: Timestamp) -> Result<()> {
    tx.execute(sql!("UPDATE users SET last_sign_in_at = $2 WHERE id = $1"), &[&id, &now]).await.map(drop)
}

pub async fn note_passkey_offer(tx: &mut Tx, id: UserId, now: Timestamp) -> Result<()> {
    tx.execute(sql!("UPDATE users SET passkey_offered_at = $2 WHERE id = $1"), &[&id, &now]).await.map(drop)
}

pub async fn end_sign_ins(tx: &mut Tx, id: UserId) -> Result<()> {
    tx.execute(sql!("DELETE FROM sessions WHERE user_id = $1"), &[&id]).await?;
    tx.execute(sql!("DELETE FROM grants WHERE user_id = $1"), &[&id]).await.map(drop)
}

/// Removes every way into the account but its address.
pub async fn remove_access(tx: &mut Tx, id: UserId) -> Result<()> {
    tx.execute(sql!("DELETE FROM passkeys WHERE user_id = $1"), &[&id]).await?;
    end_sign_ins(tx, id).await
}

pub async fn delete(tx: &mut Tx, id: UserId) -> Result<()> {
    remove_access(tx, id).await?;
    tx.execute(sql!("DELETE FROM users WHERE id = $1"), &[&id]).await.map(drop)
}
