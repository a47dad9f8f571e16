use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::session::SignInMethod;
use crate::id::{ClientId, EnvironmentId, GrantId, SessionId, UserId};
use crate::scope::Scope;
use crate::time::{MINUTE, Timestamp};

pub const CODE_LIFETIME: Duration = MINUTE;
const SAME_SUCCESSOR_FOR: Duration = Duration::from_secs(30);

/// What a Client asked for, once checked, until someone has signed in.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Authorization {
    pub client_id: ClientId,
    pub scope: Scope,
    pub resource: Option<String>,
    pub exchange: ExchangeTerms,
}

/// What the exchange of the authorization code must match, and the nonce that it hands back.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ExchangeTerms {
    /// Absent for a sign-in through the Public Authentication API.
    pub redirect_uri: Option<String>,
    pub code_challenge: Option<String>,
    pub nonce: Option<String>,
}

/// A person's sign-in to one Client: first an authorization code, then the tokens that came of it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Grant {
    pub id: GrantId,
    #[serde(skip)]
    pub environment_id: EnvironmentId,
    pub client_id: ClientId,
    pub user_id: UserId,
    pub session_id: SessionId,
    pub scope: Scope,
    pub resource: Option<String>,
    /// Whether it outlives a sign-out.
    pub offline: bool,
    pub method: SignInMethod,
    pub auth_time: Timestamp,
    #[serde(skip)]
    pub exchange: ExchangeTerms,
    #[serde(skip)]
    pub exchanged: bool,
    /// The serial number of the newest refresh token.
    #[serde(skip)]
    pub serial: i64,
    /// The serial number of the token that was used to get the newest one.
    #[serde(skip)]
    pub previous_serial: Option<i64>,
    #[serde(skip)]
    pub rotated_at: Timestamp,
    pub created_at: Timestamp,
    /// Accurate to an hour.
    pub last_used_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Rotation {
    /// The token with this serial number succeeds the presented one.
    Advance(i64),
    /// A lost reply or a race: the newest token is given out again.
    Repeat,
    Theft,
}

/// The answer to a public Client's refresh token number `presented`.
pub fn rotation(serial: i64, previous: Option<i64>, since_rotation: Duration, presented: i64) -> Rotation {
    // A token newer than the row is ours too: the database was restored from a backup.
    if presented >= serial {
        Rotation::Advance(presented + 1)
    } else if Some(presented) != previous {
        Rotation::Theft
    } else if since_rotation <= SAME_SUCCESSOR_FOR {
        Rotation::Repeat
    } else {
        Rotation::Advance(serial + 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn an_honest_client_is_never_a_thief_and_a_stale_token_always_is(
            steps in prop::collection::vec((any::<bool>(), 0..90u64), 1..40)
        ) {
            let (mut serial, mut previous, mut age, mut held) = (0, None, 0, 0);
            for (reply_arrives, pause) in steps {
                age += pause;
                match rotation(serial, previous, Duration::from_secs(age), held) {
                    Rotation::Advance(next) => (serial, previous, age) = (next, Some(held), 0),
                    Rotation::Repeat => prop_assert!(age <= 30),
                    Rotation::Theft => prop_assert!(false, "an honest retry was taken for theft"),
                }
                for stale in (0..serial).filter(|&number| Some(number) != previous) {
                    prop_assert_eq!(rotation(serial, previous, Duration::ZERO, stale), Rotation::Theft);
                }
                if reply_arrives {
                    held = serial;
                }
            }
        }
    }
}
