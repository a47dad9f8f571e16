//! An Environment as requests use it: with its issuer and its signing keys at hand.

use std::sync::OnceLock;

use auth_domain::crypto::jose::{self, Algorithm, Jwt, JwtType, Signer};
use auth_domain::entity::environment::{Environment, Placement};
use auth_domain::entity::provider::Provider;
use auth_domain::entity::signing_key::{KeyStatus, SigningKey};
use auth_domain::id::{EnvironmentId, Id};
use auth_domain::issuer::Issuer;
use auth_domain::json::JsonObject;
use auth_domain::time::Timestamp;
use auth_domain::{Error, Result};
use serde::Serialize;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use crate::App;
use crate::upstream::Upstream;

pub(crate) const PRIVATE_KEY: &str = "signing key";

pub struct Tenant {
    pub environment: Environment,
    pub issuer: Issuer,
    pub(crate) discovery: OnceLock<String>,
    /// The enabled ones.
    pub providers: Vec<Upstream>,
    keys: Vec<Key>,
    rsa_turns: Semaphore,
}

pub(crate) struct Key {
    pub record: SigningKey,
    headers: [String; 2],
    signer: OnceLock<Result<Signer>>,
}

impl Key {
    fn header(&self, kind: JwtType) -> &str {
        &self.headers[kind as usize]
    }

    /// Parsed on first use, since most Environments use one algorithm of three.
    pub fn signer(&self, app: &App) -> Result<&Signer> {
        let parse = || {
            let pkcs8 =
                app.keyring.open(PRIVATE_KEY, self.record.id.as_bytes(), self.record.sealed_private_key.clone())?;
            Signer::new(self.record.alg, &pkcs8)
        };
        self.signer.get_or_init(parse).as_ref().map_err(Clone::clone)
    }
}

impl Tenant {
    pub(crate) fn new(app: &App, environment: Environment, keys: Vec<SigningKey>, providers: Vec<Provider>) -> Self {
        let keys = keys.into_iter().map(|record| Key {
            headers: [JwtType::Access, JwtType::Id].map(|kind| jose::encoded_header(record.id, record.alg, kind)),
            signer: OnceLock::new(),
            record,
        });
        Self {
            issuer: Issuer::of(&environment, &app.config.public_url),
            environment,
            discovery: OnceLock::new(),
            keys: keys.collect(),
            rsa_turns: Semaphore::new(Handle::current().metrics().num_workers()),
            providers: providers
                .into_iter()
                .filter(|provider| !provider.settings.disabled)
                .map(Upstream::new)
                .collect(),
        }
    }

    pub fn id(&self) -> EnvironmentId {
        self.environment.id
    }

    pub fn is_deleted(&self) -> bool {
        self.environment.deleted_at.is_some()
    }

    pub fn is_console(&self) -> bool {
        self.environment.placement == Placement::Console
    }

    pub fn passkey_rp_id(&self) -> &str {
        self.environment.settings.passkey_rp_id.as_deref().unwrap_or(&self.issuer.host)
    }

    pub(crate) fn published_keys(&self, now: Timestamp) -> impl Iterator<Item = &JsonObject> {
        self.keys.iter().filter(move |key| key.record.is_published(now)).map(|key| &key.record.public_jwk)
    }

    pub(crate) async fn sign(
        &self,
        app: &App,
        algorithm: Algorithm,
        kind: JwtType,
        claims: &(impl Serialize + Sync),
    ) -> Result<String> {
        let key = self.keys.iter().rfind(|key| key.record.alg == algorithm && key.record.status == KeyStatus::Active);
        let key = key.ok_or_else(|| Error::internal(format!("the Environment has no active {algorithm} key")))?;
        let _turn =
            if algorithm == Algorithm::Rs256 { app.rsa_queue.turn(&self.rsa_turns, app.now()).await } else { None };
        key.signer(app)?.sign(key.header(kind), claims)
    }

    /// The key that a JWT of this type names in its header.
    pub(crate) fn key_of(&self, jwt: &Jwt<'_>, kind: JwtType) -> Option<&Key> {
        self.keys.iter().rfind(|key| key.header(kind) == jwt.header)
    }
}
