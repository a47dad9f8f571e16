//! What the console charts. Counts gather in memory and are added to hourly rows, so a chart reads a
//! few hundred rows however busy the Environment is. A crash loses the last two seconds of them.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use auth_domain::id::EnvironmentId;
use auth_domain::time::{Timestamp, days};
use auth_domain::{Result, TextEnum};
use auth_store::statistics::{self, Count};
use parking_lot::Mutex;

use crate::App;
use crate::management::Target;

const KEPT_FOR: Duration = days(15);
const ROWS_PER_TRANSACTION: usize = 200;

auth_domain::text_enum! {
    pub enum Measure {
        SignIns = "sign-ins",
        Failures = "failures",
        RateLimited = "rate-limited",
        MailDelay = "mail-delay",
    }
}

/// The classes of mail by the time from request to the mail server's acceptance, fastest first.
pub const MAIL_DELAYS: [&str; 5] = ["under_1s", "under_5s", "under_30s", "slower", "failed"];

pub(crate) fn mail_delay(delivered_after_ms: Option<i64>) -> &'static str {
    MAIL_DELAYS[delivered_after_ms.map_or(4, |delay| [1000, 5000, 30_000].partition_point(|&bound| bound <= delay))]
}

#[derive(Default)]
pub(crate) struct Tallies(Mutex<HashMap<(EnvironmentId, Measure, &'static str), i64>>);

fn hour_of(time: Timestamp) -> u32 {
    (time.seconds() / 3600) as u32
}

impl App {
    pub(crate) fn tally(&self, environment: EnvironmentId, measure: Measure, label: &'static str) {
        *self.tallies.0.lock().entry((environment, measure, label)).or_default() += 1;
    }

    pub async fn flush_statistics(&self) -> Result<()> {
        let mut tallies = Vec::from_iter(self.tallies.0.lock().clone());
        // Nodes lock the rows in the same order.
        tallies.sort_unstable();
        let now = self.now();
        for chunk in tallies.chunks(ROWS_PER_TRANSACTION) {
            let mut tx = self.db.begin().await?;
            for &((environment, measure, label), count) in chunk {
                statistics::add(
                    &mut tx,
                    environment,
                    &Count { hour: hour_of(now), name: format!("{measure}/{label}"), count },
                    now + KEPT_FOR,
                )
                .await?;
            }
            tx.commit().await?;
            // Counts wait out an outage in memory: its failures are the ones most worth a chart.
            let mut pending = self.tallies.0.lock();
            chunk.iter().for_each(|(key, stored)| *pending.entry(*key).or_default() -= stored);
            pending.retain(|_, count| *count != 0);
        }
        Ok(())
    }
}

pub struct Series {
    /// When each period begins, the present one last.
    pub starts: Vec<Timestamp>,
    /// For each measure and label, a count per period.
    pub counts: BTreeMap<Measure, BTreeMap<String, Vec<i64>>>,
}

pub async fn series(at: &Target<'_>, periods: u32, hours_per_period: u32) -> Result<Series> {
    let first = (hour_of(at.app.now()) / hours_per_period + 1 - periods) * hours_per_period;
    let mut counts: BTreeMap<_, BTreeMap<_, _>> =
        Measure::ALL.iter().map(|&measure| (measure, BTreeMap::new())).collect();
    for Count { hour, name, count } in statistics::since(&mut at.read(), at.environment()?, first).await? {
        if let Some((measure, label)) = name.split_once('/')
            && let Some(labels) = Measure::parse(measure).and_then(|measure| counts.get_mut(&measure))
        {
            let values = labels.entry(label.to_owned()).or_insert_with(|| vec![0; periods as usize]);
            values[((hour - first) / hours_per_period).min(periods - 1) as usize] += count;
        }
    }
    let starts =
        (0..periods).map(|period| Timestamp::from_seconds(i64::from(first + period * hours_per_period) * 3600));
    Ok(Series { starts: starts.collect(), counts })
}
