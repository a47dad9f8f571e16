use auth_domain::uri;
use data_encoding::BASE64URL_NOPAD;
use serde_json::{Value, json};

use super::{Browser, Environment, Reply, Request, text};

/// Never contacted: browsers here stop at the redirect to it.
pub const CALLBACK: &str = "https://app.example/callback";
pub const VERIFIER: &str = "a-verifier-that-is-long-enough-for-rfc-7636-0123456789";

pub fn code_challenge() -> String {
    BASE64URL_NOPAD.encode(aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, VERIFIER.as_bytes()).as_ref())
}

fn jwt_part(token: &Value, index: usize) -> Value {
    serde_json::from_slice(&BASE64URL_NOPAD.decode(text(token).split('.').nth(index).unwrap().as_bytes()).unwrap())
        .unwrap()
}

/// A JWT's claims, unverified.
pub fn claims(token: &Value) -> Value {
    jwt_part(token, 1)
}

pub fn jwt_header(token: &Value) -> Value {
    jwt_part(token, 0)
}

/// `changes` replace or add to `defaults`; an empty value removes the parameter.
fn changed<'a>(defaults: &[(&'a str, &'a str)], changes: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    let kept = defaults.iter().filter(|(name, _)| changes.iter().all(|(own, _)| own != name));
    kept.chain(changes).filter(|(_, value)| !value.is_empty()).copied().collect()
}

/// `fields` replace or add to the members of `defaults`.
pub fn merged(mut defaults: Value, fields: Value) -> Value {
    defaults.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    defaults
}

/// A registered Client, acting as its app would.
#[derive(Clone)]
pub struct Client {
    pub environment: Environment,
    pub id: String,
    pub secret: Option<String>,
}

impl Environment {
    /// By default a confidential Client with `CALLBACK` as its redirect URI.
    pub async fn client(&self, fields: Value) -> Client {
        let body = merged(json!({ "name": "App", "type": "confidential", "redirect_uris": [CALLBACK] }), fields);
        let made = self.manage("POST", "/clients").json(body).await.expect(201);
        Client { environment: self.clone(), id: text(&made["id"]), secret: made["secret"].as_str().map(str::to_owned) }
    }
}

impl Client {
    /// The same credentials, used at another Environment or node.
    pub fn at(&self, environment: &Environment) -> Self {
        Self { environment: environment.clone(), ..self.clone() }
    }

    pub async fn configure(&self, changes: Value) {
        self.environment.manage("PATCH", &format!("/clients/{}", self.id)).json(changes).await.expect(200);
    }

    pub fn authorize_url(&self, changes: &[(&str, &str)]) -> String {
        let challenge = code_challenge();
        let defaults = [
            ("client_id", self.id.as_str()),
            ("redirect_uri", CALLBACK),
            ("response_type", "code"),
            ("scope", "openid email"),
            ("state", "the-state"),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
        ];
        uri::with_query(&format!("{}/oauth2/authorize", self.environment.issuer), changed(&defaults, changes))
    }

    /// An authenticated form POST to `/oauth2/{endpoint}`.
    pub fn call(&self, endpoint: &str, fields: &[(&str, &str)]) -> Request {
        let request = self.environment.request("POST", &format!("/oauth2/{endpoint}"));
        match &self.secret {
            Some(secret) => request.basic(&self.id, secret).form(fields),
            None => request.form(&changed(&[("client_id", &self.id)], fields)),
        }
    }

    pub fn exchange(&self, code: &str, changes: &[(&str, &str)]) -> Request {
        let defaults = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", CALLBACK),
            ("code_verifier", VERIFIER),
        ];
        self.call("token", &changed(&defaults, changes))
    }

    /// Refreshes with the `refresh_token` of a token reply.
    pub fn refresh(&self, tokens: &Value) -> Request {
        self.call("token", &[("grant_type", "refresh_token"), ("refresh_token", &text(&tokens["refresh_token"]))])
    }

    /// Calls UserInfo with the `access_token` of a token reply.
    pub fn user_info(&self, tokens: &Value) -> Request {
        self.environment.request("GET", "/oauth2/userinfo").bearer(&text(&tokens["access_token"]))
    }

    /// Signs in through the Hosted Login in a browser that has no session, and gives the authorization code.
    pub async fn authorization_code(&self, browser: &Browser, email: &str, changes: &[(&str, &str)]) -> String {
        browser.sign_in(&self.environment, &self.authorize_url(changes), email).await.parameter("code").unwrap()
    }

    /// The same, and gives the token reply.
    pub async fn sign_in_with(&self, browser: &Browser, email: &str, changes: &[(&str, &str)]) -> Value {
        self.exchange(&self.authorization_code(browser, email, changes).await, &[]).await.expect(200)
    }

    pub async fn sign_in(&self, email: &str) -> Value {
        self.sign_in_with(&Browser::new(), email, &[]).await
    }

    /// A sign-in call of the Public Authentication API, by its path under `/auth/v1`.
    pub fn direct(&self, path: &str, body: Value) -> Request {
        let request = self.environment.request("POST", &format!("/auth/v1{path}")).json(body);
        match &self.secret {
            Some(secret) => request.basic(&self.id, secret),
            None => request,
        }
    }

    /// `/otp/start` or `/passkeys/start`, with `client_id` and `code_challenge` filled in.
    pub fn start(&self, path: &str, fields: Value) -> Request {
        self.direct(path, merged(json!({ "client_id": self.id, "code_challenge": code_challenge() }), fields))
    }

    /// Starts an email sign-in, and gives the challenge's id and the mailed code.
    pub async fn challenge(&self, email: &str, fields: Value) -> (String, String) {
        let started = self.start("/otp/start", merged(json!({ "email": email }), fields)).await.expect(200);
        (text(&started["challenge_id"]), self.environment.mail.next(email).await.code())
    }

    pub fn verify(&self, challenge: &str, code: &str) -> Request {
        self.direct("/otp/verify", json!({ "challenge_id": challenge, "code": code }))
    }

    /// Exchanges the `authorization_code` of a successful verify.
    pub async fn finish(&self, verified: &Reply) -> Value {
        self.exchange(&text(&verified.expect(200)["authorization_code"]), &[("redirect_uri", "")]).await.expect(200)
    }

    /// A whole email sign-in through the Public Authentication API.
    pub async fn sign_in_directly(&self, email: &str, scope: &str) -> Value {
        let (challenge, code) = self.challenge(email, json!({ "scope": scope })).await;
        self.finish(&self.verify(&challenge, &code).await).await
    }
}
