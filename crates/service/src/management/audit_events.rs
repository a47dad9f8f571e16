use auth_domain::email::Email;
use auth_domain::entity::audit::{AuditEvent, EventType};
use auth_domain::id::{ClientId, EnvironmentId, EventId, RequestId, UserId};
use auth_domain::input::Empty;
use auth_domain::time::Timestamp;
use auth_domain::{Error, Result, input_object};
use auth_store::audit_events::{self, Filter};

use super::{Lookup, Target};
use crate::paging::{Listing, Paging};

input_object! {
    #[derive(Default)]
    pub struct EventFilter {
        environment_id: Option<EnvironmentId>,
        user_id: Option<UserId>,
        client_id: Option<ClientId>,
        request_id: Option<RequestId>,
        r#type: Option<EventType>,
        /// Mail to this address, and its removal from a user.
        email: Option<Email>,
        /// At this time or later.
        since: Option<Timestamp>,
        /// Before this time.
        until: Option<Timestamp>,
        ..paging: Paging,
    }
}

pub struct ListAuditEvents;

impl Lookup for ListAuditEvents {
    type Query = EventFilter;
    type Reply = Listing<AuditEvent>;

    async fn run(at: &Target<'_>, filter: EventFilter) -> Result<Self::Reply> {
        let EventFilter { environment_id, user_id, client_id, request_id, r#type: kind, email, since, until, paging } =
            filter;
        let environment_id = environment_id.or(at.caller.confined_to);
        if !at.caller.reaches(at.caller.workspace, environment_id) {
            return Ok(Listing::whole(Vec::new()));
        }
        let filter = Filter { request_id, user_id, email, client_id, kind, environment_id, since, until };
        let rows = audit_events::list(&mut at.read(), at.caller.workspace, &filter, paging.page::<EventId>()?).await?;
        Ok(paging.listing(rows, |event| event.id))
    }
}

pub struct GetAuditEvent;

impl Lookup for GetAuditEvent {
    type Query = Empty;
    type Reply = AuditEvent;

    async fn run(at: &Target<'_>, _: Empty) -> Result<AuditEvent> {
        let event = audit_events::find(&mut at.read(), at.caller.workspace, at.id("event")?).await?;
        event
            .filter(|event| at.caller.reaches(event.workspace_id, event.environment_id))
            .ok_or_else(|| Error::not_found("event"))
    }
}
