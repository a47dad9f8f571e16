use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::email::Email;
use crate::id::{EnvironmentId, WorkspaceId};
use crate::input::{Input, Integer, List, Name, Nullable, Read};
use crate::json::Json;
use crate::otp;
use crate::rate_limit::{Limit, Overrides, Rule};
use crate::time::{Clock, Timestamp};
use crate::uri::ImageUrl;

crate::text_enum! {
    /// Where an Environment's issuer stands.
    pub enum Placement {
        /// The public URL itself: only the first Environment ever made.
        Root = "root",
        /// Its own path or its own domain.
        Own = "own",
        /// The pool of console members, which belongs to no Workspace.
        Console = "console",
    }
}

crate::text_enum! {
    #[derive(Default)]
    pub enum Signup {
        #[default]
        Open = "open",
        Closed = "closed",
    }
}

#[derive(Debug, Clone)]
pub struct Environment {
    pub id: EnvironmentId,
    pub workspace_id: WorkspaceId,
    pub placement: Placement,
    pub name: String,
    pub domain: Option<String>,
    pub settings: EnvironmentSettings,
    /// Set by the operator alone, in place of the server's limits.
    pub operator_limits: Overrides,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// The row stays, so that a delete can be replayed and the root issuer is never given again.
    pub deleted_at: Option<Timestamp>,
}

impl Environment {
    pub fn new(clock: &Clock, workspace_id: WorkspaceId, name: String, placement: Placement) -> Self {
        let now = clock.now();
        Self {
            id: clock.new_id(),
            workspace_id,
            placement,
            name,
            domain: None,
            settings: EnvironmentSettings::default(),
            operator_limits: Overrides::default(),
            created_at: now,
            updated_at: now,
            deleted_at: None,
        }
    }

    /// The loosest limit that the Environment may have.
    pub fn ceiling(&self, rule: Rule, server: &Overrides) -> Limit {
        self.operator_limits.get(rule).unwrap_or_else(|| server.limit(rule))
    }

    pub fn limit(&self, rule: Rule, server: &Overrides) -> Limit {
        let ceiling = self.ceiling(rule, server);
        self.settings.rate_limits.get(rule).filter(|own| own.is_within(ceiling)).unwrap_or(ceiling)
    }

    pub fn display_name(&self) -> &str {
        self.settings.branding.display_name.as_deref().unwrap_or(&self.name)
    }

    pub fn allows_mail_domain(&self, email: &Email) -> bool {
        let domains = &self.settings.signup_domains;
        domains.is_empty() || domains.iter().any(|domain| domain == email.domain())
    }

    /// Why this address may not make an account, if it may not.
    pub fn refuses_signup(&self, email: &Email) -> Option<&'static str> {
        if self.settings.signup == Signup::Closed {
            Some("the address has no account, and sign-up is closed")
        } else if !self.allows_mail_domain(email) {
            Some("the address has no account, and its domain is not among signup_domains")
        } else {
            None
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct EnvironmentSettings {
    pub signup: Signup,
    pub signup_domains: Vec<String>,
    pub code_length: u32,
    pub passkey_rp_id: Option<String>,
    pub rate_limits: Overrides,
    pub branding: Branding,
    pub apple_app_ids: Vec<String>,
    pub android_apps: Vec<AndroidApp>,
}

impl Default for EnvironmentSettings {
    fn default() -> Self {
        Self {
            signup: Signup::Open,
            signup_domains: Vec::new(),
            code_length: otp::DEFAULT_LENGTH,
            passkey_rp_id: None,
            rate_limits: Overrides::default(),
            branding: Branding::default(),
            apple_app_ids: Vec::new(),
            android_apps: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Branding {
    pub display_name: Option<String>,
    pub primary_color: Option<String>,
    pub logo_url: Option<String>,
}

crate::input_object! {
    pub struct BrandingFields {
        /// The name on pages and in mail. Default: the Environment's name.
        display_name: Option<Nullable<Name>>,
        /// The colour of buttons, as #rrggbb.
        primary_color: Option<Nullable<Color>>,
        logo_url: Option<Nullable<ImageUrl>>,
    }
}

impl Branding {
    pub fn apply(&mut self, fields: BrandingFields) {
        crate::assign_given!(fields => self; display_name, primary_color, logo_url);
    }
}

/// Black or white, whichever contrasts more with the colour `#rrggbb` by WCAG's measure.
pub fn text_color_on(color: &str) -> Option<&'static str> {
    let hex =
        color.strip_prefix('#').filter(|hex| hex.len() == 6 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    let [_, red, green, blue] = u32::from_str_radix(hex, 16).ok()?.to_be_bytes().map(|channel| {
        let value = f64::from(channel) / 255.0;
        if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
    });
    let luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    Some(if (luminance + 0.05) / 0.05 > 1.05 / (luminance + 0.05) { "#000000" } else { "#ffffff" })
}

crate::input_string!(Color, max 7, example "#4f46e5", |text| {
    text_color_on(text).map(|_| text.to_ascii_lowercase()).ok_or("must be a colour such as #4f46e5")
});

pub struct CodeLength;

impl Input for CodeLength {
    type Value = u32;

    fn read(json: &Json) -> Read<u32> {
        Integer::<6, 8>::read(json).ok().filter(|&length| length != 7).ok_or_else(|| "must be 6 or 8".into())
    }

    fn schema() -> Value {
        json!({ "type": "integer", "enum": [6, 8] })
    }
}

crate::input_string!(AppIdentifier, max 200, example "com.example.app", |text| {
    if text.contains('.') && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte)) {
        Ok(text.to_owned())
    } else {
        Err("must be an app's identifier: letters and digits in parts joined by dots")
    }
});

crate::input_string!(
    CertificateFingerprint,
    max 95,
    example "00:11:22:33:44:55:66:77:88:99:AA:BB:CC:DD:EE:FF:00:11:22:33:44:55:66:77:88:99:AA:BB:CC:DD:EE:FF",
    |text| {
        let is_pair = |pair: &str| pair.len() == 2 && pair.bytes().all(|byte| byte.is_ascii_hexdigit());
        if text.len() == 95 && text.split(':').all(is_pair) {
            Ok(text.to_ascii_uppercase())
        } else {
            Err("must be a SHA-256 fingerprint: 32 pairs of hex digits joined by colons")
        }
    }
);

crate::input_object! {
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[schemars(inline)]
    pub struct AndroidApp {
        package_name: AppIdentifier,
        sha256_cert_fingerprints: List<CertificateFingerprint, 10>,
    }
}
