//! The Management API's operations. A read is a [`Lookup`] and a write is a [`write::Operation`].

pub mod api_keys;
pub mod audit_events;
mod caller;
pub mod client_secrets;
pub mod clients;
pub mod environments;
mod idempotency;
pub mod members;
pub mod providers;
pub mod reply;
pub mod requests;
pub mod signing_keys;
pub mod user_access;
pub mod user_import;
pub mod users;
pub mod webhooks;
pub mod workspace;
pub mod write;

use auth_domain::Result;
use auth_domain::input::Input;
pub use caller::{Caller, Target};
pub use idempotency::Answer;
use schemars::JsonSchema;
use serde::Serialize;

pub trait Lookup: 'static {
    type Query: Input<Value = Self::Query> + Send;
    type Reply: Serialize + JsonSchema + Send;

    fn run(at: &Target<'_>, query: Self::Query) -> impl Future<Output = Result<Self::Reply>> + Send;
}
