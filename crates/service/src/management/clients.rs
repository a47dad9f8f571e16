use auth_domain::crypto::jose::Algorithm;
use auth_domain::entity::audit::EventType;
use auth_domain::entity::client::{Client, ClientSettings, ClientType, GrantType, MAX_ACCESS_TOKEN_TTL};
use auth_domain::entity::user::Role;
use auth_domain::id::ClientId;
use auth_domain::input::{Empty, Integer, List, Name, Nullable};
use auth_domain::scope::ScopeName;
use auth_domain::uri::{Audience, Origin, RedirectUri};
use auth_domain::{Error, Result, assign_given, input_object};
use auth_store::clients;
use schemars::JsonSchema;
use serde::Serialize;

use super::reply::{Created, Deleted, Done};
use super::write::{Operation, Write};
use super::{Lookup, Target, client_secrets};
use crate::audit::Event;
use crate::paging::{Listing, Paging};

input_object! {
    pub struct ClientOptions {
        /// Matched exactly, but for the port of a loopback one.
        redirect_uris: Option<List<RedirectUri, 100>>,
        post_logout_redirect_uris: Option<List<RedirectUri, 100>>,
        /// Default: `authorization_code` and `refresh_token`.
        grant_types: Option<List<GrantType, 10>>,
        /// The scopes that it can be granted. Default: `openid`, `email`, `profile` and `offline_access`.
        scopes: Option<List<ScopeName, 100>>,
        /// The values of `resource` that it may ask for.
        audiences: Option<List<Audience, 100>>,
        /// Only a confidential Client may turn it off. Default: true.
        require_pkce: Option<bool>,
        /// Whether it may use the Public Authentication API. Default: false.
        direct_auth: Option<bool>,
        /// Origins for CORS and for passkeys; `android:apk-key-hash:…` is one too.
        allowed_origins: Option<List<Origin, 100>>,
        /// In seconds. Default: 900.
        access_token_ttl: Option<Integer<1, MAX_ACCESS_TOKEN_TTL>>,
        /// Default: `RS256`.
        access_token_alg: Option<Algorithm>,
        /// Default: `RS256`.
        id_token_alg: Option<Algorithm>,
        /// Users without this role are turned away.
        required_role: Option<Nullable<Role>>,
        disabled: Option<bool>,
    }
}

input_object! {
    pub struct NewClient {
        name: Name,
        /// `confidential` if it can keep a secret. It cannot be changed.
        r#type: ClientType,
        ..options: ClientOptions,
    }
}

input_object! {
    pub struct ClientChanges {
        name: Option<Name>,
        ..options: ClientOptions,
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CreatedClient {
    #[serde(flatten)]
    pub client: Client,
    /// A confidential Client's secret, shown only in this answer and in replays of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

fn apply(client: &mut Client, options: ClientOptions) -> Result<()> {
    assign_given!(options => client.settings;
        redirect_uris, post_logout_redirect_uris, grant_types, scopes, audiences, require_pkce, direct_auth,
        allowed_origins, access_token_ttl, access_token_alg, id_token_alg, required_role, disabled);
    client.check_settings()
}

fn event(kind: EventType, client: &Client) -> Event {
    Event::on(kind, client.id).client(client.id)
}

pub(super) async fn find(at: &Target<'_>) -> Result<Client> {
    clients::find(&mut at.read(), at.environment()?, at.id("client")?).await?.ok_or_else(|| Error::not_found("client"))
}

pub(super) async fn lock(at: &Target<'_>, write: &mut Write) -> Result<Client> {
    let client = clients::lock(&mut write.tx, at.environment()?, at.id("client")?)
        .await?
        .ok_or_else(|| Error::not_found("client"))?;
    at.call.notes().client = Some(client.id);
    write.invalidate(client.id);
    Ok(client)
}

pub struct ListClients;

impl Lookup for ListClients {
    type Query = Paging;
    type Reply = Listing<Client>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        let rows = clients::list(&mut at.read(), at.environment()?, paging.page::<ClientId>()?).await?;
        Ok(paging.listing(rows, |client| client.id))
    }
}

pub struct GetClient;

impl Lookup for GetClient {
    type Query = Empty;
    type Reply = Client;

    async fn run(at: &Target<'_>, _: Empty) -> Result<Client> {
        find(at).await
    }
}

pub struct CreateClient;

impl Operation for CreateClient {
    type Body = NewClient;
    type Reply = Created<CreatedClient>;

    async fn run(at: &Target<'_>, write: &mut Write, body: NewClient) -> Result<Self::Reply> {
        let now = at.app.now();
        let mut client = Client {
            id: at.app.new_id(),
            environment_id: at.environment()?,
            name: body.name,
            kind: body.r#type,
            settings: ClientSettings::default(),
            created_at: now,
            updated_at: now,
        };
        apply(&mut client, body.options)?;
        clients::insert(&mut write.tx, &client).await?;
        let secret =
            if client.is_confidential() { Some(client_secrets::issue(at, write, &client).await?.secret) } else { None };
        at.author().record(&mut write.tx, event(EventType::ClientCreated, &client)).await?;
        Ok(Created::new(client.id, CreatedClient { client, secret }))
    }
}

pub struct UpdateClient;

impl Operation for UpdateClient {
    type Body = ClientChanges;
    type Reply = Done<Client>;

    async fn run(at: &Target<'_>, write: &mut Write, body: ClientChanges) -> Result<Self::Reply> {
        let mut client = lock(at, write).await?;
        assign_given!(body => client; name);
        apply(&mut client, body.options)?;
        client.updated_at = at.app.now();
        clients::update(&mut write.tx, &client).await?;
        at.author().record(&mut write.tx, event(EventType::ClientUpdated, &client)).await?;
        Ok(Done(client))
    }
}

pub struct DeleteClient;

impl Operation for DeleteClient {
    type Body = Empty;
    type Reply = Deleted;

    /// Its grants are useless without it, and are swept when they expire.
    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Deleted> {
        let client = lock(at, write).await?;
        clients::delete(&mut write.tx, client.id).await?;
        at.author().record(&mut write.tx, event(EventType::ClientDeleted, &client).detail("name", client.name)).await?;
        Ok(Deleted)
    }
}
