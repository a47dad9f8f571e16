//! The `client_credentials` grant, and how Clients authenticate at the token endpoint.

use crate::support::*;

const GRANT: (&str, &str) = ("grant_type", "client_credentials");
const API: &str = "https://api.example";

async fn machine(world: &World) -> Client {
    let scopes = ["openid", "email", "profile", "offline_access", "orders:read", "orders:write"];
    world.client(json!({ "grant_types": ["client_credentials"], "scopes": scopes, "audiences": [API] })).await
}

#[tokio::test]
async fn a_client_gets_only_an_access_token_for_itself_shaped_by_its_settings() {
    let world = World::start().await;
    let client = machine(&world).await;
    let tokens = client.call("token", &[GRANT]).await.expect(200);
    assert_eq!((tokens.get("id_token"), tokens.get("refresh_token")), (None, None));
    assert_eq!(tokens["scope"], "orders:read orders:write");
    assert_eq!(claims(&tokens["access_token"])["sub"], client.id);
    assert_eq!(claims(&tokens["access_token"])["aud"], world.issuer);
    client.user_info(&tokens).await.expect_oauth_error(403, "insufficient_scope");

    client.configure(json!({ "access_token_ttl": 300, "access_token_alg": "ES256" })).await;
    let tokens = client.call("token", &[GRANT, ("scope", "orders:read"), ("resource", API)]).await.expect(200);
    assert_eq!(tokens["expires_in"], 300);
    assert_eq!(jwt_header(&tokens["access_token"])["alg"], "ES256");
    assert_eq!(claims(&tokens["access_token"])["scope"], "orders:read");
    assert_eq!(claims(&tokens["access_token"])["aud"], API);
}

#[tokio::test]
async fn a_persons_scopes_and_unlisted_ones_are_refused_in_plain_ascii() {
    let world = World::start().await;
    let client = machine(&world).await;
    for scope in ["openid", "email", "profile", "offline_access", "account", "orders:read unlisted", "注文\"\\"] {
        let reply = client.call("token", &[GRANT, ("scope", scope)]).header("accept-language", "ja").await;
        reply.expect_oauth_error(400, "invalid_scope");
        let description = text(&reply.json["error_description"]);
        assert!(description.is_ascii() && !description.contains(['"', '\\']), "{description}");
    }
}

#[tokio::test]
async fn a_client_that_lists_groups_may_have_that_scope_for_itself() {
    let world = World::start().await;
    let client = world.client(json!({ "grant_types": ["client_credentials"], "scopes": ["groups"] })).await;
    for fields in [&[GRANT][..], &[GRANT, ("scope", "groups")][..]] {
        let tokens = client.call("token", fields).await.expect(200);
        assert_eq!(tokens["scope"], "groups");
        assert_eq!(claims(&tokens["access_token"]).get("groups"), None);
    }
}

#[tokio::test]
async fn each_faulty_token_request_gets_its_own_error() {
    let world = World::start().await;
    let client = machine(&world).await;
    let (web_app, native_app) = (world.client(json!({})).await, world.client(json!({ "type": "public" })).await);
    for (request, error) in [
        (client.call("token", &[]), "invalid_request"),
        (client.call("token", &[GRANT, GRANT]), "invalid_request"),
        (client.call("token", &[GRANT, ("client_secret", "a second method")]), "invalid_request"),
        (client.call("token", &[GRANT, ("client_id", web_app.id.as_str())]), "invalid_request"),
        (client.call("token", &[("grant_type", "password")]), "unsupported_grant_type"),
        (client.call("token", &[GRANT, ("resource", "https://unlisted.example")]), "invalid_target"),
        (web_app.call("token", &[GRANT]), "unauthorized_client"),
        (native_app.call("token", &[GRANT]), "unauthorized_client"),
    ] {
        let reply = request.await;
        reply.expect_oauth_error(400, error);
        assert_eq!(reply.header("cache-control"), Some("no-store"));
    }
}

#[tokio::test]
async fn a_secret_is_taken_from_basic_or_the_body_and_anything_else_is_invalid_client() {
    let world = World::start().await;
    let client = machine(&world).await;
    let (id, secret) = (client.id.as_str(), client.secret.as_deref().unwrap());
    let token = || world.request("POST", "/oauth2/token");
    let in_header = |id: &str, secret: &str| token().basic(id, secret).form(&[GRANT]);
    let in_body = |id: &str, secret: &str| token().form(&[GRANT, ("client_id", id), ("client_secret", secret)]);
    in_body(id, secret).await.expect(200);
    in_header(id, secret).await.expect(200);
    // Some libraries percent-encode more than they must.
    in_header(&id.replace('_', "%5F"), &secret.replace('_', "%5F")).await.expect(200);

    let other = machine(&world).await;
    for (id, secret) in [(id, "wrong"), (id, ""), ("client_unknown", secret), (other.id.as_str(), secret)] {
        in_body(id, secret).await.expect_oauth_error(401, "invalid_client");
        let reply = in_header(id, secret).await;
        reply.expect_oauth_error(401, "invalid_client");
        assert!(reply.header("www-authenticate").unwrap().starts_with("Basic"));
    }
    token().form(&[GRANT]).await.expect_oauth_error(401, "invalid_client");
    token().header("authorization", "Basic !!!").form(&[GRANT]).await.expect_oauth_error(401, "invalid_client");

    client.configure(json!({ "disabled": true })).await;
    let disabled = in_header(id, secret).await;
    assert_eq!(disabled.expect(401), in_header("client_unknown", secret).await.expect(401));
}
