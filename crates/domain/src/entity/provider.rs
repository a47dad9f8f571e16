use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::email::Email;
use crate::id::{EnvironmentId, IdentityId, ProviderId, UserId};
use crate::time::Timestamp;

pub const MAX_PER_ENVIRONMENT: usize = 20;

crate::text_enum! {
    pub enum ProviderKind {
        Oidc = "oidc",
        Google = "google",
        Microsoft = "microsoft",
        Apple = "apple",
        GitHub = "github",
        Line = "line",
    }
}

pub struct Preset {
    pub name: &'static str,
    pub issuer: Option<&'static str>,
    pub scopes: &'static [&'static str],
}

impl ProviderKind {
    pub fn preset(self) -> Preset {
        const OIDC: &[&str] = &["openid", "email", "profile"];
        let (name, issuer, scopes): (_, _, &[&str]) = match self {
            Self::Oidc => ("SSO", None, OIDC),
            Self::Google => ("Google", Some("https://accounts.google.com"), OIDC),
            Self::Microsoft => ("Microsoft", Some("https://login.microsoftonline.com/common/v2.0"), OIDC),
            Self::Apple => ("Apple", Some("https://appleid.apple.com"), &["openid", "email"]),
            Self::GitHub => ("GitHub", Some("https://github.com"), &["user:email"]),
            Self::Line => ("LINE", Some("https://access.line.me"), OIDC),
        };
        Preset { name, issuer, scopes }
    }
}

/// Another service that people can sign in with.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Provider {
    pub id: ProviderId,
    pub environment_id: EnvironmentId,
    #[serde(rename = "type")]
    pub kind: ProviderKind,
    pub issuer: String,
    #[serde(flatten)]
    pub settings: ProviderSettings,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(skip)]
    pub sealed_secret: Vec<u8>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProviderSettings {
    pub name: String,
    pub client_id: String,
    pub scopes: Vec<String>,
    pub authoritative_domains: Vec<String>,
    pub apple_team_id: Option<String>,
    pub apple_key_id: Option<String>,
    pub disabled: bool,
}

impl Provider {
    /// Whether the provider's word proves that its user holds this address today. `email_verified`
    /// alone does not: most providers checked it once, long ago, and some let anyone claim it.
    pub fn is_authoritative(&self, email: &Email, claims: &Value) -> bool {
        // Apple and Microsoft may send booleans as strings.
        let affirms = |name: &str| claims[name] == true || claims[name] == "true" || claims[name] == "1";
        let domain = email.domain();
        let runs_the_mailbox = match self.kind {
            ProviderKind::Microsoft if affirms("xms_edov") => return true,
            ProviderKind::Google => matches!(domain, "gmail.com" | "googlemail.com") || claims["hd"].is_string(),
            ProviderKind::Apple => matches!(
                domain,
                "icloud.com" | "me.com" | "mac.com" | "private.icloud.com" | "privaterelay.appleid.com"
            ),
            _ => false,
        };
        affirms("email_verified")
            && (runs_the_mailbox || self.settings.authoritative_domains.iter().any(|own| own == domain))
    }
}

/// A user's account at an upstream provider.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Identity {
    pub id: IdentityId,
    pub user_id: UserId,
    pub provider_id: ProviderId,
    /// The provider's own id for the person.
    pub subject: String,
    /// What the provider gave as the address when the account was linked.
    pub email: Option<Email>,
    pub created_at: Timestamp,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::ProviderKind::*;
    use super::*;
    use crate::time::Clock;

    #[test]
    fn only_a_provider_that_runs_the_mailbox_or_is_listed_for_it_proves_an_address() {
        let verified = json!({ "email_verified": true });
        for (kind, email, claims, expected) in [
            (Google, "a@gmail.com", &verified, true),
            (Google, "a@gmail.com", &json!({ "email_verified": false }), false),
            (Google, "a@example.com", &verified, false),
            (Google, "a@example.com", &json!({ "email_verified": true, "hd": "example.com" }), true),
            (Microsoft, "a@example.com", &verified, false),
            (Microsoft, "a@example.com", &json!({ "xms_edov": true }), true),
            (Apple, "a@icloud.com", &json!({ "email_verified": "true" }), true),
            (Apple, "a@example.com", &verified, false),
            (GitHub, "a@example.com", &verified, false),
            (Line, "a@listed.example", &json!({}), false),
            (Oidc, "a@listed.example", &verified, true),
            (Oidc, "a@sub.listed.example", &verified, false),
            (Oidc, "a@gmail.com", &json!({ "email_verified": true, "hd": "x", "xms_edov": true }), false),
        ] {
            let clock = Clock::default();
            let provider = Provider {
                id: clock.new_id(),
                environment_id: clock.new_id(),
                kind,
                issuer: String::new(),
                settings: ProviderSettings {
                    authoritative_domains: vec!["listed.example".to_owned()],
                    ..Default::default()
                },
                created_at: clock.now(),
                updated_at: clock.now(),
                sealed_secret: Vec::new(),
            };
            assert_eq!(
                provider.is_authoritative(&Email::parse(email).unwrap(), claims),
                expected,
                "{kind} {email} {claims}"
            );
        }
    }
}
