//! The claims of access tokens (RFC 9068), ID tokens and UserInfo.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::entity::user::User;
use crate::id::{ClientId, GrantId, SessionId, TokenId};
use crate::scope::{self, Scope};

#[derive(Debug, Serialize, Deserialize)]
pub struct AccessClaims<'a> {
    pub iss: Cow<'a, str>,
    pub sub: Cow<'a, str>,
    pub aud: Cow<'a, str>,
    pub exp: i64,
    pub iat: i64,
    pub jti: TokenId,
    pub client_id: ClientId,
    pub scope: Cow<'a, Scope>,
    /// The grant whose end revokes this token; absent when a Client acts for itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant_id: Option<GrantId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auth_time: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub amr: Option<&'static [&'static str]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roles: Option<Cow<'a, [String]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Cow<'a, [String]>>,
}

/// What a scope reveals of a person.
#[derive(Debug, Serialize)]
pub struct UserClaims<'a> {
    pub sub: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email_verified: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<i64>,
    pub roles: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<&'a [String]>,
}

impl<'a> UserClaims<'a> {
    pub fn of(user: &'a User, scope: &Scope) -> Self {
        let (email, profile) = (scope.contains(scope::EMAIL), scope.contains(scope::PROFILE));
        Self {
            sub: &user.subject,
            email: email.then(|| user.email.as_str()),
            email_verified: email.then_some(user.email_verified),
            name: user.name.as_deref().filter(|_| profile),
            updated_at: profile.then(|| user.updated_at.seconds()),
            roles: &user.roles,
            groups: scope.contains(scope::GROUPS).then_some(&user.roles),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct IdClaims<'a> {
    pub iss: &'a str,
    pub aud: ClientId,
    pub exp: i64,
    pub iat: i64,
    pub auth_time: i64,
    pub amr: &'static [&'static str],
    pub sid: SessionId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nonce: Option<&'a str>,
    #[serde(flatten)]
    pub user: UserClaims<'a>,
}

/// What matters of an ID token that comes back as `id_token_hint`.
#[derive(Debug, Deserialize)]
pub struct IdTokenHint {
    pub sub: String,
    pub aud: ClientId,
    pub sid: SessionId,
}
