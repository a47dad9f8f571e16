//! An upstream OpenID Provider (OpenID Connect Core 3.1.3).

use std::sync::Arc;
use std::time::{Duration, Instant};

use auth_domain::Result;
use auth_domain::entity::provider::ProviderKind;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header, Validation};
use serde::Deserialize;
use serde_json::Value;

use super::{Trip, apple, failed};

const REDISCOVER_AFTER: Duration = Duration::from_mins(10);

/// While the provider's discovery is down, the last document serves for this long.
const TRUSTED_FOR: Duration = Duration::from_hours(24);

#[derive(Deserialize)]
pub(super) struct Discovered {
    issuer: String,
    pub authorization_endpoint: String,
    token_endpoint: String,
    jwks_uri: String,
    userinfo_endpoint: Option<String>,
    #[serde(default)]
    token_endpoint_auth_methods_supported: Vec<String>,
    #[serde(skip)]
    keys: Vec<Jwk>,
}

impl Discovered {
    fn key_for(&self, header: &Header) -> Option<DecodingKey> {
        let named = self.keys.iter().filter(|key| header.kid.is_none() || key.common.key_id == header.kid);
        named
            .filter_map(|key| DecodingKey::from_jwk(key).ok())
            .find(|key| key.family() != AlgorithmFamily::Hmac && key.family().algorithms().contains(&header.alg))
    }
}

impl Trip<'_> {
    pub(super) async fn discover(&self, afresh: bool) -> Result<Arc<Discovered>> {
        let known = self.upstream.discovered.lock().clone().filter(|_| !afresh);
        match known {
            Some((at, known)) if at.elapsed() < REDISCOVER_AFTER => Ok(known),
            Some((at, known)) if at.elapsed() < TRUSTED_FOR => Ok(self.fetch_discovery().await.unwrap_or(known)),
            _ => self.fetch_discovery().await,
        }
    }

    async fn fetch_discovery(&self) -> Result<Arc<Discovered>> {
        let provider = self.provider();
        let issuer = provider.issuer.trim_end_matches('/');
        let document = self.get(&format!("{issuer}/.well-known/openid-configuration"), None).await?;
        let mut discovered: Discovered =
            serde_json::from_value(document).map_err(|error| failed(format!("its discovery document: {error}")))?;
        // Microsoft answers for `common`, or a tenant's name, with an issuer that holds the tenant's id.
        if discovered.issuer.trim_end_matches('/') != issuer && provider.kind != ProviderKind::Microsoft {
            return Err(failed(format!("its discovery document names another issuer, {:.200}", discovered.issuer)));
        }
        let key_set = self.get(&discovered.jwks_uri, None).await?;
        discovered.keys =
            key_set["keys"].as_array().into_iter().flatten().filter_map(|key| Jwk::deserialize(key).ok()).collect();
        let discovered = Arc::new(discovered);
        *self.upstream.discovered.lock() = Some((Instant::now(), Arc::clone(&discovered)));
        Ok(discovered)
    }

    pub(super) async fn oidc_claims(&self, code: &str) -> Result<Value> {
        let (provider, discovered) = (self.provider(), self.discover(false).await?);
        let secret = match provider.kind {
            ProviderKind::Apple => apple::client_secret(provider, &self.secret()?, self.ctx.app.now())?,
            _ => self.secret()?,
        };
        let methods = &discovered.token_endpoint_auth_methods_supported;
        let takes_basic = methods.is_empty() || methods.iter().any(|method| method == "client_secret_basic");
        let tokens = self
            .exchange(&discovered.token_endpoint, code, &secret, provider.kind != ProviderKind::Oidc || !takes_basic)
            .await?;
        let mut claims = self
            .verify(&discovered, tokens["id_token"].as_str().ok_or_else(|| failed("it sent no ID token"))?, &secret)
            .await?;

        // In the code flow a provider may keep the address for UserInfo (Core 5.4).
        if let Some(endpoint) = discovered
            .userinfo_endpoint
            .as_ref()
            .filter(|_| claims["email"].is_null() && provider.kind == ProviderKind::Oidc)
        {
            let info = self.get(endpoint, tokens["access_token"].as_str()).await?;
            if info["sub"] != claims["sub"] {
                return Err(failed("its UserInfo is about someone else"));
            }
            claims = info;
        }
        Ok(claims)
    }

    async fn verify(&self, discovered: &Discovered, id_token: &str, secret: &str) -> Result<Value> {
        let invalid = |error: jsonwebtoken::errors::Error| failed(format!("its ID token is not valid: {error}"));
        let (provider, header) = (self.provider(), jsonwebtoken::decode_header(id_token).map_err(invalid)?);
        let key = match discovered.key_for(&header) {
            // LINE signs a web login's token with the channel secret, whatever its discovery says.
            _ if provider.kind == ProviderKind::Line && header.alg == Algorithm::HS256 => {
                DecodingKey::from_secret(secret.as_bytes()).map_err(invalid)?
            }
            Some(key) => key,
            None => self
                .discover(true)
                .await?
                .key_for(&header)
                .ok_or_else(|| failed("its ID token is not signed by a published key"))?,
        };
        let mut validation = Validation::new(header.alg);
        validation.set_audience(&[&provider.settings.client_id]);
        validation.set_required_spec_claims(&["iss", "sub", "aud", "exp"]);
        let claims: Value = jsonwebtoken::decode(id_token, &key, &validation).map_err(invalid)?.claims;

        let issuer = discovered.issuer.replace("{tenantid}", claims["tid"].as_str().unwrap_or_default());
        let without_scheme = issuer.strip_prefix("https://").filter(|_| provider.kind == ProviderKind::Google);
        if claims["iss"] != issuer && without_scheme.is_none_or(|host| claims["iss"] != host) {
            Err(failed("its ID token is from another issuer"))
        } else if claims["nonce"] != self.nonce() {
            Err(failed("its ID token has another sign-in's nonce"))
        } else if claims["azp"].as_str().is_some_and(|party| party != provider.settings.client_id) {
            Err(failed("its ID token was issued to another client"))
        } else {
            Ok(claims)
        }
    }
}
