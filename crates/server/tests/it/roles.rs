//! Roles in tokens, a Client's required_role, and the mail domains that may sign up.

use crate::support::*;

const ADDRESS: &str = "someone@example.com";

/// Gives the path of a new user.
async fn user_with(world: &World, roles: &[&str]) -> String {
    let user = world.create_user(json!({ "email": ADDRESS, "email_verified": true, "roles": roles })).await;
    format!("/users/{}", text(&user["id"]))
}

async fn set_roles(world: &World, user: &str, roles: &[&str]) {
    world.manage("PATCH", user).json(json!({ "roles": roles })).await.expect(200);
}

/// A claim in the ID token, the access token and UserInfo.
async fn everywhere(client: &Client, tokens: &Value, name: &str) -> [Value; 3] {
    let user_info = client.user_info(tokens).await.expect(200);
    [claims(&tokens["id_token"]), claims(&tokens["access_token"]), user_info].map(|all| all[name].clone())
}

#[track_caller]
fn expect_denied(answer: &Reply) {
    assert!(answer.location().starts_with(CALLBACK), "{answer:?}");
    assert_eq!((answer.parameter("error").as_deref(), answer.parameter("code")), (Some("access_denied"), None));
    assert_eq!(answer.parameter("state").as_deref(), Some("the-state"));
}

#[tokio::test]
async fn roles_are_always_a_claim_and_groups_only_under_that_scope() {
    let world = World::start().await;
    let client = world.client(json!({ "scopes": ["openid", "groups"] })).await;
    user_with(&world, &["admin", "経理"]).await;
    let roles = json!(["admin", "経理"]);
    for (scope, groups) in [("openid", &Value::Null), ("openid groups", &roles)] {
        let tokens = client.sign_in_with(&Browser::new(), ADDRESS, &[("scope", scope)]).await;
        assert_eq!(everywhere(&client, &tokens, "roles").await.each_ref(), [&roles; 3], "{scope}");
        assert_eq!(everywhere(&client, &tokens, "groups").await.each_ref(), [groups; 3], "{scope}");
    }
    let tokens = client.sign_in("newcomer@example.com").await;
    assert_eq!(everywhere(&client, &tokens, "roles").await.each_ref(), [&json!([]); 3]);

    let machine = world.client(json!({ "grant_types": ["client_credentials"] })).await;
    let own = machine.call("token", &[("grant_type", "client_credentials")]).await.expect(200);
    assert_eq!(claims(&own["access_token"]).get("roles"), None);
}

#[tokio::test]
async fn a_change_of_roles_reaches_user_info_at_once_and_tokens_at_the_next_refresh() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    let user = user_with(&world, &["viewer"]).await;
    let tokens = client.sign_in(ADDRESS).await;
    set_roles(&world, &user, &["editor"]).await;
    assert_eq!(client.user_info(&tokens).await.expect(200)["roles"], json!(["editor"]));
    let refreshed = client.refresh(&tokens).await.expect(200);
    assert_eq!(everywhere(&client, &refreshed, "roles").await.each_ref(), [&json!(["editor"]); 3]);
}

#[tokio::test]
async fn the_hosted_login_turns_away_whoever_lacks_the_required_role() {
    let world = World::start().await;
    let (client, browser) = (world.client(json!({ "required_role": "staff" })).await, Browser::new());
    let (url, provider) = (client.authorize_url(&[]), world.provider(json!({})).await);
    let user = user_with(&world, &["Staff", "staffer"]).await;

    expect_denied(&browser.sign_in(&world, &url, ADDRESS).await);
    expect_denied(&browser.open(&url).await);
    expect_denied(&browser.open(&client.authorize_url(&[("prompt", "none")])).await);
    expect_denied(&provider.sign_in(&Browser::new(), &url, MockProvider::person("1", ADDRESS)).await);
    assert_eq!(world.database.count("grants").await, 0);

    set_roles(&world, &user, &["staff"]).await;
    let code = browser.open(&url).await.parameter("code").unwrap();
    client.exchange(&code, &[]).await.expect(200);
}

#[tokio::test]
async fn neither_a_passkey_nor_the_public_api_gets_round_the_required_role() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let user = user_with(&world, &[]).await;
    let (passkey, _) = Authenticator::enrol(&client, ADDRESS).await;
    client.configure(json!({ "required_role": "staff" })).await;

    let (challenge, code) = client.challenge(ADDRESS, json!({})).await;
    client.verify(&challenge, &code).await.expect_problem(403, "forbidden");
    passkey.sign_in(&client).await.expect_problem(403, "forbidden");
    let browser = Browser::new();
    let hosted = passkey.sign_in_on(&browser, &browser.open(&client.authorize_url(&[])).await).await;
    assert!(hosted.text.contains("error=access_denied") && !hosted.text.contains("code="), "{hosted:?}");

    set_roles(&world, &user, &["staff"]).await;
    client.finish(&passkey.sign_in(&client).await).await;
}

#[tokio::test]
async fn losing_the_required_role_ends_a_waiting_code_and_a_refresh_token_for_good() {
    let world = World::start().await;
    let client = world.client(json!({ "required_role": "staff" })).await;
    let user = user_with(&world, &["staff"]).await;
    let tokens = client.sign_in_with(&Browser::new(), ADDRESS, &[("scope", "openid offline_access")]).await;
    let code = client.authorization_code(&Browser::new(), ADDRESS, &[]).await;

    set_roles(&world, &user, &[]).await;
    client.exchange(&code, &[]).await.expect_oauth_error(400, "invalid_grant");
    let described = client.call("introspect", &[("token", text(&tokens["refresh_token"]).as_str())]).await;
    assert_eq!(described.expect(200), json!({ "active": false }));
    let refused = client.refresh(&tokens).await;
    refused.expect_oauth_error(400, "invalid_grant");
    world.expect_reason(&refused, "required_role").await;

    set_roles(&world, &user, &["staff"]).await;
    client.refresh(&tokens).await.expect_oauth_error(400, "invalid_grant");
}

#[tokio::test]
async fn only_listed_domains_sign_up_and_those_who_have_an_account_stay() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let (challenge, code) = client.challenge("late@example.com", json!({})).await;
    world.configure(json!({ "signup_domains": ["Acme.example"] })).await;
    assert_eq!(client.verify(&challenge, &code).await.status, 400);

    let strangers = ["a@example.com", "a@sub.acme.example", "a@notacme.example", "acme.example@example.com"];
    for address in strangers {
        client.start("/otp/start", json!({ "email": address })).await.expect(200);
    }
    let provider = world.provider(json!({})).await;
    provider.sign_in(&Browser::new(), &client.authorize_url(&[]), MockProvider::person("1", ADDRESS)).await.expect(403);
    eventually("an empty outbox", async || (world.database.count("outbox").await == 0).then_some(())).await;
    assert_eq!(strangers.map(|address| world.mail.unread(address)), [0; 4]);
    assert_eq!(world.database.count("users").await, 0);

    client.sign_in("colleague@acme.example").await;
    user_with(&world, &[]).await;
    client.sign_in(ADDRESS).await;
}
