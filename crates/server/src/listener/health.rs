//! `/healthz`: whether this instance can reach its storage.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use serde_json::json;
use tacita_api::Code;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::{Service, refuse};

/// Anyone may ask, so the storage is asked at most this often.
const VERDICT_LASTS: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(5);

struct Health {
    service: Service,
    /// Locked while a probe runs, so that storage that hangs holds one thread and no more.
    last: Arc<Mutex<Option<Verdict>>>,
}

#[derive(Clone, Copy)]
struct Verdict {
    is_healthy: bool,
    reached: Instant,
}

pub(super) fn route(service: &Service) -> MethodRouter {
    get(answer).with_state(Arc::new(Health { service: service.clone(), last: Arc::default() }))
}

async fn answer(State(health): State<Arc<Health>>) -> Response {
    match timeout(PATIENCE, health.is_healthy()).await {
        Ok(true) => Json(json!({ "status": "ok" })).into_response(),
        Ok(false) | Err(_) => refuse(Code::Unavailable),
    }
}

impl Health {
    async fn is_healthy(&self) -> bool {
        let mut last = Arc::clone(&self.last).lock_owned().await;
        if let Some(verdict) = last.filter(|verdict| verdict.reached.elapsed() < VERDICT_LASTS) {
            return verdict.is_healthy;
        }
        let service = self.service.clone();
        let probe = spawn_blocking(move || {
            let probed = service.health().inspect_err(|error| tracing::error!(%error, "unhealthy"));
            *last = Some(Verdict { is_healthy: probed.is_ok(), reached: Instant::now() });
            probed.is_ok()
        });
        probe.await.unwrap_or(false)
    }
}
