//! The general kinds of input: text, numbers, lists and the like.

use std::marker::PhantomData;

use serde_json::{Value, json};

use super::{Input, Invalid, Read, object, string};
use crate::json::{Json, JsonObject};
use crate::time::Timestamp;

crate::input_object! {
    pub struct Empty {}
}

/// One line of text that is not blank. Spaces around it are dropped.
pub struct Text<const MAX: usize>;
pub type Name = Text<200>;

impl<const MAX: usize> Input for Text<MAX> {
    type Value = String;

    fn read(json: &Json) -> Read<String> {
        let text = string(json)?.trim_matches(|c: char| c.is_whitespace() && !c.is_control());
        if text.is_empty() {
            Err("must not be empty".into())
        } else if text.chars().count() > MAX {
            Err(format!("must have at most {MAX} characters").into())
        } else if text.chars().any(char::is_control) {
            Err("must not contain control characters".into())
        } else {
            Ok(text.to_owned())
        }
    }

    fn schema() -> Value {
        json!({ "type": "string", "minLength": 1, "maxLength": MAX })
    }
}

/// Text that is taken to the letter, and is never stored in a text column of its own.
pub struct Opaque<const MAX: usize>;

impl<const MAX: usize> Input for Opaque<MAX> {
    type Value = String;

    fn read(json: &Json) -> Read<String> {
        let text = string(json)?;
        if (1..=MAX).contains(&text.chars().count()) {
            Ok(text.to_owned())
        } else {
            Err(format!("must have 1 to {MAX} characters").into())
        }
    }

    fn schema() -> Value {
        Text::<MAX>::schema()
    }
}

impl Input for bool {
    type Value = Self;

    fn read(json: &Json) -> Read<Self> {
        if let Json::Bool(value) = json { Ok(*value) } else { Err("must be true or false".into()) }
    }

    fn schema() -> Value {
        json!({ "type": "boolean" })
    }
}

pub struct Integer<const MIN: u32, const MAX: u32>;

impl<const MIN: u32, const MAX: u32> Input for Integer<MIN, MAX> {
    type Value = u32;

    fn read(json: &Json) -> Read<u32> {
        let number = if let Json::Number(digits) = json { digits.get().parse().ok() } else { None };
        number
            .filter(|number| (MIN..=MAX).contains(number))
            .ok_or_else(|| format!("must be a whole number from {MIN} to {MAX}").into())
    }

    fn schema() -> Value {
        json!({ "type": "integer", "minimum": MIN, "maximum": MAX })
    }
}

/// An array that stands for a set: a repeated item counts once.
pub struct List<I, const MAX: usize>(PhantomData<I>);

impl<I: Input<Value: PartialEq>, const MAX: usize> Input for List<I, MAX> {
    type Value = Vec<I::Value>;

    fn read(json: &Json) -> Read<Self::Value> {
        let mut values = Vec::new();
        let mut invalid = Invalid::default();
        for (index, item) in array(json, MAX)?.iter().enumerate() {
            match I::read(item) {
                Ok(value) if values.contains(&value) => {}
                Ok(value) => values.push(value),
                Err(inner) => invalid.nest(&index.to_string(), inner),
            }
        }
        invalid.or(values)
    }

    fn schema() -> Value {
        json!({ "type": "array", "items": I::schema(), "maxItems": MAX })
    }
}

pub fn array(json: &Json, max: usize) -> Read<&[Json]> {
    match json {
        Json::Array(items) if items.len() <= max => Ok(items),
        Json::Array(_) => Err(format!("must have at most {max} items").into()),
        _ => Err("must be an array".into()),
    }
}

/// A member that may be left out.
impl<I: Input> Input for Option<I> {
    type Value = Option<I::Value>;

    fn read(json: &Json) -> Read<Self::Value> {
        I::read(json).map(Some)
    }

    fn schema() -> Value {
        I::schema()
    }

    fn absent() -> Option<Self::Value> {
        Some(None)
    }
}

/// A value that `null` clears.
pub struct Nullable<I>(PhantomData<I>);

impl<I: Input> Input for Nullable<I> {
    type Value = Option<I::Value>;

    fn read(json: &Json) -> Read<Self::Value> {
        if matches!(json, Json::Null) { Ok(None) } else { I::read(json).map(Some) }
    }

    fn schema() -> Value {
        let mut schema = I::schema();
        schema["type"] = json!([schema["type"], "null"]);
        schema
    }
}

impl Input for Timestamp {
    type Value = Self;

    fn read(json: &Json) -> Read<Self> {
        Self::parse(string(json)?).ok_or_else(|| "must be an RFC 3339 time, such as 2030-01-31T12:00:00Z".into())
    }

    fn schema() -> Value {
        json!({ "type": "string", "format": "date-time" })
    }
}

impl Input for JsonObject {
    type Value = Self;

    fn read(json: &Json) -> Read<Self> {
        object(json)?;
        Self::of(json).map_err(|error| error.to_string().into())
    }

    fn schema() -> Value {
        json!({ "type": "object", "additionalProperties": true })
    }
}
