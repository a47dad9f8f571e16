use std::sync::Arc;

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, KeyPair};
use data_encoding::BASE64URL_NOPAD;
use serde_cbor_2::Value as Cbor;
use serde_json::{Value, json};

use super::{Browser, Client, Environment, Reply, Request, text};

const HAS_CREDENTIAL_DATA: u8 = 0x40;

/// One ES256 passkey, with the browser around it. Change a field to make it answer differently.
#[derive(Clone)]
pub struct Authenticator {
    pub key: Arc<EcdsaKeyPair>,
    pub credential_id: [u8; 16],
    pub origin: String,
    /// In place of the one that the options name.
    pub rp_id: Option<&'static str>,
    pub flags: u8,
    pub counter: u32,
    /// In base64url, as the registration gave it.
    pub user_handle: String,
    pub aaguid: u128,
}

fn cbor_map<K: Into<Cbor>>(entries: impl IntoIterator<Item = (K, Cbor)>) -> Vec<u8> {
    serde_cbor_2::to_vec(&Cbor::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())).unwrap()
}

impl Authenticator {
    pub const PRESENT: u8 = 0x01;
    pub const VERIFIED: u8 = 0x04;
    pub const BACKUP_ELIGIBLE: u8 = 0x08;
    pub const BACKED_UP: u8 = 0x10;

    /// One that is used on the issuer's own origin, and verifies its user.
    pub fn new(environment: &Environment) -> Self {
        Self {
            key: Arc::new(EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING).unwrap()),
            credential_id: rand::random(),
            origin: url::Url::parse(&environment.issuer).unwrap().origin().ascii_serialization(),
            rp_id: None,
            flags: Self::PRESENT | Self::VERIFIED,
            counter: 0,
            user_handle: String::new(),
            aaguid: 0,
        }
    }

    fn client_data(&self, kind: &str, options: &Value) -> Vec<u8> {
        let data = json!({ "type": kind, "challenge": options["challenge"], "origin": self.origin });
        data.to_string().into_bytes()
    }

    fn authenticator_data(&self, asked_rp_id: &Value, more_flags: u8) -> Vec<u8> {
        let rp_id = self.rp_id.map_or_else(|| text(asked_rp_id), str::to_owned);
        let mut data = digest(&SHA256, rp_id.as_bytes()).as_ref().to_vec();
        data.push(self.flags | more_flags);
        data.extend(self.counter.to_be_bytes());
        data
    }

    /// The public key as RFC 9053 section 7.1.1 has it: EC2, ES256, P-256, x and y.
    fn cose_key(&self) -> Vec<u8> {
        let point: &[u8] = self.key.public_key().as_ref();
        cbor_map([
            (1_i8, Cbor::Integer(2)),
            (3, Cbor::Integer(-7)),
            (-1, Cbor::Integer(1)),
            (-2, Cbor::Bytes(point[1..33].to_vec())),
            (-3, Cbor::Bytes(point[33..].to_vec())),
        ])
    }

    /// The body that answers a started ceremony.
    fn answer(&self, started: &Value, response: Value) -> Value {
        let id = BASE64URL_NOPAD.encode(&self.credential_id);
        let credential =
            json!({ "id": id, "rawId": id, "type": "public-key", "response": response, "clientExtensionResults": {} });
        json!({ "challenge_id": started["challenge_id"], "credential": credential })
    }

    /// Answers the start of a registration with `challenge_id` and `credential`.
    pub fn create(&mut self, started: &Value) -> Value {
        let options = &started["options"];
        self.user_handle = text(&options["user"]["id"]);
        let mut data = self.authenticator_data(&options["rp"]["id"], HAS_CREDENTIAL_DATA);
        data.extend(self.aaguid.to_be_bytes());
        data.extend(u16::try_from(self.credential_id.len()).unwrap().to_be_bytes());
        data.extend(self.credential_id);
        data.extend(self.cose_key());
        let attestation = cbor_map([
            ("fmt".to_owned(), Cbor::Text("none".to_owned())),
            ("attStmt".to_owned(), Cbor::Map(Default::default())),
            ("authData".to_owned(), Cbor::Bytes(data)),
        ]);
        let response = json!({
            "clientDataJSON": BASE64URL_NOPAD.encode(&self.client_data("webauthn.create", options)),
            "attestationObject": BASE64URL_NOPAD.encode(&attestation),
            "transports": ["internal"],
        });
        self.answer(started, response)
    }

    /// Answers the start of a sign-in with `challenge_id` and `credential`.
    pub fn get(&self, started: &Value) -> Value {
        let options = &started["options"];
        let client_data = self.client_data("webauthn.get", options);
        let data = self.authenticator_data(&options["rpId"], 0);
        let mut signed = data.clone();
        signed.extend_from_slice(digest(&SHA256, &client_data).as_ref());
        let signature = self.key.sign(&SystemRandom::new(), &signed).unwrap();
        let response = json!({
            "clientDataJSON": BASE64URL_NOPAD.encode(&client_data),
            "authenticatorData": BASE64URL_NOPAD.encode(&data),
            "signature": BASE64URL_NOPAD.encode(signature.as_ref()),
            "userHandle": self.user_handle,
        });
        self.answer(started, response)
    }

    /// A whole registration through the Public Authentication API.
    pub async fn register(&mut self, client: &Client, tokens: &Value) -> Reply {
        let started = client.start_registration(tokens).await.expect(200);
        client.me("POST", "/passkeys", tokens).json(self.create(&started)).await
    }

    /// A whole registration, as the script of a page with an "Add a passkey" button runs it.
    pub async fn register_on(&mut self, browser: &Browser, page: &Reply) -> Reply {
        let started = press(browser, page, "#passkey-add", "data-start", json!({})).await.expect(200);
        press(browser, page, "#passkey-add", "data-finish", self.create(&started)).await
    }

    /// Signs someone in by email, registers a passkey and reads the mail about it. Gives the token reply too.
    pub async fn enrol(client: &Client, email: &str) -> (Self, Value) {
        let tokens = client.sign_in_directly(email, "openid account").await;
        let mut authenticator = Self::new(&client.environment);
        authenticator.register(client, &tokens).await.expect(201);
        client.environment.mail.next(email).await;
        (authenticator, tokens)
    }

    /// A sign-in through the Public Authentication API, up to the answer of `/passkeys/verify`.
    pub async fn sign_in(&self, client: &Client) -> Reply {
        let started = client.start("/passkeys/start", json!({})).await.expect(200);
        client.direct("/passkeys/verify", self.get(&started)).await
    }

    /// A sign-in as the script of the Hosted Login's address form runs it.
    pub async fn sign_in_on(&self, browser: &Browser, page: &Reply) -> Reply {
        let started = press(browser, page, "#passkey-sign-in", "data-start", json!({})).await.expect(200);
        press(browser, page, "#passkey-sign-in", "data-verify", self.get(&started)).await
    }
}

/// Posts to the path in one of a button's attributes, with the CSRF token and flow that it carries.
async fn press(browser: &Browser, page: &Reply, button: &str, attribute: &str, mut body: Value) -> Reply {
    for name in ["csrf", "flow"] {
        if let Some(value) = page.attributes(button, &format!("data-{name}")).pop() {
            body[name] = value.into();
        }
    }
    let path = page.attributes(button, attribute).pop().unwrap_or_else(|| panic!("no {button} in {page:?}"));
    browser.send(Request::post(url::Url::parse(&page.url).unwrap().join(&path).unwrap()).json(body)).await
}

impl Client {
    /// A request by its path under `/auth/v1/me`, with the `access_token` of a token reply.
    pub fn me(&self, method: &str, path: &str, tokens: &Value) -> Request {
        self.environment.request(method, &format!("/auth/v1/me{path}")).bearer(&text(&tokens["access_token"]))
    }

    pub fn start_registration(&self, tokens: &Value) -> Request {
        self.me("POST", "/passkeys/start", tokens).json(json!({}))
    }
}
