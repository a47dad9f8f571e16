//! The HTTP surfaces. A handler parses, calls one use case and renders.

#[macro_use]
pub mod routes;

mod assets;
mod body;
mod console;
mod cors;
mod dev;
mod errors;
mod exchange;
mod front;
mod management;
mod oidc;
pub mod openapi;
mod pages;
mod probes;
mod public_api;
mod respond;

pub use body::{BODY_PATIENCE, MAX_BODY_BYTES};
pub use dev::Dev;
pub use front::{AssociationFiles, Site, SiteSettings};
pub use respond::Response;
