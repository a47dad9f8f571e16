//! An RSA signature costs as much as ten other requests. So an Environment queues for its own, and
//! whatever else has arrived runs before each: its flood delays a neighbour by about one signature.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};
use std::time::Duration;

use auth_domain::crypto::leading;
use auth_domain::id::{EnvironmentId, Id};
use auth_domain::time::{Clock, Timestamp};
use tokio::sync::{Semaphore, SemaphorePermit};

/// A request that waits counts as in flight, and a node takes only so many of those. The rest sign at once.
const PLACES: usize = 512;

/// The queue spreads writes over more commits, so an Environment that has been alone this long skips it.
const ALONE_AFTER: Duration = Duration::from_secs(5);

pub(crate) struct RsaQueue {
    places: Semaphore,
    last_served: AtomicU64,
    last_switch: AtomicI64,
}

impl RsaQueue {
    pub fn new() -> Self {
        Self { places: Semaphore::new(PLACES), last_served: AtomicU64::new(0), last_switch: AtomicI64::new(0) }
    }

    pub fn note_served(&self, environment: EnvironmentId, clock: &Clock) {
        // An id is random in its second half.
        let mark = u64::from_be_bytes(leading(&environment.as_bytes()[8..]));
        if self.last_served.load(Relaxed) != mark && self.last_served.swap(mark, Relaxed) != 0 {
            self.last_switch.store(clock.now().0, Relaxed);
        }
    }

    /// Waits for one of an Environment's `turns`, which lasts while the result is held.
    pub async fn turn<'a>(&'a self, turns: &'a Semaphore, now: Timestamp) -> Option<[SemaphorePermit<'a>; 2]> {
        if now.since(Timestamp(self.last_switch.load(Relaxed))) >= ALONE_AFTER {
            return None;
        }
        let held = [self.places.try_acquire().ok()?, turns.acquire().await.ok()?];
        tokio::task::yield_now().await;
        Some(held)
    }
}
