//! Query strings and form bodies.

use std::borrow::Cow;

use percent_encoding::percent_decode;

use crate::json::Json;
use crate::{Code, Error, Result};

pub const MAX_PARAMETERS: usize = 200;

/// Parameters in order, with repeats. A value is `None` if it does not decode to UTF-8.
#[derive(Debug, Default)]
pub struct Form<'a>(Vec<(Cow<'a, str>, Option<Cow<'a, str>>)>);

pub fn decode(encoded: &[u8]) -> Option<Cow<'_, str>> {
    if encoded.contains(&b'+') {
        let spaced: Vec<u8> = encoded.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
        percent_decode(&spaced).decode_utf8().ok().map(|text| text.into_owned().into())
    } else {
        percent_decode(encoded).decode_utf8().ok()
    }
}

impl<'a> Form<'a> {
    pub fn parse(encoded: &'a [u8]) -> Result<Self> {
        let mut pairs = Vec::new();
        for pair in encoded.split(|&byte| byte == b'&').filter(|pair| !pair.is_empty()) {
            if pairs.len() == MAX_PARAMETERS {
                return Err(Code::InvalidRequest.saying(format!("There are more than {MAX_PARAMETERS} parameters.")));
            }
            let mut halves = pair.splitn(2, |&byte| byte == b'=').map(decode);
            pairs.push((halves.next().flatten().unwrap_or_default(), halves.next().unwrap_or(Some("".into()))));
        }
        Ok(Self(pairs))
    }

    /// Every value of a parameter. An empty one counts as left out (RFC 6749 section 3.1).
    pub fn all(&self, name: &str) -> impl Iterator<Item = Result<&str>> {
        let values = self.0.iter().filter(move |(key, value)| key == name && value.as_deref() != Some(""));
        values.map(move |(_, value)| {
            value.as_deref().ok_or_else(|| Code::InvalidRequest.saying(format!("The parameter {name} is not UTF-8.")))
        })
    }

    pub fn get(&self, name: &str) -> Result<Option<&str>> {
        let mut values = self.all(name);
        match (values.next(), values.next()) {
            (value, None) => value.transpose(),
            _ => Err(Code::InvalidRequest.saying(format!("The parameter {name} is repeated."))),
        }
    }

    pub fn bounded(&self, name: &str, max_bytes: usize) -> Result<Option<&str>> {
        match self.get(name)? {
            Some(value) if value.len() > max_bytes => {
                Err(Code::InvalidRequest.saying(format!("The parameter {name} is longer than {max_bytes} bytes.")))
            }
            value => Ok(value),
        }
    }

    pub fn required(&self, name: &str) -> Result<&str> {
        self.get(name)?.ok_or_else(|| Code::InvalidRequest.saying(format!("The parameter {name} is missing.")))
    }

    /// A field of one of our own forms, where anything odd counts as left empty.
    pub fn field(&self, name: &str) -> &str {
        self.get(name).ok().flatten().unwrap_or_default()
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|(name, value)| Some((&**name, value.as_deref()?)))
    }

    /// An object of strings, so that a query is validated like a body. Empty values stay: an empty
    /// filter must be refused, not match everything.
    pub fn to_json(&self) -> Result<Json> {
        let mut members: Vec<(String, Json)> = Vec::new();
        for (name, value) in &self.0 {
            let repeated = members.iter().any(|(seen, _)| seen == name);
            let value = value.as_deref().filter(|_| !repeated).ok_or_else(|| {
                let pointer = name.replace('~', "~0").replace('/', "~1");
                Error::invalid_field(format!("/{pointer}"), "must be given once, in UTF-8")
            })?;
            members.push((name.to_string(), Json::String(value.to_owned())));
        }
        Ok(Json::Object(members))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_parameters_that_are_asked_for_can_be_malformed() {
        let form = Form::parse(b"a=x+y%2Bz&empty=&twice=1&twice=2&bad=%FF&flag").unwrap();
        assert_eq!(form.get("a").unwrap(), Some("x y+z"));
        assert_eq!(form.get("empty").unwrap(), None);
        assert!(form.get("twice").is_err() && form.get("bad").is_err() && form.required("flag").is_err());
    }
}
