//! What is stored. An entity that derives `Serialize` is also the API's view of itself.

pub mod api_key;
pub mod audit;
pub mod challenge;
pub mod client;
pub mod environment;
pub mod grant;
pub mod member;
pub mod passkey;
pub mod provider;
pub mod request_failure;
pub mod session;
pub mod signing_key;
pub mod user;
pub mod webhook;
pub mod workspace;
