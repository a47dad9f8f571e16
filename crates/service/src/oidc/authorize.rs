//! The authorization endpoint (OpenID Connect Core 3.1.2, RFC 9700).

use std::time::Duration;

use auth_domain::entity::client::{Client, GrantType};
use auth_domain::entity::grant::{Authorization, ExchangeTerms};
use auth_domain::form::Form;
use auth_domain::id::{ClientId, Id};
use auth_domain::locale::Locale;
use auth_domain::{Code, Result, pkce, scope};

use super::client_auth;
use crate::Ctx;
use crate::sign_in::browser::Browser;
use crate::sign_in::flow::{Callback, ClientResponse, Destination, Flow};
use crate::sign_in::{self, Person};

const MAX_STATE_BYTES: usize = 4096;
const MAX_NONCE_BYTES: usize = 1024;
const MAX_SCOPE_BYTES: usize = 4096;
const MAX_REDIRECT_URI_BYTES: usize = 4096;

/// Accepted, and without effect.
const IGNORED: [&str; 4] = ["display", "claims_locales", "acr_values", "claims"];

pub enum Authorized {
    Answer(ClientResponse),
    /// The Hosted Login takes over, with this sealed flow.
    SignIn(String),
}

/// A request whose parameters are well formed.
pub struct Request<'a> {
    form: &'a Form<'a>,
    client_id: &'a str,
    redirect_uri: &'a str,
    response_type: &'a str,
    response_mode: Option<&'a str>,
    scope: &'a str,
    state: Option<&'a str>,
    nonce: Option<&'a str>,
    code_challenge: Option<&'a str>,
    code_challenge_method: Option<&'a str>,
    prompt: &'a str,
    max_age: Option<Duration>,
    id_token_hint: Option<&'a str>,
    login_hint: Option<&'a str>,
    request: Option<&'a str>,
    request_uri: Option<&'a str>,
    pub locale: Option<Locale>,
}

impl<'a> Request<'a> {
    pub fn parse(form: &'a Form<'a>) -> Result<Self> {
        for name in IGNORED {
            form.get(name)?;
        }
        form.bounded("redirect_uri", MAX_REDIRECT_URI_BYTES)?;
        let max_age = form.get("max_age")?.map(|seconds| seconds.parse().map(Duration::from_secs)).transpose();
        Ok(Self {
            form,
            client_id: form.required("client_id")?,
            redirect_uri: form.required("redirect_uri")?,
            response_type: form.required("response_type")?,
            response_mode: form.get("response_mode")?,
            scope: form.bounded("scope", MAX_SCOPE_BYTES)?.unwrap_or_default(),
            state: form.bounded("state", MAX_STATE_BYTES)?,
            nonce: form.bounded("nonce", MAX_NONCE_BYTES)?,
            code_challenge: form.get("code_challenge")?,
            code_challenge_method: form.get("code_challenge_method")?,
            prompt: form.get("prompt")?.unwrap_or_default(),
            max_age: max_age
                .map_err(|_| Code::InvalidRequest.saying("The parameter max_age must be a number of seconds."))?,
            id_token_hint: form.get("id_token_hint")?,
            login_hint: form.get("login_hint")?.filter(|hint| hint.len() <= 254),
            request: form.get("request")?,
            request_uri: form.get("request_uri")?,
            locale: form.get("ui_locales")?.and_then(Locale::from_list),
        })
    }

    fn prompts(&self, value: &str) -> bool {
        scope::names(self.prompt).any(|prompt| prompt == value)
    }

    fn check_protocol(&self, client: &Client) -> Result<()> {
        if self.request.is_some() {
            Err(Code::RequestNotSupported.saying("Request objects are not supported."))
        } else if self.request_uri.is_some() {
            Err(Code::RequestUriNotSupported.saying("Request objects are not supported."))
        } else if self.response_type != "code" {
            Err(Code::UnsupportedResponseType.saying("The response_type must be code."))
        } else if !matches!(self.response_mode, None | Some("query" | "form_post")) {
            Err(Code::InvalidRequest.saying("The response_mode must be query or form_post."))
        } else if self.prompts("none") && scope::names(self.prompt).any(|prompt| prompt != "none") {
            Err(Code::InvalidRequest.saying("The prompt none cannot be combined with another."))
        } else {
            client.check_grant_type(GrantType::AuthorizationCode)
        }
    }

    fn check_pkce(&self, client: &Client) -> Result<()> {
        let refusal = match (self.code_challenge, self.code_challenge_method) {
            (None, None) if !client.settings.require_pkce => return Ok(()),
            (None, _) => {
                "PKCE is required: send a code_challenge. A confidential Client may instead set require_pkce to false."
            }
            (Some(challenge), Some("S256")) if pkce::is_challenge(challenge) => return Ok(()),
            (Some(_), Some("S256")) => "The code_challenge must be the 43 base64url characters of a SHA-256 hash.",
            (Some(_), _) => "The code_challenge_method must be S256.",
        };
        Err(Code::InvalidRequest.saying(refusal))
    }

    /// Why the browser's session does not satisfy the request, if it does not.
    fn objection(&self, ctx: Ctx<'_>, person: &Person, expected_subject: Option<&str>) -> Option<&'static str> {
        if self.prompts("login") || self.prompts("select_account") {
            Some("a new sign-in was asked for")
        } else if self.max_age.is_some_and(|max_age| ctx.app.now().since(person.session.auth_time) >= max_age) {
            Some("the sign-in is older than max_age")
        } else if expected_subject.is_some_and(|subject| subject != person.user.subject) {
            Some("someone other than the id_token_hint's subject is signed in")
        } else {
            None
        }
    }
}

/// An error here is one that must not go to the redirect URI: that is not yet known to be the Client's.
pub async fn authorize(ctx: Ctx<'_>, request: &Request<'_>, browser: &mut Browser) -> Result<Authorized> {
    let client = client_auth::find(ctx, ClientId::parse(request.client_id)).await?;
    if !client.redirects_to(request.redirect_uri) {
        let reason = format!("{:.300} is not among the Client's redirect_uris", request.redirect_uri);
        return Err(Code::InvalidRedirectUri.because(reason));
    }
    let callback = Callback {
        redirect_uri: request.redirect_uri.to_owned(),
        state: request.state.map(str::to_owned),
        form_post: request.response_mode == Some("form_post"),
    };
    match decide(ctx, request, &client, &callback, browser).await {
        Err(error) if error.limit.is_none() => Ok(Authorized::Answer(callback.refusal(ctx, &error))),
        decided => decided,
    }
}

async fn decide(
    ctx: Ctx<'_>,
    request: &Request<'_>,
    client: &Client,
    callback: &Callback,
    browser: &mut Browser,
) -> Result<Authorized> {
    request.check_protocol(client)?;
    request.check_pkce(client)?;
    let resource = super::resource(request.form)?;
    client.audience(resource, &ctx.tenant.issuer.url)?;
    let expected_subject =
        request.id_token_hint.map(|token| super::read_id_token_hint(ctx, token)).transpose()?.map(|hint| hint.sub);
    let authorization = Authorization {
        client_id: client.id,
        scope: client.personal_scope(request.scope),
        resource: resource.map(str::to_owned),
        exchange: ExchangeTerms {
            redirect_uri: Some(request.redirect_uri.to_owned()),
            code_challenge: request.code_challenge.map(str::to_owned),
            nonce: request.nonce.map(str::to_owned),
        },
    };

    let mut objection = "nobody is signed in";
    if let Some(person) = browser.person(ctx).await? {
        match request.objection(ctx, &person, expected_subject.as_deref()) {
            Some(reason) => objection = reason,
            None => {
                let request = sign_in::Request { client, authorization: &authorization, expected_subject: None };
                if let Some(grant) = sign_in::single_sign_on(ctx, &person, request).await? {
                    return Ok(Authorized::Answer(callback.success(ctx, grant)));
                }
            }
        }
    }
    if request.prompts("none") {
        return Err(Code::LoginRequired.because(format!("prompt=none was asked for, but {objection}")));
    }
    let destination = Destination::Client { authorization, callback: callback.clone(), expected_subject };
    let flow = Flow::new(ctx, browser, destination, request.locale, request.login_hint);
    Ok(Authorized::SignIn(flow.seal(ctx)?))
}
