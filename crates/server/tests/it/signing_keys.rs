//! Rotating, retiring and revoking signing keys.

use aws_lc_rs::signature::{self, RsaPublicKeyComponents, UnparsedPublicKey};
use data_encoding::BASE64URL_NOPAD;

use crate::support::*;

const ADDRESS: &str = "someone@example.com";

async fn key_set(environment: &Environment) -> Value {
    environment.request("GET", "/.well-known/jwks.json").await.expect(200)
}

fn kid(tokens: &Value) -> String {
    text(&jwt_header(&tokens["access_token"])["kid"])
}

/// Checks the access token of a token reply as an API would, with nothing but a key set.
fn verifies(key_set: &Value, tokens: &Value) -> bool {
    let Some(key) = key_set["keys"].as_array().unwrap().iter().find(|key| key["kid"] == kid(tokens)) else {
        return false;
    };
    let part = |name: &str| BASE64URL_NOPAD.decode(text(&key[name]).as_bytes()).unwrap();
    let token = text(&tokens["access_token"]);
    let (signed, proof) = token.rsplit_once('.').unwrap();
    let (signed, proof) = (signed.as_bytes(), BASE64URL_NOPAD.decode(proof.as_bytes()).unwrap());
    let verdict = match text(&key["kty"]).as_str() {
        "RSA" => {
            let key = RsaPublicKeyComponents { n: part("n"), e: part("e") };
            key.verify(&signature::RSA_PKCS1_2048_8192_SHA256, signed, &proof)
        }
        "EC" => {
            let point = [vec![4], part("x"), part("y")].concat();
            UnparsedPublicKey::new(&signature::ECDSA_P256_SHA256_FIXED, point).verify(signed, &proof)
        }
        _ => UnparsedPublicKey::new(&signature::ED25519, part("x")).verify(signed, &proof),
    };
    verdict.is_ok()
}

async fn rotate(world: &World) {
    world.manage("POST", "/signing-keys/rotate").json(json!({})).await.expect(200);
}

async fn status_of_signer(world: &World, tokens: &Value) -> Value {
    world.manage("GET", &format!("/signing-keys/{}", kid(tokens))).await.expect(200)["status"].clone()
}

async fn machine(world: &World, algorithm: &str) -> Client {
    world.client(json!({ "grant_types": ["client_credentials"], "access_token_alg": algorithm })).await
}

async fn machine_token(client: &Client) -> Value {
    client.call("token", &[("grant_type", "client_credentials")]).await.expect(200)
}

#[tokio::test]
async fn a_key_set_cached_before_a_rotation_verifies_the_tokens_after_it() {
    let world = World::start().await;
    for algorithm in ["RS256", "ES256", "EdDSA"] {
        let client = machine(&world, algorithm).await;
        let (cached, before) = (key_set(&world).await, machine_token(&client).await);
        rotate(&world).await;
        let after = machine_token(&client).await;
        assert_ne!(kid(&before), kid(&after));
        assert!(verifies(&cached, &after) && verifies(&key_set(&world).await, &before), "{algorithm}");
    }
}

#[tokio::test]
async fn a_retired_key_is_published_until_its_longest_token_expires() {
    let world = World::start().await;
    let client = world.client(json!({ "access_token_ttl": 86_400 })).await;
    let tokens = client.sign_in(ADDRESS).await;
    rotate(&world).await;
    rotate(&world).await;
    assert_eq!(status_of_signer(&world, &tokens).await, "retired");

    world.advance(days(1) - MINUTE * 5);
    world.do_housekeeping().await;
    assert!(verifies(&key_set(&world).await, &tokens));
    client.user_info(&tokens).await.expect(200);

    world.advance(HOUR);
    assert!(!verifies(&key_set(&world).await, &tokens));
    client.refresh(&tokens).await.expect(200);
}

#[tokio::test]
async fn a_revoked_key_is_gone_at_once_and_the_published_next_key_takes_over() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    let (cached, tokens) = (key_set(&world).await, client.sign_in(ADDRESS).await);
    client.user_info(&tokens).await.expect(200);

    for _ in 0..2 {
        let revoked = world.manage("POST", &format!("/signing-keys/{}/revoke", kid(&tokens))).json(json!({})).await;
        assert_eq!(revoked.expect(200)["status"], "revoked");
    }
    assert_eq!(world.events("type=signing_key.revoked").await.len(), 1);
    assert!(!verifies(&key_set(&world).await, &tokens));
    client.user_info(&tokens).await.expect(401);

    let refreshed = client.refresh(&tokens).await.expect(200);
    assert!(verifies(&cached, &refreshed));
    client.user_info(&refreshed).await.expect(200);
}

#[tokio::test]
async fn keys_rotate_by_themselves_once_when_their_time_is_up() {
    let world = World::start().await;
    let client = machine(&world, "RS256").await;
    let (cached, first) = (key_set(&world).await, machine_token(&client).await);
    world.advance(days(89));
    world.do_housekeeping().await;
    assert_eq!(status_of_signer(&world, &first).await, "active");

    world.advance(days(2));
    tokio::join!(world.do_housekeeping(), world.do_housekeeping());
    assert_eq!(status_of_signer(&world, &first).await, "retired");
    assert!(verifies(&cached, &machine_token(&client).await));
    let events = world.events("type=signing_key.rotated").await;
    assert_eq!(events.len(), 1);
    assert_eq!(events[0]["actor_type"], "system");
}

#[tokio::test]
async fn the_list_shows_an_active_and_a_next_key_of_each_algorithm_and_nothing_private() {
    let world = World::start().await;
    let keys = world.list_all(&format!("/environments/{}/signing-keys", world.id)).await;
    let mut places: Vec<_> = keys.iter().map(|key| format!("{} {}", text(&key["alg"]), text(&key["status"]))).collect();
    places.sort();
    assert_eq!(places, ["ES256 active", "ES256 next", "EdDSA active", "EdDSA next", "RS256 active", "RS256 next"]);
    assert!(keys.iter().all(|key| key["public_jwk"]["kid"] == key["id"] && key["public_jwk"]["d"].is_null()));
}
