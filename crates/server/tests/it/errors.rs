//! Each surface's form of an error, for bad requests and for faults in storage.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::email_codes::{Attempt, world_with_client};
use crate::support::*;

const ADDRESS: &str = "someone@example.com";
const JSON: &str = "application/json";
const MEBIBYTE: usize = 1024 * 1024;

/// Opens a connection, and sends bytes as they are.
async fn connect_and_send(world: &World, bytes: &[u8]) -> TcpStream {
    let port = url::Url::parse(&world.url).unwrap().port().unwrap();
    let mut stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    stream.write_all(bytes).await.unwrap();
    stream
}

/// Gives the head and the JSON body of the answer to these bytes.
async fn send_raw(world: &World, bytes: &[u8]) -> (String, Value) {
    let mut stream = connect_and_send(world, bytes).await;
    let mut answer = String::new();
    tokio::time::timeout(MINUTE, stream.read_to_string(&mut answer)).await.unwrap().unwrap();
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    (head.to_owned(), serde_json::from_str(body).unwrap())
}

#[tokio::test]
async fn what_a_framework_would_answer_is_problem_details_on_both_apis() {
    let world = World::start().await;
    for path in ["/management/v1/environments", "/auth/v1/otp/start"] {
        let request = |method: &str| world.request(method, path).bearer(&world.api_key);
        for (sent, status, code) in [
            (request("POST"), 400, "invalid_request"),
            (request("POST").body(JSON, r#"{"name":"#), 400, "invalid_request"),
            (request("POST").body(JSON, "[]"), 400, "invalid_request"),
            (request("POST").body(JSON, r#"{"name":"a","name":"b"}"#), 400, "invalid_request"),
            (request("POST").body(JSON, b"{\"name\":\"\xff\"}".to_vec()), 400, "invalid_request"),
            (request("POST").body(JSON, "[".repeat(100_000) + &"]".repeat(100_000)), 400, "invalid_request"),
            (request("POST").body(JSON, " ".repeat(MEBIBYTE + 1)), 413, "payload_too_large"),
            (request("POST").body("text/plain", "{}"), 415, "unsupported_media_type"),
            (request("POST").body("application/merge-patch+json", "{}"), 415, "unsupported_media_type"),
            (request("PUT").json(json!({})), 405, "method_not_allowed"),
            (world.request("GET", &format!("{path}/x/y/z")).bearer(&world.api_key), 404, "not_found"),
        ] {
            let reply = sent.await;
            reply.expect_problem(status, code);
            assert_eq!(reply.header("allow").is_some_and(|methods| methods.contains("POST")), status == 405);
        }
    }
    world.request("GET", "/nothing-here").await.expect_problem(404, "not_found");
    world.request("GET", "/management/v1/workspace").await.expect_problem(401, "unauthorized");
    world.api("GET", "/environments?limit=many").await.expect_invalid("/limit");
    assert_eq!(world.api("GET", "/environments").await.expect(200)["data"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_body_may_have_exactly_one_mebibyte_and_nest_within_reason() {
    let world = World::start().await;
    let user = |depth: usize| {
        format!(r#"{{"email":"{depth}@example.com","metadata":{}1{}}}"#, r#"{"a":"#.repeat(depth), "}".repeat(depth))
    };
    let padded = user(20) + &" ".repeat(MEBIBYTE - user(20).len());
    world.manage("POST", "/users").body(JSON, padded).await.expect(201);
    world.manage("POST", "/users").body(JSON, user(100)).await.expect_problem(400, "invalid_request");
}

#[tokio::test]
async fn strangers_who_stall_large_bodies_do_not_hold_up_an_api_keys_large_write() {
    let world = World::start().await;
    let head =
        format!("POST /management/v1/environments HTTP/1.1\r\nhost: localhost\r\ncontent-length: {MEBIBYTE}\r\n\r\n");
    let unfinished = head + &" ".repeat(MEBIBYTE - 1);
    // Together they fill a budget of 32 MiB.
    let mut stalled = Vec::new();
    for _ in 0..32 {
        stalled.push(connect_and_send(&world, unfinished.as_bytes()).await);
        world.request("GET", "/healthz").await.expect(200);
    }
    world.create_user(json!({ "email": ADDRESS, "metadata": { "notes": "x".repeat(900_000) } })).await;
    drop(stalled);
}

#[tokio::test]
async fn every_invalid_field_is_listed_by_its_pointer() {
    let world = World::start().await;
    let body =
        json!({ "name": "x".repeat(10_000), "type": "public", "redirect_uris": [CALLBACK, "/relative"], "a/b": 1 });
    let reply = world.manage("POST", "/clients").json(body).await;
    for pointer in ["/name", "/redirect_uris/1", "/a~1b"] {
        reply.expect_invalid(pointer);
    }
    assert_eq!(world.database.count("clients").await, 0);
}

#[tokio::test]
async fn bytes_that_are_not_http_get_problem_details_and_a_request_id() {
    let world = World::start().await;
    let samples: [&[u8]; 4] = [
        b"\x16\x03\x01\x00\x05hello",
        b"this is not HTTP\r\n\r\n",
        b"GET /healthz HTTP/1.1\r\nno colon\r\n\r\n",
        b"POST /healthz HTTP/1.1\r\nhost: localhost\r\ncontent-length: many\r\n\r\n",
    ];
    for bytes in samples {
        let (head, problem) = send_raw(&world, bytes).await;
        assert!(head.starts_with("HTTP/1.1 400") && head.contains("application/problem+json"), "{head}");
        assert!(head.contains(&format!("x-request-id: {}", text(&problem["request_id"]))), "{head}");
        assert_eq!(problem["code"], "invalid_request");
    }
    world.request("GET", "/healthz").await.expect(200);
}

#[tokio::test]
async fn the_server_makes_every_request_id() {
    let world = World::start().await;
    let first = world.request("GET", "/healthz").await.request_id();
    assert_ne!(world.request("GET", "/healthz").header("x-request-id", &first).await.request_id(), first);
}

#[tokio::test]
async fn a_problems_type_is_a_page_about_it() {
    let world = World::start().await;
    let problem = world.api("GET", "/nothing-here").await.expect(404);
    assert_eq!(problem["type"], format!("{}/errors/not-found", world.url));
    let codes = "invalid_request invalid_client invalid_code invalid_challenge invalid_credential unauthorized \
        forbidden reauthentication_required not_found method_not_allowed idempotency_key_conflict already_exists \
        payload_too_large unsupported_media_type rate_limited internal_error service_unavailable";
    for code in codes.split(' ') {
        let page = world.request("GET", &format!("/errors/{}", code.replace('_', "-"))).await;
        page.expect(200);
        assert!(page.texts("main").concat().contains(code), "{code}");
    }
    world.request("GET", "/errors/made-up").await.expect(404);
}

#[tokio::test]
async fn the_token_endpoint_answers_in_oauths_form_and_pages_in_html() {
    let world = World::start().await;
    let token = |method: &str| world.request(method, "/oauth2/token");
    for (request, status) in [
        (token("GET"), 405),
        (token("POST").json(json!({ "grant_type": "client_credentials" })), 400),
        (token("POST").body("application/x-www-form-urlencoded", "a".repeat(MEBIBYTE + 1)), 413),
    ] {
        let reply = request.await;
        reply.expect_oauth_error(status, "invalid_request");
        assert!(reply.json.as_object().unwrap().keys().all(|name| name.starts_with("error")), "{}", reply.text);
    }
    for (method, path, status) in [("GET", "/nothing-here", 404), ("PUT", "/login", 405)] {
        let page = Browser::new().send(world.request(method, path)).await;
        page.expect(status);
        assert_eq!(page.texts(".request-id"), [page.request_id()]);
    }
}

#[tokio::test]
async fn a_failed_write_is_never_invalid_grant_and_the_grant_survives_it() {
    let world = World::start().await;
    let client = world.client(json!({ "type": "public" })).await;
    let tokens = client.sign_in(ADDRESS).await;
    let code = client.authorization_code(&Browser::new(), ADDRESS, &[]).await;
    world.database.sabotage("UPDATE", "grants").await;
    for request in [client.exchange(&code, &[]), client.refresh(&tokens)] {
        let reply = request.await;
        reply.expect_oauth_error(500, "server_error");
        assert!(!reply.text.contains("sabotage"));
    }
    world.database.mend().await;
    client.exchange(&code, &[]).await.expect(200);
    client.refresh(&tokens).await.expect(200);
}

#[tokio::test]
async fn a_failed_read_is_never_a_dead_grant_an_unknown_client_or_a_401() {
    let (world, client) = world_with_client().await;
    let tokens = client.sign_in(ADDRESS).await;
    // Nobody has used these yet, so no cache holds them.
    let (new_client, new_key) = (world.client(json!({})).await, world.with_key(json!({ "scopes": ["read"] })).await);
    let tables = ["grants", "clients", "api_keys"];
    for table in tables {
        world.database.execute(&format!("ALTER TABLE {table} RENAME TO lost_{table}")).await;
    }
    let token = text(&tokens["access_token"]);
    for request in [
        client.refresh(&tokens),
        client.user_info(&tokens),
        client.call("introspect", &[("token", token.as_str())]),
        client.call("revoke", &[("token", token.as_str())]),
        new_client.refresh(&tokens),
        Request::get(new_client.authorize_url(&[])),
    ] {
        request.await.expect_oauth_error(500, "server_error");
    }
    new_key.api("GET", "/workspace").await.expect_problem(500, "internal_error");

    for table in tables {
        world.database.execute(&format!("ALTER TABLE lost_{table} RENAME TO {table}")).await;
    }
    client.refresh(&tokens).await.expect(200);
    new_key.api("GET", "/workspace").await.expect(200);
}

#[tokio::test]
async fn a_fault_in_the_hosted_login_is_a_page_and_leaves_nothing_half_done() {
    let ((world, client), browser) = (world_with_client().await, Browser::new());
    let address_form = browser.open(&client.authorize_url(&[])).await;
    world.database.sabotage("INSERT", "outbox").await;
    let page = browser.submit(&address_form, "/login", &[("email", ADDRESS)]).await;
    page.expect(500);
    assert_eq!(page.texts(".request-id"), [page.request_id()]);
    assert_eq!(world.database.count("challenges").await, 0);
    world.database.mend().await;

    let attempt = Attempt::begin(&client, ADDRESS).await;
    world.database.sabotage("INSERT", "grants").await;
    attempt.enter(&attempt.code).await.expect(500);
    assert_eq!((world.database.count("users").await, world.database.count("sessions").await), (0, 0));
    world.database.mend().await;
    attempt.finish().await;
}

#[tokio::test]
async fn while_storage_takes_no_write_a_node_is_alive_but_not_ready() {
    let world = World::start().await;
    world.database.sabotage("INSERT", "meta").await;
    let reply = world.request("GET", "/readyz").await;
    reply.expect_problem(503, "service_unavailable");
    assert!(reply.header("retry-after").is_some());
    world.request("GET", "/healthz").await.expect(200);
    world.database.mend().await;
    eventually("readiness", async || (world.request("GET", "/readyz").await.status == 200).then_some(())).await;
}
