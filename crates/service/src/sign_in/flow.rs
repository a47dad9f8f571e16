//! A sign-in under way in the Hosted Login. It travels sealed in URLs and forms, so that an
//! abandoned one leaves neither a row nor a cookie.

use std::time::Duration;

use auth_domain::crypto::token::TokenKind;
use auth_domain::entity::grant::Authorization;
use auth_domain::id::{FlowId, GrantId, Id};
use auth_domain::locale::Locale;
use auth_domain::time::HOUR;
use auth_domain::{Code, Error, Result, uri};
use data_encoding::BASE64URL_NOPAD;
use serde::{Deserialize, Serialize};

use super::browser::Browser;
use crate::Ctx;
use crate::oidc::errors;
use crate::upstream::Arrival;

const LIFETIME: Duration = HOUR;
const SEALED_FLOW: &str = "flow";

/// Where and how a Client takes its answer.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Callback {
    pub redirect_uri: String,
    pub state: Option<String>,
    pub form_post: bool,
}

pub struct ClientResponse {
    pub redirect_uri: String,
    pub form_post: bool,
    pub parameters: Vec<(&'static str, String)>,
}

impl ClientResponse {
    pub fn as_url(&self) -> String {
        uri::with_query(&self.redirect_uri, self.parameters.iter().map(|(name, value)| (*name, value.as_str())))
    }
}

impl Callback {
    fn respond(&self, ctx: Ctx<'_>, mut parameters: Vec<(&'static str, String)>) -> ClientResponse {
        parameters.extend(self.state.clone().map(|state| ("state", state)));
        parameters.push(("iss", ctx.tenant.issuer.url.clone()));
        ClientResponse { redirect_uri: self.redirect_uri.clone(), form_post: self.form_post, parameters }
    }

    pub(crate) fn success(&self, ctx: Ctx<'_>, grant: GrantId) -> ClientResponse {
        self.respond(ctx, vec![("code", authorization_code(ctx, grant))])
    }

    pub(crate) fn refusal(&self, ctx: Ctx<'_>, error: &Error) -> ClientResponse {
        ctx.call.note_failure(error);
        let mut parameters = vec![("error", errors::code(error).to_owned())];
        parameters.extend(errors::description(error).map(|description| ("error_description", description)));
        self.respond(ctx, parameters)
    }
}

pub(crate) fn authorization_code(ctx: Ctx<'_>, grant: GrantId) -> String {
    ctx.app.keyring.issue_token(TokenKind::AuthorizationCode, ctx.tenant.id(), grant, 0)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Destination {
    Client {
        authorization: Authorization,
        callback: Callback,
        expected_subject: Option<String>,
    },
    /// One of our own pages, by its path under the issuer.
    Page(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Flow {
    pub(crate) id: FlowId,
    binding: String,
    pub(crate) destination: Destination,
    pub locale: Option<Locale>,
    pub login_hint: Option<String>,
    /// An upstream account that waits for our own code to prove an address.
    pub arrival: Option<Arrival>,
}

impl Flow {
    pub fn new(
        ctx: Ctx<'_>,
        browser: &mut Browser,
        destination: Destination,
        locale: Option<Locale>,
        login_hint: Option<&str>,
    ) -> Self {
        Self {
            id: ctx.app.new_id(),
            binding: browser.binding(ctx),
            destination,
            locale,
            login_hint: login_hint.map(str::to_owned),
            arrival: None,
        }
    }

    pub fn seal(&self, ctx: Ctx<'_>) -> Result<String> {
        Ok(BASE64URL_NOPAD.encode(&ctx.app.keyring.seal(
            SEALED_FLOW,
            ctx.tenant.id().as_bytes(),
            serde_json::to_vec(self)?,
        )?))
    }

    /// Any flow that this Environment sealed, however old and whoever holds it.
    pub fn unseal(ctx: Ctx<'_>, sealed: &str) -> Option<Self> {
        let sealed = BASE64URL_NOPAD.decode(sealed.as_bytes()).ok()?;
        serde_json::from_slice(&ctx.app.keyring.open(SEALED_FLOW, ctx.tenant.id().as_bytes(), sealed).ok()?).ok()
    }

    pub(crate) fn check_live(&self, ctx: Ctx<'_>, browser: &Browser) -> Result<()> {
        if !browser.is_bound_by(ctx, &self.binding) {
            Err(Code::LoginExpired.because("the sign-in began in another browser, or this one keeps no cookies"))
        } else if ctx.app.now().since(self.id.made_at()) >= LIFETIME {
            Err(Code::LoginExpired.because("the sign-in began more than an hour ago"))
        } else {
            Ok(())
        }
    }

    /// Where someone whose flow is over can begin again.
    pub fn way_back(&self, ctx: Ctx<'_>) -> String {
        match &self.destination {
            Destination::Page(path) => format!("{}{path}", ctx.tenant.issuer.path),
            Destination::Client { callback, .. } => match uri::web_origin(&callback.redirect_uri) {
                Some(origin) => format!("{origin}/"),
                // A native app has no home page; its callback is the only way to reach it.
                None => callback.respond(ctx, vec![("error", Code::LoginRequired.to_string())]).as_url(),
            },
        }
    }
}
