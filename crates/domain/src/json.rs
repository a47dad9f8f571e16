//! JSON as requests send it: numbers keep their digits, and a repeated property is refused.

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::{Code, Error, Result};

pub const MAX_DEPTH: usize = 64;

#[derive(Debug, Clone)]
pub enum Json {
    Null,
    Bool(bool),
    Number(Box<RawValue>),
    String(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
        let checked: &RawValue = serde_json::from_slice(bytes).map_err(malformed)?;
        Walk(checked.get()).value(MAX_DEPTH)
    }

    /// One of our own values, which may wrap a caller's in a few more levels.
    pub fn of(value: &impl Serialize) -> Result<Self> {
        Walk(&serde_json::to_string(value)?).value(MAX_DEPTH * 2)
    }

    pub fn get(&self, name: &str) -> Option<&Json> {
        let Self::Object(members) = self else { return None };
        members.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn items(&self) -> &[Json] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    /// Appends a form that is equal for two values exactly when they differ only in spacing,
    /// string escapes and the order of properties. Stored fingerprints depend on it: keep it stable.
    pub fn write_canonical(&self, out: &mut Vec<u8>) {
        fn sized(out: &mut Vec<u8>, tag: u8, length: usize) {
            out.push(tag);
            out.extend((length as u32).to_be_bytes());
        }
        fn text(out: &mut Vec<u8>, tag: u8, text: &str) {
            sized(out, tag, text.len());
            out.extend(text.as_bytes());
        }
        match self {
            Self::Null => out.push(b'n'),
            Self::Bool(value) => out.push(if *value { b't' } else { b'f' }),
            Self::Number(digits) => text(out, b'#', digits.get()),
            Self::String(value) => text(out, b'"', value),
            Self::Array(items) => {
                sized(out, b'[', items.len());
                items.iter().for_each(|item| item.write_canonical(out));
            }
            Self::Object(members) => {
                sized(out, b'{', members.len());
                for (name, value) in sorted(members) {
                    text(out, b'"', name);
                    value.write_canonical(out);
                }
            }
        }
    }
}

fn sorted(members: &[(String, Json)]) -> Vec<&(String, Json)> {
    let mut sorted: Vec<_> = members.iter().collect();
    sorted.sort_unstable_by_key(|(name, _)| name);
    sorted
}

fn malformed(error: serde_json::Error) -> Error {
    Code::InvalidRequest.saying(format!("This is not valid JSON: {error}."))
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Number(digits) => digits.serialize(serializer),
            Self::String(value) => serializer.serialize_str(value),
            Self::Array(items) => serializer.collect_seq(items),
            Self::Object(members) => serializer.collect_map(members.iter().map(|(name, value)| (name, value))),
        }
    }
}

/// One pass over text whose syntax serde_json has checked. Its own tree would round numbers and hide
/// repeated properties, so it is given only the strings to decode.
struct Walk<'a>(&'a str);

impl Walk<'_> {
    /// Moves to the next token; in checked text, commas and colons say nothing new.
    fn next_byte(&mut self) -> Option<u8> {
        self.0 = self.0.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        self.0.bytes().next()
    }

    fn at_close(&mut self) -> bool {
        let closes = matches!(self.next_byte(), Some(b']' | b'}') | None);
        self.0 = self.0.get(usize::from(closes)..).unwrap_or_default();
        closes
    }

    fn string(&mut self) -> Result<String> {
        let mut strings = serde_json::Deserializer::from_str(self.0).into_iter();
        let string = strings.next().transpose().map_err(malformed)?;
        self.0 = &self.0[strings.byte_offset()..];
        Ok(string.unwrap_or_default())
    }

    fn value(&mut self, levels_left: usize) -> Result<Json> {
        match self.next_byte() {
            Some(b'"') => self.string().map(Json::String),
            Some(b'{' | b'[') if levels_left == 0 => {
                Err(Code::InvalidRequest.saying(format!("The JSON nests deeper than {MAX_DEPTH} levels.")))
            }
            Some(b'{') => self.object(levels_left - 1),
            Some(b'[') => {
                self.0 = &self.0[1..];
                std::iter::from_fn(|| (!self.at_close()).then(|| self.value(levels_left - 1)))
                    .collect::<Result<_>>()
                    .map(Json::Array)
            }
            _ => {
                let word;
                (word, self.0) =
                    self.0.split_at(self.0.find([' ', '\t', '\r', '\n', ',', ']', '}']).unwrap_or(self.0.len()));
                Ok(match word {
                    "null" => Json::Null,
                    "true" | "false" => Json::Bool(word == "true"),
                    digits => Json::Number(RawValue::from_string(digits.to_owned())?),
                })
            }
        }
    }

    fn object(&mut self, levels_left: usize) -> Result<Json> {
        self.0 = &self.0[1..];
        let mut members = Vec::new();
        while !self.at_close() {
            members.push((self.string()?, self.value(levels_left)?));
        }
        match sorted(&members).windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(Code::InvalidRequest.saying(format!("The property `{:.100}` is repeated.", pair[0].0))),
            None => Ok(Json::Object(members)),
        }
    }
}

/// A JSON object that is stored and handed back as text, so that no number loses a digit.
#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
#[serde(transparent)]
#[schemars(inline, description = "")]
pub struct JsonObject(#[schemars(with = "serde_json::Map<String, serde_json::Value>")] Box<RawValue>);

impl JsonObject {
    pub fn from_text(text: String) -> Result<Self> {
        Ok(Self(RawValue::from_string(text)?))
    }

    pub fn of(value: &impl Serialize) -> Result<Self> {
        Ok(Self(serde_json::value::to_raw_value(value)?))
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }
}

impl Default for JsonObject {
    fn default() -> Self {
        Self::from_text("{}".to_owned()).expect("an empty object is JSON")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;

    fn canonical(text: &str) -> Vec<u8> {
        let mut out = Vec::new();
        Json::parse(text.as_bytes()).unwrap().write_canonical(&mut out);
        out
    }

    fn values() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            ".{0,6}".prop_map(Value::from),
        ];
        leaf.prop_recursive(4, 32, 5, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
                prop::collection::btree_map(".{0,4}", inner, 0..5).prop_map(Value::from_iter),
            ]
        })
    }

    /// The same value with its properties rotated, every character escaped and spaces added.
    fn respelled(value: &Value, turn: usize) -> String {
        let escaped = |text: &str| {
            format!("\"{}\"", text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect::<String>())
        };
        match value {
            Value::String(text) => escaped(text),
            Value::Array(items) => {
                format!("[ {}\t]", items.iter().map(|item| respelled(item, turn)).collect::<Vec<_>>().join(" ,\n"))
            }
            Value::Object(map) => {
                let mut members: Vec<_> =
                    map.iter().map(|(name, item)| format!("{} : {}", escaped(name), respelled(item, turn))).collect();
                members.rotate_left(turn % map.len().max(1));
                format!("{{\r\n{} }}", members.join(" , "))
            }
            other => format!(" {other} "),
        }
    }

    fn with_one_value_changed(value: &Value, pick: usize) -> Value {
        let mut changed = value.clone();
        match &mut changed {
            Value::Array(items) if !items.is_empty() => {
                let index = pick % items.len();
                items[index] = with_one_value_changed(&items[index], pick / 5);
            }
            Value::Object(map) if !map.is_empty() => {
                let index = pick % map.len();
                let item = map.values_mut().nth(index).unwrap();
                *item = with_one_value_changed(item, pick / 5);
            }
            Value::Number(number) => changed = Value::from(number.as_i64().unwrap() ^ 1),
            Value::String(text) => text.push(' '),
            Value::Bool(flag) => *flag = !*flag,
            _ => changed = Value::from(value.to_string()),
        }
        changed
    }

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn order_spacing_and_escapes_never_change_the_canonical_form(value in values(), turn in 0..7usize) {
            prop_assert_eq!(canonical(&value.to_string()), canonical(&respelled(&value, turn)));
        }

        #[test]
        fn the_tree_is_the_one_that_serde_json_reads(value in values(), turn in 0..7usize) {
            prop_assert_eq!(serde_json::to_value(Json::parse(respelled(&value, turn).as_bytes()).unwrap()).unwrap(), value);
        }

        #[test]
        fn changing_any_value_changes_the_canonical_form(value in values(), pick in any::<usize>()) {
            let changed = with_one_value_changed(&value, pick);
            prop_assert_ne!(canonical(&value.to_string()), canonical(&changed.to_string()));
        }
    }

    #[test]
    fn numbers_and_array_order_count() {
        for (left, right) in [
            ("1", "1.0"),
            ("9007199254740992", "9007199254740993"),
            ("1e400", "1e401"),
            ("[1,2]", "[2,1]"),
            ("1", "\"1\""),
        ] {
            assert_ne!(canonical(left), canonical(right));
        }
    }

    #[test]
    fn repeats_depth_and_broken_text_are_refused() {
        let nested = |depth: usize| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        assert!(Json::parse(nested(MAX_DEPTH).as_bytes()).is_ok());
        for text in [r#"{"a":{"b":1,"\u0062":1}}"#, r#""\ud800""#, "{} x", "", &nested(MAX_DEPTH + 1), &nested(100_000)]
        {
            assert_eq!(Json::parse(text.as_bytes()).unwrap_err().code, Code::InvalidRequest, "{text:.40}");
        }
    }
}
