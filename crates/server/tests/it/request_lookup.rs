//! The look-up by request id: why a request failed, for its Workspace's eyes only.

use auth_domain::Code;
use auth_domain::id::{EnvironmentId, Id, WorkspaceId};
use auth_service::Call;
use auth_service::failure_log::Failed;

use crate::support::*;

const ADDRESS: &str = "someone@example.com";

/// A look-up that finds nothing is a failure too, but of no Environment.
const IN_ENVIRONMENTS: &str = "request_failures WHERE environment_id IS NOT NULL";

fn look_up(caller: &Environment, reply: &Reply) -> Request {
    caller.api("GET", &format!("/requests/{}", reply.request_id()))
}

/// A failed request whose record has been written.
async fn recorded_failure(environment: &Environment) -> Reply {
    let reply = environment.request("GET", "/auth/v1/me").await;
    environment.failure(&reply).await;
    reply
}

#[tokio::test]
async fn a_failure_on_any_surface_is_explained() {
    let world = World::limited("otp_start_email=3/600").await;
    let client = world.direct_client().await;
    let code = client.authorization_code(&Browser::new(), ADDRESS, &[]).await;
    let (challenge, _) = client.challenge(ADDRESS, json!({})).await;
    let browser = Browser::new();
    let (code_form, _) = browser.ask_for_code(&world, &browser.open(&client.authorize_url(&[])).await, ADDRESS).await;
    let other_verifier = VERIFIER.to_uppercase();
    let of_client = format!("/clients/{}", client.id);

    let cases = [
        (
            client.exchange(&code, &[("code_verifier", &other_verifier)]).await,
            ("/oauth2/token", 400, "invalid_grant", "code_verifier did not match"),
        ),
        (
            Request::get(client.authorize_url(&[("code_challenge", ""), ("code_challenge_method", "")])).await,
            ("/oauth2/authorize", 303, "invalid_request", "code_challenge"),
        ),
        (
            browser.submit(&code_form, "/login/code", &[("code", "0")]).await,
            ("/login/code", 400, "invalid_code", "the code is wrong"),
        ),
        (client.verify(&challenge, "0").await, ("/auth/v1/otp/verify", 400, "invalid_code", "the code is wrong")),
        (
            client.start("/otp/start", json!({ "email": ADDRESS })).await,
            ("/auth/v1/otp/start", 429, "rate_limited", "otp_start_email"),
        ),
        (
            world.manage("PATCH", &of_client).key("k").json(json!({ "require_pkce": false })).await,
            (
                "/management/v1/environments/{environment_id}/clients/{client_id}",
                400,
                "invalid_request",
                "require_pkce",
            ),
        ),
    ];
    for (reply, (route, status, error, reason)) in cases {
        reply.expect(status);
        let failure = world.failure(&reply).await;
        let expected = json!({
            "request_id": reply.request_id(),
            "route": route,
            "status": status,
            "code": error,
            "client_id": client.id,
            "environment_id": world.id,
        });
        assert!(expected.as_object().unwrap().iter().all(|(name, value)| failure[name] == *value), "{failure}");
        assert!(text(&failure["reason"]).contains(reason) && text(&failure["created_at"]).ends_with('Z'), "{failure}");
        assert!(!failure.to_string().contains(&code));
    }
}

#[tokio::test]
async fn the_id_on_the_error_page_and_failures_without_a_client_are_explained() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    let redirect = Request::get(client.authorize_url(&[("client_id", "nobody")])).await;
    assert_eq!(redirect.parameter("request_id"), Some(redirect.request_id()));
    world.expect_reason(&redirect, "client_id").await;
    world.expect_reason(&client.user_info(&json!({ "access_token": "nonsense" })).await, "not a JWT").await;
    world.expect_reason(&world.api("GET", "/nothing").await, "nothing at this path").await;
}

#[tokio::test]
async fn a_fault_is_on_record_without_the_operators_details() {
    let world = World::start().await;
    world.database.sabotage("INSERT", "users").await;
    let reply = world.manage("POST", "/users").json(json!({ "email": ADDRESS })).await;
    reply.expect_problem(500, "internal_error");
    let failure = world.failure(&reply).await;
    assert_eq!(failure["code"], "internal_error");
    assert!(!failure.to_string().contains("sabotage") && !reply.text.contains("sabotage"));
}

#[tokio::test]
async fn only_a_key_that_reaches_the_environment_sees_its_failures() {
    let world = World::start().await;
    let succeeded = world.api("GET", "/workspace").await;
    let failed = recorded_failure(&world).await;
    let elsewhere = world.another_environment().await.id;
    let confined_to = async |id: &str| world.with_key(json!({ "scopes": ["read"], "environment_id": id })).await;

    look_up(&confined_to(&world.id).await, &failed).await.expect(200);
    let unknown = look_up(&world, &succeeded).await.expect_problem(404, "not_found");
    for caller in [confined_to(&elsewhere).await, world.another_workspace().await] {
        assert_eq!(look_up(&caller, &failed).await.expect_problem(404, "not_found")["detail"], unknown["detail"]);
    }
}

#[tokio::test]
async fn a_failure_is_kept_seven_days() {
    let world = World::start().await;
    let failed = recorded_failure(&world).await;
    world.advance(days(7) - HOUR);
    world.do_housekeeping().await;
    look_up(&world, &failed).await.expect(200);

    world.advance(HOUR + MINUTE);
    look_up(&world, &failed).await.expect_problem(404, "not_found");
    world.do_housekeeping().await;
    assert_eq!(world.database.count(IN_ENVIRONMENTS).await, 0);
}

#[tokio::test]
async fn a_flood_stays_bounded_and_pushes_out_only_its_own_environments_failures() {
    let world = World::start().await;
    let neighbour = world.another_environment().await;
    let (own, theirs) = (recorded_failure(&world).await, recorded_failure(&neighbour).await);

    // The failures are handed over as the HTTP layer does it: this many requests would take too long.
    let workspace = WorkspaceId::parse(&text(&world.api("GET", "/workspace").await.expect(200)["id"]));
    let error = Code::Unauthorized.because("one of a flood");
    let failed = Failed { method: "GET", route: "/auth/v1/me", status: 401, code: "unauthorized", error: &error };
    for _ in 0..42 {
        for _ in 0..1000 {
            let call = Call::internal(&world.app);
            call.notes().workspace = workspace;
            call.notes().environment = EnvironmentId::parse(&world.id);
            world.app.note_failed_request(&call, &failed);
        }
        world.app.flush_failure_log().await.unwrap();
    }

    recorded_failure(&world).await;
    assert_eq!(world.database.count(IN_ENVIRONMENTS).await, 10_000 + 1);
    look_up(&world, &own).await.expect_problem(404, "not_found");
    look_up(&world, &theirs).await.expect(200);
}
