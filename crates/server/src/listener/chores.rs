//! The work that no request asks for.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::metrics::Metrics;
use super::signals::Hangups;
use super::tls::Certificate;
use crate::Service;

const BETWEEN_SWEEPS: Duration = Duration::from_secs(60);
const BETWEEN_LOOKS_AT_THE_CERTIFICATE: Duration = Duration::from_secs(5);

/// Clears away what has expired, and counts what is left.
pub(super) async fn sweep(service: Service, metrics: Arc<Metrics>) {
    loop {
        let (service, metrics) = (service.clone(), Arc::clone(&metrics));
        let _ = spawn_blocking(move || match service.sweep().and_then(|_| service.totals()) {
            Ok(totals) => metrics.swept(&totals),
            Err(error) => tracing::error!(%error, "the sweep failed"),
        })
        .await;
        sleep(BETWEEN_SWEEPS).await;
    }
}

/// Takes up a renewed certificate: soon, or at once on SIGHUP. That signal never ends the server.
pub(super) async fn renew(certificate: Option<Arc<Certificate>>, mut hangups: Hangups) {
    let Some(certificate) = certificate else { return };
    let mut last_complaint = None;
    loop {
        let _ = timeout(BETWEEN_LOOKS_AT_THE_CERTIFICATE, hangups.recv()).await;
        let certificate = Arc::clone(&certificate);
        let Ok(renewed) = spawn_blocking(move || certificate.renew()).await else { continue };
        let complaint = renewed.as_ref().err().map(ToString::to_string);
        match renewed {
            Ok(true) => tracing::info!("the certificate was renewed"),
            Err(error) if complaint != last_complaint => {
                tracing::warn!(%error, "the former certificate stays in use");
            }
            Ok(false) | Err(_) => {}
        }
        last_complaint = complaint;
    }
}
