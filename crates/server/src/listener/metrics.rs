//! Counts for Prometheus. They are of the whole server: none names an account, a member or an address.

use std::time::Duration;

use axum::response::{IntoResponse, Response};
use http::StatusCode;
use http::header::CONTENT_TYPE;
use jiff::Timestamp;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};
use tacita_api::Code;

use crate::{Totals, refuse};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const SECONDS: [f64; 10] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0];

pub(super) struct Metrics {
    pub(super) connections: Gauge,
    pub(super) dropped_lines: Counter,
    requests: Family<(Asked, Answered), Counter>,
    durations: Family<Asked, Histogram, fn() -> Histogram>,
    accounts: Gauge,
    objects: Gauge,
    stored_bytes: Gauge,
    key_log_entries: Gauge,
    last_sweep: Gauge,
    registry: Registry,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Asked {
    method: &'static str,
    route: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Answered {
    status: u16,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let mut registry = Registry::with_prefix("tacita");
        let to = &mut registry;
        let histogram: fn() -> Histogram = || Histogram::new(SECONDS);
        let durations = Family::new_with_constructor(histogram);
        to.register("request_duration_seconds", "Time until an answer's head", durations.clone());
        Self {
            durations,
            requests: add(to, "requests", "Requests answered"),
            connections: add(to, "connections", "Open connections"),
            dropped_lines: add(to, "log_lines_dropped", "Log lines that nobody read in time"),
            accounts: add(to, "accounts", "Accounts"),
            objects: add(to, "objects", "Objects stored"),
            stored_bytes: add(to, "stored_bytes", "Bytes stored"),
            key_log_entries: add(to, "key_log_entries", "The key log's size"),
            last_sweep: add(to, "last_sweep_timestamp_seconds", "When a sweep last succeeded"),
            registry,
        }
    }

    pub(super) fn answered(
        &self,
        method: &'static str,
        route: &str,
        status: StatusCode,
        taken: Duration,
    ) {
        let labels =
            (Asked { method, route: route.to_owned() }, Answered { status: status.as_u16() });
        self.durations.get_or_create(&labels.0).observe(taken.as_secs_f64());
        self.requests.get_or_create(&labels).inc();
    }

    pub(super) fn swept(&self, totals: &Totals) {
        self.accounts.set(totals.accounts as i64);
        self.objects.set(totals.objects as i64);
        self.stored_bytes.set(totals.bytes as i64);
        self.key_log_entries.set(totals.log_size as i64);
        self.last_sweep.set(Timestamp::now().as_second());
    }

    pub(super) fn exposition(&self) -> Response {
        let mut body = String::new();
        match text::encode(&mut body, &self.registry) {
            Ok(()) => ([(CONTENT_TYPE, OPEN_METRICS)], body).into_response(),
            Err(_) => refuse(Code::Unavailable),
        }
    }
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}
