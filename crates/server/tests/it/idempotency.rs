//! The Idempotency-Key: a write has one effect, however often it is sent.

use futures_util::future::join_all;

use crate::support::*;

const JSON: &str = "application/json";

fn create_client(caller: &Environment, key: &str) -> Request {
    caller.manage("POST", "/clients").key(key).json(json!({ "name": "App", "type": "confidential" }))
}

#[track_caller]
fn expect_first(reply: &Reply, status: u16) {
    reply.expect(status);
    assert_eq!((reply.header("idempotent-replayed"), reply.header("x-original-request-id")), (None, None));
}

#[track_caller]
fn expect_replay(reply: &Reply, first: &Reply) {
    assert_eq!((reply.status, &reply.text), (first.status, &first.text), "{}", reply.url);
    for name in ["location", "content-type"] {
        assert_eq!(reply.header(name), first.header(name));
    }
    assert_eq!(reply.header("idempotent-replayed"), Some("true"), "{}", reply.url);
    assert_eq!(reply.header("x-original-request-id"), first.header("x-request-id"));
    assert_ne!(reply.request_id(), first.request_id());
}

#[tokio::test]
async fn every_write_route_replays_and_sees_a_conflict() {
    let world = World::start().await;
    let fixtures = Fixtures::new(&world).await;
    let changes = async || world.database.count("audit_events WHERE actor_type = 'api_key'").await;
    for (method, route) in Fixtures::write_routes() {
        let mut fixture = fixtures.make(&method, route).await;
        let before = changes().await;
        // The same key serves every route, since a record belongs to one.
        let first = fixture.by(&world).key(&method).await;
        assert!(first.status < 300, "{method} {route}: {first:?}");
        expect_first(&first, first.status);
        expect_replay(&fixture.by(&world).key(&method).await, &first);

        fixture.path += "?another=query";
        fixture.by(&world).key(&method).await.expect_problem(409, "idempotency_key_conflict");
        assert_eq!(changes().await, before + 1, "{method} {route}");
    }
}

#[tokio::test]
async fn a_key_has_1_to_255_characters_and_without_one_nothing_is_replayed() {
    let world = World::start().await;
    for length in [0, 256] {
        create_client(&world, &"k".repeat(length)).await.expect_problem(400, "invalid_request");
    }
    for key in ["k".to_owned(), "K".to_owned(), "k".repeat(255)] {
        expect_first(&create_client(&world, &key).await, 201);
    }
    world.client(json!({})).await;
    world.client(json!({})).await;
    assert_eq!(world.database.count("clients").await, 5);
}

#[tokio::test]
async fn a_body_is_compared_by_meaning_and_a_conflict_leaves_the_record() {
    let world = World::start().await;
    let send = |body: &str| world.manage("POST", "/users").key("k").body(JSON, body);
    let body = r#"{"email":"a@example.com","metadata":{"big":9007199254740992,"one":1,"list":[2,3],"text":"é/"}}"#;
    let first = send(body).await;
    expect_first(&first, 201);

    let differences = [
        ("a@example", "b@example"),
        ("a@example", "A@example"),
        ("[2,3]", "[3,2]"),
        ("740992", "740993"),
        (r#""one":1"#, r#""one":1.0"#),
        (r#""one":1"#, r#""one":"1""#),
        (r#""one":1"#, r#""one":1,"more":null"#),
    ];
    for (from, to) in differences {
        send(&body.replace(from, to)).await.expect_problem(409, "idempotency_key_conflict");
    }
    let equivalents = [
        r#"{"metadata":{"text":"é/","list":[2,3],"one":1,"big":9007199254740992},"email":"a@example.com"}"#.to_owned(),
        body.replace(',', " ,\r\n\t"),
        body.replace("é/", r"\u00E9\/").replace("email", r"\u0065mail"),
    ];
    for equivalent in equivalents {
        expect_replay(&send(&equivalent).await, &first);
    }
    assert_eq!(world.database.count("users").await, 1);
}

#[tokio::test]
async fn a_record_belongs_to_a_workspace_and_a_path_template() {
    let world = World::start().await;
    let first = create_client(&world, "k").await;
    expect_replay(&create_client(&world.with_key(json!({ "scopes": ["write"] })).await, "k").await, &first);
    expect_first(&create_client(&world.another_workspace().await, "k").await, 201);
    create_client(&world.another_environment().await, "k").await.expect_problem(409, "idempotency_key_conflict");

    let path = format!("/clients/{}", text(&first.json["id"]));
    expect_first(&world.manage("PATCH", &path).key("k").json(json!({})).await, 200);
    world.manage("DELETE", &path).key("k").await.expect_problem(409, "idempotency_key_conflict");
    world.manage("GET", &path).key("k").await.expect(200);
}

#[tokio::test]
async fn a_handlers_refusal_is_stored_and_outlasts_its_cause() {
    let world = World::start().await;
    let body = json!({ "email": "a@example.com" });
    let user = format!("/users/{}", text(&world.create_user(body.clone()).await["id"]));
    let cases = [
        ("POST", "/users", body, 409, "already_exists"),
        ("POST", "/clients", json!({ "name": 7 }), 400, "invalid_request"),
        ("PATCH", user.as_str(), json!({}), 404, "not_found"),
    ];
    for (method, path, body, status, code) in cases {
        let send = || world.manage(method, path).key("k").json(body.clone());
        let first = send().await;
        first.expect_problem(status, code);
        if status == 409 {
            world.manage("DELETE", &user).await.expect(204);
        }
        let replay = send().await;
        expect_replay(&replay, &first);
        replay.expect_problem(status, code);
    }
    assert_eq!(world.database.count("users").await, 0);
}

#[tokio::test]
async fn what_is_refused_before_the_handler_leaves_the_key_unused() {
    let world = World::limited("management_key=20/600").await;
    let unknown = Environment { api_key: "nonsense".to_owned(), ..world.environment.clone() };
    let reader = world.with_key(json!({ "scopes": ["read"] })).await;
    let out_of_reach = Environment { id: world.another_workspace().await.id, ..world.environment.clone() };
    let exhausted = world.with_key(json!({ "scopes": ["write"] })).await;
    for _ in 0..20 {
        exhausted.api("GET", "/workspace").await.expect(200);
    }
    let post = || world.manage("POST", "/clients").key("k");
    let refusals = [
        (create_client(&unknown, "k"), 401, "unauthorized"),
        (create_client(&reader, "k"), 403, "forbidden"),
        (create_client(&out_of_reach, "k"), 404, "not_found"),
        (post().json(json!({ "name": "n".repeat(1 << 20) })), 413, "payload_too_large"),
        (post().body("text/plain", "{}"), 415, "unsupported_media_type"),
        (create_client(&exhausted, "k"), 429, "rate_limited"),
        (post().body(JSON, r#"{"name":"#), 400, "invalid_request"),
        (post().body(JSON, r#"{"name":"A","name":"B","type":"public"}"#), 400, "invalid_request"),
    ];
    for (request, status, code) in refusals {
        request.await.expect_problem(status, code);
        assert_eq!(world.database.count("idempotency_records").await, 0, "after {code}");
    }
    expect_first(&create_client(&world, "k").await, 201);
}

#[tokio::test]
async fn a_key_that_could_not_make_a_write_neither_reads_nor_spoils_its_record() {
    let world = World::start().await;
    let reader = world.with_key(json!({ "scopes": ["read"] })).await;
    let elsewhere = world.another_environment().await.id;
    let confined = world.with_key(json!({ "scopes": ["write"], "environment_id": elsewhere })).await;
    let expiring = world.with_key(json!({ "scopes": ["write"], "expires_at": world.app.now() + HOUR })).await;

    let body = json!({ "name": "Strong", "scopes": ["write"] });
    let create_key = |caller: &Environment| caller.api("POST", "/api-keys").key("k").json(body.clone());
    let refuse_the_weak = async || {
        for caller in [&reader, &confined, &expiring] {
            create_key(caller).await.expect_problem(403, "forbidden");
        }
    };
    refuse_the_weak().await;
    let first = create_key(&world).await;
    expect_first(&first, 201);
    refuse_the_weak().await;
    expect_replay(&create_key(&world).await, &first);

    let path = format!("/api-keys/{}", text(&first.json["id"]));
    world.api("DELETE", &path).key("k").await.expect(204);
    confined.api("DELETE", &path).key("k").await.expect_problem(404, "not_found");

    expect_first(&create_client(&expiring, "k").await, 201);
    create_client(&confined, "k").await.expect_problem(404, "not_found");
    world.advance(HOUR);
    create_client(&expiring, "k").await.expect_problem(401, "unauthorized");
}

#[tokio::test]
async fn a_fault_stores_neither_write_nor_record_and_the_retry_runs() {
    let world = World::start().await;
    let tables = ["clients", "client_secrets", "audit_events WHERE kind = 'client.created'", "idempotency_records"];
    let expect_rows = async |count: usize| {
        for table in tables {
            assert_eq!(world.database.count(table).await, count, "{table}");
        }
    };
    for (done, broken) in ["clients", "client_secrets", "audit_events", "idempotency_records"].into_iter().enumerate() {
        world.database.sabotage("INSERT", broken).await;
        create_client(&world, broken).await.expect_problem(500, "internal_error");
        world.database.mend().await;
        expect_rows(done).await;
        expect_first(&create_client(&world, broken).await, 201);
        expect_rows(done + 1).await;
    }
}

#[tokio::test]
async fn sixty_four_duplicates_at_once_run_the_handler_once_on_one_node_or_two() {
    let world = World::start().await;
    let fixtures = Fixtures::new(&world).await;
    let nodes = [world.environment.clone(), world.another_node().await];
    let routes = [
        ("/environments/{environment_id}/clients", "type=client.created"),
        ("/environments/{environment_id}/signing-keys/rotate", "type=signing_key.rotated"),
    ];
    for (route, events) in routes {
        for node_count in [1, 2] {
            let (fixture, key) = (fixtures.make("POST", route).await, format!("on {node_count}"));
            let before = world.events(events).await.len();
            let duplicates = (0..64).map(|index| fixture.by(&nodes[index % node_count]).key(&key).into_future());
            let (replays, firsts): (Vec<Reply>, Vec<Reply>) =
                join_all(duplicates).await.into_iter().partition(|reply| reply.header("idempotent-replayed").is_some());
            assert!(firsts.len() == 1 && firsts[0].status < 300, "{firsts:?}");
            for replay in &replays {
                expect_replay(replay, &firsts[0]);
            }
            assert_eq!(world.events(events).await.len(), before + 1);
        }
    }
}

#[tokio::test]
async fn a_record_is_encrypted_and_kept_24_hours() {
    let world = World::start().await;
    let first = create_client(&world, "a-key-of-the-caller").await;
    let dump = world.database.dump().await;
    assert!(!dump.contains(&text(&first.expect(201)["secret"])) && !dump.contains("a-key-of-the-caller"));

    world.advance(days(1) - MINUTE * 5);
    world.do_housekeeping().await;
    expect_replay(&create_client(&world, "a-key-of-the-caller").await, &first);

    world.advance(MINUTE * 5);
    let second = create_client(&world, "a-key-of-the-caller").await;
    expect_first(&second, 201);
    expect_replay(&create_client(&world, "a-key-of-the-caller").await, &second);

    world.advance(MINUTE);
    world.do_housekeeping().await;
    assert_eq!(world.database.count("idempotency_records").await, 1);
    expect_replay(&create_client(&world, "a-key-of-the-caller").await, &second);

    world.advance(days(1));
    world.do_housekeeping().await;
    assert_eq!(world.database.count("idempotency_records").await, 0);
}

#[tokio::test]
async fn keys_that_share_a_bucket_keep_their_own_records() {
    let world = World::start().await;
    expect_first(&create_client(&world, "k").await, 201);
    // The record stays in its bucket, but is now another key's.
    world.database.execute("UPDATE idempotency_records SET key_hash = id").await;

    let own = create_client(&world, "k").await;
    expect_first(&own, 201);
    expect_replay(&create_client(&world, "k").await, &own);
    assert_eq!(world.database.count("idempotency_records").await, 2);
}
