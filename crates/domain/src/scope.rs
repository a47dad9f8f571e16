//! OAuth scopes (RFC 6749 section 3.3).

use std::fmt;

pub const OPENID: &str = "openid";
pub const EMAIL: &str = "email";
pub const PROFILE: &str = "profile";
pub const GROUPS: &str = "groups";
pub const OFFLINE_ACCESS: &str = "offline_access";
pub const ACCOUNT: &str = "account";

/// Scopes that speak of a person, which a Client acting for itself never gets.
pub const PERSONAL: [&str; 5] = [OPENID, EMAIL, PROFILE, OFFLINE_ACCESS, ACCOUNT];

/// Distinct scope names, separated by single spaces.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Scope(String);

impl Scope {
    pub fn from_stored(text: String) -> Self {
        Self(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn contains(&self, name: &str) -> bool {
        names(&self.0).any(|own| own == name)
    }
}

pub fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(' ').filter(|name| !name.is_empty())
}

impl<'a> FromIterator<&'a str> for Scope {
    fn from_iter<T: IntoIterator<Item = &'a str>>(names: T) -> Self {
        let mut scope = Self::default();
        for name in names {
            if !scope.contains(name) {
                if !scope.0.is_empty() {
                    scope.0.push(' ');
                }
                scope.0.push_str(name);
            }
        }
        scope
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

crate::input_string!(ScopeName, max 200, example "orders:read", |text| {
    if text.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte)) {
        Ok(text.to_owned())
    } else {
        Err("must be one scope name: printable ASCII without spaces, quotes or backslashes")
    }
});
