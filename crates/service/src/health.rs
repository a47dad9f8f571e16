//! Readiness: whether storage takes a write.

use std::time::{Duration, Instant};

use auth_domain::{Error, Result};
use auth_store::meta;

use crate::App;

const VERDICT_LASTS: Duration = Duration::from_millis(500);
const PROBE_PATIENCE: Duration = Duration::from_secs(3);

/// A nearly full disk still takes tiny writes, so after a refused write the probe asks for real room.
const LARGE_PROBE_BYTES: usize = 256 * 1024;

#[derive(Default)]
pub(crate) struct Health(tokio::sync::Mutex<Option<(Instant, Result<()>)>>);

impl App {
    pub async fn check_ready(&self) -> Result<()> {
        let mut last = self.health.0.lock().await;
        if let Some((_, verdict)) = last.as_ref().filter(|(at, _)| at.elapsed() < VERDICT_LASTS) {
            return verdict.clone();
        }
        let troubled = self.db.take_write_failure() || last.as_ref().is_some_and(|(_, verdict)| verdict.is_err());
        let probe = async {
            let stamp = self.now().0.to_be_bytes();
            let mut tx = self.db.begin().await?;
            meta::set(&mut tx, meta::PROBE, &stamp.repeat(if troubled { LARGE_PROBE_BYTES / stamp.len() } else { 1 }))
                .await?;
            tx.commit().await
        };
        let verdict = match tokio::time::timeout(PROBE_PATIENCE, probe).await {
            Ok(outcome) => outcome.map_err(Error::unavailable),
            Err(_) => Err(Error::unavailable("storage did not take a write in time")),
        };
        *last = Some((Instant::now(), verdict.clone()));
        verdict
    }
}
