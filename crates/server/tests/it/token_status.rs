//! UserInfo, introspection and revocation.

use data_encoding::BASE64URL_NOPAD;

use crate::support::*;

const ADDRESS: &str = "someone@example.com";

async fn introspect(client: &Client, token: &Value) -> Value {
    client.call("introspect", &[("token", text(token).as_str())]).await.expect(200)
}

/// Also asserts that an inactive token's answer tells nothing more.
pub async fn is_active(client: &Client, token: &Value) -> bool {
    let answer = introspect(client, token).await;
    assert!(answer["active"] == true || answer == json!({ "active": false }), "{answer}");
    answer["active"] == true
}

async fn revoke(client: &Client, token: &Value) {
    // The hint is wrong for refresh tokens, and must not matter.
    client.call("revoke", &[("token", text(token).as_str()), ("token_type_hint", "access_token")]).await.expect(200);
}

#[tokio::test]
async fn user_info_takes_get_post_and_a_token_in_the_body_but_not_in_the_query() {
    let world = World::start().await;
    let token = text(&world.client(json!({})).await.sign_in(ADDRESS).await["access_token"]);
    let user = world.user(ADDRESS).await;
    let request = |method: &str| world.request(method, "/oauth2/userinfo");
    let body = [("access_token", token.as_str())];
    for accepted in [request("GET").bearer(&token), request("POST").bearer(&token), request("POST").form(&body)] {
        let person = accepted.await.expect(200);
        assert_eq!((&person["sub"], &person["email"]), (&user["id"], &user["email"]));
    }
    request("POST").bearer(&token).form(&body).await.expect_oauth_error(400, "invalid_request");
    let in_query = world.request("GET", &format!("/oauth2/userinfo?access_token={token}")).await;
    in_query.expect(401);
    assert_eq!(in_query.header("www-authenticate"), Some(r#"Bearer realm="oauth2""#));
}

#[tokio::test]
async fn only_a_genuine_access_token_is_one() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    let tokens = client.sign_in(ADDRESS).await;
    let genuine = text(&tokens["access_token"]);
    let parts: Vec<&str> = genuine.split('.').collect();
    let with = |mut part: Value, name: &str, value: &str| {
        part[name] = value.into();
        BASE64URL_NOPAD.encode(part.to_string().as_bytes())
    };
    for token in [
        "unknown".to_owned(),
        text(&tokens["id_token"]),
        format!("{}.{}.", parts[0], parts[1]),
        format!("{}.{}.", with(jwt_header(&tokens["access_token"]), "alg", "none"), parts[1]),
        format!("{}.{}.{}", parts[0], with(claims(&tokens["access_token"]), "scope", "openid profile"), parts[2]),
    ] {
        let reply = client.user_info(&json!({ "access_token": token })).await;
        reply.expect_oauth_error(401, "invalid_token");
        assert_eq!(reply.header("www-authenticate"), Some(r#"Bearer error="invalid_token""#));
        assert!(!is_active(&client, &json!(token)).await);
    }
    client.user_info(&json!({ "access_token": tokens["refresh_token"] })).await.expect(401);
}

#[tokio::test]
async fn user_info_needs_the_openid_scope() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    let tokens = client.sign_in_with(&Browser::new(), ADDRESS, &[("scope", "email")]).await;
    client.user_info(&tokens).await.expect_oauth_error(403, "insufficient_scope");
}

#[tokio::test]
async fn any_confidential_client_may_ask_about_an_access_token_but_only_its_holder_about_a_refresh_token() {
    let world = World::start().await;
    let (client, api) = (world.client(json!({})).await, world.client(json!({})).await);
    let tokens = client.sign_in(ADDRESS).await;
    let (answer, token) = (introspect(&api, &tokens["access_token"]).await, claims(&tokens["access_token"]));
    for name in ["iss", "sub", "aud", "exp", "iat", "client_id", "scope"] {
        assert!(!answer[name].is_null() && answer[name] == token[name], "{name} in {answer}");
    }
    assert!(is_active(&client, &tokens["refresh_token"]).await);
    assert!(!is_active(&api, &tokens["refresh_token"]).await);

    let public = world.client(json!({ "type": "public" })).await;
    public.call("introspect", &[("token", "any")]).await.expect_oauth_error(401, "invalid_client");
    for endpoint in ["introspect", "revoke"] {
        client.call(endpoint, &[]).await.expect_oauth_error(400, "invalid_request");
        let impostor = Client { secret: Some("wrong".to_owned()), ..client.clone() };
        impostor.call(endpoint, &[("token", "any")]).await.expect_oauth_error(401, "invalid_client");
    }
}

#[tokio::test]
async fn a_revoked_access_token_ends_alone_and_a_revoked_refresh_token_ends_its_grant_on_every_node() {
    let world = World::start().await;
    let api = world.client(json!({})).await.at(&world.another_node().await);
    for kind in ["confidential", "public"] {
        let client = world.client(json!({ "type": kind })).await;
        let first = client.sign_in(ADDRESS).await;
        assert!(is_active(&api, &first["access_token"]).await);
        revoke(&client, &first["access_token"]).await;
        assert!(!is_active(&api, &first["access_token"]).await);
        client.user_info(&first).await.expect(401);

        let second = client.refresh(&first).await.expect(200);
        assert!(is_active(&api, &second["access_token"]).await);
        revoke(&client, &second["refresh_token"]).await;
        assert!(!is_active(&api, &second["access_token"]).await);
        client.refresh(&second).await.expect_oauth_error(400, "invalid_grant");
        revoke(&client, &second["refresh_token"]).await;
    }
}

#[tokio::test]
async fn a_clients_own_token_stays_revoked_through_sweeps_for_as_long_as_it_would_live() {
    let world = World::start().await;
    let client = world.client(json!({ "grant_types": ["client_credentials"], "access_token_ttl": 86_400 })).await;
    let issue = || client.call("token", &[("grant_type", "client_credentials")]);
    let (revoked, kept) = (issue().await.expect(200), issue().await.expect(200));
    revoke(&client, &revoked["access_token"]).await;
    world.advance(HOUR * 23);
    world.do_housekeeping().await;
    assert!(!is_active(&client, &revoked["access_token"]).await);
    assert!(is_active(&client, &kept["access_token"]).await);
}

#[tokio::test]
async fn revoking_an_unknown_token_or_another_clients_does_nothing() {
    let world = World::start().await;
    let (client, other) = (world.client(json!({})).await, world.client(json!({})).await);
    let tokens = client.sign_in(ADDRESS).await;
    revoke(&client, &json!("unknown")).await;
    for name in ["access_token", "refresh_token"] {
        revoke(&other, &tokens[name]).await;
        assert!(is_active(&client, &tokens[name]).await);
    }
}

#[tokio::test]
async fn an_access_token_ends_at_once_with_its_user_its_client_or_its_time() {
    let world = World::start().await;
    let api = world.client(json!({})).await;
    for cause in ["disabled-user", "deleted-user", "disabled-client", "expiry"] {
        let (client, address) = (world.client(json!({})).await, format!("{cause}@example.com"));
        let tokens = client.sign_in(&address).await;
        let user = format!("/users/{}", text(&world.user(&address).await["id"]));
        assert!(is_active(&api, &tokens["access_token"]).await);
        let refresh_status = match cause {
            "disabled-user" => {
                world.manage("PATCH", &user).json(json!({ "disabled": true })).await.expect(200);
                400
            }
            "deleted-user" => {
                world.manage("DELETE", &user).await.expect(204);
                400
            }
            "disabled-client" => {
                client.configure(json!({ "disabled": true })).await;
                401
            }
            _ => {
                world.advance(SECOND * 900);
                200
            }
        };
        assert!(!is_active(&api, &tokens["access_token"]).await, "{cause}");
        client.user_info(&tokens).await.expect_oauth_error(401, "invalid_token");
        client.refresh(&tokens).await.expect(refresh_status);
    }
}
