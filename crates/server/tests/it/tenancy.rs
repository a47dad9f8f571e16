//! Nothing crosses between Environments or Workspaces, and where each issuer stands.

use crate::authorize::{expect_error_page, is_signed_in};
use crate::discovery::key_ids;
use crate::email_codes::{Attempt, world_with_client};
use crate::support::*;
use crate::token_status::is_active;

const ADDRESS: &str = "someone@example.com";
const DISCOVERY: &str = "/.well-known/openid-configuration";

/// A Client in a sibling Environment, and one in another Workspace.
async fn neighbours(world: &World) -> [Client; 2] {
    let (sibling, stranger) = (world.another_environment().await, world.another_workspace().await);
    [sibling.client(json!({})).await, stranger.client(json!({})).await]
}

#[tokio::test]
async fn each_environment_has_its_own_issuer_keys_and_users() {
    let (world, client) = world_with_client().await;
    assert_eq!(world.issuer, world.url);
    let home = claims(&client.sign_in(ADDRESS).await["id_token"]);
    for neighbour in neighbours(&world).await {
        let there = &neighbour.environment;
        assert_eq!(there.issuer, format!("{}/e/{}", world.url, there.id));
        assert!(key_ids(there).await.is_disjoint(&key_ids(&world).await));
        assert!(there.user(ADDRESS).await.is_null());
        let abroad = claims(&neighbour.sign_in(ADDRESS).await["id_token"]);
        assert_eq!(abroad["iss"], there.issuer);
        assert_ne!(abroad["sub"], home["sub"]);
    }
}

#[tokio::test]
async fn a_foreign_client_code_or_token_answers_as_an_unknown_one_and_stays_good_at_home() {
    let (world, client) = world_with_client().await;
    let tokens = client.sign_in(ADDRESS).await;
    let code = client.authorization_code(&Browser::new(), ADDRESS, &[]).await;
    let unknown = json!({ "access_token": "unknown", "refresh_token": "unknown" });
    for neighbour in neighbours(&world).await {
        let visitor = client.at(&neighbour.environment);
        let nobody = Client { id: "client_unknown".to_owned(), ..visitor.clone() };
        for (foreign, made_up, status) in [
            (visitor.refresh(&tokens), nobody.refresh(&tokens), 401),
            (neighbour.exchange(&code, &[]), neighbour.exchange("unknown", &[]), 400),
            (neighbour.refresh(&tokens), neighbour.refresh(&unknown), 400),
            (neighbour.user_info(&tokens), neighbour.user_info(&unknown), 401),
        ] {
            assert_eq!(foreign.await.expect(status), made_up.await.expect(status));
        }
        for name in ["access_token", "refresh_token"] {
            assert!(!is_active(&neighbour, &tokens[name]).await);
            neighbour.call("revoke", &[("token", text(&tokens[name]).as_str())]).await.expect(200);
        }
        expect_error_page(&Browser::new().open(&visitor.authorize_url(&[])).await, "unknown_client");
        let hint = text(&tokens["id_token"]);
        neighbour
            .environment
            .request("POST", "/oauth2/logout")
            .form(&[("id_token_hint", hint.as_str())])
            .await
            .expect(400);
    }
    client.user_info(&tokens).await.expect(200);
    client.exchange(&code, &[]).await.expect(200);
}

#[tokio::test]
async fn a_foreign_sign_in_flow_or_challenge_is_unknown() {
    let (world, client) = world_with_client().await;
    let home = Attempt::begin(&client, ADDRESS).await;
    let challenge = home.form.attributes("input[name=challenge]", "value").remove(0);
    for neighbour in neighbours(&world).await {
        let moved = home.form.url.replacen(&world.issuer, &neighbour.environment.issuer, 1);
        expect_error_page(&home.browser.open(&moved).await, "login_expired");
        let abroad = Attempt::begin(&neighbour, ADDRESS).await;
        let fields = [("challenge", challenge.as_str()), ("code", home.code.as_str())];
        abroad.browser.submit(&abroad.form, "/login/code", &fields).await.expect(400);
    }
    home.finish().await;
}

#[tokio::test]
async fn cookies_are_named_per_environment_and_worthless_under_anothers_name() {
    let ((world, client), browser) = (world_with_client().await, Browser::new());
    let answer = browser.sign_in(&world, &client.authorize_url(&[]), ADDRESS).await;
    let lines: Vec<&str> = answer.headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap()).collect();
    assert!(!lines.is_empty());
    for line in lines {
        assert!([world.id.as_str(), "HttpOnly", "SameSite=Lax"].into_iter().all(|part| line.contains(part)), "{line}");
    }

    let cookies: Vec<String> = browser.cookies().iter().map(|(name, value)| format!("{name}={value}")).collect();
    for neighbour in neighbours(&world).await {
        assert!(!is_signed_in(&neighbour, &browser).await);
        let renamed = cookies.join("; ").replace(&world.id, &neighbour.environment.id);
        let answer = Request::get(neighbour.authorize_url(&[("prompt", "none")])).header("cookie", renamed).await;
        assert_eq!(answer.parameter("error").as_deref(), Some("login_required"));

        neighbour.sign_in_with(&browser, "other@example.com", &[]).await;
        let question = browser.send(neighbour.environment.request("GET", "/oauth2/logout")).await;
        browser.submit(&question, "/logout", &[]).await.expect(200);
        assert!(!is_signed_in(&neighbour, &browser).await);
        assert!(is_signed_in(&client, &browser).await);
    }
}

#[tokio::test]
async fn a_foreign_id_is_not_found_through_the_management_api() {
    let (world, client) = world_with_client().await;
    let user = text(&world.create_user(json!({ "email": ADDRESS })).await["id"]);
    let [sibling, stranger] = neighbours(&world).await.map(|neighbour| neighbour.environment);
    let trespasser = Environment { api_key: stranger.api_key.clone(), ..world.environment.clone() };
    trespasser.manage("GET", "").await.expect_problem(404, "not_found");
    for path in [format!("/users/{user}"), format!("/clients/{}", client.id)] {
        for caller in [&sibling, &stranger, &trespasser] {
            for method in ["GET", "DELETE"] {
                caller.manage(method, &path).await.expect_problem(404, "not_found");
            }
        }
        world.manage("GET", &path).await.expect(200);
    }
}

#[tokio::test]
async fn the_host_header_chooses_among_configured_domains_and_never_builds_an_issuer() {
    let world = World::start().await;
    let staging = world.another_environment().await;
    let issuer = "https://login.example.test";
    assert_eq!(staging.configure(json!({ "domain": "login.example.test" })).await["issuer"], issuer);
    for (host, expected) in
        [("login.example.test", issuer), ("LOGIN.example.test:443", issuer), ("forged.example", world.issuer.as_str())]
    {
        let request = world.request("GET", DISCOVERY).header("host", host).header("x-forwarded-host", "forged.example");
        assert_eq!(request.await.expect(200)["issuer"], expected);
    }
    for request in [
        world.request("GET", DISCOVERY).header("host", "vacant.example.test"),
        world.api("GET", "/workspace").header("host", "login.example.test"),
        // No Environment has a second address.
        staging.request("GET", DISCOVERY),
        world.request("GET", &format!("/e/{}{DISCOVERY}", world.id)),
    ] {
        request.await.expect_problem(404, "not_found");
    }

    let client = staging.client(json!({})).await.at(&world);
    let redirect = Request::get(client.authorize_url(&[])).header("host", "login.example.test").await;
    assert!(redirect.location().starts_with(&format!("{issuer}/login?")));
    assert!(redirect.header("set-cookie").unwrap().starts_with("__Host-"));
}

#[tokio::test]
async fn a_deleted_environments_issuer_is_gone_and_the_first_ones_is_never_given_again() {
    let (world, client) = world_with_client().await;
    let tokens = client.sign_in(ADDRESS).await;
    let sibling = world.another_environment().await;
    world.manage("DELETE", "").await.expect(204);
    world.request("GET", DISCOVERY).await.expect_problem(404, "not_found");
    client.user_info(&tokens).await.expect(404);
    sibling.request("GET", DISCOVERY).await.expect(200);

    world.advance(HOUR);
    world.do_housekeeping().await;
    assert_ne!(world.another_workspace().await.issuer, world.issuer);
}
