//! Stacked bar charts, as the numbers of an SVG that is 100 units high.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use auth_domain::time::Timestamp;
use auth_service::statistics::{MAIL_DELAYS, Measure};

use crate::pages::Page;

/// The stylesheet has a colour for each; the rarest labels share the last.
const MAX_SERIES: usize = 6;

pub(super) struct Segment {
    pub period: usize,
    pub series: usize,
    pub top: String,
    pub height: String,
    pub title: String,
}

pub(super) struct Chart {
    pub title: String,
    pub total: i64,
    pub peak: i64,
    pub periods: usize,
    pub from: Timestamp,
    pub to: Timestamp,
    /// Each series' colour, label and total.
    pub legend: Vec<(usize, String, i64)>,
    pub segments: Vec<Segment>,
}

fn sum_by_period<'a>(series: impl Iterator<Item = &'a Vec<i64>> + Clone, periods: usize) -> Vec<i64> {
    (0..periods).map(|period| series.clone().map(|counts| counts[period]).sum()).collect()
}

fn delay_class(label: &str) -> Option<usize> {
    MAIL_DELAYS.iter().position(|delay| *delay == label)
}

impl Chart {
    pub fn new(page: &Page<'_>, measure: Measure, starts: &[Timestamp], counts: &BTreeMap<String, Vec<i64>>) -> Self {
        let periods = starts.len();
        let mut ranked: Vec<_> = counts.iter().collect();
        ranked.sort_by_key(|(label, counts)| (delay_class(label), Reverse(counts.iter().sum::<i64>())));
        let rare = ranked.split_off(if ranked.len() > MAX_SERIES { MAX_SERIES - 1 } else { ranked.len() });
        // A class of delay keeps its colour, whichever others occur.
        let colours: Vec<usize> = ranked
            .iter()
            .enumerate()
            .map(|(rank, (label, _))| delay_class(label).unwrap_or(rank))
            .chain([MAX_SERIES - 1])
            .collect();
        let named = |label: &String| page.t_if_any(&format!("chart-{label}")).unwrap_or_else(|| label.clone());
        let mut series: Vec<(String, Vec<i64>)> =
            ranked.into_iter().map(|(label, counts)| (named(label), counts.clone())).collect();
        series.extend(
            (!rare.is_empty())
                .then(|| (page.t("chart-other"), sum_by_period(rare.iter().map(|(_, counts)| *counts), periods))),
        );

        let totals = sum_by_period(counts.values(), periods);
        let peak = totals.iter().copied().max().unwrap_or(0);
        let scaled = |count: i64| format!("{:.2}", count as f64 * 100.0 / peak as f64);
        let (mut stacked, mut segments) = (vec![0; periods], Vec::new());
        for (index, (label, counts)) in series.iter().enumerate() {
            for (period, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
                stacked[period] += count;
                let title = format!("{} · {label}: {count}", starts[period]);
                segments.push(Segment {
                    period,
                    series: colours[index],
                    top: scaled(peak - stacked[period]),
                    height: scaled(count),
                    title,
                });
            }
        }
        Self {
            title: page.t(&format!("chart-{measure}")),
            total: totals.iter().sum(),
            peak,
            periods,
            from: starts[0],
            to: starts[periods - 1],
            legend: series
                .into_iter()
                .zip(colours)
                .map(|((label, counts), colour)| (colour, label, counts.iter().sum()))
                .collect(),
            segments,
        }
    }
}
