//! The one path of every write: check the caller, then one transaction that holds the change, its
//! audit event and the idempotency record. An [`Operation`] is idempotent without doing anything.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use auth_domain::id::Id;
use auth_domain::input::Input;
use auth_domain::json::Json;
use auth_domain::problem::Problem;
use auth_domain::{Code, Error, Result};
use auth_store::Tx;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use super::idempotency::{Answer, Keyed};
use super::reply::Reply;
use super::signing_keys::{self, FreshKey};
use super::{Caller, Target};
use crate::{App, Call};

pub trait Operation: 'static {
    type Body: Input<Value = Self::Body> + Send;
    type Reply: Reply;

    /// How many signing keys of each algorithm to make beforehand: that is too slow for a transaction.
    const FRESH_KEYS: usize = 0;

    /// Any further check of the caller. It comes before the record is looked up, so a key that could
    /// not make the write can neither read its answer nor spoil its record.
    fn permit(_at: &Target<'_>, _body: &Json) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }

    /// Reads go through `write.tx` too. A refusal undoes whatever was written.
    fn run(at: &Target<'_>, write: &mut Write, body: Self::Body) -> impl Future<Output = Result<Self::Reply>> + Send;
}

pub struct WriteRequest<'a> {
    pub method: &'a str,
    /// The path template.
    pub route: &'a str,
    pub path: &'a str,
    pub query: &'a str,
    pub parameters: &'a [(&'a str, &'a str)],
    pub key: Option<&'a [u8]>,
    pub body: &'a Json,
}

pub struct Write {
    pub(crate) tx: Tx,
    pub(crate) fresh_keys: Vec<FreshKey>,
    changed: Vec<[u8; 16]>,
}

impl Write {
    /// Names a cached object that this write changes.
    pub(crate) fn invalidate(&mut self, id: impl Id) {
        self.changed.push(*id.as_bytes());
    }
}

/// Lets duplicates of a write with slow preparation wait for the first, and not each prepare in vain.
#[derive(Default)]
pub(crate) struct Preparations(Mutex<HashMap<[u8; 16], Weak<tokio::sync::Mutex<()>>>>);

impl Preparations {
    async fn turn(&self, id: [u8; 16]) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.0.lock();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let lock = locks.get(&id).and_then(Weak::upgrade).unwrap_or_default();
            locks.insert(id, Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }
}

pub fn check_may_write(caller: &Caller) -> Result<()> {
    if caller.may_write { Ok(()) } else { Err(Code::Forbidden.saying("This needs the scope write.")) }
}

pub async fn execute<O: Operation>(
    app: &App,
    call: &Call,
    caller: &Caller,
    request: &WriteRequest<'_>,
) -> Result<Answer> {
    check_may_write(caller)?;
    let at = Target::within_reach(app, call, caller, request.parameters).await?;
    O::permit(&at, request.body).await?;

    let keyed = request.key.map(|key| Keyed::new(&at, request, key));
    let body = O::Body::read(request.body).map_err(Error::from);
    let (mut write, _turn) = match begin(&at, keyed.as_ref(), if body.is_ok() { O::FRESH_KEYS } else { 0 }).await? {
        Begun::Replay(answer) => return Ok(answer),
        Begun::Write(write, turn) => (write, turn),
    };
    let outcome = async {
        let reply = O::run(&at, &mut write, body?).await?;
        let created_id = reply.created_id().map(str::to_owned);
        Ok(Answer { status: O::Reply::STATUS, created_id, code: None, request_id: call.id, body: reply.body()? })
    }
    .await;
    conclude(&at, write, keyed.as_ref(), outcome).await
}

enum Begun {
    Replay(Answer),
    Write(Write, Option<OwnedMutexGuard<()>>),
}

async fn begin(at: &Target<'_>, keyed: Option<&Keyed>, fresh_keys: usize) -> Result<Begun> {
    let mut turn = None;
    if let Some(keyed) = keyed.filter(|_| fresh_keys > 0 || at.check_not_deleted().is_err()) {
        turn = Some(at.app.preparations.turn(keyed.key_hash).await);
        let mut tx = at.app.db.begin().await?;
        let replayed = keyed.replay(at, &mut tx).await;
        if let Some(answer) = tx.finish(replayed).await? {
            return Ok(Begun::Replay(answer));
        }
    }
    at.check_not_deleted()?;
    let fresh_keys = signing_keys::generate(fresh_keys).await?;

    let mut tx = at.app.db.begin().await?;
    if let Some(keyed) = keyed {
        // A duplicate waits here for the first to commit or die, on whichever node it runs.
        tx.lock(&keyed.key_hash);
        tx.savepoint()?;
        if let Some(replayed) = keyed.replay(at, &mut tx).await.transpose() {
            return tx.finish(replayed).await.map(Begun::Replay);
        }
    }
    Ok(Begun::Write(Write { tx, fresh_keys, changed: Vec::new() }, turn))
}

async fn conclude(at: &Target<'_>, write: Write, keyed: Option<&Keyed>, outcome: Result<Answer>) -> Result<Answer> {
    let Write { mut tx, mut changed, .. } = write;
    let answer = match outcome {
        Ok(answer) => answer,
        Err(refusal) if keyed.is_some() && !refusal.is_fault() => {
            tx.rollback_to_savepoint()?;
            changed.clear();
            at.call.note_failure(&refusal);
            let problem = Problem::new(&refusal, at.call.id, &at.app.config.public_url);
            let body = serde_json::to_vec(&problem)?;
            Answer { status: problem.status, created_id: None, code: Some(problem.code), request_id: at.call.id, body }
        }
        Err(error) => return tx.finish(Err(error)).await,
    };
    if let Some(keyed) = keyed {
        tx.expect_commit()?;
        keyed.store(at, &mut tx, &answer).await?;
    }
    at.app.commit_changes(tx, &changed).await?;
    Ok(answer)
}
