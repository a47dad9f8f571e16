//! Fixed windows in bounded memory.

use std::collections::{HashMap, VecDeque};

use auth_domain::error::Exceeded;
use auth_domain::rate_limit::{Limit, Rule};
use auth_domain::time::Timestamp;

pub const MAX_ADDRESSES: usize = 100_000;
const MAX_CREDENTIALS: usize = 500_000;
const MAX_UNREPORTED: usize = 50_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(pub Rule, pub [u8; 16]);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Window {
    pub closes_at: Timestamp,
    pub count: i64,
}

#[derive(Default)]
struct Table {
    windows: HashMap<Key, Window>,
    oldest_first: VecDeque<(Key, Timestamp)>,
}

impl Table {
    fn open(&self, key: Key, now: Timestamp) -> Option<Window> {
        self.windows.get(&key).copied().filter(|window| window.closes_at > now)
    }

    fn add(&mut self, key: Key, usage: Window, now: Timestamp, capacity: usize) -> Timestamp {
        if let Some(window) = self.windows.get_mut(&key).filter(|window| window.closes_at > now) {
            window.count += usage.count;
            window.closes_at = window.closes_at.min(usage.closes_at);
            return window.closes_at;
        }
        while let Some(&(oldest, closes_at)) = self.oldest_first.front()
            && (closes_at <= now || self.oldest_first.len() >= capacity)
        {
            self.oldest_first.pop_front();
            // The key may have a later window by now, which has its own place in the queue.
            if self.windows.get(&oldest).is_some_and(|window| window.closes_at <= closes_at) {
                self.windows.remove(&oldest);
            }
        }
        self.windows.insert(key, usage);
        self.oldest_first.push_back((key, usage.closes_at));
        usage.closes_at
    }
}

/// Addresses have a table of their own, so that a flood of them pushes out no credential's count.
pub(super) struct Windows {
    addresses: Table,
    credentials: Table,
    /// What other nodes have not heard of yet; `None` where there are no other nodes.
    unreported: Option<HashMap<Key, Window>>,
}

impl Windows {
    pub fn new(shared: bool) -> Self {
        Self { addresses: Table::default(), credentials: Table::default(), unreported: shared.then(HashMap::new) }
    }

    fn table(&mut self, key: Key) -> (&mut Table, usize) {
        if key.0 == Rule::Ip { (&mut self.addresses, MAX_ADDRESSES) } else { (&mut self.credentials, MAX_CREDENTIALS) }
    }

    pub fn admit(&mut self, charges: &[(Rule, [u8; 16], Limit)], now: Timestamp) -> Result<(), Exceeded> {
        let full = charges.iter().filter(|&&(rule, subject, limit)| {
            let key = Key(rule, subject);
            self.table(key).0.open(key, now).is_some_and(|window| window.count >= limit.count.into())
        });
        if let Some(exceeded) =
            full.map(|&(rule, _, limit)| limit.exceeded(rule)).max_by_key(|exceeded| exceeded.retry_after)
        {
            return Err(exceeded);
        }
        for &(rule, subject, limit) in charges {
            let key = Key(rule, subject);
            let (table, capacity) = self.table(key);
            let closes_at = table.add(key, Window { closes_at: now + limit.window(), count: 1 }, now, capacity);
            self.note_unreported(key, Window { closes_at, count: 1 });
        }
        Ok(())
    }

    pub fn refund(&mut self, key: Key) {
        let (table, _) = self.table(key);
        let Some(window) = table.windows.get_mut(&key) else { return };
        window.count -= 1;
        let Window { closes_at, count } = *window;
        // A window opens with its first counted request, and this was none.
        if count <= 0 {
            table.windows.remove(&key);
            if table.oldest_first.back().is_some_and(|&(last, _)| last == key) {
                table.oldest_first.pop_back();
            }
        }
        self.note_unreported(key, Window { closes_at, count: -1 });
    }

    fn note_unreported(&mut self, key: Key, usage: Window) {
        if let Some(unreported) =
            self.unreported.as_mut().filter(|unreported| key.0 != Rule::Ip || unreported.len() < MAX_UNREPORTED)
        {
            let entry = unreported.entry(key).or_insert(Window { count: 0, ..usage });
            let earlier = if entry.closes_at < usage.closes_at { 0 } else { entry.count };
            *entry = Window { count: earlier + usage.count, ..usage };
        }
    }

    pub fn take_unreported(&mut self) -> HashMap<Key, Window> {
        self.unreported.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Adds what another node counted.
    pub fn merge(&mut self, key: Key, usage: Window, now: Timestamp) {
        let (table, capacity) = self.table(key);
        if usage.closes_at > now && (usage.count > 0 || table.open(key, now).is_some()) {
            table.add(key, usage, now, capacity);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const START: Timestamp = Timestamp(0);

    fn charge(rule: Rule, subject: u128, count: u32, window_seconds: u32) -> (Rule, [u8; 16], Limit) {
        (rule, subject.to_be_bytes(), Limit { count, window_seconds })
    }

    #[test]
    fn a_refusal_counts_against_no_rule_and_names_the_longest_window() {
        let mut windows = Windows::new(false);
        let (key, workspace) = (charge(Rule::ManagementKey, 1, 1, 10), charge(Rule::ManagementWorkspace, 1, 2, 60));
        assert!(windows.admit(&[key, workspace], START).is_ok());
        assert_eq!(windows.admit(&[key, workspace], START).unwrap_err().retry_after, 10);
        assert!(windows.admit(&[workspace], START).is_ok());
        assert_eq!(windows.admit(&[key, workspace], START + Duration::from_secs(9)).unwrap_err().retry_after, 60);
        assert!(windows.admit(&[key, workspace], START + Duration::from_secs(60)).is_ok());
    }

    #[test]
    fn a_million_addresses_stay_within_the_cap_and_push_out_no_credential() {
        let mut windows = Windows::new(true);
        let client = charge(Rule::TokenClient, 1, 1, 60);
        windows.admit(&[client], START).unwrap();
        for address in 0..1_000_000 {
            windows.admit(&[charge(Rule::Ip, address, 1, 60)], START).unwrap();
        }
        assert_eq!(windows.addresses.windows.len(), MAX_ADDRESSES);
        assert_eq!(windows.addresses.oldest_first.len(), MAX_ADDRESSES);
        assert!(windows.take_unreported().len() <= MAX_UNREPORTED);
        assert!(windows.admit(&[client], START).is_err());
        assert!(windows.admit(&[charge(Rule::Ip, 999_999, 1, 60)], START).is_err());
        assert!(windows.admit(&[charge(Rule::Ip, 0, 1, 60)], START).is_ok());
    }
}
