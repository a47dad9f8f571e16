//! The record of a keyed write: what was asked, and what was answered.

use auth_domain::crypto::{Digest, sha256};
use auth_domain::id::{Id, RequestId};
use auth_domain::time::days;
use auth_domain::{Code, Error, Result};
use auth_store::{Conn, Tx, idempotency};
use serde::{Deserialize, Serialize};

use super::Target;
use super::write::WriteRequest;

const KEPT_FOR: std::time::Duration = days(1);
const SEALED_RECORD: &str = "idempotency record";

/// A write's answer, ready to be sent or stored.
#[derive(Debug, Serialize, Deserialize)]
pub struct Answer {
    pub status: u16,
    pub location: Option<String>,
    /// Set when the answer is Problem Details.
    pub code: Option<Code>,
    /// The request that the handler ran for; another one's than the caller's makes this a replay.
    pub request_id: RequestId,
    #[serde(skip)]
    pub body: Vec<u8>,
}

pub(super) struct Keyed {
    pub id: [u8; 16],
    fingerprint: Digest,
}

impl Keyed {
    pub fn new(at: &Target<'_>, request: &WriteRequest<'_>, key: &[u8]) -> Self {
        // None of the three can hold a space.
        let mut asked = format!("{} {} {} ", request.method, request.path, request.query).into_bytes();
        request.body.write_canonical(&mut asked);
        let id =
            at.app.keyring.tag("idempotency key", &[at.caller.workspace.as_bytes(), request.route.as_bytes(), key]);
        Self { id, fingerprint: sha256(&asked) }
    }

    pub async fn replay(&self, at: &Target<'_>, conn: &mut Conn) -> Result<Option<Answer>> {
        let Some(sealed) = idempotency::find(conn, &self.id, at.app.now()).await? else { return Ok(None) };
        let record = at.app.keyring.open(SEALED_RECORD, &self.id, sealed)?;
        let Some(stored) = record.strip_prefix(&self.fingerprint) else {
            return Err(Code::IdempotencyKeyConflict
                .saying("This Idempotency-Key was used for a different request on this route."));
        };
        let mut lines = stored.splitn(2, |&byte| byte == b'\n');
        let head: Answer = serde_json::from_slice(lines.next().unwrap_or_default())?;
        let answer =
            Answer { body: lines.next().ok_or_else(|| Error::internal("a record has no body"))?.to_vec(), ..head };
        at.app.metrics.replays.inc();
        if let Some(code) = answer.code {
            at.call.note_failure(&code.because(format!("a replay of the answer to {}", answer.request_id)));
        }
        Ok(Some(answer))
    }

    /// The record is the fingerprint, a line of JSON, and the body.
    pub async fn store(&self, at: &Target<'_>, tx: &mut Tx, answer: &Answer) -> Result<()> {
        let mut record = Vec::with_capacity(answer.body.len() + 320);
        record.extend(self.fingerprint);
        serde_json::to_writer(&mut record, answer)?;
        record.push(b'\n');
        record.extend(&answer.body);
        idempotency::store(
            tx,
            &self.id,
            &at.app.keyring.seal(SEALED_RECORD, &self.id, record)?,
            at.app.now() + KEPT_FOR,
        )
        .await
    }
}
