//! The record of a keyed write: what was asked, and what was answered.

use auth_domain::crypto::{leading, sha256};
use auth_domain::id::{Id, RequestId};
use auth_domain::{Code, Error, Result};
use auth_store::Tx;
use auth_store::idempotency::KeyHash;

use super::Target;
use super::write::WriteRequest;

const SEALED_RECORD: &str = "idempotency record";

/// A write's answer, ready to be sent or stored.
#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    /// What was made, for `Location`.
    pub created_id: Option<String>,
    /// Set when the answer is Problem Details.
    pub code: Option<Code>,
    /// The request that the handler ran for; another one's than the caller's makes this a replay.
    pub request_id: RequestId,
    pub body: Vec<u8>,
}

pub(super) struct Keyed {
    pub key_hash: KeyHash,
    /// Half a digest is enough: it tells apart only the requests that a Workspace sends under one key.
    fingerprint: [u8; 16],
}

impl Keyed {
    pub fn new(at: &Target<'_>, request: &WriteRequest<'_>, key: &[u8]) -> Self {
        let mut asked = Vec::with_capacity(512);
        for part in [request.method, request.path, request.query] {
            // None of the three can hold a space.
            asked.extend(part.as_bytes());
            asked.push(b' ');
        }
        request.body.write_canonical(&mut asked);
        let key_hash =
            at.app.keyring.tag("idempotency key", &[at.caller.workspace.as_bytes(), request.route.as_bytes(), key]);
        Self { key_hash, fingerprint: leading(&sha256(&asked)) }
    }

    pub async fn replay(&self, at: &Target<'_>, tx: &mut Tx) -> Result<Option<Answer>> {
        let Some(sealed) = at.app.records.find(tx, &self.key_hash, at.app.now()).await? else { return Ok(None) };
        let record = at.app.keyring.open(SEALED_RECORD, &self.key_hash, sealed)?;
        let Some(stored) = record.strip_prefix(&self.fingerprint) else {
            return Err(Code::IdempotencyKeyConflict
                .saying("This Idempotency-Key was used for a different request on this route."));
        };
        let mut lines = stored.splitn(2, |&byte| byte == b'\n');
        let (status, created_id, code, request_id) = serde_json::from_slice(lines.next().unwrap_or_default())?;
        let body = lines.next().ok_or_else(|| Error::internal("a record has no body"))?.to_vec();
        let answer = Answer { status, created_id, code, request_id, body };
        at.app.metrics.replays.inc();
        if let Some(code) = answer.code {
            at.call.note_failure(&code.because(format!("a replay of the answer to {}", answer.request_id)));
        }
        Ok(Some(answer))
    }

    /// The record is the fingerprint, a line of JSON, and the body.
    pub async fn store(&self, at: &Target<'_>, tx: &mut Tx, answer: &Answer) -> Result<()> {
        let Answer { status, created_id, code, request_id, body } = answer;
        let mut record = Vec::with_capacity(body.len() + 160);
        record.extend(self.fingerprint);
        serde_json::to_writer(&mut record, &(status, created_id, code, request_id))?;
        record.push(b'\n');
        record.extend(body);
        let sealed = at.app.keyring.seal(SEALED_RECORD, &self.key_hash, record)?;
        at.app.records.store(tx, at.app.new_id(), &self.key_hash, &sealed).await
    }
}
