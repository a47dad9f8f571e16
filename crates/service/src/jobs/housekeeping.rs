//! Sweeping expired rows, purging deleted Environments, and rotating signing keys on schedule.

use std::time::Duration;

use auth_domain::Result;
use auth_store::sweep::{self, Expired};

use super::pace::Turn;
use crate::App;
use crate::management::signing_keys;

/// Requests that were under way when an Environment was deleted have ended by then.
const PURGE_AFTER: Duration = Duration::from_secs(30);

/// The chores take turns until all are done, so that none holds up the others.
pub async fn sweep(app: &App) -> Result<()> {
    loop {
        let mut turns = Vec::new();
        for expired in Expired::all(app.now(), app.config.audit_retention) {
            turns.push(sweep_expired(app, &expired).await);
        }
        turns.push(purge_deleted_environment(app).await);
        if !turns.iter().any(|turn| matches!(turn, Ok(true))) {
            return turns.into_iter().try_for_each(|turn| turn.map(drop));
        }
        for error in turns.into_iter().filter_map(Result::err) {
            tracing::warn!(reason = %error, "a housekeeping chore failed, and the others go on");
        }
    }
}

pub async fn rotate_keys(app: &App) -> Result<()> {
    signing_keys::rotate_one_that_is_due(app).await
}

/// Says whether more may be left.
async fn sweep_expired(app: &App, expired: &Expired) -> Result<bool> {
    let (mut more, mut turn) = (expired.any(&mut app.db.read()).await?, Turn::new(&app.db));
    while more && turn.goes_on() {
        let (mut tx, rows) = turn.begin_batch().await?;
        more = expired.delete_batch(&mut tx, rows).await?;
        turn.commit_batch(tx).await?;
    }
    Ok(more)
}

/// Says whether there was one.
async fn purge_deleted_environment(app: &App) -> Result<bool> {
    let Some(environment) = sweep::environment_to_purge(&mut app.db.read(), app.now() - PURGE_AFTER).await? else {
        return Ok(false);
    };
    let (mut more, mut turn) = (true, Turn::new(&app.db));
    while more && turn.goes_on() {
        let (mut tx, rows) = turn.begin_batch().await?;
        more = sweep::purge_batch(&mut tx, environment, rows, app.now()).await?;
        turn.commit_batch(tx).await?;
    }
    Ok(true)
}
