use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::grant::Authorization;
use crate::email::Email;
use crate::id::{ChallengeId, ClientId, EnvironmentId, FlowId, GrantId, ProviderId, SessionId, UserId};
use crate::locale::Locale;
use crate::time::Timestamp;

pub const LIFETIME: Duration = Duration::from_mins(10);

/// Something that a person is asked to prove once, within ten minutes.
#[derive(Debug, Clone)]
pub struct Challenge {
    pub id: ChallengeId,
    pub environment_id: EnvironmentId,
    /// The address whose change ends the challenge; for an email code, where the code went.
    pub email: Option<Email>,
    pub purpose: Purpose,
    pub proof: Proof,
    pub wrong_guesses: i64,
    pub outcome: Option<Outcome>,
    pub expires_at: Timestamp,
}

/// What meeting the challenge leads to, and so who alone may answer it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// A sign-in to the Hosted Login, within one flow and so within one browser.
    HostedSignIn {
        flow: FlowId,
    },
    DirectSignIn {
        authorization: Authorization,
        on_behalf_of: Option<std::net::IpAddr>,
    },
    /// A visit to an upstream provider, from this sealed flow.
    Upstream {
        provider: ProviderId,
        flow: String,
    },
    ChangeEmail {
        user: UserId,
        session: SessionId,
        from: Email,
    },
    AddPasskey {
        user: UserId,
        session: SessionId,
        client: Option<ClientId>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    EmailCode {
        length: u32,
        locale: Locale,
    },
    Upstream,
    /// The WebAuthn library's state of the ceremony.
    Passkey {
        ceremony: String,
    },
}

/// How a challenge was used, so that a form sent twice gets the first answer again.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub session: Option<SessionId>,
    pub grant: Option<GrantId>,
    pub at: Timestamp,
}
