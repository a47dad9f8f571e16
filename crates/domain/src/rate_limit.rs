//! The rate-limit rules, their defaults, and how settings override them.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::TextEnum;
use crate::error::Exceeded;
use crate::input::{self, Input, Invalid, Read};
use crate::json::Json;

const MAX_WINDOW_SECONDS: u32 = 30 * 86_400;

crate::text_enum! {
    pub enum Rule {
        OtpStartEmail = "otp_start_email",
        OtpStartIp = "otp_start_ip",
        OtpStartEnvironment = "otp_start_environment",
        OtpVerifyChallenge = "otp_verify_challenge",
        PasskeyVerifyCredential = "passkey_verify_credential",
        TokenClient = "token_client",
        TokenUser = "token_user",
        Ip = "ip",
        ManagementKey = "management_key",
        ManagementWorkspace = "management_workspace",
    }
}

impl Rule {
    pub fn default_limit(self) -> Limit {
        let (count, window_seconds) = match self {
            Self::OtpStartEmail => (5, 600),
            Self::OtpStartIp => (100, 600),
            Self::OtpStartEnvironment => (10_000, 3600),
            Self::OtpVerifyChallenge => (5, 0),
            Self::PasskeyVerifyCredential => (10, 60),
            Self::TokenClient => (60_000, 60),
            Self::TokenUser => (120, 60),
            Self::Ip => (600, 60),
            Self::ManagementKey => (1200, 60),
            Self::ManagementWorkspace => (6000, 60),
        };
        Limit { count, window_seconds }
    }

    pub fn counts_within_environment(self) -> bool {
        !matches!(self, Self::Ip | Self::ManagementKey | Self::ManagementWorkspace)
    }

    fn parse_limit(self, text: &str) -> Result<Limit, String> {
        let default = self.default_limit();
        Limit::parse(text).filter(|limit| (limit.window_seconds == 0) == (default.window_seconds == 0)).ok_or_else(
            || {
                let form = if default.window_seconds == 0 { "a count" } else { "count/seconds (30 days at most)" };
                format!("must be {form}, such as {default}, with numbers above zero")
            },
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limit {
    pub count: u32,
    /// Zero for a limit that counts in all.
    pub window_seconds: u32,
}

impl Limit {
    fn parse(text: &str) -> Option<Self> {
        let positive = |digits: &str| digits.trim().parse::<u32>().ok().filter(|&number| number > 0);
        Some(match text.split_once('/') {
            Some((count, window)) => Self {
                count: positive(count)?,
                window_seconds: positive(window).filter(|&seconds| seconds <= MAX_WINDOW_SECONDS)?,
            },
            None => Self { count: positive(text)?, window_seconds: 0 },
        })
    }

    pub fn window(self) -> Duration {
        Duration::from_secs(self.window_seconds.into())
    }

    pub fn exceeded(self, rule: Rule) -> Exceeded {
        Exceeded { rule, retry_after: self.window_seconds }
    }

    /// Neither a larger burst nor a higher rate than `other`.
    pub fn is_within(self, other: Self) -> bool {
        self.count <= other.count
            && u64::from(self.count) * u64::from(other.window_seconds)
                <= u64::from(other.count) * u64::from(self.window_seconds)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.window_seconds {
            0 => write!(f, "{}", self.count),
            window => write!(f, "{}/{window}", self.count),
        }
    }
}

impl Serialize for Limit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("not a limit"))
    }
}

/// Limits that take the place of the defaults, by rule.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Overrides(#[schemars(with = "BTreeMap<String, String>")] pub BTreeMap<Rule, Limit>);

impl Overrides {
    /// Reads `ip=600/60,otp_verify_challenge=5`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let entry = |item: &str| {
            let (name, limit) = item.split_once('=').ok_or_else(|| format!("`{item}` is not rule=count/seconds"))?;
            let rule = Rule::parse(name.trim())
                .ok_or_else(|| format!("`{name}` is not a rule; the rules are {}", Rule::words().join(", ")))?;
            Ok((rule, rule.parse_limit(limit).map_err(|problem| format!("{rule} {problem}"))?))
        };
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(entry).collect::<Result<_, _>>().map(Self)
    }

    pub fn get(&self, rule: Rule) -> Option<Limit> {
        self.0.get(&rule).copied()
    }

    pub fn limit(&self, rule: Rule) -> Limit {
        self.get(rule).unwrap_or_else(|| rule.default_limit())
    }
}

/// The rules that an Environment may set for itself.
impl Input for Overrides {
    type Value = Self;

    fn read(json: &Json) -> Read<Self> {
        let mut limits = BTreeMap::new();
        let mut invalid = Invalid::default();
        for (name, value) in input::object(json)?.iter().filter(|(_, value)| !matches!(value, Json::Null)) {
            let text = if let Json::Number(digits) = value { digits.get() } else { value.as_str().unwrap_or_default() };
            let entry = Rule::parse(name)
                .filter(|rule| rule.counts_within_environment())
                .ok_or_else(|| "is not a rule that an Environment can set".to_owned())
                .and_then(|rule| Ok((rule, rule.parse_limit(text)?)));
            match entry {
                Ok((rule, limit)) => drop(limits.insert(rule, limit)),
                Err(problem) => invalid.nest(name, problem.into()),
            }
        }
        invalid.or(Self(limits))
    }

    fn schema() -> Value {
        let rules = Rule::ALL.iter().filter(|rule| rule.counts_within_environment()).map(|rule| {
            let default = rule.default_limit();
            let schema = match default.window_seconds {
                0 => json!({ "type": ["string", "integer", "null"], "pattern": "^[0-9]+$", "examples": [default] }),
                _ => json!({ "type": ["string", "null"], "pattern": "^[0-9]+/[0-9]+$", "examples": [default] }),
            };
            (rule.to_string(), schema)
        });
        json!({ "type": "object", "properties": rules.collect::<Map<_, _>>(), "additionalProperties": false })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overrides_replace_only_the_rules_they_name() {
        let overrides = Overrides::parse("ip=10/5, otp_verify_challenge=3").unwrap();
        assert_eq!(overrides.limit(Rule::Ip), Limit { count: 10, window_seconds: 5 });
        assert_eq!(overrides.limit(Rule::OtpVerifyChallenge).count, 3);
        assert_eq!(overrides.limit(Rule::TokenUser), Rule::TokenUser.default_limit());
        for text in ["ip", "ip=5", "ip=0/60", "ip=5/0", "nope=1/1", "otp_verify_challenge=5/60"] {
            assert!(Overrides::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_shorter_window_or_a_larger_burst_is_looser() {
        let within = |text| Limit::parse(text).unwrap().is_within(Rule::OtpStartEmail.default_limit());
        assert!(within("5/600") && within("2/300") && within("5/3600"));
        assert!(!within("6/600") && !within("2/60") && !within("6/86400"));
    }
}
