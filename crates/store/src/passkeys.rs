use auth_domain::Result;
use auth_domain::entity::passkey::Passkey;
use auth_domain::id::{EnvironmentId, PasskeyId, UserId};

use crate::{Conn, Page, Tx};

record!(
    Passkey,
    "passkeys",
    [
        id,
        environment_id,
        user_id,
        name,
        provider,
        backup_eligible,
        backed_up,
        created_at,
        last_used_at,
        credential_id,
        credential
    ]
);

pub async fn find(conn: &mut Conn, user: UserId, id: PasskeyId) -> Result<Option<Passkey>> {
    conn.optional(select!(Passkey, "WHERE id = $1 AND user_id = $2"), &[&id, &user]).await
}

pub async fn find_by_credential(
    conn: &mut Conn,
    environment: EnvironmentId,
    credential_id: &[u8],
) -> Result<Option<Passkey>> {
    conn.optional(select!(Passkey, "WHERE environment_id = $1 AND credential_id = $2"), &[&environment, &credential_id])
        .await
}

pub async fn list(conn: &mut Conn, user: UserId, page: Page) -> Result<Vec<Passkey>> {
    conn.all(
        select!(Passkey, "WHERE user_id = $1 AND id > $2 ORDER BY id LIMIT $3"),
        &[&user, &page.above(), &page.limit],
    )
    .await
}

pub async fn any_in(conn: &mut Conn, environment: EnvironmentId) -> Result<bool> {
    conn.exists(sql!("SELECT 1 FROM passkeys WHERE environment_id = $1 LIMIT 1"), &[&environment]).await
}

pub async fn update(tx: &mut Tx, passkey: &Passkey) -> Result<()> {
    let Passkey { id, name, backup_eligible, backed_up, last_used_at, credential, .. } = passkey;
    let update = sql!(
        "UPDATE passkeys SET name = $2, backup_eligible = $3, backed_up = $4, last_used_at = $5, credential = $6 WHERE id = $1"
    );
    tx.write(update, &[id, name, backup_eligible, backed_up, last_used_at, credential]).await
}

pub async fn delete(tx: &mut Tx, user: UserId, id: PasskeyId) -> Result<bool> {
    Ok(tx.execute(sql!("DELETE FROM passkeys WHERE id = $1 AND user_id = $2"), &[&id, &user]).await? == 1)
}
