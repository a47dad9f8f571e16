//! What every use case shares: settings, storage, keys, caches and counters.

use std::sync::Arc;
use std::time::Duration;

use auth_domain::client_address::Networks;
use auth_domain::crypto::keyring::{DataKeys, Keyring, MasterKey};
use auth_domain::id::Id;
use auth_domain::issuer::{AllowedDomains, PublicUrl};
use auth_domain::rate_limit::Overrides;
use auth_domain::time::{Clock, Timestamp};
use auth_domain::{Error, Result};
use auth_store::idempotency::Records;
use auth_store::{Db, meta, migrations};
use tokio::sync::Notify;

use crate::directory::Directory;
use crate::failure_log::FailureLog;
use crate::health::Health;
use crate::limits::Limits;
use crate::management::write::Preparations;
use crate::metrics::Metrics;
use crate::oidc::access::VerifiedTokens;
use crate::rsa_queue::RsaQueue;
use crate::statistics::Tallies;

pub(crate) const DATA_KEYS_LOCK: &[u8; 16] = b"wrapped data key";

#[derive(Debug, Clone)]
pub struct Config {
    pub public_url: PublicUrl,
    pub allowed_domains: AllowedDomains,
    pub rate_limits: Overrides,
    pub audit_retention: Duration,
    /// How long a key signs before the next takes over; `None` leaves rotation to the API.
    pub key_rotation: Option<Duration>,
    /// The private networks that webhooks and upstream providers may be on.
    pub outbound_allow: Networks,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("it is not the key that this database was set up with")]
    WrongMasterKey,
    #[error(transparent)]
    Storage(#[from] Error),
}

pub struct App {
    pub config: Config,
    pub clock: Arc<Clock>,
    pub metrics: Metrics,
    pub(crate) db: Db,
    pub(crate) keyring: Keyring,
    pub(crate) directory: Directory,
    pub(crate) limits: Limits,
    pub(crate) failure_log: FailureLog,
    pub(crate) tallies: Tallies,
    pub(crate) health: Health,
    pub(crate) preparations: Preparations,
    pub(crate) records: Records,
    pub(crate) verified_tokens: VerifiedTokens,
    pub(crate) mail_queued: Notify,
    pub(crate) rsa_queue: RsaQueue,
}

impl App {
    /// Migrates the database and unwraps its data keys, making them on the first start.
    pub async fn open(
        db: Db,
        master_key: &MasterKey,
        config: Config,
        clock: Arc<Clock>,
    ) -> Result<Arc<Self>, OpenError> {
        migrations::run(&db).await?;
        let wrapped = wrapped_data_keys(&db, master_key, &clock).await?;
        let data_keys = master_key.unwrap(wrapped).ok_or(OpenError::WrongMasterKey)?;
        Ok(Arc::new(Self {
            config,
            clock,
            metrics: Metrics::default(),
            keyring: Keyring::new(&data_keys),
            directory: Directory::open(&db).await?,
            limits: Limits::new(db.is_shared()),
            failure_log: FailureLog::default(),
            tallies: Tallies::default(),
            health: Health::default(),
            preparations: Preparations::default(),
            records: Records::of(&db),
            verified_tokens: VerifiedTokens::default(),
            mail_queued: Notify::new(),
            rsa_queue: RsaQueue::new(),
            db,
        }))
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn new_id<I: Id>(&self) -> I {
        self.clock.new_id()
    }
}

/// The first start also makes the pool of console members.
async fn wrapped_data_keys(db: &Db, master_key: &MasterKey, clock: &Clock) -> Result<Vec<u8>> {
    let mut tx = db.begin().await?;
    tx.lock(DATA_KEYS_LOCK);
    let wrapped = match meta::get(&mut tx, meta::DATA_KEYS).await? {
        Some(wrapped) => wrapped,
        None => {
            let wrapped = master_key.wrap(&DataKeys::generate())?;
            meta::set(&mut tx, meta::DATA_KEYS, &wrapped).await?;
            tx.insert(&crate::console::member_pool(clock)).await?;
            wrapped
        }
    };
    tx.finish(Ok(wrapped)).await
}
