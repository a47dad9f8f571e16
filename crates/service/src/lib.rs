//! Use cases. They own the transactions, and know nothing of HTTP.

pub mod account;
mod app;
pub mod audit;
mod call;
pub mod console;
pub mod dev;
pub mod directory;
pub mod failure_log;
pub mod health;
pub mod i18n;
pub mod jobs;
pub mod limits;
pub mod mail;
pub mod management;
pub mod metrics;
pub mod oidc;
pub mod operator;
pub mod outbound;
pub mod paging;
mod people;
mod rsa_queue;
pub mod sign_in;
pub mod statistics;
pub mod tenant;
pub mod upstream;
pub mod user_files;
mod webhooks;

pub use app::{App, Config, OpenError};
pub use call::{Call, Ctx, Notes};
