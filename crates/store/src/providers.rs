//! Upstream providers, and users' identities there. A deleted provider's identities stay, unseen and
//! unusable, until their users go: there may be millions.

use auth_domain::Result;
use auth_domain::entity::provider::{Identity, Provider};
use auth_domain::id::{EnvironmentId, IdentityId, ProviderId, UserId};

use crate::db::Record;
use crate::{Conn, Page, Tx};

record!(Provider, "providers", [id, environment_id, kind, issuer, settings, created_at, updated_at, sealed_secret]);
record!(Identity, "identities", [id, user_id, provider_id, subject, email, created_at]);

pub async fn find(conn: &mut Conn, environment: EnvironmentId, id: ProviderId) -> Result<Option<Provider>> {
    conn.optional(select!(Provider, "WHERE id = $1 AND environment_id = $2"), &[&id, &environment]).await
}

pub async fn list(conn: &mut Conn, environment: EnvironmentId, page: Page) -> Result<Vec<Provider>> {
    conn.all(
        select!(Provider, "WHERE environment_id = $1 AND id > $2 ORDER BY id LIMIT $3"),
        &[&environment, &page.above(), &page.limit],
    )
    .await
}

pub async fn update(tx: &mut Tx, provider: &Provider) -> Result<()> {
    let Provider { id, settings, updated_at, sealed_secret, .. } = provider;
    let update = sql!("UPDATE providers SET settings = $2, updated_at = $3, sealed_secret = $4 WHERE id = $1");
    tx.write(update, &[id, settings, updated_at, sealed_secret]).await
}

pub async fn delete(tx: &mut Tx, id: ProviderId) -> Result<()> {
    tx.write(sql!("DELETE FROM providers WHERE id = $1"), &[&id]).await
}

pub async fn linked_user(conn: &mut Conn, provider: ProviderId, subject: &str) -> Result<Option<UserId>> {
    conn.optional(
        sql!("SELECT user_id FROM identities WHERE provider_id = $1 AND subject = $2"),
        &[&provider, &subject],
    )
    .await
}

pub async fn identities(conn: &mut Conn, user: UserId, page: Page) -> Result<Vec<(Identity, Provider)>> {
    let query = sql!(
        "SELECT {}, {} FROM identities JOIN providers ON providers.id = identities.provider_id
         WHERE identities.user_id = $1 AND identities.id > $2 ORDER BY identities.id LIMIT $3",
        Identity::qualified_columns(),
        Provider::qualified_columns()
    );
    conn.all(query, &[&user, &page.above(), &page.limit]).await
}

pub async fn delete_identity(tx: &mut Tx, user: UserId, id: IdentityId) -> Result<bool> {
    Ok(tx.execute(sql!("DELETE FROM identities WHERE id = $1 AND user_id = $2"), &[&id, &user]).await? == 1)
}
