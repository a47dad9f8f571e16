mod authenticator;
mod browser;
mod client;
mod database;
mod fixtures;
mod http;
mod http_server;
mod mail_server;
mod process;
mod provider;
mod world;

pub use authenticator::Authenticator;
pub use browser::Browser;
pub use client::{CALLBACK, Client, VERIFIER, claims, code_challenge, jwt_header, merged};
pub use database::Database;
pub use fixtures::{Fixture, Fixtures};
pub use http::{Reply, Request};
pub use http_server::{Answer, HttpServer, Received};
pub use mail_server::{Behaviour, MailServer};
pub use process::{Installation, Process};
pub use provider::MockProvider;
pub use world::{Environment, Options, World};

pub use auth_domain::time::{HOUR, MINUTE, SECOND, days};
pub use serde_json::{Value, json};

/// Polls until `check` gives a value. The deadline only turns a hang into a failure.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let polling = async {
        loop {
            if let Some(value) = check().await {
                return value;
            }
            tokio::time::sleep(SECOND / 100).await;
        }
    };
    tokio::time::timeout(MINUTE, polling).await.unwrap_or_else(|_| panic!("timed out waiting for {what}"))
}

/// The string at a JSON value, which must be one.
#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}")).to_owned()
}
