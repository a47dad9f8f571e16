//! Signing keys. For each algorithm one key is active and one is next: the next is published long
//! before it signs, so a cached key set verifies the first token after a rotation.

use auth_domain::crypto::jose::{self, Algorithm, Signer};
use auth_domain::entity::audit::EventType;
use auth_domain::entity::signing_key::{KeyStatus, SigningKey};
use auth_domain::id::{EnvironmentId, Id, SigningKeyId};
use auth_domain::input::Empty;
use auth_domain::{Code, Error, Result, TextEnum};
use auth_store::{Conn, Tx, environments, signing_keys};
use tokio::sync::Semaphore;

use super::reply::Done;
use super::write::{Operation, Write};
use super::{Lookup, Target};
use crate::audit::{Actor, Author, Event};
use crate::paging::{Listing, Paging};
use crate::tenant::PRIVATE_KEY;
use crate::{App, Call};

const MAX_WAITING_FOR_KEYS: usize = 256;

/// Every node holds an Environment's unrevoked keys in memory.
const MAX_UNREVOKED_KEYS: usize = 1500;

pub(crate) struct FreshKey {
    algorithm: Algorithm,
    pkcs8: Vec<u8>,
    signer: Signer,
}

/// Makes `count` keys of each algorithm. Callers take turns, so that they use one core at most.
pub(crate) async fn generate(count: usize) -> Result<Vec<FreshKey>> {
    static QUEUE: Semaphore = Semaphore::const_new(MAX_WAITING_FOR_KEYS);
    static TURN: Semaphore = Semaphore::const_new(1);
    if count == 0 {
        return Ok(Vec::new());
    }
    let _place =
        QUEUE.try_acquire().map_err(|_| Error::unavailable("too many requests are waiting for new signing keys"))?;
    let _turn = TURN.acquire().await;
    let make = |algorithm| {
        let pkcs8 = jose::generate_private_key(algorithm)?;
        Ok(FreshKey { algorithm, signer: Signer::new(algorithm, &pkcs8)?, pkcs8 })
    };
    tokio::task::spawn_blocking(move || Algorithm::ALL.repeat(count).into_iter().map(make).collect())
        .await
        .map_err(Error::internal)?
}

/// Gives each algorithm an active and a next key, promoting the next where the active one is gone.
pub(super) async fn fill_vacancies(
    app: &App,
    tx: &mut Tx,
    environment: EnvironmentId,
    fresh: &mut Vec<FreshKey>,
) -> Result<()> {
    let now = app.now();
    let keys = signing_keys::unrevoked(tx, environment).await?;
    for &alg in Algorithm::ALL {
        let holder = |status| keys.iter().find(|key| key.alg == alg && key.status == status);
        let vacancies: &[KeyStatus] = match (holder(KeyStatus::Active), holder(KeyStatus::Next)) {
            (Some(_), Some(_)) => &[],
            (Some(_), None) => &[KeyStatus::Next],
            (None, Some(next)) => {
                signing_keys::set_status(tx, next.id, KeyStatus::Active, now).await?;
                &[KeyStatus::Next]
            }
            (None, None) => &[KeyStatus::Active, KeyStatus::Next],
        };
        for &status in vacancies {
            let position = fresh.iter().position(|key| key.algorithm == alg);
            let key = fresh.swap_remove(position.ok_or_else(|| Error::internal("too few signing keys were prepared"))?);
            let id: SigningKeyId = app.new_id();
            let public_jwk = key.signer.public_jwk(id)?;
            let sealed_private_key = app.keyring.seal(PRIVATE_KEY, id.as_bytes(), key.pkcs8)?;
            tx.insert(&SigningKey {
                id,
                environment_id: environment,
                alg,
                status,
                public_jwk,
                created_at: now,
                updated_at: now,
                sealed_private_key,
            })
            .await?;
        }
    }
    Ok(())
}

async fn active_keys(conn: &mut Conn, environment: EnvironmentId) -> Result<Vec<SigningKey>> {
    Ok(signing_keys::unrevoked(conn, environment)
        .await?
        .into_iter()
        .filter(|key| key.status == KeyStatus::Active)
        .collect())
}

/// The caller holds the Environment's lock.
async fn rotate(tx: &mut Tx, author: &Author<'_>, environment: EnvironmentId, fresh: &mut Vec<FreshKey>) -> Result<()> {
    for key in active_keys(tx, environment).await? {
        signing_keys::set_status(tx, key.id, KeyStatus::Retired, author.app.now()).await?;
    }
    fill_vacancies(author.app, tx, environment, fresh).await?;
    author.record(tx, Event::on(EventType::SigningKeysRotated, environment)).await
}

pub(crate) async fn rotate_one_that_is_due(app: &App) -> Result<()> {
    let Some(threshold) = app.config.key_rotation.map(|period| app.now() - period) else { return Ok(()) };
    let Some(id) = signing_keys::due_for_rotation(&mut app.db.read(), threshold).await? else { return Ok(()) };
    let mut fresh = generate(1).await?;
    let mut tx = app.db.begin().await?;
    // Another node may have got there first.
    if let Some(environment) = environments::lock(&mut tx, id).await?
        && active_keys(&mut tx, id).await?.iter().any(|key| key.updated_at < threshold)
    {
        let call = Call::internal(app);
        let author = Author {
            app,
            call: &call,
            workspace: environment.workspace_id,
            environment: Some(id),
            actor: Actor::System,
        };
        rotate(&mut tx, &author, id, &mut fresh).await?;
    }
    app.commit_changes(tx, &[*id.as_bytes()]).await
}

async fn find(at: &Target<'_>, conn: &mut Conn) -> Result<SigningKey> {
    signing_keys::find(conn, at.environment()?, at.id("key")?).await?.ok_or_else(|| Error::not_found("key"))
}

pub struct ListSigningKeys;

impl Lookup for ListSigningKeys {
    type Query = Paging;
    type Reply = Listing<SigningKey>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        let rows = signing_keys::list(&mut at.read(), at.environment()?, paging.page::<SigningKeyId>()?).await?;
        Ok(paging.listing(rows, |key| key.id))
    }
}

pub struct GetSigningKey;

impl Lookup for GetSigningKey {
    type Query = Empty;
    type Reply = SigningKey;

    async fn run(at: &Target<'_>, _: Empty) -> Result<SigningKey> {
        find(at, &mut at.read()).await
    }
}

pub struct RotateSigningKeys;

impl Operation for RotateSigningKeys {
    type Body = Empty;
    type Reply = Done<Listing<SigningKey>>;

    const FRESH_KEYS: usize = 1;

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Self::Reply> {
        let environment = super::environments::lock(at, write).await?.id;
        if signing_keys::unrevoked(&mut write.tx, environment).await?.len() >= MAX_UNREVOKED_KEYS {
            return Err(Code::InvalidRequest
                .saying(format!("The Environment has {MAX_UNREVOKED_KEYS} keys. Revoke retired ones first.")));
        }
        rotate(&mut write.tx, &at.author(), environment, &mut write.fresh_keys).await?;
        Ok(Done(Listing::whole(active_keys(&mut write.tx, environment).await?)))
    }
}

pub struct RevokeSigningKey;

impl Operation for RevokeSigningKey {
    type Body = Empty;
    type Reply = Done<SigningKey>;

    const FRESH_KEYS: usize = 1;

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Self::Reply> {
        let environment = super::environments::lock(at, write).await?.id;
        let key = find(at, &mut write.tx).await?;
        if key.status != KeyStatus::Revoked {
            signing_keys::set_status(&mut write.tx, key.id, KeyStatus::Revoked, at.app.now()).await?;
            fill_vacancies(at.app, &mut write.tx, environment, &mut write.fresh_keys).await?;
            at.author().record(&mut write.tx, Event::on(EventType::SigningKeyRevoked, key.id)).await?;
        }
        find(at, &mut write.tx).await.map(Done)
    }
}
