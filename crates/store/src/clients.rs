//! Clients, with their secrets and their origins.

use auth_domain::Result;
use auth_domain::entity::client::{Client, ClientSecret};
use auth_domain::id::{ClientId, ClientSecretId, EnvironmentId};

use crate::{Conn, Page, Tx};

record!(Client, "clients", [id, environment_id, name, kind, settings, created_at, updated_at]);
record!(ClientSecret, "client_secrets", [id, client_id, environment_id, hint, created_at, secret_hash]);

pub async fn find(conn: &mut Conn, environment: EnvironmentId, id: ClientId) -> Result<Option<Client>> {
    conn.optional(select!(Client, "WHERE id = $1 AND environment_id = $2"), &[&id, &environment]).await
}

pub async fn lock(tx: &mut Tx, environment: EnvironmentId, id: ClientId) -> Result<Option<Client>> {
    tx.optional(select!(Client, "WHERE id = $1 AND environment_id = $2 FOR UPDATE"), &[&id, &environment]).await
}

pub async fn list(conn: &mut Conn, environment: EnvironmentId, page: Page) -> Result<Vec<Client>> {
    let query = select!(Client, "WHERE environment_id = $1 AND id > $2 ORDER BY id LIMIT $3");
    conn.all(query, &[&environment, &page.above(), &page.limit]).await
}

pub async fn insert(tx: &mut Tx, client: &Client) -> Result<()> {
    tx.insert(client).await?;
    insert_origins(tx, client).await
}

pub async fn update(tx: &mut Tx, client: &Client) -> Result<()> {
    let Client { id, name, settings, updated_at, .. } = client;
    let update = sql!("UPDATE clients SET name = $2, settings = $3, updated_at = $4 WHERE id = $1");
    tx.write(update, &[id, name, settings, updated_at]).await?;
    delete_origins(tx, *id).await?;
    insert_origins(tx, client).await
}

pub async fn delete(tx: &mut Tx, id: ClientId) -> Result<()> {
    tx.write(sql!("DELETE FROM clients WHERE id = $1"), &[&id]).await?;
    tx.write(sql!("DELETE FROM client_secrets WHERE client_id = $1"), &[&id]).await?;
    delete_origins(tx, id).await
}

async fn insert_origins(tx: &mut Tx, client: &Client) -> Result<()> {
    let insert =
        sql!("INSERT INTO client_origins (environment_id, origin, direct_auth, client_id) VALUES ($1, $2, $3, $4)");
    for (origin, direct_auth) in client.origins().iter().filter(|_| !client.settings.disabled) {
        tx.write(insert, &[&client.environment_id, origin, direct_auth, &client.id]).await?;
    }
    Ok(())
}

async fn delete_origins(tx: &mut Tx, id: ClientId) -> Result<()> {
    tx.write(sql!("DELETE FROM client_origins WHERE client_id = $1"), &[&id]).await
}

pub async fn any_has_origin(
    conn: &mut Conn,
    environment: EnvironmentId,
    origin: &str,
    direct_auth: bool,
) -> Result<bool> {
    let query =
        sql!("SELECT 1 FROM client_origins WHERE environment_id = $1 AND origin = $2 AND direct_auth >= $3 LIMIT 1");
    conn.exists(query, &[&environment, &origin, &direct_auth]).await
}

/// The https origins that draw their own sign-in screen.
pub async fn direct_auth_origins(conn: &mut Conn, environment: EnvironmentId) -> Result<Vec<String>> {
    let query = sql!(
        "SELECT DISTINCT origin FROM client_origins
         WHERE environment_id = $1 AND origin > 'https:' AND origin < 'https;' AND direct_auth ORDER BY origin LIMIT 200"
    );
    conn.all(query, &[&environment]).await
}

pub async fn secrets(conn: &mut Conn, client: ClientId, page: Page) -> Result<Vec<ClientSecret>> {
    let query = select!(ClientSecret, "WHERE client_id = $1 AND id > $2 ORDER BY id LIMIT $3");
    conn.all(query, &[&client, &page.above(), &page.limit]).await
}

pub async fn delete_secret(tx: &mut Tx, id: ClientSecretId) -> Result<()> {
    tx.write(sql!("DELETE FROM client_secrets WHERE id = $1"), &[&id]).await
}
