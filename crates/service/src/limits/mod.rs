//! Rate limits. The sign-in rules count in storage and are exact; the volume rules count in memory.

pub(crate) mod exact;
mod sharing;
mod windows;

use auth_domain::Result;
use auth_domain::client_address;
use auth_domain::id::{Id, UserId};
use auth_domain::rate_limit::{Limit, Rule};
use parking_lot::Mutex;
use quick_cache::sync::Cache;
pub use sharing::Sharing;
pub use windows::MAX_ADDRESSES;
use windows::{Key, Windows};

use crate::{App, Call, Ctx};

const IPV6_PREFIX: u32 = 64;

/// Where a request stands with the `ip` rule.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) enum Admission {
    #[default]
    Pending,
    Counted([u8; 16]),
    Settled,
}

pub(crate) struct Limits {
    windows: Mutex<Windows>,
    /// Exact counters that were lately found full, whose requests can be refused without a write.
    likely_full: Cache<[u8; 16], ()>,
}

impl Limits {
    pub fn new(shared: bool) -> Self {
        Self { windows: Mutex::new(Windows::new(shared)), likely_full: Cache::new(4096) }
    }
}

impl App {
    /// Counts a request against all of these rules, or against none.
    pub(crate) fn count_volume(&self, charges: &[(Rule, [u8; 16], Limit)]) -> Result<()> {
        Ok(self.limits.windows.lock().admit(charges, self.now())?)
    }

    fn admit(&self, call: &Call, subject: [u8; 16], limit: Limit) -> Result<()> {
        let mut notes = call.notes();
        if matches!(notes.admission, Admission::Pending) {
            notes.admission = Admission::Settled;
            self.count_volume(&[(Rule::Ip, subject, limit)])?;
            notes.admission = Admission::Counted(subject);
        }
        Ok(())
    }

    /// Applies the `ip` rule, unless the request has proved something or was counted already. A use
    /// case that writes calls it first; every other request meets it when its answer is ready.
    pub fn admit_stranger(&self, call: &Call) -> Result<()> {
        call.ip.map_or(Ok(()), |ip| {
            self.admit(call, client_address::bucket(ip, IPV6_PREFIX), self.config.rate_limits.limit(Rule::Ip))
        })
    }

    /// Bounds a signed-in person by an allowance of their own, which a tight `ip` rule does not shrink.
    pub(crate) fn admit_person(&self, call: &Call, user: UserId) -> Result<()> {
        let (configured, default) = (self.config.rate_limits.limit(Rule::Ip), Rule::Ip.default_limit());
        self.admit(call, *user.as_bytes(), if default.is_within(configured) { configured } else { default })
    }

    /// A request that another rule refused uses up none of the `ip` rule's allowance.
    pub fn refund_admission(&self, call: &Call) {
        if let Admission::Counted(subject) = std::mem::replace(&mut call.notes().admission, Admission::Settled) {
            self.limits.windows.lock().refund(Key(Rule::Ip, subject));
        }
    }
}

impl Ctx<'_> {
    pub(crate) fn limit(self, rule: Rule) -> Limit {
        self.tenant.environment.limit(rule, &self.app.config.rate_limits)
    }

    pub(crate) fn count_volume(self, rule: Rule, subject: [u8; 16]) -> Result<()> {
        self.app.count_volume(&[(rule, subject, self.limit(rule))])
    }
}
