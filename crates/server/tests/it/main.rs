//! The integration tests: real HTTP, a real database and real SMTP, with a clock that tests can move.
//!
//! They run on SQLite, or on PostgreSQL when `TEST_DATABASE_URL` names a database to make schemas in.

mod support;

mod mail;
