//! The operator's import: batches of a file through the same use case as the Management API's route.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use auth_domain::entity::user::User;
use auth_domain::id::EnvironmentId;
use auth_domain::{Error, Result};

use crate::management::user_import::{self, ImportedUser, RowResult, RowStatus};
use crate::tenant::Tenant;
use crate::{App, Call, operator};

/// Large, since each commit rewrites every index page that it touched; small enough that a sign-in
/// waits for one only briefly.
pub const BATCH_ROWS: usize = 5000;

/// SQLite has one writer at a time, and no queue between processes: this is the server's turn.
const PAUSE_BETWEEN_BATCHES: Duration = Duration::from_millis(15);

pub struct Importer<'a> {
    app: &'a App,
    call: Call,
    tenant: Arc<Tenant>,
    rehearsal: Option<Rehearsal>,
}

pub(super) async fn live_tenant(app: &App, id: EnvironmentId) -> Result<Arc<Tenant>> {
    app.tenant(id)
        .await?
        .filter(|tenant| !tenant.is_deleted() && !tenant.is_console())
        .ok_or_else(|| Error::not_found("Environment"))
}

impl<'a> Importer<'a> {
    pub async fn new(app: &'a App, environment: EnvironmentId, dry_run: bool) -> Result<Self> {
        Ok(Self {
            app,
            call: Call::internal(app),
            tenant: live_tenant(app, environment).await?,
            rehearsal: dry_run.then(Rehearsal::default),
        })
    }

    pub async fn import(&mut self, rows: Vec<Result<ImportedUser>>) -> Result<Vec<RowResult>> {
        let (app, environment) = (self.app, live_tenant(self.app, self.tenant.id()).await?.id());
        let rows = rows.into_iter().map(|row| Ok(row?.into_user(app, environment)));
        if let Some(rehearsal) = &mut self.rehearsal {
            let mut results = Vec::new();
            for row in rows {
                results.push(match row {
                    Ok(user) => rehearsal.judge(app, &user).await?,
                    Err(error) => RowResult::failed(&error),
                });
            }
            return Ok(results);
        }
        let author = operator::author(app, &self.call, self.tenant.environment.workspace_id).within(Some(environment));
        let rows = rows.collect();
        let mut tx = app.db.begin().await?;
        tx.expect_bulk_writes()?;
        let imported = user_import::import(&mut tx, &author, environment, rows).await;
        let results = tx.finish(imported).await?.results;
        if !app.db.is_shared() {
            tokio::time::sleep(PAUSE_BETWEEN_BATCHES).await;
        }
        Ok(results)
    }
}

/// The users that a dry run would have made, as hashes, so that a million fit in memory.
#[derive(Default)]
struct Rehearsal {
    hasher: RandomState,
    subject_by_address: HashMap<u64, u64>,
    subjects: HashSet<u64>,
}

impl Rehearsal {
    async fn judge(&mut self, app: &App, user: &User) -> Result<RowResult> {
        let (address, subject) = (self.hasher.hash_one(&user.email), self.hasher.hash_one(&user.subject));
        if let Some(&earlier) = self.subject_by_address.get(&address) {
            let same_user = earlier == subject || !user_import::has_own_subject(user);
            return Ok(if same_user {
                RowResult::new(RowStatus::Existing, None)
            } else {
                user_import::address_taken()
            });
        }
        Ok(match user_import::collision(&mut app.db.read(), user).await? {
            Some(result) => result,
            None if !self.subjects.insert(subject) => user_import::subject_taken(),
            None => {
                self.subject_by_address.insert(address, subject);
                RowResult::new(RowStatus::Created, None)
            }
        })
    }
}
