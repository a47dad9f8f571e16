//! Why requests failed. Failures gather in memory, bounded per owner, and are stored off the request's path.

use std::collections::HashMap;

use auth_domain::entity::request_failure::RequestFailure;
use auth_domain::id::Id;
use auth_domain::{Code, Error, Result, TextEnum};
use auth_store::request_failures;
use futures_util::StreamExt;
use parking_lot::Mutex;

use crate::statistics::Measure;
use crate::{App, Call};

/// Per flush. Past it, a flood of one Environment goes unrecorded and costs its neighbours nothing.
const MAX_PENDING_PER_OWNER: usize = 250;
const MAX_PENDING_OWNERS: usize = 1024;
const MAX_REASON_CHARACTERS: usize = 500;

#[derive(Default)]
pub(crate) struct FailureLog(Mutex<HashMap<[u8; 16], Vec<RequestFailure>>>);

pub struct Failed<'a> {
    pub method: &'a str,
    pub route: &'a str,
    pub status: u16,
    /// The code as the request's surface spells it.
    pub code: &'static str,
    pub error: &'a Error,
}

impl App {
    pub fn note_failed_request(&self, call: &Call, failed: &Failed<'_>) {
        let notes = call.notes();
        let Some(workspace_id) = notes.workspace else { return };
        match (notes.environment, failed.error.limit) {
            (Some(environment), Some(limit)) => self.tally(environment, Measure::RateLimited, limit.rule.as_str()),
            (Some(environment), None) => self.tally(environment, Measure::Failures, failed.code),
            (None, _) => {}
        }
        let owner = notes.environment.map_or(*workspace_id.as_bytes(), |id| *id.as_bytes());
        let mut pending = self.failure_log.0.lock();
        if pending.len() >= MAX_PENDING_OWNERS && !pending.contains_key(&owner) {
            return;
        }
        let queue = pending.entry(owner).or_default();
        // Refusals for rate come in floods, and must leave room for the failures that need explaining.
        let room = if failed.error.limit.is_some() { MAX_PENDING_PER_OWNER / 2 } else { MAX_PENDING_PER_OWNER };
        if queue.len() >= room {
            return;
        }
        // A fault's cause describes the operator's machines, which are no tenant's business.
        let reason = match failed.error.code {
            Code::ServiceUnavailable => {
                "storage was unavailable or the server overloaded; the server's log has the cause"
            }
            Code::InternalError => "the server met a fault of its own; its log has the cause",
            _ => &failed.error.reason,
        };
        queue.push(RequestFailure {
            id: call.id,
            request_id: call.id,
            workspace_id,
            environment_id: notes.environment,
            client_id: notes.client,
            method: failed.method.to_owned(),
            route: failed.route.to_owned(),
            status: failed.status.into(),
            code: failed.code.to_owned(),
            reason: reason.chars().filter(|c| !c.is_control()).take(MAX_REASON_CHARACTERS).collect(),
            created_at: call.id.made_at(),
        });
    }

    /// What storage does not take waits for the next flush, so an outage can be looked into afterwards.
    pub async fn flush_failure_log(&self) -> Result<()> {
        let batches = std::mem::take(&mut *self.failure_log.0.lock());
        let flushes = batches.into_iter().map(|(owner, failures)| async move {
            let stored = async {
                let mut tx = self.db.begin().await?;
                request_failures::append(&mut tx, &owner, &failures).await?;
                tx.commit().await
            };
            let outcome = stored.await;
            if outcome.as_ref().is_err_and(|error| error.code == Code::ServiceUnavailable) {
                let mut pending = self.failure_log.0.lock();
                let queue = pending.entry(owner).or_default();
                queue.splice(..0, failures);
                queue.truncate(MAX_PENDING_PER_OWNER);
            }
            outcome
        });
        let outcomes: Vec<Result<()>> = futures_util::stream::iter(flushes).buffer_unordered(4).collect().await;
        outcomes.into_iter().collect()
    }
}
