use std::collections::HashSet;

use auth_domain::Result;
use auth_domain::email::Email;
use auth_domain::entity::user::User;
use auth_domain::id::{EnvironmentId, SessionId, UserId};
use auth_domain::time::Timestamp;

use crate::db::{FromRow, Params, Record, Row, Sql, tuples};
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

/// The first rows of a query; with large metadata, fewer than it found.
#[derive(Default)]
pub struct Batch {
    pub users: Vec<User>,
    pub cut_short: bool,
}

async fn batch(conn: &mut Conn, query: &Sql, params: Params<'_>) -> Result<Batch> {
    const MAX_METADATA_BYTES: usize = 4 * 1024 * 1024;
    let (mut batch, mut bytes) = (Batch::default(), 0);
    let mut keep = |row: &mut Row<'_>| {
        batch.cut_short = bytes >= MAX_METADATA_BYTES;
        if !batch.cut_short {
            let user = User::from_row(row)?;
            bytes += user.metadata.as_str().len();
            batch.users.push(user);
        }
        Ok(())
    };
    conn.run(query, params, &mut keep).await?;
    Ok(batch)
}

pub async fn list(conn: &mut Conn, environment: EnvironmentId, page: Page) -> Result<Batch> {
    let query = select!(User, "WHERE environment_id = $1 AND id > $2 ORDER BY id LIMIT $3");
    batch(conn, query, &[&environment, &page.above(), &page.limit]).await
}

/// In the order of their addresses, which are ASCII: DEL sorts after every character in one.
pub async fn list_by_email_prefix(
    conn: &mut Conn,
    environment: EnvironmentId,
    prefix: &str,
    after: &str,
    limit: i64,
) -> Result<Batch> {
    let query = select!(User, "WHERE environment_id = $1 AND email >= $2 AND email < $3 ORDER BY email LIMIT $4");
    let from = format!("{after}\u{1}").max(prefix.to_owned());
    batch(conn, query, &[&environment, &from, &format!("{prefix}\u{7f}"), &limit]).await
}

/// Inserts those whose address and subject are free, the earlier of two alike, and gives their ids.
pub async fn insert_many(tx: &mut Tx, users: &[User]) -> Result<HashSet<UserId>> {
    const ROWS: usize = 50;
    let insert = sql!(
        "INSERT INTO users ({}) VALUES {} ON CONFLICT DO NOTHING RETURNING id",
        User::COLUMNS.join(", "),
        tuples(ROWS, User::COLUMNS.len())
    );
    let mut inserted = HashSet::with_capacity(users.len());
    let (chunks, rest) = users.as_chunks::<ROWS>();
    for chunk in chunks {
        let values: Vec<_> = chunk.iter().flat_map(User::values).collect();
        inserted.extend(tx.all::<UserId>(insert, &values).await?);
    }
    for user in rest {
        inserted.extend(tx.try_insert(user).await?.then_some(user.id));
    }
    Ok(inserted)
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
    tx.write(sql!("UPDATE users SET last_sign_in_at = $2 WHERE id = $1"), &[&id, &now]).await
}

pub async fn note_passkey_offer(tx: &mut Tx, id: UserId, now: Timestamp) -> Result<()> {
    tx.write(sql!("UPDATE users SET passkey_offered_at = $2 WHERE id = $1"), &[&id, &now]).await
}

/// Gives the sessions that ended.
pub async fn end_sign_ins(tx: &mut Tx, id: UserId) -> Result<Vec<SessionId>> {
    let sessions = tx.all(sql!("DELETE FROM sessions WHERE user_id = $1 RETURNING id"), &[&id]).await?;
    tx.write(sql!("DELETE FROM grants WHERE user_id = $1"), &[&id]).await?;
    Ok(sessions)
}

/// Removes every way to sign in but the address.
pub async fn remove_credentials(tx: &mut Tx, id: UserId) -> Result<()> {
    tx.write(sql!("DELETE FROM passkeys WHERE user_id = $1"), &[&id]).await?;
    tx.write(sql!("DELETE FROM identities WHERE user_id = $1"), &[&id]).await
}

pub async fn delete(tx: &mut Tx, id: UserId) -> Result<()> {
    remove_credentials(tx, id).await?;
    end_sign_ins(tx, id).await?;
    tx.write(sql!("DELETE FROM users WHERE id = $1"), &[&id]).await
}

pub async fn count(conn: &mut Conn, environment: EnvironmentId) -> Result<u64> {
    conn.one(sql!("SELECT count(*) FROM users WHERE environment_id = $1"), &[&environment]).await.map(i64::unsigned_abs)
}
