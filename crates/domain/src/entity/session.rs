use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::id::{EnvironmentId, SessionId, UserId};
use crate::time::{HOUR, Timestamp, days};
use crate::{Code, Result};

const IDLE_LIFETIME: Duration = days(30);
const TOTAL_LIFETIME: Duration = days(365);
const FRESH_SIGN_IN: Duration = Duration::from_mins(10);

/// Use is written down at most this often, so that most refreshes and visits write nothing for it.
pub const TOUCH_INTERVAL: Duration = HOUR;

/// When a session or grant that was made at `created_at` ends, unless it is used again.
pub fn expiry(created_at: Timestamp, now: Timestamp) -> Timestamp {
    (now + IDLE_LIFETIME).min(created_at + TOTAL_LIFETIME)
}

/// Guards the changes that a borrowed browser or an old token must not be able to make.
pub fn check_fresh(auth_time: Timestamp, now: Timestamp) -> Result<()> {
    if now.since(auth_time) < FRESH_SIGN_IN {
        Ok(())
    } else {
        Err(Code::ReauthenticationRequired.saying("This needs a sign-in within the last 10 minutes."))
    }
}

crate::text_enum! {
    pub enum SignInMethod {
        EmailCode = "email_code",
        Passkey = "passkey",
        SyncedPasskey = "synced_passkey",
        Upstream = "upstream",
    }
}

impl SignInMethod {
    /// The `amr` claim (RFC 8176, which has no value for another provider's word; `fed` is customary).
    pub fn amr(self) -> &'static [&'static str] {
        match self {
            Self::EmailCode => &["otp"],
            Self::Passkey => &["hwk", "user", "mfa"],
            Self::SyncedPasskey => &["swk", "user", "mfa"],
            Self::Upstream => &["fed"],
        }
    }
}

/// One browser's or one app's sign-in.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Session {
    pub id: SessionId,
    #[serde(skip)]
    pub environment_id: EnvironmentId,
    pub user_id: UserId,
    pub method: SignInMethod,
    pub auth_time: Timestamp,
    pub ip: String,
    pub user_agent: Option<String>,
    pub created_at: Timestamp,
    /// Accurate to an hour.
    pub last_used_at: Timestamp,
    pub expires_at: Timestamp,
}

impl Session {
    /// The cookie's serial number. Signing in again changes it, so an older copy of the cookie
    /// does not gain the rights of a fresh sign-in.
    pub fn cookie_serial(&self) -> i64 {
        self.auth_time.0
    }

    /// A few words such as "Safari · iPhone", for people to recognise their own device.
    pub fn device(&self) -> Option<String> {
        const BROWSERS: &[(&str, &str)] = &[
            ("Edg", "Edge"),
            ("OPR/", "Opera"),
            ("SamsungBrowser", "Samsung Internet"),
            ("Firefox/", "Firefox"),
            ("FxiOS", "Firefox"),
            ("Chrome/", "Chrome"),
            ("CriOS", "Chrome"),
            ("Safari/", "Safari"),
        ];
        const SYSTEMS: &[(&str, &str)] = &[
            ("iPhone", "iPhone"),
            ("iPad", "iPad"),
            ("Android", "Android"),
            ("Windows", "Windows"),
            ("CrOS", "ChromeOS"),
            ("Mac OS", "macOS"),
            ("Linux", "Linux"),
        ];
        let agent = self.user_agent.as_deref()?;
        let first_in =
            |table: &[(&str, &'static str)]| table.iter().find(|(mark, _)| agent.contains(mark)).map(|(_, name)| *name);
        let parts: Vec<_> = [first_in(BROWSERS), first_in(SYSTEMS)].into_iter().flatten().collect();
        (!parts.is_empty()).then(|| parts.join(" · "))
    }
}
