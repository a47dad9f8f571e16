use auth_domain::entity::request_failure::{RETENTION, RequestFailure};
use auth_domain::input::Empty;
use auth_domain::{Code, Result};
use auth_store::request_failures;

use super::{Lookup, Target};

pub struct GetRequest;

impl Lookup for GetRequest {
    type Query = Empty;
    type Reply = RequestFailure;

    async fn run(at: &Target<'_>, _: Empty) -> Result<RequestFailure> {
        let failure = request_failures::find(&mut at.read(), at.id("request")?).await?;
        failure
            .filter(|failure| at.caller.reaches(failure.workspace_id, failure.environment_id))
            .filter(|failure| at.app.now().since(failure.created_at) < RETENTION)
            .ok_or_else(|| Code::NotFound.saying("No failed request with this id is on record. A failure appears within 2 seconds, and is kept 7 days."))
    }
}
