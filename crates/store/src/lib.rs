//! Migrations and queries, one file per entity. Only `db` and `idempotency` know that there are two databases.

#[macro_use]
pub mod db;

pub mod api_keys;
pub mod audit_events;
pub mod challenges;
pub mod changes;
pub mod clients;
pub mod copy;
pub mod counters;
pub mod environments;
pub mod grants;
pub mod idempotency;
pub mod members;
pub mod meta;
pub mod migrations;
pub mod outbox;
pub mod passkeys;
pub mod providers;
pub mod request_failures;
pub mod search;
pub mod sessions;
pub mod signing_keys;
pub mod statistics;
pub mod sweep;
pub mod usage_reports;
pub mod users;
pub mod webhooks;
pub mod workspaces;

pub use db::{Conn, Db, Tx};

/// One page of a list that is ordered by id.
#[derive(Debug, Clone, Copy)]
pub struct Page {
    /// The last id of the page before.
    pub after: Option<[u8; 16]>,
    pub limit: i64,
}

impl Page {
    pub fn first(limit: usize) -> Self {
        Self { after: None, limit: i64::try_from(limit).unwrap_or(i64::MAX) }
    }

    fn above(self) -> [u8; 16] {
        self.after.unwrap_or([0; 16])
    }

    fn below(self) -> [u8; 16] {
        self.after.unwrap_or([u8::MAX; 16])
    }
}
