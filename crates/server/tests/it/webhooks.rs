//! Webhooks, sent to receivers on loopback.

use auth_domain::time::Timestamp;
use aws_lc_rs::hmac;
use data_encoding::BASE64;

use crate::support::*;

const ADDRESS: &str = "someone@example.com";
const EVENTS: [&str; 8] = [
    "grant.revoked",
    "passkey.created",
    "passkey.deleted",
    "session.revoked",
    "user.created",
    "user.deleted",
    "user.signed_in",
    "user.updated",
];

/// A webhook with a receiver of its own.
struct Hook {
    environment: Environment,
    path: String,
    secret: String,
    receiver: HttpServer,
}

impl Hook {
    async fn new(environment: &Environment, events: &[&str]) -> Self {
        let receiver = HttpServer::start().await;
        let body = json!({ "url": format!("{}/hook", receiver.url), "events": events });
        let made = environment.manage("POST", "/webhooks").json(body).await.expect(201);
        let (path, secret) = (format!("/webhooks/{}", text(&made["id"])), text(&made["secret"]));
        Self { environment: environment.clone(), path, secret, receiver }
    }

    fn request(&self, method: &str, path: &str) -> Request {
        self.environment.manage(method, &format!("{}{path}", self.path))
    }

    async fn log(&self) -> Vec<Value> {
        self.request("GET", "/deliveries").await.expect(200)["data"].as_array().unwrap().clone()
    }

    /// Waits until the newest delivery has had at least this many attempts.
    async fn attempted(&self, attempts: u64) -> Value {
        eventually("an attempt in the log", async || {
            tokio::time::sleep(SECOND / 10).await;
            self.log().await.into_iter().next().filter(|newest| newest["attempts"].as_u64().unwrap() >= attempts)
        })
        .await
    }

    fn redeliver(&self, delivery: &Value) -> Request {
        self.request("POST", &format!("/deliveries/{}/redeliver", text(&delivery["id"]))).json(json!({}))
    }

    #[track_caller]
    fn expect_signed(&self, request: &Received) {
        let key = BASE64.decode(self.secret.strip_prefix("whsec_").unwrap().as_bytes()).unwrap();
        let signed = [request.header("webhook-id"), request.header("webhook-timestamp"), request.body.as_str()];
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), signed.join(".").as_bytes());
        assert_eq!(request.header("webhook-signature"), format!("v1,{}", BASE64.encode(tag.as_ref())));
    }
}

async fn add_user(environment: &Environment) {
    environment.create_user(json!({ "email": format!("{:x}@example.com", rand::random::<u64>()) })).await;
}

#[tokio::test]
async fn each_event_arrives_signed_and_only_where_it_was_asked_for() {
    let world = World::start().await;
    let (all, one) = (Hook::new(&world, &EVENTS).await, Hook::new(&world, &["user.updated"]).await);
    let elsewhere = Hook::new(&world.another_environment().await, &EVENTS).await;
    Authenticator::enrol(&world.direct_client().await, ADDRESS).await;
    let id = text(&world.user(ADDRESS).await["id"]);
    let user = format!("/environments/{}/users/{id}", world.id);
    let updated = world.api("PATCH", &user).json(json!({ "name": "Renamed" })).await;
    for collection in ["passkeys", "grants", "sessions"].map(|name| format!("{user}/{name}")) {
        let first = text(&world.list_all(&collection).await[0]["id"]);
        world.api("DELETE", &format!("{collection}/{first}")).await.expect(204);
    }
    world.api("DELETE", &user).await.expect(204);

    let mut kinds = Vec::new();
    for request in all.receiver.wait_for(EVENTS.len()).await {
        all.expect_signed(&request);
        assert_eq!((request.path.as_str(), request.header("content-type")), ("/hook", "application/json"));
        assert_eq!(request.json()["data"]["id"], id);
        kinds.push(text(&request.json()["type"]));
    }
    kinds.sort();
    assert_eq!(kinds, EVENTS);

    let payload = one.receiver.wait_for(1).await[0].json();
    assert_eq!((&payload["data"], text(&payload["request_id"])), (&updated.json, updated.request_id()));
    assert_eq!(payload["details"]["changed"], json!(["name"]));
    assert_eq!([all.log().await.len(), one.log().await.len(), elsewhere.log().await.len()], [EVENTS.len(), 1, 0]);
}

#[tokio::test]
async fn disabling_a_user_tells_of_each_session_that_ends() {
    let world = World::start().await;
    let (hook, client) = (Hook::new(&world, &["session.revoked"]).await, world.client(json!({})).await);
    let id_token = claims(&client.sign_in(ADDRESS).await["id_token"]);
    let user = format!("/users/{}", text(&id_token["sub"]));
    world.manage("PATCH", &user).json(json!({ "disabled": true })).await.expect(200);
    let payload = hook.receiver.wait_for(1).await[0].json();
    assert_eq!((&payload["target_id"], &payload["details"]["cause"]), (&id_token["sid"], &json!("user_disabled")));
}

#[tokio::test]
async fn a_delivery_is_retried_under_one_id_until_it_fails_and_can_then_be_sent_again() {
    let world = World::start().await;
    let hook = Hook::new(&world, &["user.created"]).await;
    hook.receiver.answer(Answer::Status(503));
    add_user(&world).await;

    let early = hook.attempted(1).await;
    let time = |name: &str| Timestamp::parse(&text(&early[name])).unwrap();
    assert_eq!((&early["status"], &early["last_status"]), (&json!("pending"), &json!(503)));
    let pause = time("next_attempt_at").since(time("last_attempt_at"));
    // On a slow machine the log may already have moved on from the first pause.
    assert!(pause >= SECOND && (pause <= SECOND * 10 || hook.receiver.received().len() > 1), "{early}");
    for attempts in 1..=12 {
        hook.attempted(attempts).await;
        world.advance(days(1) + SECOND);
    }
    let failed = hook.attempted(13).await;
    assert_eq!((&failed["status"], &failed["next_attempt_at"]), (&json!("failed"), &Value::Null));

    hook.receiver.answer(Answer::Status(200));
    hook.redeliver(&failed).await.expect(200);
    let delivered = hook.attempted(14).await;
    assert_eq!((&delivered["status"], &delivered["last_error"]), (&json!("delivered"), &Value::Null));
    let requests = hook.receiver.received();
    assert_eq!(requests.len(), 14);
    for request in &requests {
        hook.expect_signed(request);
        assert_eq!(delivered["id"], request.header("webhook-id"));
        assert_eq!(delivered["payload"], request.json());
    }
    assert_ne!(requests[0].header("webhook-timestamp"), requests[13].header("webhook-timestamp"));

    world.advance(days(30));
    world.do_housekeeping().await;
    assert!(hook.log().await.is_empty());
}

#[tokio::test]
async fn a_receiver_that_answers_410_hears_no_more_until_it_is_enabled() {
    let world = World::start().await;
    let hook = Hook::new(&world, &["user.created"]).await;
    hook.receiver.answer(Answer::Status(410));
    add_user(&world).await;
    let gone = hook.attempted(1).await;
    assert_eq!(gone["status"], "failed");
    assert_eq!(hook.request("GET", "").await.expect(200)["disabled"], true);
    add_user(&world).await;
    assert_eq!(hook.log().await.len(), 1);
    hook.redeliver(&gone).await.expect_problem(400, "invalid_request");

    hook.receiver.answer(Answer::Status(204));
    hook.request("PATCH", "").json(json!({ "disabled": false })).await.expect(200);
    hook.redeliver(&gone).await.expect(200);
    assert_eq!(hook.attempted(2).await["status"], "delivered");
}

#[tokio::test]
async fn a_redirect_is_a_failure_and_is_not_followed() {
    let world = World::start().await;
    let (hook, target) = (Hook::new(&world, &["user.created"]).await, HttpServer::start().await);
    hook.receiver.answer(Answer::Redirect(target.url.clone()));
    add_user(&world).await;
    let delivery = hook.attempted(1).await;
    assert_eq!((&delivery["status"], &delivery["last_status"]), (&json!("pending"), &json!(307)));
    assert!(target.received().is_empty());
}

#[tokio::test]
async fn a_hung_receiver_delays_neither_mail_nor_another_receiver() {
    let world = World::start().await;
    let (hung, healthy) = (Hook::new(&world, &EVENTS).await, Hook::new(&world, &["user.created"]).await);
    hung.receiver.answer(Answer::Hang);
    // To wait out this many timeouts would take several times the deadline of the waits below.
    let users: Vec<Value> = (0..100).map(|n| json!({ "email": format!("{n}@example.com") })).collect();
    world.manage("POST", "/users/import").json(json!({ "users": users })).await.expect(200);
    hung.receiver.wait_for(1).await;

    world.client(json!({})).await.sign_in(ADDRESS).await;
    let requests = healthy.receiver.wait_for(101).await;
    assert_eq!(requests.iter().filter(|request| request.json()["details"]["imported"] == true).count(), 100);
}

#[tokio::test]
async fn a_change_and_its_delivery_are_stored_together_or_not_at_all() {
    let world = World::start().await;
    let hook = Hook::new(&world, &["user.created"]).await;
    let create = || world.manage("POST", "/users").key("k").json(json!({ "email": ADDRESS }));
    for broken in ["idempotency_records", "deliveries"] {
        world.database.sabotage("INSERT", broken).await;
        create().await.expect_problem(500, "internal_error");
        world.database.mend().await;
        assert_eq!((world.database.count("users").await, hook.log().await.len()), (0, 0), "{broken}");
    }
    create().await.expect(201);
    create().await.expect(201);
    hook.attempted(1).await;
    assert_eq!((hook.log().await.len(), hook.receiver.received().len()), (1, 1));
}

#[tokio::test]
async fn the_secret_is_shown_once_and_an_environment_has_at_most_ten_webhooks() {
    let world = World::start().await;
    let hook = Hook::new(&world, &EVENTS).await;
    let secret = hook.secret.strip_prefix("whsec_").unwrap();
    assert!(!hook.request("GET", "").await.text.contains(secret) && !world.database.dump().await.contains(secret));

    let create =
        |events: Value| world.manage("POST", "/webhooks").json(json!({ "url": hook.receiver.url, "events": events }));
    create(json!([])).await.expect_invalid("/events");
    create(json!(["user.sneezed"])).await.expect_invalid("/events/0");
    for _ in 1..10 {
        create(json!(EVENTS)).await.expect(201);
    }
    create(json!(EVENTS)).await.expect_problem(400, "invalid_request");
}

#[tokio::test]
async fn a_network_that_is_not_allowed_is_refused_at_creation_and_again_when_sending() {
    let mut installation = Installation::new().await;
    installation.variables.insert("AUTH_OUTBOUND_ALLOW", "127.0.0.0/8".to_owned());
    let environment = installation.create_workspace().await;
    let mut server = installation.start("serve").await;
    let hook = Hook::new(&environment, &["user.created"]).await;
    // Every URL here is a spelling of the test's own receiver.
    let spelled = |start: &str| json!({ "url": hook.receiver.url.replace("http://127.0.0.1", start) });
    for start in ["ftp://127.0.0.1", "http://user:password@127.0.0.1", "127.0.0.1"] {
        hook.request("PATCH", "").json(spelled(start)).await.expect_invalid("/url");
    }
    hook.request("PATCH", "").json(spelled("http://localhost")).await.expect(200);

    server.child.kill().await.unwrap();
    installation.variables.remove("AUTH_OUTBOUND_ALLOW");
    let _server = installation.start("serve").await;
    for start in ["http://127.0.0.1", "https://localhost", "https://2130706433", "https://[::ffff:127.0.0.1]"] {
        let mut body = spelled(start);
        body["events"] = json!(EVENTS);
        environment.manage("POST", "/webhooks").json(body).await.expect_invalid("/url");
    }
    add_user(&environment).await;
    assert!(text(&hook.attempted(1).await["last_error"]).contains("AUTH_OUTBOUND_ALLOW"));
    assert!(hook.receiver.received().is_empty());
}
