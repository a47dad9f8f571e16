use schemars::JsonSchema;
use serde::Serialize;

use crate::email::Email;
use crate::id::{ClientId, EnvironmentId, Id, UserId};
use crate::input::{List, Text};
use crate::json::JsonObject;
use crate::time::Timestamp;

pub type Role = Text<100>;
pub type Roles = List<Role, 100>;

/// A person with an account in one Environment.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct User {
    pub id: UserId,
    pub environment_id: EnvironmentId,
    /// The `sub` claim.
    pub subject: String,
    pub email: Email,
    pub email_verified: bool,
    pub name: Option<String>,
    pub disabled: bool,
    pub roles: Vec<String>,
    pub metadata: JsonObject,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub last_sign_in_at: Option<Timestamp>,
    #[serde(skip)]
    pub passkey_offered_at: Option<Timestamp>,
}

impl User {
    pub fn new(id: UserId, environment_id: EnvironmentId, email: Email, now: Timestamp) -> Self {
        Self {
            id,
            environment_id,
            subject: id.to_string(),
            email,
            email_verified: false,
            name: None,
            disabled: false,
            roles: Vec::new(),
            metadata: JsonObject::default(),
            created_at: now,
            updated_at: now,
            last_sign_in_at: None,
            passkey_offered_at: None,
        }
    }
}

crate::input_string!(Subject, max 255, example "auth0|5f7c8ec7c33c6c004bbafe82", |text| {
    if ClientId::parse(text).is_some() {
        // An API could not tell this person's tokens from the Client's own (RFC 9068 section 5).
        Err("must not be a Client's id")
    } else if !text.is_ascii() {
        Err("must be ASCII, as OpenID Connect demands of `sub`")
    } else {
        Ok(text.to_owned())
    }
});
