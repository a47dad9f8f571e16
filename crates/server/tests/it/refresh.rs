//! The `refresh_token` grant: rotation, lost replies, races and theft.

use futures_util::future::join_all;

use crate::authorize::single_sign_on;
use crate::support::*;

const ADDRESS: &str = "someone@example.com";

async fn signed_in(kind: &str) -> (World, Client, Value) {
    let world = World::start().await;
    let client = world.client(json!({ "type": kind })).await;
    let tokens = client.sign_in(ADDRESS).await;
    (world, client, tokens)
}

async fn refreshed(client: &Client, tokens: &Value) -> Value {
    client.refresh(tokens).await.expect(200)
}

async fn expect_dead(client: &Client, tokens: &Value) {
    client.refresh(tokens).await.expect_oauth_error(400, "invalid_grant");
}

#[tokio::test]
async fn a_refresh_returns_an_id_token_with_the_same_claims_and_the_first_auth_time() {
    let (world, client, first) = signed_in("public").await;
    world.advance(HOUR * 2);
    let second = refreshed(&client, &first).await;
    let (before, after) = (claims(&first["id_token"]), claims(&second["id_token"]));
    for name in ["iss", "sub", "aud", "auth_time", "email", "email_verified"] {
        assert!(!after[name].is_null() && after[name] == before[name], "{name} in {after}");
    }
    assert!(after["iat"].as_i64().unwrap() >= before["iat"].as_i64().unwrap() + 7200);
    client.user_info(&second).await.expect(200);
}

#[tokio::test]
async fn simultaneous_refreshes_on_two_nodes_get_the_same_working_token_which_rotates_only_for_public_clients() {
    for (kind, rotates) in [("public", true), ("confidential", false)] {
        let (world, client, first) = signed_in(kind).await;
        let nodes = [client.clone(), client.at(&world.another_node().await)];
        let replies = join_all((0..20).map(|index: usize| refreshed(&nodes[index % 2], &first))).await;
        assert!(replies.iter().all(|tokens| tokens["refresh_token"] == replies[0]["refresh_token"]));
        assert_eq!(replies[0]["refresh_token"] != first["refresh_token"], rotates);
        refreshed(&client, &replies[0]).await;
    }
}

#[tokio::test]
async fn a_lost_reply_gives_the_same_successor_for_30_seconds_and_then_a_new_one() {
    let (world, client, first) = signed_in("public").await;
    let lost = refreshed(&client, &first).await;
    world.advance(SECOND * 15);
    assert_eq!(refreshed(&client, &first).await["refresh_token"], lost["refresh_token"]);

    let mut latest = lost;
    for wait in [SECOND * 16, MINUTE * 2] {
        world.advance(wait);
        let replacement = refreshed(&client, &first).await;
        assert_ne!(replacement["refresh_token"], latest["refresh_token"]);
        latest = replacement;
    }
    refreshed(&client, &latest).await;
}

#[tokio::test]
async fn a_replaced_successor_means_theft() {
    let (world, client, first) = signed_in("public").await;
    let replaced = refreshed(&client, &first).await;
    world.advance(MINUTE * 2);
    let replacement = refreshed(&client, &first).await;
    expect_dead(&client, &replaced).await;
    expect_dead(&client, &replacement).await;
    client.user_info(&replacement).await.expect(401);
}

#[tokio::test]
async fn a_token_whose_successor_was_used_means_theft_of_that_grant_alone() {
    let (_world, client, first) = signed_in("public").await;
    let other_device = client.sign_in(ADDRESS).await;
    let third = refreshed(&client, &refreshed(&client, &first).await).await;
    expect_dead(&client, &first).await;
    expect_dead(&client, &third).await;
    refreshed(&client, &other_device).await;
}

#[tokio::test]
async fn another_clients_attempt_revokes_nothing() {
    let (world, client, first) = signed_in("public").await;
    let third = refreshed(&client, &refreshed(&client, &first).await).await;
    for kind in ["public", "confidential"] {
        let other = world.client(json!({ "type": kind })).await;
        expect_dead(&other, &first).await;
        expect_dead(&other, &third).await;
    }
    refreshed(&client, &third).await;
}

#[tokio::test]
async fn a_confidential_clients_token_works_with_any_live_secret_and_not_without_one() {
    let (world, client, tokens) = signed_in("confidential").await;
    let added = world.manage("POST", &format!("/clients/{}/secrets", client.id)).json(json!({})).await.expect(201);
    for secret in [None, Some("wrong".to_owned())] {
        let impostor = Client { secret, ..client.clone() };
        impostor.refresh(&tokens).await.expect_oauth_error(401, "invalid_client");
    }
    refreshed(&Client { secret: Some(text(&added["secret"])), ..client.clone() }, &tokens).await;
    refreshed(&client, &tokens).await;
}

#[tokio::test]
async fn a_refresh_may_narrow_the_scope_for_one_token_but_never_widen_it() {
    let (_world, client, tokens) = signed_in("confidential").await;
    let token = text(&tokens["refresh_token"]);
    let asking = |scope: &str| {
        client.call("token", &[("grant_type", "refresh_token"), ("refresh_token", token.as_str()), ("scope", scope)])
    };
    asking("openid email profile").await.expect_oauth_error(400, "invalid_scope");
    let narrow = asking("openid").await.expect(200);
    assert_eq!(claims(&narrow["access_token"])["scope"], "openid");
    assert_eq!(refreshed(&client, &narrow).await["scope"], "openid email");
}

#[tokio::test]
async fn a_grant_ends_after_30_idle_days_or_365_in_all() {
    for kind in ["public", "confidential"] {
        let (world, client, mut busy) = signed_in(kind).await;
        let idle = client.sign_in(ADDRESS).await;
        for wait in [29, 1].into_iter().chain([29; 11]) {
            world.advance(days(wait));
            busy = refreshed(&client, &busy).await;
            if wait == 1 {
                expect_dead(&client, &idle).await;
            }
        }
        world.advance(days(16));
        expect_dead(&client, &busy).await;
    }
}

#[tokio::test]
async fn only_a_grant_with_offline_access_outlives_its_session() {
    let (world, browser) = (World::start().await, Browser::new());
    let client = world.client(json!({})).await;
    let mut online = client.sign_in_with(&browser, ADDRESS, &[]).await;
    for _ in 0..12 {
        world.advance(days(29));
        online = single_sign_on(&client, &browser, &[]).await;
    }
    let offline = single_sign_on(&client, &browser, &[("scope", "openid offline_access")]).await;

    // The session is now 366 days old, and both grants 18.
    world.advance(days(18));
    expect_dead(&client, &online).await;
    refreshed(&client, &offline).await;
}

#[tokio::test]
async fn two_hundred_people_refresh_through_one_confidential_client_from_one_address() {
    let world = World::limited("ip=5/60,otp_start_ip=200/600").await;
    let client = world.client(json!({ "direct_auth": true })).await;
    let addresses: Vec<String> = (0..200).map(|index| format!("{index}@example.com")).collect();
    for group in addresses.chunks(20) {
        let people = join_all(group.iter().map(|address| client.sign_in_directly(address, "openid"))).await;
        join_all(people.iter().map(|tokens| refreshed(&client, tokens))).await;
    }
}
