//! The Public Authentication API: email codes, who may call it, CORS, and `/me`.

use futures_util::future::join_all;

use crate::support::*;

const ADDRESS: &str = "someone@example.com";
const ORIGIN: &str = "https://screen.example";
const RESOURCE: &str = "https://api.example";

fn resend(client: &Client, challenge: &str) -> Request {
    client.direct("/otp/resend", json!({ "challenge_id": challenge }))
}

#[tokio::test]
async fn an_email_code_signs_up_and_ends_in_a_code_that_needs_the_verifier() {
    let world = World::start().await;
    let client = world.client(json!({ "type": "public", "direct_auth": true, "audiences": [RESOURCE] })).await;
    let fields = json!({ "email": " SomeOne@Example.com ", "nonce": "once", "resource": RESOURCE });
    let started = client.start("/otp/start", fields).await.expect(200);
    let code = world.mail.next(ADDRESS).await.code();
    assert!(started["code_length"] == 8 && code.len() == 8);
    assert!((540..=600).contains(&started["expires_in"].as_u64().unwrap()));
    assert!(world.user(ADDRESS).await.is_null());

    let pasted = format!(" {}-{}\r\n", &code[..4], &code[4..]);
    let verified = client.verify(&text(&started["challenge_id"]), &pasted).await;
    let authorization_code = text(&verified.expect(200)["authorization_code"]);
    for verifier in [String::new(), VERIFIER.to_uppercase()] {
        let refused = client.exchange(&authorization_code, &[("redirect_uri", ""), ("code_verifier", &verifier)]).await;
        refused.expect_oauth_error(400, "invalid_grant");
    }

    let tokens = client.finish(&verified).await;
    let identity = claims(&tokens["id_token"]);
    assert_eq!(tokens["scope"], "openid email");
    assert_eq!(claims(&tokens["access_token"])["aud"], RESOURCE);
    assert_eq!(identity["sub"], world.user(ADDRESS).await["id"]);
    assert!(identity["nonce"] == "once" && identity["email_verified"] == true, "{identity}");
    assert_eq!(identity["amr"], json!(["otp"]));
}

#[tokio::test]
async fn a_code_works_once_even_in_a_race_and_for_ten_minutes() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let (challenge, code) = client.challenge(ADDRESS, json!({})).await;
    let (later, later_code) = client.challenge(ADDRESS, json!({})).await;
    world.advance(MINUTE * 8);
    let mut replies = join_all((0..8).map(|_| client.verify(&challenge, &code).into_future())).await;
    replies.sort_by_key(|reply| reply.status);
    replies[0].expect(200);
    for reply in &replies[1..] {
        reply.expect_problem(400, "invalid_challenge");
    }

    assert_eq!(resend(&client, &later).await.expect(200)["challenge_id"], later);
    world.advance(MINUTE * 2);
    for request in [client.verify(&later, &later_code), resend(&client, &later), client.verify("nonsense", &code)] {
        request.await.expect_problem(400, "invalid_challenge");
    }
}

#[tokio::test]
async fn a_resend_mails_the_same_code_and_adds_no_attempts() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let (challenge, code) = client.challenge(ADDRESS, json!({})).await;
    for attempt in 0..5 {
        if attempt == 3 {
            resend(&client, &challenge).await.expect(200);
            assert_eq!(world.mail.next(ADDRESS).await.code(), code);
        }
        client.verify(&challenge, "0").await.expect_problem(400, "invalid_code");
    }
    client.verify(&challenge, &code).await.expect_rate_limited(0);
}

#[tokio::test]
async fn ten_wrong_guesses_lengthen_an_addresses_codes_for_thirty_days() {
    let world = World::start().await;
    world.configure(json!({ "code_length": 6 })).await;
    let client = world.direct_client().await;
    for _ in 0..2 {
        let (challenge, code) = client.challenge(ADDRESS, json!({})).await;
        assert_eq!(code.len(), 6);
        for _ in 0..5 {
            client.verify(&challenge, "0").await.expect_problem(400, "invalid_code");
        }
    }
    client.sign_in_directly(ADDRESS, "openid").await;
    world.manage("DELETE", &format!("/users/{}", text(&world.user(ADDRESS).await["id"]))).await.expect(204);
    assert_eq!(client.challenge(ADDRESS, json!({})).await.1.len(), 10);
    assert_eq!(client.challenge("neighbour@example.com", json!({})).await.1.len(), 6);
    world.advance(days(30));
    assert_eq!(client.challenge(ADDRESS, json!({})).await.1.len(), 6);
}

#[tokio::test]
async fn no_reply_shows_whether_an_address_has_an_account() {
    let world = World::start().await;
    world.configure(json!({ "signup": "closed" })).await;
    world.create_user(json!({ "email": ADDRESS })).await;
    world.create_user(json!({ "email": "disabled@example.com", "disabled": true })).await;
    let client = world.direct_client().await;
    let mut seen = Vec::new();
    for (email, reason) in [(ADDRESS, "wrong"), ("disabled@example.com", "disabled"), ("new@example.com", "closed")] {
        let started = client.start("/otp/start", json!({ "email": email })).await.expect(200);
        let refused = client.verify(&text(&started["challenge_id"]), "0").await;
        let mut problem = refused.expect_problem(400, "invalid_code");
        problem["request_id"] = Value::Null;
        seen.push((started.as_object().unwrap().len(), started["code_length"].clone(), problem));
        world.expect_reason(&refused, reason).await;
    }
    assert!(seen.iter().all(|one| *one == seen[0]), "{seen:?}");
    assert_eq!(world.events("type=mail.withheld").await.len(), 2);
}

#[tokio::test]
async fn only_a_live_direct_auth_client_with_its_secret_is_served() {
    let world = World::start().await;
    let back_end = world.client(json!({ "direct_auth": true })).await;
    let without_secret = Client { secret: None, ..back_end.clone() };
    let wrong_secret = Client { secret: Some("wrong".to_owned()), ..back_end.clone() };
    let refused = [
        world.client(json!({ "type": "public" })).await,
        world.client(json!({ "type": "public", "direct_auth": true, "disabled": true })).await,
        Client { id: "nobody".to_owned(), ..without_secret.clone() },
        without_secret.clone(),
        wrong_secret.clone(),
    ];
    for client in refused {
        client.start("/otp/start", json!({ "email": ADDRESS })).await.expect_problem(400, "invalid_client");
        client.start("/passkeys/start", json!({})).await.expect_problem(400, "invalid_client");
    }

    let (challenge, code) = back_end.challenge(ADDRESS, json!({})).await;
    for client in [without_secret, wrong_secret] {
        resend(&client, &challenge).await.expect_problem(400, "invalid_client");
        client.verify(&challenge, &code).await.expect_problem(400, "invalid_client");
    }
    let another = world.client(json!({ "direct_auth": true })).await;
    another.verify(&challenge, &code).await.expect_problem(400, "invalid_challenge");
    back_end.finish(&back_end.verify(&challenge, &code).await).await;
}

#[tokio::test]
async fn an_invalid_field_of_a_start_is_named() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let cases = [
        ("email", "not an address"),
        ("code_challenge", "short"),
        ("resource", RESOURCE),
        ("client_ip", "203.0.113.7"),
        ("redirect_uri", CALLBACK),
    ];
    for (name, value) in cases {
        let mut fields = json!({ "email": ADDRESS });
        fields[name] = value.into();
        client.start("/otp/start", fields).await.expect_invalid(&format!("/{name}"));
    }
    assert_eq!(world.database.count("challenges").await, 0);
}

#[tokio::test]
async fn a_back_end_names_the_persons_address_for_limits_and_sessions() {
    let world = World::limited("otp_start_ip=1/600").await;
    let client = world.client(json!({ "direct_auth": true })).await;
    let (challenge, code) = client.challenge(ADDRESS, json!({ "client_ip": "203.0.113.7", "scope": "account" })).await;
    let start = |ip: &str| client.start("/otp/start", json!({ "email": "other@example.com", "client_ip": ip }));
    start("203.0.113.7").await.expect_rate_limited(600);
    resend(&client, &challenge).await.expect_rate_limited(600);
    start("203.0.113.8").await.expect(200);

    let tokens = client.finish(&client.verify(&challenge, &code).await).await;
    assert_eq!(client.me("GET", "/sessions", &tokens).await.expect(200)["data"][0]["ip"], "203.0.113.7");
}

#[tokio::test]
async fn cors_admits_a_clients_own_origins_and_exposes_the_headers_that_retries_need() {
    let world = World::limited("otp_start_email=1/600").await;
    let client = world.client(json!({ "type": "public", "direct_auth": true, "allowed_origins": [ORIGIN] })).await;
    let of_neighbour = "https://neighbour.example";
    world.client(json!({ "type": "public", "direct_auth": true, "allowed_origins": [of_neighbour] })).await;
    let tokens = client.sign_in_directly(ADDRESS, "openid account").await;

    for (method, path) in [("POST", "/auth/v1/otp/start"), ("GET", "/auth/v1/me"), ("POST", "/oauth2/token")] {
        let preflight = |origin: &str| {
            world.request("OPTIONS", path).header("origin", origin).header("access-control-request-method", method)
        };
        let allowed = preflight(ORIGIN).await;
        assert_eq!((allowed.status, allowed.header("access-control-allow-origin")), (204, Some(ORIGIN)), "{path}");
        assert!(allowed.header("access-control-allow-methods").unwrap().contains(method));
        assert!(allowed.header("access-control-allow-headers").unwrap().contains("Authorization, Content-Type"));
        assert_eq!(preflight("https://unlisted.example").await.header("access-control-allow-origin"), None);
    }

    for origin in [ORIGIN, of_neighbour, "https://unlisted.example", "null"] {
        let requests = [
            (client.start("/passkeys/start", json!({})), 200),
            (client.start("/otp/start", json!({ "email": ADDRESS })), 429),
            (client.me("GET", "", &tokens), 200),
            (client.exchange("nonsense", &[]), 400),
        ];
        for (request, status) in requests {
            let reply = request.header("origin", origin).await;
            reply.expect(status);
            let listed = (origin == ORIGIN).then_some(origin);
            assert_eq!(reply.header("access-control-allow-origin"), listed, "{origin} at {}", reply.url);
            assert_eq!(
                (reply.header("vary"), reply.header("access-control-allow-credentials")),
                (Some("Origin"), None)
            );
            let exposed = reply.header("access-control-expose-headers").unwrap_or_default();
            assert_eq!(exposed.contains("X-Request-Id") && exposed.contains("Retry-After"), listed.is_some());
        }
    }
}

#[tokio::test]
async fn me_needs_the_account_scope_the_issuer_as_audience_and_a_direct_auth_client() {
    let world = World::start().await;
    world.create_user(json!({ "email": ADDRESS, "metadata": { "note": "for the operator" } })).await;
    let client = world.client(json!({ "direct_auth": true, "audiences": [RESOURCE] })).await;
    let tokens = client.sign_in_directly(ADDRESS, "openid account").await;
    let me = client.me("GET", "", &tokens).await;
    assert_eq!(me.expect(200)["email"], ADDRESS);
    assert!(!me.text.contains("for the operator"));

    let hosted = world.client(json!({ "scopes": ["openid", "account"] })).await;
    let unfit = [
        client.sign_in_directly(ADDRESS, "openid email").await,
        client.sign_in_with(&Browser::new(), ADDRESS, &[("scope", "openid account"), ("resource", RESOURCE)]).await,
        hosted.sign_in_with(&Browser::new(), ADDRESS, &[("scope", "openid account")]).await,
    ];
    for path in ["", "/passkeys", "/sessions"] {
        for tokens in &unfit {
            client.me("GET", path, tokens).await.expect_problem(403, "forbidden");
        }
        client
            .me("GET", path, &json!({ "access_token": tokens["id_token"] }))
            .await
            .expect_problem(401, "unauthorized");
    }
    world.advance(MINUTE * 15);
    client.me("GET", "", &tokens).await.expect_problem(401, "unauthorized");
}

#[tokio::test]
async fn a_person_sees_and_ends_their_own_sessions_and_nobody_elses() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let lost = client.sign_in_directly(ADDRESS, "account offline_access").await;
    let tokens = client.sign_in_directly(ADDRESS, "account").await;
    let neighbour = client.sign_in_directly("neighbour@example.com", "account").await;

    let listed = client.me("GET", "/sessions", &tokens).await.expect(200);
    let sessions = listed["data"].as_array().unwrap();
    assert_eq!(sessions.iter().map(|session| session["current"] == true).collect::<Vec<_>>(), [true, false]);
    let path = format!("/sessions/{}", text(&sessions[1]["id"]));
    client.me("DELETE", &path, &neighbour).await.expect_problem(404, "not_found");
    client.me("GET", "", &lost).await.expect(200);

    client.me("DELETE", &path, &tokens).await.expect(204);
    client.me("GET", "", &lost).await.expect_problem(401, "unauthorized");
    client.refresh(&lost).await.expect_oauth_error(400, "invalid_grant");
    client.refresh(&tokens).await.expect(200);
}
