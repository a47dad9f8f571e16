//! Prefixed identifiers: 48 bits of time, 16 of sequence and 64 random, so that new rows land at
//! the end of their indexes and an id can serve as a cursor.

use std::borrow::Cow;
use std::fmt;

use data_encoding::BASE32_DNSSEC;

use crate::crypto::random_bytes;
use crate::time::Timestamp;

const ENCODED_LENGTH: usize = 26;

pub(crate) fn order_at(time: Timestamp) -> u64 {
    u64::try_from(time.0).unwrap_or(0) << 16
}

pub trait Id: Copy + fmt::Display + Send + Sync + 'static {
    const PREFIX: &'static str;

    fn from_bytes(bytes: [u8; 16]) -> Self;

    fn as_bytes(&self) -> &[u8; 16];

    fn from_order(order: u64) -> Self {
        let random = u64::from_be_bytes(random_bytes());
        Self::from_bytes((u128::from(order) << 64 | u128::from(random)).to_be_bytes())
    }

    /// Sorts before every id made at `time` or later.
    fn first_at(time: Timestamp) -> Self {
        Self::from_bytes((u128::from(order_at(time)) << 64).to_be_bytes())
    }

    fn made_at(&self) -> Timestamp {
        Timestamp((u128::from_be_bytes(*self.as_bytes()) >> 80) as i64)
    }

    fn parse(text: &str) -> Option<Self> {
        decode(text.strip_prefix(Self::PREFIX)?).map(Self::from_bytes)
    }
}

/// Reads exactly `N` bytes from the lower-case base32 that ids, secrets and tokens share.
pub(crate) fn decode<const N: usize>(text: &str) -> Option<[u8; N]> {
    if text.len() != BASE32_DNSSEC.encode_len(N) || text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return None;
    }
    let mut bytes = [0; N];
    BASE32_DNSSEC.decode_mut(text.as_bytes(), &mut bytes).ok()?;
    Some(bytes)
}

pub(crate) fn pattern(prefix: &str) -> String {
    format!("^{prefix}[0-9a-v]{{{ENCODED_LENGTH}}}$")
}

macro_rules! ids {
    ($($name:ident = $prefix:literal,)+) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name([u8; 16]);

        impl Id for $name {
            const PREFIX: &'static str = $prefix;

            fn from_bytes(bytes: [u8; 16]) -> Self {
                Self(bytes)
            }

            fn as_bytes(&self) -> &[u8; 16] {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str($prefix)?;
                f.write_str(BASE32_DNSSEC.encode_mut_str(&self.0, &mut [0; ENCODED_LENGTH]))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::parse(<&str>::deserialize(deserializer)?)
                    .ok_or_else(|| serde::de::Error::custom(concat!("not an id that starts with ", $prefix)))
            }
        }

        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "pattern": pattern($prefix) })
            }
        }

        impl crate::input::Input for $name {
            type Value = Self;

            fn read(json: &crate::json::Json) -> crate::input::Read<Self> {
                Self::parse(crate::input::string(json)?)
                    .ok_or_else(|| concat!("must be an id that starts with ", $prefix).into())
            }

            fn schema() -> serde_json::Value {
                serde_json::json!({ "type": "string", "pattern": pattern($prefix) })
            }
        }
    )+};
}

ids! {
    WorkspaceId = "ws_",
    EnvironmentId = "env_",
    ApiKeyId = "key_",
    ClientId = "client_",
    ClientSecretId = "secret_",
    UserId = "user_",
    SessionId = "session_",
    GrantId = "grant_",
    TokenId = "token_",
    FlowId = "flow_",
    RecordId = "record_",
    ChallengeId = "challenge_",
    PasskeyId = "passkey_",
    SigningKeyId = "jwk_",
    EventId = "event_",
    RequestId = "req_",
    MailId = "mail_",
    ReportId = "report_",
    WebhookId = "webhook_",
    DeliveryId = "msg_",
    ProviderId = "provider_",
    IdentityId = "identity_",
    MemberId = "member_",
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::Clock;

    #[test]
    fn ids_sort_in_the_order_they_were_made_as_bytes_and_as_text() {
        let clock = Clock::default();
        let ids: Vec<UserId> = (0..2000).map(|_| clock.new_id()).collect();
        assert!(ids.is_sorted());
        assert!(ids.iter().map(ToString::to_string).is_sorted());
    }

    #[test]
    fn an_id_has_exactly_one_spelling() {
        let id: UserId = Clock::default().new_id();
        let text = id.to_string();
        assert_eq!(UserId::parse(&text), Some(id));
        assert_eq!(ClientId::parse(&text), None);
        assert_eq!(UserId::parse(&format!("user_{}", text[5..].to_uppercase())), None);
        assert_eq!(UserId::parse(&format!("{text}0")), None);
    }
}
