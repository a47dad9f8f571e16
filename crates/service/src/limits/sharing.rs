//! Sharing the volume limits between nodes. A few times a second each node stores one row with all
//! that it has counted since the last, and reads the rows of the others.

use std::collections::BTreeSet;
use std::time::Duration;

use auth_domain::crypto::leading;
use auth_domain::id::{Id, ReportId};
use auth_domain::rate_limit::Rule;
use auth_domain::time::{MINUTE, Timestamp};
use auth_domain::{Result, TextEnum};
use auth_store::usage_reports;

use super::windows::{Key, Window};
use crate::App;

/// Reports commit out of order, and clocks differ a little, so each read overlaps the one before.
const OVERLAP: Duration = Duration::from_secs(5);

/// The rule's position, the subject, the window's end and the count.
const ENTRY_BYTES: usize = 1 + 16 + 8 + 8;

#[derive(Default)]
pub struct Sharing {
    read_at: Option<Timestamp>,
    seen: BTreeSet<ReportId>,
}

impl Sharing {
    pub async fn exchange(&mut self, app: &App) -> Result<()> {
        self.report(app).await?;
        let now = app.now();
        let first = ReportId::first_at(self.read_at.map_or(now - MINUTE, |read_at| read_at - OVERLAP));
        let mut conn = app.db.read();
        for id in usage_reports::ids_from(&mut conn, first).await? {
            if !self.seen.contains(&id) {
                let report = usage_reports::find(&mut conn, id).await?.unwrap_or_default();
                let mut windows = app.limits.windows.lock();
                report
                    .chunks_exact(ENTRY_BYTES)
                    .filter_map(decode)
                    .for_each(|(key, usage)| windows.merge(key, usage, now));
                self.seen.insert(id);
            }
        }
        self.seen = self.seen.split_off(&first);
        self.read_at = Some(now);
        Ok(())
    }

    async fn report(&mut self, app: &App) -> Result<()> {
        let unreported = app.limits.windows.lock().take_unreported();
        let mut report = Vec::with_capacity(unreported.len() * ENTRY_BYTES);
        for (Key(rule, subject), usage) in unreported.into_iter().filter(|(_, usage)| usage.count != 0) {
            report.push(rule as u8);
            report.extend(subject.into_iter().chain(usage.closes_at.0.to_be_bytes()).chain(usage.count.to_be_bytes()));
        }
        if report.is_empty() {
            return Ok(());
        }
        let mut tx = app.db.begin_single().await?;
        let id = app.new_id();
        self.seen.insert(id);
        usage_reports::insert(&mut tx, id, &report).await?;
        tx.commit().await
    }
}

fn decode(entry: &[u8]) -> Option<(Key, Window)> {
    let number = |at: usize| i64::from_be_bytes(leading(&entry[at..]));
    let key = Key(*Rule::ALL.get(usize::from(entry[0]))?, leading(&entry[1..]));
    Some((key, Window { closes_at: Timestamp(number(17)), count: number(25) }))
}
