//! Request bodies. One declaration gives the validation, which lists every invalid field by its
//! JSON Pointer, and the JSON Schema that the OpenAPI documents show.

mod kinds;

pub use kinds::*;
use serde_json::{Map, Value, json};

use crate::error::FieldError;
use crate::json::Json;
use crate::{Error, Result, TextEnum};

const MAX_REPORTED_FIELDS: usize = 50;

pub type Read<T> = Result<T, Invalid>;

#[derive(Debug, Default)]
pub struct Invalid(Vec<FieldError>);

impl Invalid {
    /// Takes over the errors of the member or item `segment`.
    pub fn nest(&mut self, segment: &str, inner: Invalid) {
        let segment = segment.replace('~', "~0").replace('/', "~1");
        let room = MAX_REPORTED_FIELDS.saturating_sub(self.0.len());
        self.0.extend(
            inner
                .0
                .into_iter()
                .take(room)
                .map(|FieldError { pointer, detail }| FieldError { pointer: format!("/{segment}{pointer}"), detail }),
        );
    }

    pub fn or<T>(self, value: T) -> Read<T> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl<T: Into<String>> From<T> for Invalid {
    fn from(detail: T) -> Self {
        Self(vec![FieldError { pointer: String::new(), detail: detail.into() }])
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::invalid_fields(invalid.0)
    }
}

/// A kind of JSON input, and the value that it yields once checked.
pub trait Input {
    type Value: Send + Sync;

    fn read(json: &Json) -> Read<Self::Value>;

    fn schema() -> Value;

    /// The value of a member that is left out; `None` makes the member required.
    fn absent() -> Option<Self::Value> {
        None
    }
}

/// The members of an object, which other objects may include.
pub trait Members: Sized + Send + Sync {
    fn read_members(object: &mut ObjectReader<'_>) -> Option<Self>;

    fn describe_members(schema: &mut ObjectSchema);
}

pub struct ObjectReader<'a> {
    json: &'a Json,
    known: Vec<&'static str>,
    invalid: Invalid,
}

impl ObjectReader<'_> {
    pub fn member<I: Input>(&mut self, name: &'static str) -> Option<I::Value> {
        let name = name.trim_start_matches("r#");
        self.known.push(name);
        let read = match self.json.get(name) {
            Some(json) => I::read(json),
            None => I::absent().ok_or_else(|| "is required".into()),
        };
        read.map_err(|invalid| self.invalid.nest(name, invalid)).ok()
    }
}

pub fn read_object<M: Members>(json: &Json) -> Read<M> {
    let members = object(json)?;
    let mut reader = ObjectReader { json, known: Vec::new(), invalid: Invalid::default() };
    let value = M::read_members(&mut reader);
    for (name, _) in members.iter().filter(|(name, _)| !reader.known.contains(&name.as_str())) {
        reader.invalid.nest(name, "is not a field that can be given here".into());
    }
    match value {
        Some(value) => reader.invalid.or(value),
        None => Err(reader.invalid),
    }
}

#[derive(Default)]
pub struct ObjectSchema {
    properties: Map<String, Value>,
    required: Vec<&'static str>,
}

impl ObjectSchema {
    pub fn member<I: Input>(&mut self, name: &'static str, description: &str) {
        let name = name.trim_start_matches("r#");
        let mut schema = I::schema();
        if !description.is_empty() {
            schema["description"] = description.trim().into();
        }
        self.properties.insert(name.to_owned(), schema);
        if I::absent().is_none() {
            self.required.push(name);
        }
    }

    pub fn of<M: Members>(title: &str) -> Value {
        let mut schema = Self::default();
        M::describe_members(&mut schema);
        json!({
            "title": title,
            "type": "object",
            "properties": schema.properties,
            "required": schema.required,
            "additionalProperties": false,
        })
    }
}

/// Declares an object. Each field names its kind of [`Input`] and holds that kind's value;
/// `..field: Other` includes another object's members.
#[macro_export]
macro_rules! input_object {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[doc = $doc:literal])* $field:ident: $kind:ty,)*
        $(..$included:ident: $included_type:ty,)?
    }) => {
        $(#[$meta])*
        $vis struct $name {
            $($(#[doc = $doc])* pub $field: <$kind as $crate::input::Input>::Value,)*
            $(pub $included: $included_type,)?
        }

        impl $crate::input::Members for $name {
            fn read_members(_object: &mut $crate::input::ObjectReader<'_>) -> Option<Self> {
                $(let $field = _object.member::<$kind>(stringify!($field));)*
                $(let $included = <$included_type as $crate::input::Members>::read_members(_object);)?
                Some(Self { $($field: $field?,)* $($included: $included?,)? })
            }

            fn describe_members(_schema: &mut $crate::input::ObjectSchema) {
                $(_schema.member::<$kind>(stringify!($field), concat!($($doc),*));)*
                $(<$included_type as $crate::input::Members>::describe_members(_schema);)?
            }
        }

        impl $crate::input::Input for $name {
            type Value = Self;

            fn read(json: &$crate::json::Json) -> $crate::input::Read<Self> {
                $crate::input::read_object(json)
            }

            fn schema() -> serde_json::Value {
                $crate::input::ObjectSchema::of::<Self>(stringify!($name))
            }
        }
    };
}

/// Declares a kind of string from its longest length and a function that checks it.
#[macro_export]
macro_rules! input_string {
    ($(#[$meta:meta])* $name:ident, max $max:expr, example $example:literal, $check:expr) => {
        $(#[$meta])*
        pub struct $name;

        impl $crate::input::Input for $name {
            type Value = String;

            fn read(json: &$crate::json::Json) -> $crate::input::Read<String> {
                let check: fn(&str) -> Result<String, &'static str> = $check;
                Ok(check(&<$crate::input::Text<{ $max }> as $crate::input::Input>::read(json)?)?)
            }

            fn schema() -> serde_json::Value {
                serde_json::json!({ "type": "string", "minLength": 1, "maxLength": $max, "examples": [$example] })
            }
        }
    };
}

/// Copies each given optional field of a body onto the field of the same name.
#[macro_export]
macro_rules! assign_given {
    ($from:expr => $to:expr; $($field:ident),+ $(,)?) => {
        $(if let Some(value) = $from.$field { $to.$field = value; })+
    };
}

pub fn string(json: &Json) -> Read<&str> {
    json.as_str().ok_or_else(|| "must be a string".into())
}

pub fn object(json: &Json) -> Read<&[(String, Json)]> {
    if let Json::Object(members) = json { Ok(members) } else { Err("must be an object".into()) }
}

pub fn read_word<E: TextEnum>(json: &Json) -> Read<E> {
    E::parse(string(json)?).ok_or_else(|| format!("must be one of: {}", E::words().join(", ")).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    input_object! {
        struct Sample {
            name: Name,
            r#type: Option<Integer<1, 5>>,
            tags: Option<List<Text<3>, 2>>,
        }
    }

    fn read(text: &str) -> Result<Sample> {
        Ok(Sample::read(&Json::parse(text.as_bytes())?)?)
    }

    #[test]
    fn every_invalid_field_is_listed_by_its_pointer() {
        let error = read(r#"{"type": 6, "tags": ["ok", "long"], "a/b~": 1}"#).err().unwrap();
        let pointers: Vec<_> = error.fields.iter().map(|field| field.pointer.as_str()).collect();
        assert_eq!(pointers, ["/name", "/type", "/tags/1", "/a~1b~0"]);
    }

    #[test]
    fn a_valid_body_yields_its_values() {
        let sample = read(r#"{"name": "日本語", "type": 5}"#).unwrap();
        assert_eq!((sample.name.as_str(), sample.r#type, sample.tags), ("日本語", Some(5), None));
    }
}
