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

    let given: Vec<_> = most_selective_first.into_iter().filter_map(|(column, value)| Some((column, value?))).collect();
    let params: Vec<&dyn ToValue> =
        [&from as _, &below as _, &page.limit as _].into_iter().chain(given.iter().map(|(_, value)| *value)).collect();

    // Each planner is left the one index that is meant; `IS TRUE` hides the other conditions from it.
    let (index, key_length) = match given[0].0 {
        "kind" if filter.environment_id.is_some() => ("environment_and_kind", 2),
        "kind" => ("kind", 2),
        column => (column.trim_end_matches("_id"), 1),
    };
    let condition = |(position, (column, _)): (usize, &(&str, _))| {
        format!(" AND ({column} = ${}){}", position + 4, if position < key_length { "" } else { " IS TRUE" })
    };
    let query = format!(
        "SELECT {} FROM audit_events /* INDEXED BY audit_events_by_{index} */ WHERE id >= $1 AND id < $2{} ORDER BY id DESC LIMIT $3",
        AuditEvent::COLUMNS.join(", "),
        given.iter().enumerate().map(condition).collect::<String>()
    );
    conn.all(&Sql::new(query), &params).await
}
