use auth_domain::entity::audit::EventType;
use auth_domain::entity::provider::{MAX_PER_ENVIRONMENT, Provider, ProviderKind, ProviderSettings};
use auth_domain::id::{Id, ProviderId};
use auth_domain::input::{Empty, List, Name, Nullable, Opaque, Text};
use auth_domain::scope::{self, ScopeName};
use auth_domain::uri::HostName;
use auth_domain::{Code, Error, Result, assign_given, input_object, outbound};
use auth_store::{Conn, Page, providers};
use schemars::JsonSchema;
use serde::Serialize;

use super::reply::{Created, Deleted, Done};
use super::write::{Operation, Write};
use super::{Lookup, Target, environments};
use crate::audit::Event;
use crate::paging::{Listing, Paging};
use crate::upstream::{self, SEALED_SECRET, apple};

input_object! {
    pub struct ProviderOptions {
        /// The button says "Continue with" this. Default: the preset's name.
        name: Option<Name>,
        /// Default: what the preset needs for an address and a name.
        scopes: Option<List<ScopeName, 20>>,
        /// Mail domains that the provider runs, so that its `email_verified` proves an address there.
        /// Any other address is proved by our own code.
        authoritative_domains: Option<List<HostName, 100>>,
        apple_team_id: Option<Nullable<Text<100>>>,
        apple_key_id: Option<Nullable<Text<100>>>,
        disabled: Option<bool>,
    }
}

input_object! {
    pub struct NewProvider {
        /// A preset, or `oidc` for any other provider. It cannot be changed.
        r#type: ProviderKind,
        /// Required for `oidc`; for a preset, another tenant or host than the usual. It cannot be changed.
        issuer: Option<Text<500>>,
        client_id: Text<500>,
        /// For Apple, the text of the .p8 key. It is stored encrypted, and never shown.
        client_secret: Opaque<4096>,
        ..options: ProviderOptions,
    }
}

input_object! {
    pub struct ProviderChanges {
        client_id: Option<Text<500>>,
        client_secret: Option<Opaque<4096>>,
        ..options: ProviderOptions,
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Provider")]
pub struct ProviderView {
    #[serde(flatten)]
    pub provider: Provider,
    /// Register this with the provider.
    pub redirect_uri: String,
}

fn view(at: &Target<'_>, provider: Provider) -> Result<ProviderView> {
    Ok(ProviderView { redirect_uri: upstream::redirect_uri(at.tenant()?, provider.id), provider })
}

fn apply(at: &Target<'_>, provider: &mut Provider, changes: ProviderChanges) -> Result<()> {
    assign_given!(changes => provider.settings; client_id);
    assign_given!(changes.options => provider.settings; name, scopes, authoritative_domains, apple_team_id, apple_key_id, disabled);
    let (settings, is_apple) = (&provider.settings, provider.kind == ProviderKind::Apple);
    if provider.kind != ProviderKind::GitHub && !settings.scopes.iter().any(|name| name == scope::OPENID) {
        return Err(Error::invalid_field("/scopes", "must include openid"));
    }
    for (pointer, value) in [("/apple_team_id", &settings.apple_team_id), ("/apple_key_id", &settings.apple_key_id)] {
        if value.is_some() != is_apple {
            return Err(Error::invalid_field(pointer, "is required for Apple, and is for Apple only"));
        }
    }
    if let Some(secret) = changes.client_secret.as_deref().map(str::trim) {
        if secret.is_empty() || (is_apple && apple::signer(secret).is_none()) {
            return Err(Error::invalid_field(
                "/client_secret",
                "must be the provider's secret; for Apple, the whole text of the .p8 key",
            ));
        }
        provider.sealed_secret = at.app.keyring.seal(SEALED_SECRET, provider.id.as_bytes(), secret.into())?;
    }
    provider.updated_at = at.app.now();
    Ok(())
}

async fn find(at: &Target<'_>, conn: &mut Conn) -> Result<Provider> {
    providers::find(conn, at.environment()?, at.id("provider")?).await?.ok_or_else(|| Error::not_found("provider"))
}

/// Providers are cached with their Environment, and change under its lock.
async fn lock(at: &Target<'_>, write: &mut Write) -> Result<Provider> {
    environments::lock(at, write).await?;
    find(at, &mut write.tx).await
}

pub struct ListProviders;

impl Lookup for ListProviders {
    type Query = Paging;
    type Reply = Listing<ProviderView>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        let rows = providers::list(&mut at.read(), at.environment()?, paging.page::<ProviderId>()?).await?;
        let views = rows.into_iter().map(|provider| view(at, provider)).collect::<Result<_>>()?;
        Ok(paging.listing(views, |view: &ProviderView| view.provider.id))
    }
}

pub struct GetProvider;

impl Lookup for GetProvider {
    type Query = Empty;
    type Reply = ProviderView;

    async fn run(at: &Target<'_>, _: Empty) -> Result<ProviderView> {
        view(at, find(at, &mut at.read()).await?)
    }
}

pub struct CreateProvider;

impl Operation for CreateProvider {
    type Body = NewProvider;
    type Reply = Created<ProviderView>;

    async fn run(at: &Target<'_>, write: &mut Write, body: NewProvider) -> Result<Self::Reply> {
        let NewProvider { r#type: kind, issuer, client_id, client_secret, options } = body;
        let preset = kind.preset();
        let issuer = issuer
            .or(preset.issuer.map(str::to_owned))
            .ok_or_else(|| Error::invalid_field("/issuer", "is required for the type oidc"))?;
        let url = outbound::check_url(&issuer, &at.app.config.outbound_allow)
            .map_err(|problem| Error::invalid_field("/issuer", problem))?;
        if url.query().is_some() || url.path().contains("/.well-known/") {
            return Err(Error::invalid_field(
                "/issuer",
                "must be the issuer itself, without a query or /.well-known/…",
            ));
        }
        let environment_id = environments::lock(at, write).await?.id;
        if providers::list(&mut write.tx, environment_id, Page::first(MAX_PER_ENVIRONMENT)).await?.len()
            == MAX_PER_ENVIRONMENT
        {
            return Err(Code::InvalidRequest
                .saying(format!("An Environment can have at most {MAX_PER_ENVIRONMENT} providers.")));
        }
        let scopes = preset.scopes.iter().map(|&name| name.to_owned()).collect();
        let settings = ProviderSettings { name: preset.name.to_owned(), scopes, ..ProviderSettings::default() };
        let now = at.app.now();
        let mut provider = Provider {
            id: at.app.new_id(),
            environment_id,
            kind,
            issuer,
            settings,
            created_at: now,
            updated_at: now,
            sealed_secret: Vec::new(),
        };
        apply(
            at,
            &mut provider,
            ProviderChanges { client_id: Some(client_id), client_secret: Some(client_secret), options },
        )?;
        write.tx.insert(&provider).await?;
        at.author().record(&mut write.tx, Event::on(EventType::ProviderCreated, provider.id)).await?;
        Ok(Created::new(provider.id, view(at, provider)?))
    }
}

pub struct UpdateProvider;

impl Operation for UpdateProvider {
    type Body = ProviderChanges;
    type Reply = Done<ProviderView>;

    async fn run(at: &Target<'_>, write: &mut Write, body: ProviderChanges) -> Result<Self::Reply> {
        let mut provider = lock(at, write).await?;
        apply(at, &mut provider, body)?;
        providers::update(&mut write.tx, &provider).await?;
        at.author().record(&mut write.tx, Event::on(EventType::ProviderUpdated, provider.id)).await?;
        view(at, provider).map(Done)
    }
}

pub struct DeleteProvider;

impl Operation for DeleteProvider {
    type Body = Empty;
    type Reply = Deleted;

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Deleted> {
        let provider = lock(at, write).await?;
        providers::delete(&mut write.tx, provider.id).await?;
        at.author().record(&mut write.tx, Event::on(EventType::ProviderDeleted, provider.id)).await?;
        Ok(Deleted)
    }
}
