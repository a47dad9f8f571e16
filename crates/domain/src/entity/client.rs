use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::crypto::Digest;
use crate::crypto::jose::Algorithm;
use crate::entity::user::User;
use crate::id::{ClientId, ClientSecretId, EnvironmentId};
use crate::scope::{self, Scope};
use crate::time::Timestamp;
use crate::{Code, Error, Result, uri};

pub const MAX_ACCESS_TOKEN_TTL: u32 = 86_400;
pub const MAX_LIVE_SECRETS: usize = 2;

crate::text_enum! {
    pub enum ClientType {
        Confidential = "confidential",
        Public = "public",
    }
}

crate::text_enum! {
    pub enum GrantType {
        AuthorizationCode = "authorization_code",
        RefreshToken = "refresh_token",
        ClientCredentials = "client_credentials",
    }
}

/// An application. Its `id` is the OAuth `client_id`.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Client {
    pub id: ClientId,
    pub environment_id: EnvironmentId,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ClientType,
    #[serde(flatten)]
    pub settings: ClientSettings,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClientSettings {
    pub redirect_uris: Vec<String>,
    pub post_logout_redirect_uris: Vec<String>,
    pub grant_types: Vec<GrantType>,
    pub scopes: Vec<String>,
    pub audiences: Vec<String>,
    pub require_pkce: bool,
    pub direct_auth: bool,
    pub allowed_origins: Vec<String>,
    pub access_token_ttl: u32,
    pub access_token_alg: Algorithm,
    pub id_token_alg: Algorithm,
    pub required_role: Option<String>,
    pub disabled: bool,
}

impl Default for ClientSettings {
    fn default() -> Self {
        Self {
            redirect_uris: Vec::new(),
            post_logout_redirect_uris: Vec::new(),
            grant_types: vec![GrantType::AuthorizationCode, GrantType::RefreshToken],
            scopes: [scope::OPENID, scope::EMAIL, scope::PROFILE, scope::OFFLINE_ACCESS].map(String::from).into(),
            audiences: Vec::new(),
            require_pkce: true,
            direct_auth: false,
            allowed_origins: Vec::new(),
            access_token_ttl: 900,
            access_token_alg: Algorithm::Rs256,
            id_token_alg: Algorithm::Rs256,
            required_role: None,
            disabled: false,
        }
    }
}

impl Client {
    pub fn is_confidential(&self) -> bool {
        self.kind == ClientType::Confidential
    }

    /// Refuses settings that are each valid but unsafe for this type of Client.
    pub fn check_settings(&self) -> Result<()> {
        if self.is_confidential() {
            return Ok(());
        }
        if let Some(index) = self.settings.grant_types.iter().position(|&grant| grant == GrantType::ClientCredentials) {
            return Err(Error::invalid_field(format!("/grant_types/{index}"), "is only for confidential Clients"));
        }
        if !self.settings.require_pkce {
            return Err(Error::invalid_field("/require_pkce", "can be false only for a confidential Client"));
        }
        Ok(())
    }

    pub fn may_use(&self, grant: GrantType) -> bool {
        self.settings.grant_types.contains(&grant)
    }

    pub fn check_grant_type(&self, grant: GrantType) -> Result<()> {
        if self.may_use(grant) {
            Ok(())
        } else {
            Err(Code::UnauthorizedClient.saying(format!("The Client's grant_types do not include {grant}.")))
        }
    }

    pub fn redirects_to(&self, requested: &str) -> bool {
        self.settings.redirect_uris.iter().any(|registered| uri::redirect_matches(registered, requested))
    }

    pub fn redirects_after_logout_to(&self, requested: &str) -> bool {
        self.settings.post_logout_redirect_uris.iter().any(|registered| uri::redirect_matches(registered, requested))
    }

    /// The part of `requested` that a person's sign-in grants; the rest is dropped.
    pub fn personal_scope(&self, requested: &str) -> Scope {
        let may_have = |name: &&str| match *name {
            scope::ACCOUNT => self.settings.direct_auth,
            _ => self.settings.scopes.iter().any(|own| own == name),
        };
        scope::names(requested).filter(may_have).collect()
    }

    /// The scope of a token that the Client gets for itself: by default, all that it may have.
    pub fn own_scope(&self, requested: Option<&str>) -> Result<Scope> {
        let available = self.settings.scopes.iter().map(String::as_str).filter(|name| !scope::PERSONAL.contains(name));
        let Some(requested) = requested else { return Ok(available.collect()) };
        match scope::names(requested).find(|name| !available.clone().any(|own| own == *name)) {
            None => Ok(scope::names(requested).collect()),
            Some(name) if scope::PERSONAL.contains(&name) => {
                Err(Code::InvalidScope.saying(format!("The scope {name} needs a person to sign in.")))
            }
            Some(name) => Err(Code::InvalidScope.saying(format!("The Client's scopes do not include {name:.100}."))),
        }
    }

    /// The `aud` of an access token for `resource` (RFC 8707).
    pub fn audience<'a>(&self, resource: Option<&'a str>, issuer: &'a str) -> Result<&'a str> {
        let resource = resource.unwrap_or(issuer);
        if resource == issuer || self.settings.audiences.iter().any(|own| own == resource) {
            Ok(resource)
        } else {
            Err(Code::InvalidTarget.saying("The resource is not among the Client's audiences."))
        }
    }

    pub fn check_admits(&self, user: &User) -> Result<()> {
        match &self.settings.required_role {
            Some(role) if !user.roles.contains(role) => Err(Code::AccessDenied
                .because(format!("the user lacks the Client's required_role, {role}"))
                .with_detail("This account has no access to the application.")),
            _ => Ok(()),
        }
    }

    /// Every origin whose pages may call the OAuth endpoints, and whether it may also call the
    /// Public Authentication API.
    pub fn origins(&self) -> Vec<(String, bool)> {
        let listed = self.settings.allowed_origins.iter().map(|origin| (origin.clone(), self.settings.direct_auth));
        let mut origins: Vec<_> = listed.collect();
        for origin in self.settings.redirect_uris.iter().filter_map(|redirect| uri::web_origin(redirect)) {
            if origins.iter().all(|(known, _)| *known != origin) {
                origins.push((origin, false));
            }
        }
        origins
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ClientSecret {
    pub id: ClientSecretId,
    pub client_id: ClientId,
    #[serde(skip)]
    pub environment_id: EnvironmentId,
    /// The secret's last four characters, to tell two apart.
    pub hint: String,
    pub created_at: Timestamp,
    #[serde(skip)]
    pub secret_hash: Digest,
}
