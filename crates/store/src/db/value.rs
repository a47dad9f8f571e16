//! Parameters and columns. Both databases see four types: null, integer, text and bytes.

use std::borrow::Cow;

use auth_domain::crypto::jose::Algorithm;
use auth_domain::email::Email;
use auth_domain::entity::{
    api_key, audit, challenge, client, environment, grant, member, provider, session, signing_key, webhook,
};
use auth_domain::id::{self, Id};
use auth_domain::json::JsonObject;
use auth_domain::otp::WrongGuesses;
use auth_domain::rate_limit::Overrides;
use auth_domain::scope::Scope;
use auth_domain::time::Timestamp;
use auth_domain::{Error, Result, TextEnum};

use super::Sql;

#[derive(Debug, Clone)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
}

pub trait ToValue: Sync {
    fn to_value(&self) -> Value<'_>;
}

pub trait FromValue: Sized {
    fn from_value(value: Value<'_>) -> Option<Self>;
}

pub(super) trait Columns {
    fn get(&self, index: usize) -> Option<Value<'_>>;
}

/// A row that is read from left to right.
pub struct Row<'a> {
    columns: &'a dyn Columns,
    position: usize,
}

impl<'a> Row<'a> {
    pub(super) fn new(columns: &'a dyn Columns) -> Self {
        Self { columns, position: 0 }
    }

    pub fn column<T: FromValue>(&mut self) -> Result<T> {
        self.position += 1;
        self.columns.get(self.position - 1).and_then(T::from_value).ok_or_else(|| {
            Error::internal(format!("column {} does not hold a {}", self.position, std::any::type_name::<T>()))
        })
    }
}

pub trait FromRow: Sized + Send {
    fn from_row(row: &mut Row<'_>) -> Result<Self>;
}

impl<T: FromValue + Send> FromRow for T {
    fn from_row(row: &mut Row<'_>) -> Result<Self> {
        row.column()
    }
}

impl<A: FromRow, B: FromRow> FromRow for (A, B) {
    fn from_row(row: &mut Row<'_>) -> Result<Self> {
        Ok((A::from_row(row)?, B::from_row(row)?))
    }
}

pub trait Record: FromRow + Sync {
    const TABLE: &'static str;
    const COLUMNS: &'static [&'static str];

    fn insert_sql() -> &'static Sql;

    fn insert_unless_taken_sql() -> &'static Sql;

    fn values(&self) -> Vec<&dyn ToValue>;

    fn insert_text() -> String {
        format!(
            "INSERT INTO {} ({}) VALUES {}",
            Self::TABLE,
            Self::COLUMNS.join(", "),
            super::tuples(1, Self::COLUMNS.len())
        )
    }

    /// The columns with their table's name, for a join.
    fn qualified_columns() -> String {
        Self::COLUMNS.iter().map(|column| format!("{}.{column}", Self::TABLE)).collect::<Vec<_>>().join(", ")
    }
}

impl ToValue for Value<'_> {
    fn to_value(&self) -> Value<'_> {
        self.clone()
    }
}

impl Value<'_> {
    pub(super) fn into_owned(self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Integer(number) => Value::Integer(number),
            Self::Text(text) => Value::Text(text.into_owned().into()),
            Self::Bytes(bytes) => Value::Bytes(bytes.into_owned().into()),
        }
    }
}

impl FromValue for Value<'static> {
    fn from_value(value: Value<'_>) -> Option<Self> {
        Some(value.into_owned())
    }
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, T::to_value)
    }
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value<'_>) -> Option<Self> {
        if matches!(value, Value::Null) { Some(None) } else { T::from_value(value).map(Some) }
    }
}

impl ToValue for &str {
    fn to_value(&self) -> Value<'_> {
        Value::Text(Cow::Borrowed(self))
    }
}

impl ToValue for &[u8] {
    fn to_value(&self) -> Value<'_> {
        Value::Bytes(Cow::Borrowed(self))
    }
}

macro_rules! column {
    ($variant:ident, $this:ident => $write:expr, $stored:ident => $read:expr, for $($kind:ty),+ $(,)?) => {$(
        impl ToValue for $kind {
            fn to_value(&self) -> Value<'_> {
                let $this = self;
                Value::$variant($write)
            }
        }

        impl FromValue for $kind {
            fn from_value(value: Value<'_>) -> Option<Self> {
                if let Value::$variant($stored) = value { $read } else { None }
            }
        }
    )+};
}

column!(Integer, this => *this, number => Some(number), for i64);
column!(Integer, this => i64::from(*this), number => Some(number != 0), for bool);
column!(Integer, this => this.0, number => Some(Self(number)), for Timestamp);
column!(Text, this => this.as_str().into(), text => Some(text.into_owned()), for String);
column!(Text, this => this.as_str().into(), text => Some(Self::from_stored(text.into_owned())), for Email, Scope);
column!(Text, this => this.as_str().into(), text => Self::from_text(text.into_owned()).ok(), for JsonObject);
column!(Bytes, this => this.as_slice().into(), bytes => Some(bytes.into_owned()), for Vec<u8>);
column!(Bytes, this => this.as_slice().into(), bytes => bytes.as_ref().try_into().ok(), for [u8; 16], [u8; 32]);

column!(
    Bytes, this => this.as_bytes().as_slice().into(), bytes => bytes.as_ref().try_into().ok().map(Self::from_bytes),
    for id::WorkspaceId, id::EnvironmentId, id::ApiKeyId, id::ClientId, id::ClientSecretId, id::UserId, id::SessionId,
    id::GrantId, id::TokenId, id::ChallengeId, id::PasskeyId, id::SigningKeyId, id::EventId, id::RequestId, id::MailId,
    id::ReportId, id::WebhookId, id::DeliveryId, id::ProviderId, id::IdentityId, id::MemberId, id::RecordId,
);

column!(
    Text, this => this.as_str().into(), text => Self::parse(&text),
    for Algorithm, audit::ActorType, audit::EventType, client::ClientType, environment::Placement,
    session::SignInMethod, signing_key::KeyStatus, member::MemberRole, provider::ProviderKind,
    webhook::DeliveryStatus, webhook::WebhookEvent,
);

column!(
    Text, this => serde_json::to_string(this).expect("plain data serialises").into(), text => serde_json::from_str(&text).ok(),
    for Vec<String>, Vec<api_key::KeyScope>, Overrides, WrongGuesses, challenge::Outcome, challenge::Proof,
    challenge::Purpose, client::ClientSettings, environment::EnvironmentSettings, grant::ExchangeTerms,
    provider::ProviderSettings, Vec<webhook::WebhookEvent>,
);
