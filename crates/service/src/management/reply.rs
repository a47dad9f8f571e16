//! The three shapes of a successful write.

use auth_domain::Result;
use auth_domain::id::Id;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;

pub trait Reply: Send {
    const STATUS: u16;

    /// The id of what was made, for `Location`.
    fn created_id(&self) -> Option<&str> {
        None
    }

    fn body(&self) -> Result<Vec<u8>>;

    fn schema(generator: &mut SchemaGenerator) -> Option<Schema>;
}

pub struct Created<T> {
    id: String,
    object: T,
}

impl<T> Created<T> {
    pub fn new(id: impl Id, object: T) -> Self {
        Self { id: id.to_string(), object }
    }
}

impl<T: Serialize + JsonSchema + Send> Reply for Created<T> {
    const STATUS: u16 = 201;

    fn created_id(&self) -> Option<&str> {
        Some(&self.id)
    }

    fn body(&self) -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(&self.object)?)
    }

    fn schema(generator: &mut SchemaGenerator) -> Option<Schema> {
        Some(generator.subschema_for::<T>())
    }
}

pub struct Done<T>(pub T);

impl<T: Serialize + JsonSchema + Send> Reply for Done<T> {
    const STATUS: u16 = 200;

    fn body(&self) -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(&self.0)?)
    }

    fn schema(generator: &mut SchemaGenerator) -> Option<Schema> {
        Some(generator.subschema_for::<T>())
    }
}

pub struct Deleted;

impl Reply for Deleted {
    const STATUS: u16 = 204;

    fn body(&self) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }

    fn schema(_: &mut SchemaGenerator) -> Option<Schema> {
        None
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "{T}WithSecret")]
pub struct WithSecret<T> {
    #[serde(flatten)]
    pub object: T,
    /// Shown only in this answer, and in replays of it.
    pub secret: String,
}
