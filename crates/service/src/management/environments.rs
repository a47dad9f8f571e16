use auth_domain::entity::audit::EventType;
use auth_domain::entity::environment::{
    AndroidApp, AppIdentifier, BrandingFields, CodeLength, Environment, EnvironmentSettings, Placement, Signup,
};
use auth_domain::id::EnvironmentId;
use auth_domain::input::{Empty, List, Name, Nullable};
use auth_domain::issuer::Issuer;
use auth_domain::json::Json;
use auth_domain::rate_limit::Overrides;
use auth_domain::time::Timestamp;
use auth_domain::uri::HostName;
use auth_domain::{Code, Error, Result, assign_given, input_object};
use auth_store::{Tx, api_keys, environments, passkeys};
use schemars::JsonSchema;
use serde::Serialize;

use super::reply::{Created, Deleted, Done};
use super::signing_keys::{self, FreshKey};
use super::write::{Operation, Write};
use super::{Lookup, Target};
use crate::App;
use crate::audit::{Author, Event};
use crate::paging::{Listing, Paging};

/// An active and a next key of each algorithm.
pub(crate) const KEYS_OF_A_NEW_ENVIRONMENT: usize = 2;

input_object! {
    pub struct EnvironmentOptions {
        /// A host that the operator allows. The issuer becomes `https://{domain}`.
        domain: Option<Nullable<HostName>>,
        /// Whether a first sign-in creates the user. Default: `open`.
        signup: Option<Signup>,
        /// The only mail domains that may sign up; empty for any.
        signup_domains: Option<List<HostName, 100>>,
        /// Digits in an email code. Default: 8.
        code_length: Option<CodeLength>,
        /// Default: the issuer's host. It is frozen once a passkey exists.
        passkey_rp_id: Option<Nullable<HostName>>,
        /// Limits tighter than the operator's, as `count/seconds`. Replaced whole.
        rate_limits: Option<Overrides>,
        /// Only the members given are changed; null clears one.
        branding: Option<BrandingFields>,
        /// iOS and macOS apps that may use the domain's passkeys, as `TEAMID.bundle.id`.
        apple_app_ids: Option<List<AppIdentifier, 20>>,
        /// Android apps that may use the domain's passkeys.
        android_apps: Option<List<AndroidApp, 20>>,
    }
}

input_object! {
    pub struct NewEnvironment {
        name: Name,
        ..options: EnvironmentOptions,
    }
}

input_object! {
    pub struct EnvironmentChanges {
        name: Option<Name>,
        ..options: EnvironmentOptions,
    }
}

/// One OIDC issuer, with its own signing keys, users and Clients.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Environment")]
pub struct EnvironmentView {
    pub id: EnvironmentId,
    pub name: String,
    pub issuer: String,
    pub domain: Option<String>,
    #[serde(flatten)]
    pub settings: EnvironmentSettings,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

fn view(app: &App, environment: Environment) -> EnvironmentView {
    let issuer = Issuer::of(&environment, &app.config.public_url);
    let Environment { id, name, domain, mut settings, created_at, updated_at, .. } = environment;
    settings.passkey_rp_id.get_or_insert(issuer.host);
    EnvironmentView { id, name, issuer: issuer.url, domain, settings, created_at, updated_at }
}

fn apply(app: &App, environment: &mut Environment, options: EnvironmentOptions) -> Result<()> {
    if let Some(Some(domain)) = options.domain.as_ref().filter(|domain| **domain != environment.domain) {
        if environment.placement != Placement::Own {
            return Err(Error::invalid_field(
                "/domain",
                "cannot be set on the first Environment, whose issuer is the public URL",
            ));
        }
        if !app.config.allowed_domains.contains(domain) || domain == app.config.public_url.host() {
            return Err(Error::invalid_field(
                "/domain",
                "must be among the operator's AUTH_ALLOWED_DOMAINS, and not the public URL's host",
            ));
        }
    }
    for (&rule, limit) in options.rate_limits.iter().flat_map(|limits| &limits.0) {
        let ceiling = environment.ceiling(rule, &app.config.rate_limits);
        if !limit.is_within(ceiling) {
            return Err(Error::invalid_field(
                format!("/rate_limits/{rule}"),
                format!("must be no looser than {ceiling}; only the operator can loosen it"),
            ));
        }
    }
    assign_given!(options => environment; domain);
    assign_given!(options => environment.settings;
        signup, signup_domains, code_length, passkey_rp_id, rate_limits, apple_app_ids, android_apps);
    if let Some(fields) = options.branding {
        environment.settings.branding.apply(fields);
    }
    Ok(())
}

/// `false`, with nothing written, when its domain or placement is taken.
pub(crate) async fn try_create(
    tx: &mut Tx,
    author: &Author<'_>,
    environment: &Environment,
    keys: &mut Vec<FreshKey>,
) -> Result<bool> {
    if !tx.try_insert(environment).await? {
        return Ok(false);
    }
    signing_keys::fill_vacancies(author.app, tx, environment.id, keys).await?;
    author.within(Some(environment.id)).record(tx, Event::on(EventType::EnvironmentCreated, environment.id)).await?;
    Ok(true)
}

pub(super) async fn lock(at: &Target<'_>, write: &mut Write) -> Result<Environment> {
    write.invalidate(at.environment()?);
    environments::lock(&mut write.tx, at.environment()?).await?.ok_or_else(|| Error::not_found("environment"))
}

fn domain_taken() -> Error {
    Code::AlreadyExists.saying("Another Environment has this domain.")
}

pub struct ListEnvironments;

impl Lookup for ListEnvironments {
    type Query = Paging;
    type Reply = Listing<EnvironmentView>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        let rows = environments::list(
            &mut at.read(),
            at.caller.workspace,
            at.caller.confined_to,
            paging.page::<EnvironmentId>()?,
        )
        .await?;
        Ok(paging.listing(rows, |environment| environment.id).map(|environment| view(at.app, environment)))
    }
}

pub struct GetEnvironment;

impl Lookup for GetEnvironment {
    type Query = Empty;
    type Reply = EnvironmentView;

    /// Read from storage: the cache may not yet know of a change that the caller made on another node.
    async fn run(at: &Target<'_>, _: Empty) -> Result<EnvironmentView> {
        let environment =
            environments::find(&mut at.read(), at.environment()?).await?.filter(|found| found.deleted_at.is_none());
        Ok(view(at.app, environment.ok_or_else(|| Error::not_found("environment"))?))
    }
}

pub struct CreateEnvironment;

impl Operation for CreateEnvironment {
    type Body = NewEnvironment;
    type Reply = Created<EnvironmentView>;

    const FRESH_KEYS: usize = KEYS_OF_A_NEW_ENVIRONMENT;

    async fn permit(at: &Target<'_>, _: &Json) -> Result<()> {
        at.caller.check_unconfined()
    }

    async fn run(at: &Target<'_>, write: &mut Write, body: NewEnvironment) -> Result<Self::Reply> {
        let mut environment = Environment::new(&at.app.clock, at.caller.workspace, body.name, Placement::Own);
        apply(at.app, &mut environment, body.options)?;
        if !try_create(&mut write.tx, &at.author(), &environment, &mut write.fresh_keys).await? {
            return Err(domain_taken());
        }
        Ok(Created::new(environment.id, view(at.app, environment)))
    }
}

pub struct UpdateEnvironment;

impl Operation for UpdateEnvironment {
    type Body = EnvironmentChanges;
    type Reply = Done<EnvironmentView>;

    async fn run(at: &Target<'_>, write: &mut Write, body: EnvironmentChanges) -> Result<Self::Reply> {
        let mut environment = lock(at, write).await?;
        let old_rp_id = view(at.app, environment.clone()).settings.passkey_rp_id;
        let pointer = if body.options.passkey_rp_id.is_some() { "/passkey_rp_id" } else { "/domain" };
        assign_given!(body => environment; name);
        apply(at.app, &mut environment, body.options)?;
        environment.updated_at = at.app.now();

        let changed = view(at.app, environment.clone());
        if changed.settings.passkey_rp_id != old_rp_id && passkeys::any_in(&mut write.tx, environment.id).await? {
            let problem = format!(
                "would change the passkey RP ID, which is frozen at {} now that passkeys exist",
                old_rp_id.unwrap_or_default()
            );
            return Err(Error::invalid_field(pointer, problem));
        }
        let stored = environments::update(&mut write.tx, &environment).await;
        stored.map_err(|error| if error.code == Code::AlreadyExists { domain_taken() } else { error })?;
        at.author().record(&mut write.tx, Event::on(EventType::EnvironmentUpdated, environment.id)).await?;
        Ok(Done(changed))
    }
}

pub struct DeleteEnvironment;

impl Operation for DeleteEnvironment {
    type Body = Empty;
    type Reply = Deleted;

    async fn permit(at: &Target<'_>, _: &Json) -> Result<()> {
        at.caller.check_unconfined()
    }

    /// It is out of reach at once; its rows are purged in the background.
    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Deleted> {
        let now = at.app.now();
        let environment = Environment { domain: None, deleted_at: Some(now), ..lock(at, write).await? };
        environments::update(&mut write.tx, &environment).await?;
        for key in api_keys::delete_confined_to(&mut write.tx, environment.id, now).await? {
            write.invalidate(key);
        }
        at.author().record(&mut write.tx, Event::on(EventType::EnvironmentDeleted, environment.id)).await?;
        Ok(Deleted)
    }
}
