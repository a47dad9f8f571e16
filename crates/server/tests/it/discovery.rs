//! Discovery, the key set, and CORS.

use std::collections::BTreeSet;

use crate::support::*;

/// The `kid` of every published key.
pub async fn key_ids(environment: &Environment) -> BTreeSet<String> {
    let key_set = environment.request("GET", "/.well-known/jwks.json").await.expect(200);
    key_set["keys"].as_array().unwrap().iter().map(|key| text(&key["kid"])).collect()
}

#[tokio::test]
async fn discovery_answers_under_both_names_and_with_the_issuer_path_first_or_last() {
    let world = World::start().await;
    let staging = world.another_environment().await;
    for name in ["openid-configuration", "oauth-authorization-server"] {
        for (url, issuer) in [
            (format!("{}/.well-known/{name}", world.issuer), &world.issuer),
            (format!("{}/.well-known/{name}", staging.issuer), &staging.issuer),
            (format!("{}/.well-known/{name}/e/{}", world.url, staging.id), &staging.issuer),
        ] {
            let reply = Request::get(url).await;
            assert_eq!(reply.expect(200)["issuer"], *issuer);
            assert_eq!(reply.json["jwks_uri"], format!("{issuer}/.well-known/jwks.json"));
            assert_eq!(reply.header("content-type"), Some("application/json"));
            assert_eq!(reply.header("access-control-allow-origin"), Some("*"));
        }
    }
}

#[tokio::test]
async fn discovery_lists_only_what_is_there() {
    let world = World::start().await;
    let document = world.request("GET", "/.well-known/openid-configuration").await.expect(200);
    for (name, expected) in [
        ("response_types_supported", json!(["code"])),
        ("response_modes_supported", json!(["query", "form_post"])),
        ("grant_types_supported", json!(["authorization_code", "refresh_token", "client_credentials"])),
        ("subject_types_supported", json!(["public"])),
        ("id_token_signing_alg_values_supported", json!(["RS256", "ES256", "EdDSA"])),
        ("token_endpoint_auth_methods_supported", json!(["client_secret_basic", "client_secret_post", "none"])),
        ("code_challenge_methods_supported", json!(["S256"])),
        ("authorization_response_iss_parameter_supported", json!(true)),
        ("claims_parameter_supported", json!(false)),
        ("request_parameter_supported", json!(false)),
        // Left out, this one would mean true.
        ("request_uri_parameter_supported", json!(false)),
    ] {
        assert_eq!(document[name], expected, "{name}");
    }

    let endpoints = [
        ("authorization_endpoint", "authorize", 400),
        ("token_endpoint", "token", 400),
        ("userinfo_endpoint", "userinfo", 401),
        ("revocation_endpoint", "revoke", 401),
        ("introspection_endpoint", "introspect", 401),
        ("end_session_endpoint", "logout", 200),
    ];
    let listed = document.as_object().unwrap().keys().filter(|name| name.ends_with("_endpoint"));
    assert_eq!(listed.count(), endpoints.len());
    for (name, path, status_of_empty_post) in endpoints {
        assert_eq!(document[name], format!("{}/oauth2/{path}", world.issuer));
        Request::post(text(&document[name])).form(&[]).await.expect(status_of_empty_post);
    }
}

#[tokio::test]
async fn each_published_key_has_its_own_id_and_nothing_private() {
    let world = World::start().await;
    let key_set = world.request("GET", "/.well-known/jwks.json").await.expect(200);
    let keys = key_set["keys"].as_array().unwrap();
    assert_eq!(key_ids(&world).await.len(), keys.len());
    for (algorithm, key_type) in [("RS256", "RSA"), ("ES256", "EC"), ("EdDSA", "OKP")] {
        assert!(keys.iter().any(|key| key["alg"] == algorithm && key["kty"] == key_type), "{algorithm}");
    }
    for key in keys {
        assert_eq!(key["use"], "sig");
        assert!(["d", "p", "q", "dp", "dq", "qi", "k"].into_iter().all(|name| key.get(name).is_none()), "{key}");
    }
}

#[tokio::test]
async fn only_the_origins_of_a_client_may_read_its_answers_from_a_page() {
    let world = World::start().await;
    let client = world.client(json!({ "type": "public", "allowed_origins": ["https://spa.example"] })).await;
    let tokens = client.sign_in("someone@example.com").await;
    for (origin, allowed) in
        [("https://app.example", true), ("https://spa.example", true), ("https://other.example", false)]
    {
        for (request, status) in [
            (world.request("OPTIONS", "/oauth2/token").header("access-control-request-method", "POST"), 204),
            (world.request("OPTIONS", "/oauth2/userinfo").header("access-control-request-method", "GET"), 204),
            (client.refresh(&tokens), 200),
            (client.user_info(&tokens), 200),
            (client.exchange("unknown", &[]), 400),
        ] {
            let reply = request.header("origin", origin).await;
            reply.expect(status);
            assert_eq!(reply.header("access-control-allow-origin"), allowed.then_some(origin), "{}", reply.url);
            assert_eq!(reply.header("access-control-allow-credentials"), None);
        }
    }
}
