use auth_domain::crypto::secret;
use auth_domain::entity::audit::EventType;
use auth_domain::entity::client::{Client, ClientSecret, MAX_LIVE_SECRETS};
use auth_domain::id::{ClientId, ClientSecretId};
use auth_domain::input::Empty;
use auth_domain::{Code, Error, Result};
use auth_store::{Conn, Page, clients as stored};

use super::reply::{Created, Deleted, WithSecret};
use super::write::{Operation, Write};
use super::{Lookup, Target, clients};
use crate::audit::Event;
use crate::paging::{Listing, Paging};

const HINT_LENGTH: usize = 4;

pub(super) async fn issue(at: &Target<'_>, write: &mut Write, client: &Client) -> Result<WithSecret<ClientSecret>> {
    let secret = secret::new_client_secret();
    let object = ClientSecret {
        id: at.app.new_id(),
        client_id: client.id,
        environment_id: client.environment_id,
        hint: secret[secret.len() - HINT_LENGTH..].to_owned(),
        created_at: at.app.now(),
        secret_hash: secret::hash(&secret),
    };
    write.tx.insert(&object).await?;
    Ok(WithSecret { object, secret })
}

async fn live(conn: &mut Conn, client: ClientId) -> Result<Vec<ClientSecret>> {
    stored::secrets(conn, client, Page::first(MAX_LIVE_SECRETS)).await
}

async fn find(at: &Target<'_>, conn: &mut Conn, client: ClientId) -> Result<ClientSecret> {
    let id: ClientSecretId = at.id("secret")?;
    live(conn, client).await?.into_iter().find(|secret| secret.id == id).ok_or_else(|| Error::not_found("secret"))
}

pub struct ListClientSecrets;

impl Lookup for ListClientSecrets {
    type Query = Paging;
    type Reply = Listing<ClientSecret>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        let rows =
            stored::secrets(&mut at.read(), clients::find(at).await?.id, paging.page::<ClientSecretId>()?).await?;
        Ok(paging.listing(rows, |secret| secret.id))
    }
}

pub struct GetClientSecret;

impl Lookup for GetClientSecret {
    type Query = Empty;
    type Reply = ClientSecret;

    async fn run(at: &Target<'_>, _: Empty) -> Result<ClientSecret> {
        find(at, &mut at.read(), clients::find(at).await?.id).await
    }
}

pub struct CreateClientSecret;

impl Operation for CreateClientSecret {
    type Body = Empty;
    type Reply = Created<WithSecret<ClientSecret>>;

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Self::Reply> {
        let client = clients::lock(at, write).await?;
        if !client.is_confidential() {
            return Err(Code::InvalidRequest.saying("A public Client has no secrets."));
        }
        if live(&mut write.tx, client.id).await?.len() == MAX_LIVE_SECRETS {
            return Err(Code::AlreadyExists.saying("The Client already has two live secrets. Delete one first."));
        }
        let issued = issue(at, write, &client).await?;
        at.author()
            .record(&mut write.tx, Event::on(EventType::ClientSecretCreated, issued.object.id).client(client.id))
            .await?;
        Ok(Created::new(issued.object.id, issued))
    }
}

pub struct DeleteClientSecret;

impl Operation for DeleteClientSecret {
    type Body = Empty;
    type Reply = Deleted;

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Deleted> {
        let client = clients::lock(at, write).await?;
        let secret = find(at, &mut write.tx, client.id).await?;
        stored::delete_secret(&mut write.tx, secret.id).await?;
        at.author()
            .record(&mut write.tx, Event::on(EventType::ClientSecretDeleted, secret.id).client(client.id))
            .await?;
        Ok(Deleted)
    }
}
