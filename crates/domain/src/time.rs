//! Points in time, and the one clock that everything reads.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Add, Sub};
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::id::{Id, order_at};

pub const SECOND: Duration = Duration::from_secs(1);
pub const MINUTE: Duration = Duration::from_mins(1);
pub const HOUR: Duration = Duration::from_hours(1);

pub const fn days(count: u64) -> Duration {
    Duration::from_hours(count * 24)
}

/// Milliseconds since the Unix epoch; RFC 3339 in UTC as text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub fn from_seconds(seconds: i64) -> Self {
        Self(seconds.saturating_mul(1000))
    }

    pub fn seconds(self) -> i64 {
        self.0.div_euclid(1000)
    }

    pub fn parse(text: &str) -> Option<Self> {
        // People write 9999-12-31 for "never", and the library's time ends a day before.
        let never = || {
            format!("2000-12-3{}", text.strip_prefix("9999-12-3")?)
                .parse::<jiff::Timestamp>()
                .ok()
                .map(|_| jiff::Timestamp::MAX)
        };
        let parsed = text.parse().ok().or_else(never)?;
        Some(Self(parsed.as_millisecond())).filter(|time| time.0 >= 0)
    }

    /// The time from `earlier` to this one; zero if this one is not later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(u64::try_from(self.0 - earlier.0).unwrap_or(0))
    }

    pub fn date(&self) -> String {
        self.to_jiff().strftime("%Y-%m-%d").to_string()
    }

    fn to_jiff(self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.0).unwrap_or(jiff::Timestamp::MAX)
    }
}

fn millis(duration: Duration) -> i64 {
    i64::try_from(duration.as_millis()).unwrap_or(i64::MAX)
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(millis(duration)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(millis(duration)))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_jiff().fmt(f)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("not an RFC 3339 time"))
    }
}

impl schemars::JsonSchema for Timestamp {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Timestamp".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "format": "date-time" })
    }
}

const LONGEST_ID_LEAD: Duration = Duration::from_secs(1);

/// The system's time plus an offset, which tests advance in place of sleeping.
#[derive(Debug, Default)]
pub struct Clock {
    offset_ms: AtomicI64,
    last_id_order: AtomicU64,
}

impl Clock {
    #[expect(clippy::disallowed_methods, reason = "the one reading of the ambient clock")]
    pub fn now(&self) -> Timestamp {
        let elapsed = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Timestamp(millis(elapsed) + self.offset_ms.load(Ordering::Relaxed))
    }

    pub fn advance(&self, by: Duration) {
        self.offset_ms.fetch_add(millis(by), Ordering::Relaxed);
    }

    /// A new id that sorts after every id this clock made before, unless the clock was set back: an id's
    /// time says when its mail is due and its row expires, so it must not stay ahead.
    pub fn new_id<I: Id>(&self) -> I {
        let now = self.now();
        let present = order_at(now)..order_at(now + LONGEST_ID_LEAD);
        let after = |last: u64| if present.contains(&last) { last + 1 } else { present.start };
        I::from_order(after(self.last_id_order.update(Ordering::Relaxed, Ordering::Relaxed, after)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::id::MailId;

    #[test]
    fn ids_keep_their_order_over_a_small_step_back_and_follow_a_large_one() {
        let clock = Clock::default();
        clock.advance(days(30));
        let ahead: MailId = clock.new_id();
        clock.offset_ms.fetch_sub(200, Ordering::Relaxed);
        assert!(clock.new_id::<MailId>() > ahead);

        clock.offset_ms.store(0, Ordering::Relaxed);
        let (first, second): (MailId, MailId) = (clock.new_id(), clock.new_id());
        assert!(first < second && second.made_at() <= clock.now());
    }
}
