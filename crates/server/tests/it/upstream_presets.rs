//! What is particular to each type of provider. Each has the mock as its issuer.

use auth_domain::crypto::jose::{Algorithm, Jwt, Signer, generate_private_key};
use data_encoding::BASE64;

use crate::support::*;
use crate::upstream::{ADDRESS, Scene, expect_call_for_proof, expect_refusal, someone};

async fn preset(kind: &str) -> Scene {
    Scene::with(json!({ "type": kind, "authoritative_domains": [] })).await
}

#[tokio::test]
async fn any_provider_may_keep_the_address_for_user_info_want_the_secret_in_the_body_and_change_keys() {
    let scene = Scene::with(json!({})).await;
    scene.provider.publish(json!({ "token_endpoint_auth_methods_supported": ["client_secret_post"] }));
    let person = json!({ "sub": "upstream-1", "userinfo": someone(json!({})) });
    assert_eq!(scene.sign_in(person.clone()).await["email"], ADDRESS);
    let request = scene.token_requests().remove(0);
    assert_eq!((request.form()["client_secret"].as_str(), request.header("authorization")), (MockProvider::SECRET, ""));

    scene.provider.publish(json!({}));
    assert_eq!(scene.sign_in(person).await["email"], ADDRESS);
}

#[tokio::test]
async fn signing_in_again_asks_the_provider_to_prompt() {
    for (kind, prompt) in [("oidc", "login"), ("google", "select_account")] {
        let (scene, browser) = (preset(kind).await, Browser::new());
        assert_eq!(scene.depart(&browser).await.parameter("prompt"), None);
        scene.client.sign_in_with(&browser, ADDRESS, &[]).await;
        let departure = scene.provider.depart(&browser, &scene.client.authorize_url(&[("prompt", "login")])).await;
        assert_eq!(departure.parameter("prompt").as_deref(), Some(prompt));
    }
}

#[tokio::test]
async fn google_proves_its_own_mailboxes_and_those_of_a_hosted_domain() {
    let scene = preset("google").await;
    expect_call_for_proof(&scene.trip(someone(json!({}))).await);
    assert_eq!(scene.sign_in(someone(json!({ "hd": "example.com" }))).await["email"], ADDRESS);
    assert_eq!(scene.sign_in(MockProvider::person("2", "a@gmail.com")).await["email"], "a@gmail.com");
    assert_eq!(scene.token_requests()[0].form()["client_secret"], MockProvider::SECRET);
}

#[tokio::test]
async fn microsoft_has_an_issuer_for_each_tenant_and_proves_only_with_xms_edov() {
    let scene = preset("microsoft").await;
    let issuer = |tenant: &str| format!("{}/{tenant}/v2.0", scene.provider.server.url);
    scene.provider.publish(json!({ "issuer": issuer("{tenantid}") }));
    let person =
        |tenant: &str, proved: bool| someone(json!({ "iss": issuer("one"), "tid": tenant, "xms_edov": proved }));
    expect_refusal(&scene.trip(person("another", true)).await, 400);
    expect_call_for_proof(&scene.trip(person("one", false)).await);
    assert_eq!(scene.sign_in(person("one", true)).await["email"], ADDRESS);
    let as_text = merged(person("one", true), json!({ "sub": "2", "email": "b@example.com", "xms_edov": "1" }));
    assert_eq!(scene.sign_in(as_text).await["email"], "b@example.com");
}

#[tokio::test]
async fn apple_posts_its_answer_and_takes_a_signed_jwt_as_the_secret() {
    let key = generate_private_key(Algorithm::Es256).unwrap();
    let pem = format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n", BASE64.encode(&key));
    let fields = json!({ "type": "apple", "client_secret": pem, "apple_team_id": "TEAM", "apple_key_id": "KEY" });
    let (scene, browser) = (Scene::with(fields).await, Browser::new());
    let departure = scene.depart(&browser).await;
    assert_eq!(departure.parameter("response_mode").as_deref(), Some("form_post"));

    let relay = "a1b2@privaterelay.appleid.com";
    let code = scene.provider.code(&departure, someone(json!({ "email": relay, "email_verified": "true" })));
    let [back, state] = ["redirect_uri", "state"].map(|name| departure.parameter(name).unwrap());
    // Another site's form comes without the browser's cookies.
    let posted = Request::post(back).form(&[("code", code.as_str()), ("state", state.as_str())]).await;
    assert_eq!(posted.header("set-cookie"), None);
    assert_eq!(scene.claims_at_app(&browser.open(&posted.location()).await).await["email"], relay);

    let secret = scene.token_requests()[0].form()["client_secret"].clone();
    assert!(Signer::new(Algorithm::Es256, &key).unwrap().signed(&Jwt::split(&secret).unwrap()));
    let (header, said) = (jwt_header(&json!(secret)), claims(&json!(secret)));
    assert_eq!(
        [&header["kid"], &said["iss"], &said["sub"], &said["aud"]].map(text),
        ["KEY", "TEAM", MockProvider::CLIENT_ID, scene.provider.server.url.as_str()]
    );

    let newer_relay = "c3d4@private.icloud.com";
    assert_eq!(scene.sign_in(MockProvider::person("2", newer_relay)).await["email"], newer_relay);

    let path = format!("/providers/{}", scene.provider.id);
    for (name, value) in [("client_secret", json!("not a key")), ("apple_key_id", Value::Null)] {
        scene.world.manage("PATCH", &path).json(json!({ name: value })).await.expect_invalid(&format!("/{name}"));
    }
}

#[tokio::test]
async fn github_is_asked_through_its_api_and_knows_people_by_number() {
    let scene = preset("github").await;
    let departure = scene.depart(&Browser::new()).await;
    assert!(departure.location().contains("/login/oauth/authorize?"));
    assert_eq!(departure.parameter("scope").as_deref(), Some("user:email"));

    let person = |id: u64, login: &str| {
        let emails = json!([
            { "email": "second@example.com", "primary": false, "verified": true },
            { "email": ADDRESS, "primary": true, "verified": true },
        ]);
        json!({ "user": { "id": id, "login": login }, "emails": emails })
    };
    let first = scene.sign_in_with_proof(person(1, "octo"), ADDRESS).await;
    assert_eq!(scene.sign_in(person(1, "renamed")).await["sub"], first["sub"]);
    let page = scene.trip(person(2, "octo")).await;
    expect_call_for_proof(&page);
    assert_eq!(page.attributes("input[name=email]", "value"), [ADDRESS]);
}

#[tokio::test]
async fn line_signs_with_the_channel_secret_and_may_give_no_address() {
    let scene = preset("line").await;
    let person = |secret: &str| json!({ "sub": "U1234", "signed_with": secret });
    expect_refusal(&scene.trip(person("another-secret-0123456789abcdef0123")).await, 400);
    let first = scene.sign_in_with_proof(person(MockProvider::SECRET), ADDRESS).await;
    assert_eq!(scene.sign_in(person(MockProvider::SECRET)).await["sub"], first["sub"]);
}
