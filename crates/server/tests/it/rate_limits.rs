//! Each rate-limit rule: its exact refusal, and whom it leaves alone.

use futures_util::future::join_all;

use crate::authorize::single_sign_on;
use crate::support::*;

const ADDRESS: &str = "someone@example.com";
const NEIGHBOUR: &str = "neighbour@example.com";

fn start(client: &Client, email: &str) -> Request {
    client.start("/otp/start", json!({ "email": email }))
}

/// Asks the Hosted Login for a code, whether or not the browser is signed in.
async fn ask(client: &Client, browser: &Browser, email: &str) -> Reply {
    let form = browser.open(&client.authorize_url(&[("prompt", "login")])).await;
    browser.submit(&form, "/login", &[("email", email)]).await
}

/// A request that proves nothing, and is 401 while it is admitted.
fn stranger(world: &World) -> Request {
    world.request("GET", "/auth/v1/me")
}

fn machine_token(client: &Client) -> Request {
    client.call("token", &[("grant_type", "client_credentials")])
}

async fn repeat(times: usize, status: u16, request: impl Fn() -> Request) {
    for _ in 0..times {
        request().await.expect(status);
    }
}

/// Sends the requests at once, and counts the answers with this status. All others must be 429.
async fn admitted(requests: impl Iterator<Item = Request>, status: u16, retry_after: u32) -> usize {
    let replies = join_all(requests.map(IntoFuture::into_future)).await;
    for reply in replies.iter().filter(|reply| reply.status != status) {
        reply.expect_rate_limited(retry_after);
    }
    replies.iter().filter(|reply| reply.status == status).count()
}

#[tokio::test]
async fn otp_start_email_counts_starts_and_resends_and_names_the_whole_window() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let (challenge, _) = client.challenge(ADDRESS, json!({})).await;
    let resend = || client.direct("/otp/resend", json!({ "challenge_id": challenge }));
    world.advance(MINUTE * 5);
    repeat(2, 200, resend).await;
    repeat(2, 200, || start(&client, " SomeOne@example.com")).await;

    let refused = start(&client, ADDRESS).via("203.0.113.7").await;
    refused.expect_rate_limited(600);
    assert!(refused.headers.keys().all(|name| !name.as_str().contains("ratelimit")));
    resend().await.expect_rate_limited(600);
    start(&client, NEIGHBOUR).await.expect(200);
    start(&world.another_environment().await.direct_client().await, ADDRESS).await.expect(200);

    world.advance(MINUTE * 5);
    repeat(5, 200, || start(&client, ADDRESS)).await;
}

#[tokio::test]
async fn otp_start_ip_counts_by_address_and_ipv6_by_48_bits() {
    let world = World::limited("otp_start_ip=1/600").await;
    let client = world.direct_client().await;
    let cases =
        [("203.0.113.7", "203.0.113.7", "203.0.113.8"), ("2001:db8:1:1::1", "2001:db8:1:2::9", "2001:db8:2::1")];
    for (first, same, other) in cases {
        start(&client, ADDRESS).via(first).await.expect(200);
        start(&client, NEIGHBOUR).via(same).await.expect_rate_limited(600);
        start(&client, NEIGHBOUR).via(other).await.expect(200);
    }
    start(&world.another_environment().await.direct_client().await, ADDRESS).via("203.0.113.7").await.expect(200);
}

#[tokio::test]
async fn otp_start_environment_counts_all_of_one_environment() {
    let world = World::limited("otp_start_environment=2/3600").await;
    let client = world.direct_client().await;
    repeat(2, 200, || start(&client, ADDRESS)).await;
    start(&world.direct_client().await, NEIGHBOUR).via("203.0.113.7").await.expect_rate_limited(3600);
    start(&world.another_environment().await.direct_client().await, NEIGHBOUR).await.expect(200);
}

#[tokio::test]
async fn otp_verify_challenge_kills_one_challenge_for_good() {
    let world = World::limited("ip=9/600").await;
    let client = world.direct_client().await;
    let (dead, its_code) = client.challenge(ADDRESS, json!({})).await;
    let (neighbour, code) = client.challenge(ADDRESS, json!({})).await;
    for _ in 0..5 {
        client.verify(&dead, "0").await.expect_problem(400, "invalid_code");
    }
    client.verify(&dead, "0").await.expect_rate_limited(0);
    client.direct("/otp/resend", json!({ "challenge_id": dead })).await.expect_rate_limited(0);
    client.verify(&neighbour, &code).await.expect(200);

    stranger(&world).await.expect(401);
    stranger(&world).await.expect_rate_limited(600);
    world.advance(MINUTE * 5);
    client.verify(&dead, &its_code).await.expect_rate_limited(0);
}

#[tokio::test]
async fn passkey_verify_credential_counts_right_and_wrong_assertions_of_one_passkey() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let (passkey, _) = Authenticator::enrol(&client, ADDRESS).await;
    let (neighbour, _) = Authenticator::enrol(&client, ADDRESS).await;
    let unverified = Authenticator { flags: Authenticator::PRESENT, ..passkey.clone() };
    for _ in 0..5 {
        passkey.sign_in(&client).await.expect(200);
        unverified.sign_in(&client).await.expect_problem(400, "invalid_credential");
    }
    passkey.sign_in(&client).await.expect_rate_limited(60);
    passkey.sign_in(&client.at(&world.another_node().await)).await.expect_rate_limited(60);
    neighbour.sign_in(&client).await.expect(200);
    world.advance(MINUTE);
    passkey.sign_in(&client).await.expect(200);
}

#[tokio::test]
async fn token_client_counts_only_requests_that_proved_the_secret() {
    let world = World::limited("token_client=2/600").await;
    let fields = json!({ "grant_types": ["client_credentials"] });
    let (client, neighbour) = (world.client(fields.clone()).await, world.client(fields).await);
    let mistaken = Client { secret: Some("wrong".to_owned()), ..client.clone() };
    repeat(3, 401, || machine_token(&mistaken)).await;
    repeat(2, 200, || machine_token(&client)).await;
    machine_token(&client).await.expect_rate_limited(600);
    machine_token(&neighbour).await.expect(200);
}

#[tokio::test]
async fn token_user_counts_one_user_of_one_public_client_and_signs_nobody_out() {
    let world = World::limited("token_user=2/600").await;
    let client = world.direct_client().await;
    let first = client.sign_in_directly(ADDRESS, "openid").await;
    repeat(3, 400, || client.refresh(&json!({ "refresh_token": "nonsense" }))).await;
    let second = client.refresh(&first).await.expect(200);
    client.refresh(&second).await.expect_rate_limited(600);
    client.sign_in_directly(NEIGHBOUR, "openid").await;
    world.direct_client().await.sign_in_directly(ADDRESS, "openid").await;
    world.advance(MINUTE * 10);
    client.refresh(&second).await.expect(200);
}

#[tokio::test]
async fn ip_counts_by_address_and_ipv6_by_64_bits_on_every_surface() {
    let world = World::limited("ip=2/600").await;
    let cases =
        [("203.0.113.7", "203.0.113.7", "203.0.113.8"), ("2001:db8:1:1::1", "2001:db8:1:1:f::", "2001:db8:1:2::")];
    for (first, same, other) in cases {
        repeat(2, 401, || stranger(&world).via(first)).await;
        for (method, path) in [("GET", "/auth/v1/me"), ("GET", "/management/v1/workspace"), ("POST", "/oauth2/token")] {
            world.request(method, path).via(same).await.expect_rate_limited(600);
        }
        stranger(&world).via(other).await.expect(401);
    }
}

#[tokio::test]
async fn valid_credentials_and_public_documents_are_not_refused_for_their_address() {
    let world = World::limited("ip=3/600").await;
    let machine = world.client(json!({ "grant_types": ["client_credentials"] })).await;
    let back_end = world.client(json!({ "direct_auth": true })).await;
    let app = world.direct_client().await;
    let tokens = app.sign_in_directly(ADDRESS, "openid account").await;
    stranger(&world).await.expect(401);
    stranger(&world).await.expect_rate_limited(600);

    let documents = ["/healthz", "/readyz", "/.well-known/openid-configuration", "/.well-known/jwks.json"];
    let proved = [
        world.api("GET", "/workspace"),
        machine_token(&machine),
        start(&back_end, NEIGHBOUR),
        app.user_info(&tokens),
        app.me("GET", "", &tokens),
        app.start_registration(&tokens),
        app.refresh(&tokens),
    ];
    for request in proved.into_iter().chain(documents.map(|path| world.request("GET", path))) {
        request.await.expect(200);
    }
}

#[tokio::test]
async fn a_tight_ip_rule_does_not_refuse_a_signed_in_person() {
    let (world, browser) = (World::limited("ip=20/600").await, Browser::new());
    let app = world.direct_client().await;
    let tokens = app.sign_in_directly(ADDRESS, "openid account").await;
    app.sign_in_with(&browser, ADDRESS, &[]).await;
    for _ in 0..21 {
        app.start_registration(&tokens).await.expect(200);
        single_sign_on(&app, &browser, &[]).await;
    }
}

#[tokio::test]
async fn a_proved_secret_hears_what_is_wrong_with_its_request_though_its_address_is_used_up() {
    let world = World::limited("ip=1/600").await;
    let back_end = world.client(json!({ "direct_auth": true })).await;
    stranger(&world).await.expect(401);
    stranger(&world).await.expect_rate_limited(600);

    let (mistyped, without_grant_type) = (start(&back_end, "nope").await, back_end.call("token", &[]).await);
    mistyped.expect_invalid("/email");
    without_grant_type.expect_oauth_error(400, "invalid_request");
    for reply in [mistyped, without_grant_type] {
        assert_eq!(world.failure(&reply).await["client_id"], back_end.id);
    }
    let impostor = Client { secret: Some("wrong".to_owned()), ..back_end };
    start(&impostor, "nope").await.expect_rate_limited(600);
}

#[tokio::test]
async fn management_key_counts_one_key() {
    let world = World::limited("management_key=3/600").await;
    let caller = world.with_key(json!({ "scopes": ["read"] })).await;
    repeat(3, 200, || caller.api("GET", "/workspace")).await;
    caller.api("GET", "/workspace").await.expect_rate_limited(600);
    world.api("GET", "/workspace").await.expect(200);
    world.advance(MINUTE * 10);
    caller.api("GET", "/workspace").await.expect(200);
}

#[tokio::test]
async fn management_workspace_counts_all_of_its_keys_but_no_stranger_and_no_refusal() {
    let world = World::limited("management_key=2/300,management_workspace=4/600").await;
    let second = world.with_key(json!({ "scopes": ["read"] })).await;
    let mistyped = Environment { api_key: format!("{}x", world.api_key), ..second.clone() };
    repeat(5, 401, || mistyped.api("GET", "/workspace")).await;
    repeat(2, 200, || second.api("GET", "/workspace")).await;
    second.api("GET", "/workspace").await.expect_rate_limited(300);

    world.api("GET", "/workspace").await.expect(200);
    second.api("GET", "/workspace").await.expect_rate_limited(600);
    world.advance(MINUTE * 5);
    world.api("GET", "/workspace").await.expect_rate_limited(600);
    world.another_workspace().await.api("GET", "/workspace").await.expect(200);
}

#[tokio::test]
async fn a_refusal_uses_no_allowance_and_names_the_longest_window() {
    let world = World::limited("otp_start_email=1/900,otp_start_ip=2/600,ip=3/300").await;
    let client = world.direct_client().await;
    let third = "third@example.com";
    start(&client, ADDRESS).await.expect(200);
    repeat(5, 429, || start(&client, ADDRESS)).await;
    start(&client, NEIGHBOUR).await.expect(200);
    start(&client, third).await.expect_rate_limited(600);
    stranger(&world).await.expect(401);

    stranger(&world).await.expect_rate_limited(300);
    start(&client, third).await.expect_rate_limited(600);
    start(&client, ADDRESS).await.expect_rate_limited(900);
    start(&client, third).via("203.0.113.7").await.expect(200);
}

#[tokio::test]
async fn a_browser_that_signed_in_before_has_an_allowance_of_its_own() {
    let world = World::limited("otp_start_email=2/600,otp_start_environment=2/3600").await;
    let client = world.direct_client().await;
    let known = Browser::new();
    client.sign_in_with(&known, ADDRESS, &[]).await;
    client.challenge(ADDRESS, json!({})).await;

    for refused in [ask(&client, &Browser::new(), ADDRESS).await, ask(&client, &known, NEIGHBOUR).await] {
        assert_eq!((refused.status, refused.header("retry-after")), (429, Some("3600")));
        assert_eq!(refused.texts("#error"), ["Too many attempts. Try again in 60 minutes."]);
    }
    client.sign_in_with(&known, ADDRESS, &[("prompt", "login")]).await;
    ask(&client, &known, ADDRESS).await.expect(200);
    let refused = ask(&client, &known, ADDRESS).await;
    assert_eq!((refused.status, refused.header("retry-after")), (429, Some("600")));
}

#[tokio::test]
async fn a_browser_gets_no_allowance_for_an_address_that_its_user_has_not_proved() {
    for (verified, status) in [(false, 429), (true, 200)] {
        let (world, browser) = (World::limited("otp_start_email=1/600").await, Browser::new());
        let client = world.direct_client().await;
        let (passkey, _) = Authenticator::enrol(&client, NEIGHBOUR).await;
        let user = format!("/users/{}", text(&world.user(NEIGHBOUR).await["id"]));
        world.manage("PATCH", &user).json(json!({ "email": ADDRESS, "email_verified": verified })).await.expect(200);
        passkey.sign_in_on(&browser, &browser.open(&client.authorize_url(&[])).await).await;
        single_sign_on(&client, &browser, &[]).await;

        start(&client, ADDRESS).await.expect(200);
        ask(&client, &browser, ADDRESS).await.expect(status);
    }
}

#[tokio::test]
async fn an_environment_tightens_its_rules_and_cannot_loosen_them() {
    let world = World::start().await;
    let looser =
        [("otp_start_email", "6/600"), ("otp_start_email", "5/60"), ("otp_verify_challenge", "6"), ("ip", "1/60")];
    for (rule, limit) in looser {
        let refused = world.manage("PATCH", "").json(json!({ "rate_limits": { rule: limit } })).await;
        refused.expect_invalid(&format!("/rate_limits/{rule}"));
    }

    world.configure(json!({ "rate_limits": { "otp_start_email": "1/900", "otp_verify_challenge": "1" } })).await;
    let client = world.direct_client().await;
    let (challenge, code) = client.challenge(ADDRESS, json!({})).await;
    start(&client, ADDRESS).await.expect_rate_limited(900);
    client.verify(&challenge, "0").await.expect_problem(400, "invalid_code");
    let neighbour = world.another_environment().await.direct_client().await;
    repeat(2, 200, || start(&neighbour, ADDRESS)).await;

    world.configure(json!({ "rate_limits": {} })).await;
    start(&client, ADDRESS).await.expect(200);
    client.verify(&challenge, &code).await.expect_rate_limited(0);
}

#[tokio::test]
async fn the_otp_rules_are_exact_in_a_race_across_nodes_and_after_a_restart() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let nodes = [client.clone(), client.at(&world.another_node().await)];
    let (challenge, code) = client.challenge(NEIGHBOUR, json!({})).await;
    assert_eq!(admitted((0..32).map(|index| start(&nodes[index % 2], ADDRESS)), 200, 600).await, 5);
    assert_eq!(admitted((0..32).map(|index| nodes[index % 2].verify(&challenge, "0")), 400, 0).await, 5);

    let restarted = client.at(&world.another_node().await);
    start(&restarted, ADDRESS).await.expect_rate_limited(600);
    restarted.verify(&challenge, &code).await.expect_rate_limited(0);
}

#[tokio::test]
async fn a_volume_rule_is_exact_in_a_race_on_one_node() {
    let world = World::limited("management_key=10/600").await;
    assert_eq!(admitted((0..32).map(|_| world.api("GET", "/workspace")), 200, 600).await, 10);
}
