//! The authorization endpoint: where each failure goes, and single sign-on.

use crate::support::*;

const ADDRESS: &str = "someone@example.com";
const FORM: &str = "application/x-www-form-urlencoded";

#[track_caller]
pub fn expect_error_page(page: &Reply, reason: &str) {
    assert!(page.url.contains(&format!("/error?reason={reason}")), "{page:?}");
    assert_eq!(page.texts("h1").len(), 1);
}

/// Asks as an app would, with `prompt=none`.
pub async fn is_signed_in(client: &Client, browser: &Browser) -> bool {
    let answer = browser.open(&client.authorize_url(&[("prompt", "none")])).await;
    let has_code = answer.parameter("code").is_some();
    assert!(has_code || answer.parameter("error").as_deref() == Some("login_required"), "{answer:?}");
    has_code
}

/// The tokens that a browser's session gets without a form.
pub async fn single_sign_on(client: &Client, browser: &Browser, changes: &[(&str, &str)]) -> Value {
    let code = browser.send(Request::get(client.authorize_url(changes))).await.parameter("code").unwrap();
    client.exchange(&code, &[]).await.expect(200)
}

#[track_caller]
fn expect_address_form(page: &Reply) {
    page.expect(200);
    assert_eq!(page.attributes("input[name=email]", "type"), ["email"]);
}

#[track_caller]
fn expect_refusal(answer: &Reply, issuer: &str, error: &str) {
    assert!(answer.location().starts_with(&format!("{CALLBACK}?")), "{answer:?}");
    for (name, expected) in
        [("error", Some(error)), ("state", Some("the-state")), ("iss", Some(issuer)), ("code", None)]
    {
        assert_eq!(answer.parameter(name).as_deref(), expected, "{}", answer.url);
    }
    let description = answer.parameter("error_description").unwrap_or_default();
    assert!(description.is_ascii() && !description.contains(['"', '\\']), "{description}");
}

fn auth_time(tokens: &Value) -> i64 {
    claims(&tokens["id_token"])["auth_time"].as_i64().unwrap()
}

#[tokio::test]
async fn a_malformed_request_is_answered_with_json_and_no_redirect() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    let missing = ["client_id", "redirect_uri", "response_type"].map(|name| client.authorize_url(&[(name, "")]));
    let spoiled = ["state=again", "client_id=again", "scope=openid", "max_age=soon", "max_age=-1", "nonce=%FF"]
        .map(|extra| format!("{}&{extra}", client.authorize_url(&[])));
    for url in missing.into_iter().chain(spoiled) {
        let reply = Browser::new().open(&url).await;
        reply.expect_oauth_error(400, "invalid_request");
        assert_eq!(reply.json, json!({ "error": "invalid_request" }));
    }
}

#[tokio::test]
async fn an_unknown_client_or_redirect_uri_leads_to_the_error_page_with_the_failed_request_id() {
    let world = World::start().await;
    let (client, disabled) = (world.client(json!({})).await, world.client(json!({ "disabled": true })).await);
    for (name, value, reason) in [
        ("client_id", "client_unknown", "unknown_client"),
        ("client_id", disabled.id.as_str(), "unknown_client"),
        ("redirect_uri", "https://other.example/callback", "invalid_redirect_uri"),
        ("redirect_uri", "https://app.example/callback/", "invalid_redirect_uri"),
        ("redirect_uri", "https://app.example/callback?next=1", "invalid_redirect_uri"),
        ("redirect_uri", "https://app.example:8443/callback", "invalid_redirect_uri"),
        ("redirect_uri", "https://APP.example/callback", "invalid_redirect_uri"),
    ] {
        let failed = Request::get(client.authorize_url(&[(name, value), ("prompt", "none")])).await;
        assert!(failed.location().starts_with(&format!("{}/error?", world.issuer)), "{value}");
        let page = Request::get(failed.location()).await;
        expect_error_page(&page, reason);
        assert_eq!(page.texts(".request-id"), [failed.request_id()]);
    }
}

#[tokio::test]
async fn every_other_failure_goes_to_the_redirect_uri_with_state_and_iss() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    for (name, value, error) in [
        ("response_type", "token", "unsupported_response_type"),
        ("response_type", "code id_token", "unsupported_response_type"),
        ("response_mode", "fragment", "invalid_request"),
        ("code_challenge", "", "invalid_request"),
        ("code_challenge", "short", "invalid_request"),
        ("code_challenge_method", "plain", "invalid_request"),
        ("code_challenge_method", "", "invalid_request"),
        ("request", "e30.e30.", "request_not_supported"),
        ("request_uri", "urn:example:request", "request_uri_not_supported"),
        ("resource", "https://unlisted.example", "invalid_target"),
        ("id_token_hint", "not.a.token", "invalid_request"),
        ("prompt", "none login", "invalid_request"),
        ("prompt", "none", "login_required"),
    ] {
        let answer = Request::get(client.authorize_url(&[(name, value), ("ui_locales", "ja")])).await;
        expect_refusal(&answer, &world.issuer, error);
    }
    client.configure(json!({ "grant_types": ["client_credentials"] })).await;
    expect_refusal(&Request::get(client.authorize_url(&[])).await, &world.issuer, "unauthorized_client");
}

#[tokio::test]
async fn pkce_is_required_until_the_setting_that_the_refusal_names_is_off() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    let without_pkce = [("code_challenge", ""), ("code_challenge_method", "")];
    let refusal = Request::get(client.authorize_url(&without_pkce)).await;
    assert!(refusal.parameter("error_description").unwrap().contains("require_pkce"));

    client.configure(json!({ "require_pkce": false })).await;
    let code = client.authorization_code(&Browser::new(), ADDRESS, &without_pkce).await;
    // A verifier without a challenge is a downgrade.
    client.exchange(&code, &[]).await.expect_oauth_error(400, "invalid_grant");
    client.exchange(&code, &[("code_verifier", "")]).await.expect(200);
}

#[tokio::test]
async fn native_apps_may_use_their_own_scheme_or_any_loopback_port() {
    let (world, browser) = (World::start().await, Browser::new());
    let registered = [CALLBACK, "com.example.app:/done", "http://127.0.0.1/done", "http://localhost:3000/done?a=1"];
    let client = world.client(json!({ "type": "public", "redirect_uris": registered })).await;
    client.sign_in_with(&browser, ADDRESS, &[]).await;
    for uri in ["com.example.app:/done", "http://127.0.0.1:49152/done", "http://localhost:4000/done?a=1"] {
        let answer = browser.send(Request::get(client.authorize_url(&[("redirect_uri", uri)]))).await;
        assert!(answer.location().starts_with(uri), "{answer:?}");
        client.exchange(&answer.parameter("code").unwrap(), &[("redirect_uri", uri)]).await.expect(200);
    }
    let other_path = client.authorize_url(&[("redirect_uri", "http://127.0.0.1:49152/other")]);
    let refusal = browser.send(Request::get(other_path)).await;
    assert_eq!(refusal.parameter("reason").as_deref(), Some("invalid_redirect_uri"));
}

#[tokio::test]
async fn optional_and_unknown_parameters_are_accepted_and_a_long_state_comes_back_whole() {
    let (world, browser) = (World::start().await, Browser::new());
    let client = world.client(json!({})).await;
    let state = "a b&c=d/é+".repeat(200);
    let url = client.authorize_url(&[
        ("state", state.as_str()),
        ("display", "popup"),
        ("login_hint", ADDRESS),
        ("ui_locales", "fr-CA"),
        ("claims_locales", "se"),
        ("acr_values", "1 2"),
        ("claims", r#"{"userinfo":{"name":{"essential":true}}}"#),
        ("unknown", "once"),
        ("unknown", "twice"),
    ]);
    assert_eq!(browser.open(&url).await.attributes("input[name=email]", "value"), [ADDRESS]);
    let answer = browser.sign_in(&world, &url, ADDRESS).await;
    assert_eq!((answer.parameter("state"), answer.parameter("iss")), (Some(state), Some(world.issuer.clone())));
    let tokens = client.exchange(&answer.parameter("code").unwrap(), &[("unknown", "too")]).await.expect(200);
    assert_eq!(claims(&tokens["id_token"]).get("nonce"), None);
}

#[tokio::test]
async fn form_post_carries_successes_and_failures_in_an_escaped_form() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    let state = "\"><script>alert(1)</script>";
    let url = client.authorize_url(&[("response_mode", "form_post"), ("state", state)]);
    let success = Browser::new().sign_in(&world, &url, ADDRESS).await;
    let failure = Browser::new().open(&format!("{url}&prompt=none")).await;
    for page in [&success, &failure] {
        assert_eq!(page.attributes("form[method=post]", "action"), [CALLBACK]);
        assert_eq!(page.attributes("input[name=state]", "value"), [state]);
        assert_eq!(page.attributes("input[name=iss]", "value"), [world.issuer.as_str()]);
    }
    assert_eq!(failure.attributes("input[name=error]", "value"), ["login_required"]);
    client.exchange(&success.attributes("input[name=code]", "value")[0], &[]).await.expect(200);
}

#[tokio::test]
async fn a_post_finds_the_session_even_from_a_site_whose_posts_carry_no_cookies() {
    let (world, browser) = (World::start().await, Browser::new());
    let client = world.client(json!({})).await;
    let url = client.authorize_url(&[]);
    let (endpoint, query) = url.split_once('?').unwrap();
    let post = || Request::post(endpoint).body(FORM, query);
    expect_address_form(&Browser::new().sending("sec-fetch-site", "cross-site").follow(post()).await);

    client.sign_in_with(&browser, ADDRESS, &[]).await;
    assert!(browser.send(post()).await.parameter("code").is_some());
    let repeated_as_get = post().header("sec-fetch-site", "cross-site").await.location();
    assert!(browser.send(Request::get(repeated_as_get)).await.parameter("code").is_some());
}

#[tokio::test]
async fn a_session_signs_in_to_a_second_client_in_one_round_trip_with_its_first_auth_time() {
    let (world, browser) = (World::start().await, Browser::new());
    let before = world.app.now().seconds();
    let first = world.client(json!({})).await.sign_in_with(&browser, ADDRESS, &[]).await;
    assert!((before..=world.app.now().seconds()).contains(&auth_time(&first)));

    world.advance(MINUTE * 5);
    let (client, hint) = (world.client(json!({})).await, text(&first["id_token"]));
    for change in [("nonce", "n"), ("prompt", "none"), ("max_age", "3600"), ("id_token_hint", hint.as_str())] {
        let second = single_sign_on(&client, &browser, &[change]).await;
        assert_eq!(auth_time(&second), auth_time(&first));
        assert_eq!(claims(&second["id_token"])["sub"], claims(&first["id_token"])["sub"]);
    }
}

#[tokio::test]
async fn prompt_login_and_max_age_demand_a_new_sign_in() {
    let (world, browser) = (World::start().await, Browser::new());
    let client = world.client(json!({})).await;
    let mut earlier = auth_time(&client.sign_in_with(&browser, ADDRESS, &[]).await);
    for change in [("prompt", "login"), ("prompt", "select_account"), ("max_age", "60"), ("max_age", "0")] {
        world.advance(MINUTE * 15);
        let form = browser.open(&client.authorize_url(&[change])).await;
        expect_address_form(&form);
        expect_address_form(&browser.open(&form.url.replacen("/login?", "/login/continue?", 1)).await);
        let later = auth_time(&client.sign_in_with(&browser, ADDRESS, &[change]).await);
        assert!(later >= earlier + 900, "{change:?}");
        earlier = later;
    }
    world.advance(MINUTE * 2);
    let answer = browser.open(&client.authorize_url(&[("max_age", "60"), ("prompt", "none")])).await;
    expect_refusal(&answer, &world.issuer, "login_required");
}

#[tokio::test]
async fn an_id_token_hint_admits_nobody_but_its_subject() {
    let (world, browser) = (World::start().await, Browser::new());
    let client = world.client(json!({})).await;
    let hint = text(&client.sign_in("hinted@example.com").await["id_token"]);
    client.sign_in_with(&browser, ADDRESS, &[]).await;
    let url = client.authorize_url(&[("id_token_hint", hint.as_str())]);
    expect_refusal(&browser.open(&format!("{url}&prompt=none")).await, &world.issuer, "login_required");
    expect_refusal(&browser.sign_in(&world, &url, ADDRESS).await, &world.issuer, "login_required");
    assert!(browser.sign_in(&world, &url, "hinted@example.com").await.parameter("code").is_some());
}

#[tokio::test]
async fn a_session_ends_after_30_idle_days_or_365_in_all() {
    let (world, idle, busy) = (World::start().await, Browser::new(), Browser::new());
    let client = world.client(json!({})).await;
    client.sign_in_with(&idle, ADDRESS, &[]).await;
    client.sign_in_with(&busy, ADDRESS, &[]).await;
    for wait in [29, 1].into_iter().chain([29; 11]) {
        world.advance(days(wait));
        assert!(is_signed_in(&client, &busy).await);
        if wait == 1 {
            assert!(!is_signed_in(&client, &idle).await);
        }
    }
    world.advance(days(16));
    assert!(!is_signed_in(&client, &busy).await);
}
