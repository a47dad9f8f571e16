//! The OpenAPI documents, generated from the routes, and the pages that explain the APIs.

mod document;
mod reference;

use auth_domain::Code;
use auth_domain::input::Input;
pub use document::{Api, document};
pub(crate) use reference::routes;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::Value;

use crate::routes::Route;

pub(crate) type ReplySchema = fn(&mut SchemaGenerator) -> Option<Schema>;

pub(crate) fn reply<T: JsonSchema>(generator: &mut SchemaGenerator) -> Option<Schema> {
    Some(generator.subschema_for::<T>())
}

pub(crate) fn no_reply(_: &mut SchemaGenerator) -> Option<Schema> {
    None
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Security {
    ApiKey,
    AccessToken,
    /// A confidential Client's secret; nothing for a public one.
    Client,
}

pub(crate) struct Documentation {
    name: String,
    tag: &'static str,
    summary: &'static str,
    description: &'static str,
    security: Security,
    /// The query of a read, or the body of a write.
    input: fn() -> Value,
    status: u16,
    reply: ReplySchema,
    /// Beyond those that its method and security imply.
    errors: Vec<Code>,
}

impl Documentation {
    pub fn new<I: Input>(
        name: &str,
        tag: &'static str,
        summary: &'static str,
        security: Security,
        status: u16,
        reply: ReplySchema,
    ) -> Self {
        Self {
            name: name.to_owned(),
            tag,
            summary,
            description: "",
            security,
            input: I::schema,
            status,
            reply,
            errors: Vec::new(),
        }
    }
}

impl Route {
    pub(crate) fn documented(self, documentation: Documentation) -> Self {
        Self { documentation: Some(documentation), ..self }
    }

    pub(crate) fn described(mut self, description: &'static str) -> Self {
        self.documentation.iter_mut().for_each(|documentation| documentation.description = description);
        self
    }

    pub(crate) fn may_fail_with(mut self, codes: &[Code]) -> Self {
        self.documentation.iter_mut().for_each(|documentation| documentation.errors.extend(codes));
        self
    }
}
