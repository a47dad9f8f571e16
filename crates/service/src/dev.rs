//! What `auth-platform dev` sets up, and keeps for its next start.

use auth_domain::email::Email;
use auth_domain::entity::session::SignInMethod;
use auth_domain::id::{ClientId, EnvironmentId, Id, WorkspaceId};
use auth_domain::json::Json;
use auth_domain::{Code, Error, Result};
use auth_store::{meta, users};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::directory::Locator;
use crate::management::Caller;
use crate::management::clients::CreateClient;
use crate::management::write::{self, WriteRequest};
use crate::sign_in::browser::Browser;
use crate::sign_in::{self, Entry};
use crate::{App, Call, Ctx, operator};

pub const DEMO_PATH: &str = "/dev/demo";
pub const DEMO_CALLBACK_PATH: &str = "/dev/demo/callback";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Setup {
    pub workspace_id: WorkspaceId,
    pub environment_id: EnvironmentId,
    pub api_key: String,
    pub client_id: Option<ClientId>,
}

impl Setup {
    pub async fn locator(&self, app: &App) -> Result<Locator> {
        let is_root = app.locate(&Locator::Root).await?.is_some_and(|tenant| tenant.id() == self.environment_id);
        Ok(if is_root { Locator::Root } else { Locator::Path(self.environment_id) })
    }
}

fn owner() -> Email {
    Email::from_stored("dev@example.com".to_owned())
}

/// Signs the browser in to the console as the development Workspace's owner, without a code.
pub async fn enter_console(console: Ctx<'_>, browser: &mut Browser) -> Result<()> {
    let previous = browser.person(console).await?;
    let previous = previous.as_ref().map(|person| &person.session);
    let entry = Entry { request: None, previous, ip: console.call.ip, may_offer_passkey: false, arrival: None };
    let mut tx = console.begin().await?;
    let found = users::lock_by_email(&mut tx, console.tenant.id(), &owner()).await?;
    let user = sign_in::owner_of_proved(console, &mut tx, found, &owner(), None).await?;
    let admitted = sign_in::admit(console, &mut tx, user, SignInMethod::EmailCode, &entry).await?;
    tx.commit().await?;
    browser.remember(console, &admitted.person);
    Ok(())
}

/// Makes whatever is missing: a developer may well have deleted some of it while trying the API.
pub async fn prepare(app: &App) -> Result<Setup> {
    let mut setup = match stored(app).await? {
        Some(setup) if app.locate(&setup.locator(app).await?).await?.is_some() => setup,
        _ => {
            let made = operator::create_workspace(app, "Development", Some(owner())).await?;
            Setup {
                workspace_id: made.workspace_id,
                environment_id: made.environment_id,
                api_key: made.api_key,
                client_id: None,
            }
        }
    };
    let call = Call::internal(app);
    let caller = match Caller::with_key(app, &call, Some(&setup.api_key)).await {
        Err(error) if error.code == Code::Unauthorized => {
            setup.api_key = operator::create_api_key(app, setup.workspace_id, "Development").await?.secret;
            Caller::with_key(app, &call, Some(&setup.api_key)).await?
        }
        caller => caller?,
    };
    let callback = format!("{}{DEMO_CALLBACK_PATH}", app.config.public_url);
    let client = match setup.client_id {
        Some(id) => app.client(setup.environment_id, id).await?,
        None => None,
    };
    if !client.is_some_and(|client| client.redirects_to(&callback) && !client.settings.disabled) {
        setup.client_id = create_demo_client(app, &call, &caller, setup.environment_id, &callback).await?;
    }

    let sealed = app.keyring.seal(meta::DEV_SETUP, &[], serde_json::to_vec(&setup)?)?;
    let mut tx = app.db.begin().await?;
    meta::set(&mut tx, meta::DEV_SETUP, &sealed).await?;
    tx.finish(Ok(setup)).await
}

async fn stored(app: &App) -> Result<Option<Setup>> {
    let Some(sealed) = meta::get(&mut app.db.read(), meta::DEV_SETUP).await? else { return Ok(None) };
    Ok(Some(serde_json::from_slice(&app.keyring.open(meta::DEV_SETUP, &[], sealed)?)?))
}

async fn create_demo_client(
    app: &App,
    call: &Call,
    caller: &Caller,
    environment: EnvironmentId,
    callback: &str,
) -> Result<Option<ClientId>> {
    let body = json!({
        "name": "Demo app",
        "type": "public",
        "redirect_uris": [callback],
        "post_logout_redirect_uris": [format!("{}{DEMO_PATH}", app.config.public_url)],
    });
    let request = WriteRequest {
        method: "POST",
        route: "",
        path: "",
        query: "",
        parameters: &[("environment_id", &environment.to_string())],
        key: None,
        body: &Json::parse(body.to_string().as_bytes())?,
    };
    let answer = write::execute::<CreateClient>(app, call, caller, &request).await?;
    Ok(ClientId::parse(&answer.created_id.ok_or_else(|| Error::internal("the demo Client has no id"))?))
}
