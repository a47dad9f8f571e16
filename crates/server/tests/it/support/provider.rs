use auth_domain::crypto::jose::{Algorithm, Signer, generate_private_key};
use auth_domain::id::SigningKeyId;
use auth_domain::time::Clock;
use auth_domain::{pkce, uri};
use aws_lc_rs::hmac;
use data_encoding::BASE64URL_NOPAD;
use serde_json::{Value, json};

use super::client::merged;
use super::{Answer, Browser, Environment, HttpServer, Received, Reply, text};

fn encode(value: &Value) -> String {
    BASE64URL_NOPAD.encode(value.to_string().as_bytes())
}

fn decode(encoded: &str) -> Value {
    serde_json::from_slice(&BASE64URL_NOPAD.decode(encoded.as_bytes()).unwrap()).unwrap()
}

fn new_signer() -> Signer {
    Signer::new(Algorithm::Es256, &generate_private_key(Algorithm::Es256).unwrap()).unwrap()
}

/// The provider's side. Its codes and access tokens carry all that it has to remember.
struct Endpoints {
    url: String,
    /// Added to the discovery document.
    discovery: Value,
    key_id: SigningKeyId,
    signer: Signer,
}

impl Endpoints {
    fn answer(&self, request: &Received) -> Answer {
        let url = &self.url;
        let claims = || decode(request.header("authorization").strip_prefix("Bearer ").unwrap());
        Answer::Json(match request.path.as_str() {
            "/.well-known/openid-configuration" => {
                let document = json!({
                    "issuer": url,
                    "authorization_endpoint": format!("{url}/authorize"),
                    "token_endpoint": format!("{url}/token"),
                    "userinfo_endpoint": format!("{url}/userinfo"),
                    "jwks_uri": format!("{url}/jwks"),
                });
                merged(document, self.discovery.clone())
            }
            "/jwks" => json!({ "keys": [self.signer.public_jwk(self.key_id).unwrap()] }),
            "/token" | "/login/oauth/access_token" => self.tokens(request),
            "/userinfo" => {
                merged(json!({ "sub": claims()["sub"] }), claims().get("userinfo").cloned().unwrap_or(json!({})))
            }
            "/api/v3/user" => claims()["user"].clone(),
            "/api/v3/user/emails" => claims()["emails"].clone(),
            _ => return Answer::Status(404),
        })
    }

    fn tokens(&self, request: &Received) -> Value {
        let form = request.form();
        let code = decode(&form["code"]);
        if code["redirect_uri"] != form["redirect_uri"]
            || !pkce::verifies(&form["code_verifier"], &text(&code["challenge"]))
        {
            return json!({ "error": "invalid_grant" });
        }
        json!({ "access_token": encode(&code["claims"]), "id_token": self.id_token(&code["claims"]) })
    }

    fn id_token(&self, claims: &Value) -> String {
        let header = |algorithm: &str| encode(&json!({ "alg": algorithm, "kid": self.key_id }));
        match claims["signed_with"].as_str() {
            None => self.signer.sign(&header("ES256"), claims).unwrap(),
            Some("another key") => new_signer().sign(&header("ES256"), claims).unwrap(),
            Some("nothing") => format!("{}.{}.", header("none"), encode(claims)),
            Some(secret) => {
                let signed = format!("{}.{}", header("HS256"), encode(claims));
                let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), signed.as_bytes());
                format!("{signed}.{}", BASE64URL_NOPAD.encode(tag.as_ref()))
            }
        }
    }
}

/// A registered upstream provider on loopback, which says of a person whatever claims a test gives it.
///
/// Some claims steer it. `signed_with` is "another key", "nothing" or a secret for HS256; `userinfo`
/// is UserInfo's answer; `user` and `emails` are those of GitHub's API.
pub struct MockProvider {
    pub id: String,
    pub server: HttpServer,
}

impl Environment {
    /// By default of the type `oidc`, and authoritative for example.com.
    pub async fn provider(&self, fields: Value) -> MockProvider {
        let server = HttpServer::start().await;
        let defaults = json!({
            "type": "oidc",
            "client_id": MockProvider::CLIENT_ID,
            "client_secret": MockProvider::SECRET,
            "authoritative_domains": ["example.com"],
        });
        let body = merged(merged(defaults, fields), json!({ "issuer": server.url }));
        let made = self.manage("POST", "/providers").json(body).await.expect(201);
        let provider = MockProvider { id: text(&made["id"]), server };
        provider.publish(json!({}));
        provider
    }
}

impl MockProvider {
    pub const CLIENT_ID: &str = "our-client-upstream";
    pub const SECRET: &str = "our-secret-upstream-0123456789abcdef";

    /// Takes a new signing key, and makes these changes to the discovery document.
    pub fn publish(&self, discovery: Value) {
        let (url, key_id) = (self.server.url.clone(), Clock::default().new_id());
        let endpoints = Endpoints { url, discovery, key_id, signer: new_signer() };
        self.server.handle(move |request| endpoints.answer(request));
    }

    /// The claims of someone with a verified address.
    pub fn person(subject: &str, email: &str) -> Value {
        json!({ "sub": subject, "email": email, "email_verified": true })
    }

    /// Opens a URL that leads to the address form, and follows this provider's link as far as the redirect to it.
    pub async fn depart(&self, browser: &Browser, url: &str) -> Reply {
        let page = browser.open(url).await;
        let links = page.attributes(&format!("a[href*='/login/upstream/{}']", self.id), "href");
        let link = links.first().unwrap_or_else(|| panic!("no link to the provider in {page:?}"));
        browser.open(url::Url::parse(&page.url).unwrap().join(link).unwrap().as_str()).await
    }

    /// The code for a departure. `claims` add to those of a valid ID token, or replace them.
    pub fn code(&self, departure: &Reply, claims: Value) -> String {
        assert!(departure.location().starts_with(&self.server.url), "{departure:?}");
        let now = Clock::default().now().seconds();
        let valid = json!({
            "iss": self.server.url,
            "aud": departure.parameter("client_id"),
            "nonce": departure.parameter("nonce"),
            "iat": now,
            "exp": now + 600,
        });
        encode(&json!({
            "claims": merged(valid, claims),
            "challenge": departure.parameter("code_challenge"),
            "redirect_uri": departure.parameter("redirect_uri"),
        }))
    }

    /// Where the provider sends the browser back to.
    pub fn callback(&self, departure: &Reply, claims: Value) -> String {
        let (code, state) = (self.code(departure, claims), departure.parameter("state").unwrap());
        let answer = [("code", code.as_str()), ("state", state.as_str())];
        uri::with_query(&departure.parameter("redirect_uri").unwrap(), answer)
    }

    /// The whole trip from a URL that leads to the address form. Gives where it ends.
    pub async fn sign_in(&self, browser: &Browser, url: &str, claims: Value) -> Reply {
        let departure = self.depart(browser, url).await;
        browser.open(&self.callback(&departure, claims)).await
    }
}
