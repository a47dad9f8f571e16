use auth_domain::Result;
use auth_domain::email::Email;
use auth_domain::entity::audit::{AuditEvent, EventType};
use auth_domain::id::{ClientId, EnvironmentId, EventId, Id, RequestId, UserId, WorkspaceId};
use auth_domain::time::Timestamp;

use crate::db::{Record, Sql, ToValue};
use crate::{Conn, Page};

record!(
    AuditEvent,
    "audit_events",
    [
        id,
        kind,
        workspace_id,
        environment_id,
        actor_type,
        actor_id,
        target_id,
        user_id,
        client_id,
        email,
        request_id,
        ip,
        details,
        created_at,
    ]
);

#[derive(Debug, Default)]
pub struct Filter {
    pub request_id: Option<RequestId>,
    pub user_id: Option<UserId>,
    pub email: Option<Email>,
    pub client_id: Option<ClientId>,
    pub kind: Option<EventType>,
    pub environment_id: Option<EnvironmentId>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

pub async fn find(conn: &mut Conn, workspace: WorkspaceId, id: EventId) -> Result<Option<AuditEvent>> {
    conn.optional(select!(AuditEvent, "WHERE id = $1 AND workspace_id = $2"), &[&id, &workspace]).await
}

/// Newest first.
pub async fn list(conn: &mut Conn, workspace: WorkspaceId, filter: &Filter, page: Page) -> Result<Vec<AuditEvent>> {
    fn given<T: ToValue>(value: &Option<T>) -> Option<&dyn ToValue> {
        value.as_ref().map(|value| value as _)
    }
    let from = EventId::first_at(filter.since.unwrap_or_default());
    let below = filter.until.map_or(page.below(), |until| page.below().min(*EventId::first_at(until).as_bytes()));
    let most_selective_first = [
        ("request_id", given(&filter.request_id)),
        ("user_id", given(&filter.user_id)),
        ("email", given(&filter.email)),
        ("client_id", given(&filter.client_id)),
        ("kind", given(&filter.kind)),
        ("environment_id", given(&filter.environment_id)),
        ("workspace_id", Some(&workspace)),
    ];

    let mut params: Vec<&dyn ToValue> = vec![&from, &below, &page.limit];
    let mut conditions = String::new();
    let mut leading = None;
    let narrowest_owner = if filter.environment_id.is_some() { "environment_id" } else { "workspace_id" };
    for (column, value) in most_selective_first {
        let Some(value) = value else { continue };
        params.push(value);
        // `IS TRUE` hides a condition from the planner, which leaves it the one index that is meant.
        let leading = *leading.get_or_insert(column);
        let indexed = leading == column || (leading == "kind" && column == narrowest_owner);
        conditions += &format!(" AND ({column} = ${}){}", params.len(), if indexed { "" } else { " IS TRUE" });
    }
    let columns = AuditEvent::COLUMNS.join(", ");
    let query =
        format!("SELECT {columns} FROM audit_events WHERE id >= $1 AND id < $2{conditions} ORDER BY id DESC LIMIT $3");
    conn.all(&Sql::new(query), &params).await
}
