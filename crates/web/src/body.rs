//! Reading a request's body, within limits of size, time and memory.

use std::time::Duration;

use auth_domain::{Code, Error, Result};
use bytes::{Bytes, BytesMut};
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tokio::sync::{Semaphore, SemaphorePermit};

pub const MAX_BODY_BYTES: usize = 1024 * 1024;
pub const BODY_PATIENCE: Duration = Duration::from_secs(10);

/// What a body has beyond this comes out of a budget, so a flood of them is bounded and holds up no sign-in.
const SMALL_BODY_BYTES: usize = 16 * 1024;
pub(crate) const BUDGET_BYTES: usize = 32 * MAX_BODY_BYTES;

const MAX_DISCARDED_BYTES: usize = 32 * MAX_BODY_BYTES;

pub(crate) fn may_be_large(body: &Incoming) -> bool {
    body.size_hint().upper().is_none_or(|size| size > SMALL_BODY_BYTES as u64)
}

fn too_large() -> Error {
    Code::PayloadTooLarge.saying("The body is larger than 1 MiB.")
}

pub(crate) async fn read(mut body: Incoming, budget: &Semaphore) -> Result<(Bytes, Option<SemaphorePermit<'_>>)> {
    if body.is_end_stream() {
        return Ok((Bytes::new(), None));
    }
    let outcome = match tokio::time::timeout(BODY_PATIENCE, collect(&mut body, budget)).await {
        Ok(outcome) => outcome,
        Err(_) => return Err(Code::InvalidRequest.saying("The body did not arrive within 10 seconds.")),
    };
    if outcome.is_err() {
        // Closing a socket with unread data resets it, and a client that is still sending would lose our answer.
        tokio::spawn(tokio::time::timeout(BODY_PATIENCE, discard(body)));
    }
    outcome
}

async fn collect<'a>(body: &mut Incoming, budget: &'a Semaphore) -> Result<(Bytes, Option<SemaphorePermit<'a>>)> {
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large());
    }
    let (mut collected, mut permit) = (BytesMut::new(), None);
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| Code::InvalidRequest.saying("The body is cut short or badly chunked."))?;
        let Ok(chunk) = frame.into_data() else { continue };
        let size = collected.len() + chunk.len();
        if size > MAX_BODY_BYTES {
            return Err(too_large());
        }
        if size > SMALL_BODY_BYTES {
            let waited = tokio::time::timeout(BODY_PATIENCE / 2, budget.acquire_many(chunk.len() as u32)).await;
            let mut taken =
                waited.ok().and_then(Result::ok).ok_or_else(|| Error::unavailable("too many large bodies at once"))?;
            permit.into_iter().for_each(|held| taken.merge(held));
            permit = Some(taken);
        }
        if collected.is_empty() && body.is_end_stream() {
            return Ok((chunk, permit));
        }
        collected.extend_from_slice(&chunk);
    }
    Ok((collected.freeze(), permit))
}

async fn discard(mut body: Incoming) {
    let mut discarded = 0;
    while discarded < MAX_DISCARDED_BYTES
        && let Some(Ok(frame)) = body.frame().await
    {
        discarded += frame.data_ref().map_or(0, Bytes::len);
    }
}
