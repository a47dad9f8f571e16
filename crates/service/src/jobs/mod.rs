//! The work that every node does in the background. Each job is safe to run on several at once.

pub mod housekeeping;
mod pace;

use std::sync::Arc;
use std::time::Duration;

use auth_domain::Result;
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::limits::Sharing;
use crate::mail::{self, Mailer};
use crate::{App, webhooks};

const FLUSH_FAILURES_EVERY: Duration = Duration::from_millis(250);
const FLUSH_STATISTICS_EVERY: Duration = Duration::from_secs(2);
const SHARE_USAGE_EVERY: Duration = Duration::from_millis(300);
const HOUSEKEEPING_EVERY: Duration = Duration::from_secs(10);
const TIME_TO_FINISH: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) struct Stop(watch::Receiver<()>);

impl Stop {
    pub async fn requested(&mut self) {
        // Nothing is ever sent: the sender's end is the signal.
        let _ = self.0.changed().await;
    }

    pub fn is_requested(&self) -> bool {
        self.0.has_changed().is_err()
    }

    /// Waits, and says whether to go on.
    pub async fn pause(&mut self, duration: Duration) -> bool {
        tokio::time::timeout(duration, self.requested()).await.is_err()
    }
}

/// Logs a job's failure; the job's next round is its retry.
pub(crate) fn report<T>(job: &'static str, outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| tracing::warn!(job, reason = %error, "a background job failed")).ok()
}

async fn repeat_chore<F: Future<Output = Result<()>>>(job: &'static str, mut stop: Stop, chore: impl Fn() -> F) {
    while stop.pause(HOUSEKEEPING_EVERY).await {
        tokio::select! {
            outcome = chore() => drop(report(job, outcome)),
            () = stop.requested() => {}
        }
    }
}

pub struct Jobs {
    running: watch::Sender<()>,
    tasks: JoinSet<()>,
}

impl Jobs {
    pub fn start(app: &Arc<App>, mailer: Mailer) -> Self {
        let mut jobs = Self { running: watch::Sender::new(()), tasks: JoinSet::new() };
        jobs.spawn(app, |app, stop| mail::worker::run(app, mailer, stop));
        jobs.spawn(app, webhooks::worker::run);
        jobs.spawn(app, |app, mut stop| async move {
            let mut going = true;
            while going {
                going = stop.pause(FLUSH_STATISTICS_EVERY).await;
                report("statistics", app.flush_statistics().await);
            }
        });
        jobs.spawn(app, |app, mut stop| async move {
            let mut going = true;
            while going {
                going = stop.pause(FLUSH_FAILURES_EVERY).await;
                report("failure log", app.flush_failure_log().await);
            }
        });
        jobs.spawn(app, |app, stop| async move { repeat_chore("sweep", stop, || housekeeping::sweep(&app)).await });
        jobs.spawn(app, |app, stop| async move {
            repeat_chore("key rotation", stop, || housekeeping::rotate_keys(&app)).await;
        });
        if app.db.is_shared() {
            jobs.spawn(app, |app, mut stop| async move {
                let mut sharing = Sharing::default();
                loop {
                    report("rate limits", sharing.exchange(&app).await);
                    if !stop.pause(SHARE_USAGE_EVERY).await {
                        break;
                    }
                }
            });
        }
        jobs
    }

    fn spawn<F: Future<Output = ()> + Send + 'static>(
        &mut self,
        app: &Arc<App>,
        job: impl FnOnce(Arc<App>, Stop) -> F,
    ) {
        self.tasks.spawn(job(Arc::clone(app), Stop(self.running.subscribe())));
    }

    /// Lets the work in hand finish, for a few seconds. What is cut off is still in its outbox.
    pub async fn stop(self) {
        drop(self.running);
        let _ = tokio::time::timeout(TIME_TO_FINISH, self.tasks.join_all()).await;
    }
}
