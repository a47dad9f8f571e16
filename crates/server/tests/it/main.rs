//! The integration tests: real HTTP, a real database and real SMTP, with a clock that tests can move.
//!
//! They run on SQLite, or on PostgreSQL when `TEST_DATABASE_URL` names a database to make schemas in.

mod support;

mod account;
mod api_keys;
mod authorize;
mod client_credentials;
mod code_exchange;
mod commands;
mod console;
mod crash;
mod discovery;
mod docs;
mod email_codes;
mod errors;
mod hosted_login;
mod idempotency;
mod idempotency_records;
mod logout;
mod mail;
mod management;
mod openapi;
mod passkeys;
mod public_api;
mod rate_limits;
mod refresh;
mod relying_party;
mod request_lookup;
mod roles;
mod signing_keys;
mod storage;
mod tenancy;
mod token_status;
mod upstream;
mod upstream_presets;
mod user_import;
mod webhooks;
