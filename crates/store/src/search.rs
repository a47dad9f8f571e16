//! Finding things across a Workspace's Environments.

use auth_domain::Result;
use auth_domain::email::Email;
use auth_domain::entity::user::User;
use auth_domain::id::{
    ClientId, ClientSecretId, DeliveryId, EnvironmentId, GrantId, Id, IdentityId, PasskeyId, ProviderId, SessionId,
    SigningKeyId, UserId, WebhookId, WorkspaceId,
};

use crate::Conn;
use crate::db::{Record, Sql};

pub async fn users_with_address(conn: &mut Conn, workspace: WorkspaceId, email: &Email) -> Result<Vec<User>> {
    let query = sql!(
        "SELECT {} FROM environments CROSS JOIN users
         WHERE environments.workspace_id = $1 AND environments.deleted_at IS NULL
           AND users.environment_id = environments.id AND users.email = $2 LIMIT 50",
        User::qualified_columns()
    );
    conn.all(query, &[&workspace, email]).await
}

/// The Environment of any object that has one, and the id of the user, Client, provider, webhook or
/// signing key that it is or belongs to.
pub async fn home_of(conn: &mut Conn, id: &str) -> Result<Option<(EnvironmentId, String)>> {
    fn read<I: Id>(id: &str) -> Option<[u8; 16]> {
        I::parse(id).map(|id| *id.as_bytes())
    }
    fn spell<I: Id>(bytes: [u8; 16]) -> String {
        I::from_bytes(bytes).to_string()
    }
    let [user, client, webhook]: [fn([u8; 16]) -> String; 3] = [spell::<UserId>, spell::<ClientId>, spell::<WebhookId>];
    let kinds = [
        (read::<UserId>(id), "id FROM users WHERE id", user),
        (read::<SessionId>(id), "user_id FROM sessions WHERE id", user),
        (read::<GrantId>(id), "user_id FROM grants WHERE id", user),
        (read::<PasskeyId>(id), "user_id FROM passkeys WHERE id", user),
        (read::<IdentityId>(id), "user_id FROM identities JOIN users ON users.id = user_id WHERE identities.id", user),
        (read::<ClientId>(id), "id FROM clients WHERE id", client),
        (read::<ClientSecretId>(id), "client_id FROM client_secrets WHERE id", client),
        (read::<WebhookId>(id), "id FROM webhooks WHERE id", webhook),
        (
            read::<DeliveryId>(id),
            "webhook_id FROM deliveries JOIN webhooks ON webhooks.id = webhook_id WHERE deliveries.id",
            webhook,
        ),
        (read::<ProviderId>(id), "id FROM providers WHERE id", spell::<ProviderId>),
        (read::<SigningKeyId>(id), "id FROM signing_keys WHERE id", spell::<SigningKeyId>),
    ];
    let Some((Some(bytes), owner, spell_owner)) = kinds.into_iter().find(|(bytes, ..)| bytes.is_some()) else {
        return Ok(None);
    };
    let found = conn.optional(&Sql::new(format!("SELECT environment_id, {owner} = $1")), &[&bytes]).await?;
    Ok(found.map(|(environment, owner)| (environment, spell_owner(owner))))
}
