//! What a support ticket needs: why a request failed, and what happened to a person.

use auth_domain::Result;
use auth_domain::json::Json;
use auth_service::management::Target;
use auth_service::management::audit_events::ListAuditEvents;

use super::desk::{Desk, text};
use super::guides::Extras;
use super::resource::{query, read};
use super::screen::{Block, Cell, Table};

const HISTORY_ROWS: usize = 30;

/// The newest events that match any of the filters.
pub(super) async fn events(at: &Target<'_>, filters: &[Vec<(&str, &str)>]) -> Result<Vec<Json>> {
    let (mut events, limit) = (Vec::new(), HISTORY_ROWS.to_string());
    for filter in filters {
        let listing =
            read::<ListAuditEvents>(at, &query(filter.iter().copied().chain([("limit", limit.as_str())]))).await?;
        events.extend_from_slice(listing.get("data").map_or(&[][..], Json::items));
    }
    events.sort_by(|left, right| text(right, "id").cmp(text(left, "id")));
    events.dedup_by(|left, right| text(left, "id") == text(right, "id"));
    events.truncate(HISTORY_ROWS);
    Ok(events)
}

pub(super) fn history(desk: &Desk<'_>, title: &str, events: &[Json]) -> Block {
    let href = |event: &Json| Some(desk.in_workspace(&format!("/audit-events/{}", text(event, "id"))));
    let mut table = desk.table(&["type", "created_at", "ip"], events, href);
    table.columns.push(desk.label("details"));
    for (row, event) in table.rows.iter_mut().zip(events) {
        let details = if let Some(Json::Object(members)) = event.get("details") { members.as_slice() } else { &[] };
        let spelled = |value: &Json| {
            value.as_str().map_or_else(|| serde_json::to_string(value).unwrap_or_default(), str::to_owned)
        };
        row.push(Cell::List(details.iter().map(|(name, value)| format!("{name}: {}", spelled(value))).collect()));
    }
    Block::Table(Table { title: Some(desk.page.t(title)), ..table })
}

pub(super) fn user_history<'a>(desk: &'a Desk<'a>, at: &'a Target<'a>, user: &'a Json) -> Extras<'a> {
    Box::pin(async move {
        let by_address = vec![("email", text(user, "email")), ("environment_id", text(user, "environment_id"))];
        Ok(vec![history(
            desk,
            "console-history",
            &events(at, &[vec![("user_id", text(user, "id"))], by_address]).await?,
        )])
    })
}

pub(super) fn explain_failure<'a>(desk: &'a Desk<'a>, at: &'a Target<'a>, failure: &'a Json) -> Extras<'a> {
    Box::pin(async move {
        let code = text(failure, "code");
        let advice = desk.page.t_if_any(&format!("advice-{code}"));
        let events = events(at, &[vec![("request_id", text(failure, "id"))]]).await?;
        let blocks = [
            Some(Block::Callout(
                desk.page.t1("console-failed-with", "code", code),
                vec![text(failure, "reason").to_owned()],
                Vec::new(),
            )),
            advice.map(|advice| Block::Callout(desk.page.t("console-what-to-do"), vec![advice], Vec::new())),
            (!events.is_empty()).then(|| history(desk, "console-request-events", &events)),
        ];
        Ok(blocks.into_iter().flatten().collect())
    })
}
