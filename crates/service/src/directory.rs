//! Environments, Clients and API keys, cached so that the hot paths read no settings from storage.
//!
//! A write forgets its own node's copy at once. Other nodes and processes learn of it from the
//! change log, and no node uses its cache unless it has read that log within the last second.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use auth_domain::Result;
use auth_domain::crypto::Digest;
use auth_domain::entity::api_key::ApiKey;
use auth_domain::entity::client::{Client, MAX_LIVE_SECRETS};
use auth_domain::entity::environment::Placement;
use auth_domain::entity::provider;
use auth_domain::id::{ApiKeyId, ClientId, EnvironmentId, Id};
use auth_store::{Db, Page, Tx, api_keys, changes, clients, environments, providers, signing_keys};
use parking_lot::Mutex;
use quick_cache::sync::Cache;

use crate::App;
use crate::tenant::Tenant;

const REREAD_AFTER: Duration = Duration::from_millis(400);
const STALE_AFTER: Duration = Duration::from_millis(900);
const CACHED_TENANTS: usize = 4096;
const CACHED_CLIENTS_OR_KEYS: usize = 16_384;

type ById<T> = Cache<[u8; 16], Arc<T>>;

pub struct RegisteredClient {
    pub client: Client,
    pub(crate) secret_hashes: Vec<Digest>,
    origins: Vec<(String, bool)>,
}

impl RegisteredClient {
    fn has_origin(&self, origin: &str, direct_auth: bool) -> bool {
        self.origins.iter().any(|(own, own_direct_auth)| own == origin && (*own_direct_auth || !direct_auth))
    }
}

impl std::ops::Deref for RegisteredClient {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

pub(crate) struct Directory {
    tenants: ById<Tenant>,
    clients: ById<RegisteredClient>,
    api_keys: ById<ApiKey>,
    domains: Cache<String, EnvironmentId>,
    root: OnceLock<EnvironmentId>,
    console: OnceLock<EnvironmentId>,
    /// Counts the times that something was forgotten, so that a load that overlapped one is not kept.
    forgotten: Mutex<u64>,
    log_read_at: Mutex<Instant>,
    last_change: tokio::sync::Mutex<changes::Position>,
}

impl Directory {
    pub async fn open(db: &Db) -> Result<Self> {
        Ok(Self {
            tenants: Cache::new(CACHED_TENANTS),
            clients: Cache::new(CACHED_CLIENTS_OR_KEYS),
            api_keys: Cache::new(CACHED_CLIENTS_OR_KEYS),
            domains: Cache::new(CACHED_TENANTS),
            root: OnceLock::new(),
            console: OnceLock::new(),
            forgotten: Mutex::new(0),
            log_read_at: Mutex::new(Instant::now()),
            last_change: changes::latest(&mut db.read()).await?.into(),
        })
    }

    /// Forgets one object, or with `None` all of them.
    fn forget(&self, id: Option<&[u8; 16]>) {
        let mut forgotten = self.forgotten.lock();
        *forgotten += 1;
        match id {
            Some(id) => drop((self.tenants.remove(id), self.clients.remove(id), self.api_keys.remove(id))),
            None => {
                self.tenants.clear();
                self.clients.clear();
                self.api_keys.clear();
            }
        }
    }

    async fn catch_up(&self, db: &Db) -> Result<()> {
        let age = || self.log_read_at.lock().elapsed();
        let mut last_change = match self.last_change.try_lock() {
            Ok(guard) => guard,
            Err(_) if age() < STALE_AFTER => return Ok(()),
            // Waiters give up together: if each took its turn at a hung database, the queue would never end.
            Err(_) => tokio::time::timeout(Duration::from_secs(3), self.last_change.lock())
                .await
                .map_err(|_| auth_domain::Error::unavailable("the change log could not be read in time"))?,
        };
        if age() >= REREAD_AFTER {
            let started = Instant::now();
            if let Some(changes) = changes::since(&mut db.read(), *last_change).await? {
                for (position, id) in changes {
                    self.forget(Some(&id));
                    *last_change = position;
                }
            } else {
                *last_change = changes::latest(&mut db.read()).await?;
                self.forget(None);
            }
            *self.log_read_at.lock() = started;
        }
        Ok(())
    }

    async fn get<T, F: Future<Output = Result<Option<T>>>>(
        &self,
        db: &Db,
        cache: &ById<T>,
        id: &[u8; 16],
        load: impl FnOnce() -> F,
    ) -> Result<Option<Arc<T>>> {
        if self.log_read_at.lock().elapsed() >= REREAD_AFTER {
            Box::pin(self.catch_up(db)).await?;
        }
        if let Some(cached) = cache.get(id) {
            return Ok(Some(cached));
        }
        let before = *self.forgotten.lock();
        let Some(loaded) = Box::pin(load()).await?.map(Arc::new) else { return Ok(None) };
        let forgotten = self.forgotten.lock();
        if *forgotten == before {
            cache.insert(*id, Arc::clone(&loaded));
        }
        Ok(Some(loaded))
    }
}

/// Where a request's address says that its Environment is.
#[derive(Debug, Clone)]
pub enum Locator {
    Root,
    Console,
    Path(EnvironmentId),
    Domain(String),
    Nowhere,
}

impl App {
    /// Commits a transaction that changed cached objects, and makes every node forget them.
    pub(crate) async fn commit_changes(&self, mut tx: Tx, changed: &[[u8; 16]]) -> Result<()> {
        for id in changed {
            changes::announce(&mut tx, id).await?;
        }
        // A commit that reports a failure may have happened all the same.
        let outcome = tx.commit().await;
        changed.iter().for_each(|id| self.directory.forget(Some(id)));
        outcome
    }

    /// Finds a deleted Environment too.
    pub(crate) async fn tenant(&self, id: EnvironmentId) -> Result<Option<Arc<Tenant>>> {
        self.rsa_queue.note_served(id, &self.clock);
        let load = || async {
            let mut conn = self.db.read();
            let Some(environment) = environments::find(&mut conn, id).await? else { return Ok(None) };
            let keys = signing_keys::unrevoked(&mut conn, id).await?;
            let providers = providers::list(&mut conn, id, Page::first(provider::MAX_PER_ENVIRONMENT)).await?;
            Ok(Some(Tenant::new(self, environment, keys, providers)))
        };
        self.directory.get(&self.db, &self.directory.tenants, id.as_bytes(), load).await
    }

    pub async fn locate(&self, locator: &Locator) -> Result<Option<Arc<Tenant>>> {
        if let Some(id) = self.known_id(locator)
            && let Some(tenant) = self.tenant(id).await?.filter(|tenant| stands_at(tenant, locator))
        {
            return Ok(Some(tenant));
        }
        let Some(id) = Box::pin(self.look_up_id(locator)).await? else { return Ok(None) };
        Ok(self.tenant(id).await?.filter(|tenant| stands_at(tenant, locator)))
    }

    /// The cached Environment, however old. While storage is down it is still right for public keys
    /// and discovery, which APIs need to go on verifying tokens.
    pub fn locate_in_cache(&self, locator: &Locator) -> Option<Arc<Tenant>> {
        self.directory.tenants.get(self.known_id(locator)?.as_bytes()).filter(|tenant| stands_at(tenant, locator))
    }

    fn known_id(&self, locator: &Locator) -> Option<EnvironmentId> {
        match locator {
            Locator::Root => self.directory.root.get().copied(),
            Locator::Console => self.directory.console.get().copied(),
            Locator::Path(id) => Some(*id),
            Locator::Domain(domain) => self.directory.domains.get(domain),
            Locator::Nowhere => None,
        }
    }

    async fn look_up_id(&self, locator: &Locator) -> Result<Option<EnvironmentId>> {
        let mut conn = self.db.read();
        let (known, placement) = match locator {
            Locator::Root => (&self.directory.root, Placement::Root),
            Locator::Console => (&self.directory.console, Placement::Console),
            Locator::Domain(domain) => {
                let id = environments::id_on_domain(&mut conn, domain).await?;
                return Ok(id.inspect(|&id| self.directory.domains.insert(domain.clone(), id)));
            }
            Locator::Path(_) | Locator::Nowhere => return Ok(None),
        };
        Ok(environments::id_at(&mut conn, placement).await?.map(|id| *known.get_or_init(|| id)))
    }

    /// Finds a disabled Client too.
    pub(crate) async fn client(
        &self,
        environment: EnvironmentId,
        id: ClientId,
    ) -> Result<Option<Arc<RegisteredClient>>> {
        let load = || async {
            let mut conn = self.db.read();
            let Some(client) = clients::find(&mut conn, environment, id).await? else { return Ok(None) };
            let secrets = clients::secrets(&mut conn, id, Page::first(MAX_LIVE_SECRETS)).await?;
            let secret_hashes = secrets.iter().map(|secret| secret.secret_hash).collect();
            Ok(Some(RegisteredClient { origins: client.origins(), secret_hashes, client }))
        };
        let client = self.directory.get(&self.db, &self.directory.clients, id.as_bytes(), load).await?;
        Ok(client.filter(|client| client.environment_id == environment))
    }

    /// Finds a deleted or expired key too.
    pub(crate) async fn api_key(&self, id: ApiKeyId) -> Result<Option<Arc<ApiKey>>> {
        let load = || async { api_keys::find(&mut self.db.read(), id).await };
        self.directory.get(&self.db, &self.directory.api_keys, id.as_bytes(), load).await
    }

    /// Whether pages on `origin` may read an answer: by the request's Client where one is known,
    /// and otherwise, as for a preflight, by any Client of the Environment.
    pub async fn allows_origin(
        &self,
        environment: EnvironmentId,
        client: Option<ClientId>,
        origin: &str,
        direct_auth: bool,
    ) -> Result<bool> {
        match client {
            Some(id) => {
                Ok(self.client(environment, id).await?.is_some_and(|client| client.has_origin(origin, direct_auth)))
            }
            None => clients::any_has_origin(&mut self.db.read(), environment, origin, direct_auth).await,
        }
    }
}

fn stands_at(tenant: &Tenant, locator: &Locator) -> bool {
    let environment = &tenant.environment;
    !tenant.is_deleted()
        && match locator {
            Locator::Path(_) => environment.placement == Placement::Own && environment.domain.is_none(),
            Locator::Domain(domain) => environment.domain.as_ref() == Some(domain),
            Locator::Root | Locator::Console | Locator::Nowhere => true,
        }
}
