//! The `authorization_code` grant, and what its tokens hold.

use futures_util::future::join_all;

use crate::authorize::single_sign_on;
use crate::support::*;

const ADDRESS: &str = "someone@example.com";

#[tokio::test]
async fn a_client_with_defaults_gets_rs256_tokens_with_the_standard_claims() {
    let world = World::start().await;
    world.create_user(json!({ "email": ADDRESS, "subject": "legacy-7" })).await;
    let client = world.client(json!({})).await;
    let code = client.authorization_code(&Browser::new(), ADDRESS, &[("nonce", "the-nonce")]).await;
    let reply = client.exchange(&code, &[]).await;
    let tokens = reply.expect(200);
    assert_eq!(reply.header("cache-control"), Some("no-store"));
    assert_eq!(tokens["token_type"], "Bearer");
    assert_eq!(tokens["expires_in"], 900);

    for (name, audience) in [("id_token", &client.id), ("access_token", &world.issuer)] {
        let token = claims(&tokens[name]);
        assert_eq!(jwt_header(&tokens[name])["alg"], "RS256");
        assert_eq!(token["iss"], world.issuer);
        assert_eq!(token["aud"], *audience);
        assert_eq!(token["sub"], "legacy-7");
    }
    assert_eq!(claims(&tokens["id_token"])["nonce"], "the-nonce");

    let access = claims(&tokens["access_token"]);
    assert_eq!(jwt_header(&tokens["access_token"])["typ"], "at+jwt");
    assert_eq!(access["client_id"], client.id);
    assert_eq!(access["scope"], "openid email");
    assert_eq!(access["exp"], access["iat"].as_i64().unwrap() + 900);
    assert!(access["jti"].is_string());
}

#[tokio::test]
async fn scopes_that_the_client_lacks_are_dropped_and_the_rest_decide_the_claims() {
    let (world, browser) = (World::start().await, Browser::new());
    world.create_user(json!({ "email": ADDRESS, "name": "Someone" })).await;
    let client = world.client(json!({})).await;
    client.sign_in_with(&browser, ADDRESS, &[]).await;
    for (asked, granted, expected) in [
        ("openid email profile groups unknown", "openid email profile", json!([ADDRESS, true, "Someone"])),
        ("openid email account", "openid email", json!([ADDRESS, true, null])),
        ("openid", "openid", json!([null, null, null])),
    ] {
        let tokens = single_sign_on(&client, &browser, &[("scope", asked)]).await;
        assert_eq!(tokens["scope"], granted);
        for person in [claims(&tokens["id_token"]), client.user_info(&tokens).await.expect(200)] {
            assert_eq!(json!([person["email"], person["email_verified"], person["name"]]), expected, "{asked}");
        }
    }
    assert_eq!(single_sign_on(&client, &browser, &[("scope", "email")]).await.get("id_token"), None);
}

#[tokio::test]
async fn a_failed_exchange_neither_uses_the_code_up_nor_revokes_its_tokens() {
    let world = World::start().await;
    let (client, other) = (world.client(json!({})).await, world.client(json!({})).await);
    let code = client.authorization_code(&Browser::new(), ADDRESS, &[]).await;
    let fail_in_every_way = async || {
        for (name, value, error) in [
            ("code", "", "invalid_request"),
            ("code", "unknown", "invalid_grant"),
            ("code_verifier", "", "invalid_grant"),
            ("code_verifier", "another-verifier-that-is-long-enough-0123456789", "invalid_grant"),
            ("redirect_uri", "", "invalid_grant"),
            ("redirect_uri", "https://app.example/other", "invalid_grant"),
            ("resource", "https://unlisted.example", "invalid_target"),
        ] {
            client.exchange(&code, &[(name, value)]).await.expect_oauth_error(400, error);
        }
        other.exchange(&code, &[]).await.expect_oauth_error(400, "invalid_grant");
    };
    fail_in_every_way().await;
    let tokens = client.exchange(&code, &[]).await.expect(200);
    fail_in_every_way().await;
    client.user_info(&tokens).await.expect(200);
}

#[tokio::test]
async fn a_code_lives_60_seconds() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    for (seconds, error) in [(40, None), (60, Some("invalid_grant"))] {
        let code = client.authorization_code(&Browser::new(), ADDRESS, &[]).await;
        world.advance(SECOND * seconds);
        let reply = client.exchange(&code, &[]).await;
        assert_eq!(reply.expect(if error.is_some() { 400 } else { 200 })["error"].as_str(), error);
    }
}

#[tokio::test]
async fn a_second_exchange_revokes_what_the_first_issued_even_after_the_code_has_expired() {
    let world = World::start().await;
    for (kind, seconds) in [("confidential", 0), ("public", 0), ("confidential", 120)] {
        let client = world.client(json!({ "type": kind })).await;
        let code = client.authorization_code(&Browser::new(), ADDRESS, &[]).await;
        let tokens = client.exchange(&code, &[]).await.expect(200);
        world.advance(SECOND * seconds);
        client.exchange(&code, &[]).await.expect_oauth_error(400, "invalid_grant");
        client.refresh(&tokens).await.expect_oauth_error(400, "invalid_grant");
        client.user_info(&tokens).await.expect_oauth_error(401, "invalid_token");
    }
}

#[tokio::test]
async fn fifty_simultaneous_exchanges_of_one_code_on_two_nodes_give_one_success() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    let nodes = [client.clone(), client.at(&world.another_node().await)];
    let code = client.authorization_code(&Browser::new(), ADDRESS, &[]).await;
    let replies = join_all((0..50).map(|index: usize| nodes[index % 2].exchange(&code, &[]).into_future())).await;
    let (won, lost): (Vec<Reply>, Vec<Reply>) = replies.into_iter().partition(|reply| reply.status == 200);
    assert_eq!(won.len(), 1);
    for reply in lost {
        reply.expect_oauth_error(400, "invalid_grant");
    }
    client.refresh(&won[0].json).await.expect_oauth_error(400, "invalid_grant");
}

#[tokio::test]
async fn the_audience_is_the_resource_named_at_authorize_exchange_or_refresh() {
    let world = World::start().await;
    let (orders, billing) = ("https://orders.example", "https://billing.example");
    let client = world.client(json!({ "audiences": [orders, billing] })).await;
    for (at_authorize, at_exchange) in [(orders, ""), ("", orders), (orders, orders)] {
        let code = client.authorization_code(&Browser::new(), ADDRESS, &[("resource", at_authorize)]).await;
        let tokens = client.exchange(&code, &[("resource", at_exchange)]).await.expect(200);
        assert_eq!(claims(&tokens["access_token"])["aud"], orders);
        client.user_info(&tokens).await.expect(200);

        let token = text(&tokens["refresh_token"]);
        let fields = [("grant_type", "refresh_token"), ("refresh_token", token.as_str()), ("resource", billing)];
        assert_eq!(claims(&client.call("token", &fields).await.expect(200)["access_token"])["aud"], billing);
    }
}

#[tokio::test]
async fn a_client_without_the_refresh_grant_gets_no_refresh_token() {
    let world = World::start().await;
    let client = world.client(json!({ "grant_types": ["authorization_code"] })).await;
    let tokens = client.sign_in_with(&Browser::new(), ADDRESS, &[("scope", "openid offline_access")]).await;
    assert_eq!(tokens.get("refresh_token"), None);
    client.user_info(&tokens).await.expect(200);
    client.refresh(&json!({ "refresh_token": "any" })).await.expect_oauth_error(400, "unauthorized_client");
}
