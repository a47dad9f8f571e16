//! Importing users a batch at a time. An import only adds: whoever is already there stays as they are.

use auth_domain::entity::audit::EventType;
use auth_domain::entity::user::User;
use auth_domain::error::FieldError;
use auth_domain::id::{EnvironmentId, Id, UserId};
use auth_domain::input::{self, Input, Nullable, Read};
use auth_domain::json::Json;
use auth_domain::time::Timestamp;
use auth_domain::{Error, Result, assign_given, input_object, text_enum};
use auth_store::{Conn, Tx, users};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::Target;
use super::reply::Done;
use super::users::NewUser;
use super::write::{Operation, Write};
use crate::audit::{Author, Event};
use crate::{App, people, webhooks};

pub const MAX_ROWS: usize = 1000;

input_object! {
    pub struct ImportedUser {
        created_at: Option<Timestamp>,
        updated_at: Option<Timestamp>,
        last_sign_in_at: Option<Nullable<Timestamp>>,
        ..user: NewUser,
    }
}

impl ImportedUser {
    /// The size of the parts that can be large.
    pub fn variable_bytes(&self) -> usize {
        let options = &self.user.options;
        options.metadata.as_ref().map_or(0, |metadata| metadata.as_str().len())
            + options.roles.iter().flatten().map(String::len).sum::<usize>()
    }

    pub(crate) fn into_user(self, app: &App, environment: EnvironmentId) -> User {
        let mut user = self.user.into_user(app, environment);
        assign_given!(self => user; created_at, updated_at, last_sign_in_at);
        user
    }
}

/// Rows that are each valid or not by themselves.
pub struct Rows;

impl Input for Rows {
    type Value = Vec<Result<ImportedUser>>;

    fn read(json: &Json) -> Read<Self::Value> {
        Ok(input::array(json, MAX_ROWS)?.iter().map(|row| Ok(ImportedUser::read(row)?)).collect())
    }

    fn schema() -> Value {
        json!({ "type": "array", "items": ImportedUser::schema(), "maxItems": MAX_ROWS })
    }
}

input_object! {
    pub struct UserImport {
        /// Give each user's id in the old system as `subject`, and apps keep their data.
        users: Rows,
    }
}

text_enum! {
    pub enum RowStatus {
        Created = "created",
        Existing = "existing",
        Failed = "failed",
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RowResult {
    pub status: RowStatus,
    pub user_id: Option<UserId>,
    /// Why the row failed, by pointers into the row.
    pub errors: Vec<FieldError>,
    /// The fields in which a user who was already there differs from the row.
    pub differences: Vec<&'static str>,
}

impl RowResult {
    pub(crate) fn new(status: RowStatus, user_id: Option<UserId>) -> Self {
        Self { status, user_id, errors: Vec::new(), differences: Vec::new() }
    }

    /// What someone who imports a file should be told of this row, if anything.
    pub fn problem(&self) -> Option<String> {
        let causes = self
            .errors
            .iter()
            .map(|error| format!("{} {}", error.pointer.trim_start_matches('/'), error.detail).trim().to_owned());
        match self.status {
            RowStatus::Failed => Some(causes.collect::<Vec<_>>().join("; ")),
            _ if self.differences.is_empty() => None,
            _ => Some(format!("the user is already there, and keeps their own {}", self.differences.join(", "))),
        }
    }

    pub fn failed(error: &Error) -> Self {
        let whole_row = || vec![FieldError { pointer: String::new(), detail: error.reason.to_string() }];
        Self {
            errors: if error.fields.is_empty() { whole_row() } else { error.fields.clone() },
            ..Self::new(RowStatus::Failed, None)
        }
    }
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct ImportCounts {
    pub created: u64,
    pub existing: u64,
    pub failed: u64,
}

impl ImportCounts {
    pub fn add(&mut self, result: &RowResult) {
        *match result.status {
            RowStatus::Created => &mut self.created,
            RowStatus::Existing => &mut self.existing,
            RowStatus::Failed => &mut self.failed,
        } += 1;
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ImportResult {
    #[serde(flatten)]
    pub counts: ImportCounts,
    /// One for each row, in order.
    pub results: Vec<RowResult>,
}

pub(crate) fn has_own_subject(user: &User) -> bool {
    UserId::parse(&user.subject) != Some(user.id)
}

pub(crate) fn address_taken() -> RowResult {
    RowResult::failed(&Error::invalid_field("/email", "belongs to a user with another subject"))
}

pub(crate) fn subject_taken() -> RowResult {
    RowResult::failed(&Error::invalid_field("/subject", "belongs to a user with another address"))
}

/// The result for a row whose address or subject is taken; `None` if both are free.
pub(crate) async fn collision(conn: &mut Conn, row: &User) -> Result<Option<RowResult>> {
    Ok(match users::find_by_email(conn, row.environment_id, &row.email).await? {
        Some(stored) if has_own_subject(row) && stored.subject != row.subject => Some(address_taken()),
        Some(stored) => Some(RowResult {
            differences: people::differences(&stored, row),
            ..RowResult::new(RowStatus::Existing, Some(stored.id))
        }),
        None => users::find_by_subject(conn, row.environment_id, &row.subject).await?.map(|_| subject_taken()),
    })
}

/// One audit event tells of the batch, and webhooks hear of each new user.
pub(crate) async fn import(
    tx: &mut Tx,
    author: &Author<'_>,
    environment: EnvironmentId,
    rows: Vec<Result<User>>,
) -> Result<ImportResult> {
    let mut valid = Vec::with_capacity(rows.len());
    let refusals: Vec<Option<Error>> = rows.into_iter().map(|row| row.map(|user| valid.push(user)).err()).collect();
    let inserted = users::insert_many(tx, &valid).await?;

    let mut outcome = ImportResult { counts: ImportCounts::default(), results: Vec::with_capacity(refusals.len()) };
    let mut remaining = valid.iter();
    for refusal in refusals {
        let result =
            match refusal.map_or_else(|| remaining.next().ok_or_else(|| Error::internal("a row is missing")), Err) {
                Ok(user) if inserted.contains(&user.id) => RowResult::new(RowStatus::Created, Some(user.id)),
                Ok(user) => {
                    collision(tx, user).await?.ok_or_else(|| Error::unavailable("a user changed during the import"))?
                }
                Err(error) => RowResult::failed(&error),
            };
        outcome.counts.add(&result);
        outcome.results.push(result);
    }
    if outcome.counts.created > 0 {
        valid.retain(|user| inserted.contains(&user.id));
        webhooks::announce_imported(author, tx, environment, &valid).await?;
        author
            .record(tx, Event::on(EventType::UsersImported, environment).detail("created", outcome.counts.created))
            .await?;
    }
    Ok(outcome)
}

pub struct ImportUsers;

impl Operation for ImportUsers {
    type Body = UserImport;
    type Reply = Done<ImportResult>;

    async fn run(at: &Target<'_>, write: &mut Write, body: UserImport) -> Result<Self::Reply> {
        let environment = at.environment()?;
        let rows = body.users.into_iter().map(|row| Ok(row?.into_user(at.app, environment))).collect();
        import(&mut write.tx, &at.author(), environment, rows).await.map(Done)
    }
}
