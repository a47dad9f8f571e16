//! Sweeping expired rows, purging deleted Environments, and rotating signing keys on schedule.

use std::time::{Duration, Instant};

use auth_domain::Result;
use auth_store::sweep::{self, Expired};

use crate::App;
use crate::management::signing_keys;

/// Requests that were under way when an Environment was deleted have ended by then.
const PURGE_AFTER: Duration = Duration::from_secs(30);

/// A purge of millions of rows gives way after this long, so that the sweeps keep their pace.
const PURGE_TURN: Duration = Duration::from_secs(30);

pub async fn run(app: &App) -> Result<()> {
    sweep_expired(app).await?;
    signing_keys::rotate_one_that_is_due(app).await?;
    purge_deleted_environments(app).await
}

/// Rests for as long as the batch took, which leaves requests most of the database's time.
async fn rest(batch_started: Instant) {
    tokio::time::sleep(batch_started.elapsed().min(Duration::from_millis(20))).await;
}

async fn sweep_expired(app: &App) -> Result<()> {
    for expired in Expired::all(app.now(), app.config.audit_retention) {
        let mut more = expired.any(&mut app.db.read()).await?;
        while more {
            let mut tx = app.db.begin().await?;
            let started = Instant::now();
            more = expired.delete_batch(&mut tx).await?;
            tx.commit().await?;
            rest(started).await;
        }
    }
    Ok(())
}

async fn purge_deleted_environments(app: &App) -> Result<()> {
    let turn = Instant::now();
    while turn.elapsed() < PURGE_TURN
        && let Some(environment) = sweep::environment_to_purge(&mut app.db.read(), app.now() - PURGE_AFTER).await?
    {
        let mut tx = app.db.begin().await?;
        let started = Instant::now();
        sweep::purge_batch(&mut tx, environment, app.now()).await?;
        tx.commit().await?;
        rest(started).await;
    }
    Ok(())
}
