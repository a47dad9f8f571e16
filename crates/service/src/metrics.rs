//! Prometheus metrics. Every label comes from a fixed set, so callers cannot make them grow.

use std::time::Duration;

use auth_domain::id::Id;
use auth_domain::rate_limit::Rule;
use auth_domain::{Error, Result, TextEnum};
use auth_store::outbox;
use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::App;

const LATENCY_BUCKETS: [f64; 10] = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0];

type Label = [(&'static str, &'static str); 1];

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct RequestLabels {
    pub method: &'static str,
    pub route: &'static str,
    pub status: u16,
    /// Empty for a success.
    pub code: &'static str,
}

pub struct Metrics {
    registry: Registry,
    requests: Family<RequestLabels, Counter>,
    latency: Family<Label, Histogram>,
    rate_limited: Family<Label, Counter>,
    deliveries: Family<[(&'static str, &'static str); 2], Counter>,
    pub(crate) replays: Counter,
    outbox_age: Gauge,
    storage_up: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        fn registered<M: prometheus_client::registry::Metric + Clone>(
            registry: &mut Registry,
            name: &str,
            help: &str,
            metric: M,
        ) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("auth");
        let into = &mut registry;
        let latency: Family<Label, Histogram> = Family::new_with_constructor(|| Histogram::new(LATENCY_BUCKETS));
        Self {
            requests: registered(into, "requests", "Requests by route, status and error code", Family::default()),
            latency: registered(into, "request_duration_seconds", "Time to answer, by route", latency),
            rate_limited: registered(into, "rate_limited", "Requests refused with 429, by rule", Family::default()),
            deliveries: registered(
                into,
                "deliveries",
                "Attempts to deliver mail and webhooks, by outcome",
                Family::default(),
            ),
            replays: registered(
                into,
                "idempotent_replays",
                "Writes answered from their stored record",
                Counter::default(),
            ),
            outbox_age: registered(into, "outbox_age_seconds", "Age of the oldest unsent mail", Gauge::default()),
            storage_up: registered(into, "storage_up", "1 if storage answered this scrape", Gauge::default()),
            registry,
        }
    }
}

impl Metrics {
    pub fn count_request(&self, labels: &RequestLabels, took: Duration, exceeded: Option<Rule>) {
        self.requests.get_or_create(labels).inc();
        self.latency.get_or_create(&[("route", labels.route)]).observe(took.as_secs_f64());
        if let Some(rule) = exceeded {
            self.rate_limited.get_or_create(&[("rule", rule.as_str())]).inc();
        }
    }

    pub(crate) fn count_delivery(&self, kind: &'static str, outcome: &'static str) {
        self.deliveries.get_or_create(&[("kind", kind), ("outcome", outcome)]).inc();
    }
}

impl App {
    pub async fn render_metrics(&self) -> Result<String> {
        let oldest = outbox::oldest(&mut self.db.read()).await;
        self.metrics.storage_up.set(oldest.is_ok().into());
        if let Ok(oldest) = oldest {
            self.metrics.outbox_age.set(oldest.map_or(0, |id| self.now().seconds() - id.made_at().seconds()));
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.metrics.registry).map_err(Error::internal)?;
        Ok(text)
    }
}
