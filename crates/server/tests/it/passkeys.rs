//! Passkeys, with a software authenticator: through the Public Authentication API and the Hosted Login.

use data_encoding::BASE64URL_NOPAD;
use futures_util::future::join_all;

use crate::support::*;

const ADDRESS: &str = "someone@example.com";
const NEIGHBOUR: &str = "neighbour@example.com";

/// A world in which someone has one passkey, with their token reply.
async fn enrolled() -> (World, Client, Authenticator, Value) {
    let world = World::start().await;
    let client = world.direct_client().await;
    let (passkey, tokens) = Authenticator::enrol(&client, ADDRESS).await;
    (world, client, passkey, tokens)
}

async fn expect_refusal(world: &World, reply: Reply, code: &str, reason: &str) {
    reply.expect_problem(400, code);
    assert!(!reply.text.contains(reason), "the caller is not told the cause");
    world.expect_reason(&reply, reason).await;
}

async fn started(client: &Client) -> Value {
    client.start("/passkeys/start", json!({})).await.expect(200)
}

async fn listed(client: &Client, tokens: &Value) -> Vec<Value> {
    client.me("GET", "/passkeys", tokens).await.expect(200)["data"].as_array().unwrap().clone()
}

async fn user_path(world: &World, email: &str) -> String {
    format!("/users/{}", text(&world.user(email).await["id"]))
}

#[tokio::test]
async fn a_passkey_is_discoverable_announced_by_mail_and_signs_its_user_in() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let tokens = client.sign_in_directly(ADDRESS, "openid account").await;
    let user = text(&world.user(ADDRESS).await["id"]);
    let ceremony = client.start_registration(&tokens).await.expect(200);
    let options = &ceremony["options"];
    assert_eq!(options["rp"]["id"], "localhost");
    assert_eq!(options["authenticatorSelection"]["residentKey"], "required");
    assert_eq!(options["authenticatorSelection"]["userVerification"], "required");
    let handle = BASE64URL_NOPAD.decode(text(&options["user"]["id"]).as_bytes()).unwrap();
    assert!(handle.len() >= 16 && handle != user.as_bytes() && handle != ADDRESS.as_bytes());

    let mut passkey = Authenticator { aaguid: 0xea9b8d66_4d011d21_3ce4b6b4_8cb575d4, ..Authenticator::new(&world) };
    let mut body = passkey.create(&ceremony);
    body["name"] = "Work phone".into();
    let created = client.me("POST", "/passkeys", &tokens).json(body).await;
    let made = created.expect(201);
    assert!(made["provider"] == "Google Password Manager" && made["last_used_at"].is_null(), "{made}");
    assert!(created.location().ends_with(&format!("/auth/v1/me/passkeys/{}", text(&made["id"]))));
    assert!(world.mail.next(ADDRESS).await.text.contains("Work phone"));

    let ceremony = started(&client).await;
    assert_eq!(ceremony["options"]["userVerification"], "required");
    assert!(ceremony["options"]["allowCredentials"].as_array().is_none_or(Vec::is_empty));
    let signed_in = client.finish(&client.direct("/passkeys/verify", passkey.get(&ceremony)).await).await;
    assert_eq!(claims(&signed_in["id_token"])["sub"], user);
    for token in ["id_token", "access_token"] {
        assert_eq!(claims(&signed_in[token])["amr"], json!(["hwk", "user", "mfa"]));
    }
    assert!(listed(&client, &tokens).await[0]["last_used_at"].is_string());
}

#[tokio::test]
async fn a_wrong_assertion_is_refused_and_only_the_look_up_says_why() {
    let (world, client, passkey, _) = enrolled().await;
    let (neighbour, _) = Authenticator::enrol(&client, NEIGHBOUR).await;
    let cases = [
        (Authenticator { origin: "https://unlisted.example".to_owned(), ..passkey.clone() }, "origin"),
        (Authenticator { origin: "http://localhost:1".to_owned(), ..passkey.clone() }, "origin"),
        (Authenticator { rp_id: Some("other.example"), ..passkey.clone() }, "RP ID"),
        (Authenticator { flags: Authenticator::PRESENT, ..passkey.clone() }, "user verification"),
        (Authenticator { user_handle: neighbour.user_handle, ..passkey.clone() }, "user handle"),
        (Authenticator { key: neighbour.key, ..passkey.clone() }, "signature"),
        (Authenticator { credential_id: [0; 16], ..passkey.clone() }, "credential id"),
    ];
    for (wrong, reason) in cases {
        expect_refusal(&world, wrong.sign_in(&client).await, "invalid_credential", reason).await;
    }
    passkey.sign_in(&client).await.expect(200);

    world.manage("PATCH", &user_path(&world, ADDRESS).await).json(json!({ "disabled": true })).await.expect(200);
    expect_refusal(&world, passkey.sign_in(&client).await, "invalid_credential", "disabled").await;
}

#[tokio::test]
async fn a_wrong_registration_is_refused() {
    let (world, client, passkey, tokens) = enrolled().await;
    let new = Authenticator::new(&world);
    let cases = [
        (Authenticator { origin: "https://unlisted.example".to_owned(), ..new.clone() }, "origin"),
        (Authenticator { rp_id: Some("other.example"), ..new.clone() }, "RP ID"),
        (Authenticator { flags: Authenticator::PRESENT, ..new.clone() }, "user verification"),
    ];
    for (mut wrong, reason) in cases {
        expect_refusal(&world, wrong.register(&client, &tokens).await, "invalid_credential", reason).await;
    }

    let neighbour = client.sign_in_directly(NEIGHBOUR, "account").await;
    let mut copy = Authenticator { credential_id: passkey.credential_id, ..new };
    expect_refusal(&world, copy.register(&client, &neighbour).await, "invalid_credential", "already registered").await;
    let of_another = copy.create(&client.start_registration(&tokens).await.expect(200));
    let refused = client.me("POST", "/passkeys", &neighbour).json(of_another).await;
    expect_refusal(&world, refused, "invalid_challenge", "another caller").await;
    assert_eq!(world.database.count("passkeys").await, 1);
}

#[tokio::test]
async fn a_ceremony_takes_one_answer_within_ten_minutes() {
    let (world, client, passkey, _) = enrolled().await;
    let verify = |answer: Value| client.direct("/passkeys/verify", answer);
    let mut answer = passkey.get(&started(&client).await);
    let raced = join_all((0..4).map(|_| verify(answer.clone()).into_future())).await;
    assert_eq!(raced.iter().filter(|reply| reply.status == 200).count(), 1);
    expect_refusal(&world, verify(answer.clone()).await, "invalid_challenge", "already used").await;

    let next = started(&client).await;
    answer["challenge_id"] = next["challenge_id"].clone();
    expect_refusal(&world, verify(answer).await, "invalid_credential", "replay").await;
    expect_refusal(&world, verify(passkey.get(&next)).await, "invalid_challenge", "already used").await;

    let slow = passkey.get(&started(&client).await);
    world.advance(MINUTE * 10);
    expect_refusal(&world, verify(slow).await, "invalid_challenge", "expired").await;
}

#[tokio::test]
async fn a_ceremony_belongs_to_one_environment_and_client() {
    let (world, client, passkey, _) = enrolled().await;
    let answer = passkey.get(&started(&client).await);
    let another_client = world.client(json!({ "direct_auth": true })).await;
    let elsewhere = world.another_environment().await.direct_client().await;
    for (caller, reason) in [(&another_client, "another caller"), (&elsewhere, "unknown here")] {
        let refused = caller.direct("/passkeys/verify", answer.clone()).await;
        expect_refusal(&world, refused, "invalid_challenge", reason).await;
    }
    expect_refusal(&world, passkey.sign_in(&elsewhere).await, "invalid_credential", "credential id").await;
    client.direct("/passkeys/verify", answer).await.expect(200);
}

#[tokio::test]
async fn a_counter_may_stay_at_zero_but_not_go_back() {
    let (world, client, mut passkey, _) = enrolled().await;
    for counter in [0, 0, 5] {
        passkey.counter = counter;
        passkey.sign_in(&client).await.expect(200);
    }
    passkey.counter = 3;
    expect_refusal(&world, passkey.sign_in(&client).await, "invalid_credential", "counter").await;
    let events = world.events("type=passkey.counter_regressed").await;
    assert_eq!(events.len(), 1);
    assert_eq!(events[0]["details"], json!({ "stored": 5, "presented": 3 }));
    passkey.counter = 6;
    passkey.sign_in(&client).await.expect(200);
}

#[tokio::test]
async fn a_passkey_that_becomes_backed_up_is_accepted_and_recorded() {
    let (_world, client, mut passkey, tokens) = enrolled().await;
    for backed_up in [false, true] {
        let stored = listed(&client, &tokens).await.remove(0);
        assert!(stored["backup_eligible"] == backed_up && stored["backed_up"] == backed_up, "{stored}");
        passkey.flags |= Authenticator::BACKUP_ELIGIBLE | Authenticator::BACKED_UP;
        passkey.sign_in(&client).await.expect(200);
    }
}

#[tokio::test]
async fn an_apps_origin_is_accepted_only_for_the_client_that_lists_it() {
    let (world, unlisted, _, _) = enrolled().await;
    let origins = ["https://screen.example".to_owned(), format!("android:apk-key-hash:{}", code_challenge())];
    let client = world.client(json!({ "type": "public", "direct_auth": true, "allowed_origins": origins })).await;
    let tokens = client.sign_in_directly(ADDRESS, "account").await;
    for origin in origins {
        let mut passkey = Authenticator { origin, ..Authenticator::new(&world) };
        passkey.register(&client, &tokens).await.expect(201);
        passkey.sign_in(&client).await.expect(200);
        expect_refusal(&world, passkey.sign_in(&unlisted).await, "invalid_credential", "origin").await;
        passkey.origin = format!("android:apk-key-hash:{}", BASE64URL_NOPAD.encode(&[0; 32]));
        expect_refusal(&world, passkey.sign_in(&client).await, "invalid_credential", "origin").await;
    }
}

#[tokio::test]
async fn a_password_managers_unusual_credential_object_registers() {
    let (world, client, _, tokens) = enrolled().await;
    let mut body = Authenticator::new(&world).create(&client.start_registration(&tokens).await.expect(200));
    body["credential"]["clientExtensionResults"] = json!({ "credProps": "yes", "vendor": [1] });
    body["credential"]["authenticatorAttachment"] = Value::Null;
    body["credential"]["response"]["transports"] = json!(["hybrid", "one-from-the-future"]);
    client.me("POST", "/passkeys", &tokens).json(body).await.expect(201);
}

#[tokio::test]
async fn adding_or_removing_needs_a_sign_in_within_ten_minutes_and_a_refresh_is_none() {
    let (world, client, passkey, tokens) = enrolled().await;
    let path = format!("/passkeys/{}", text(&listed(&client, &tokens).await[0]["id"]));
    world.advance(MINUTE * 8);
    let begun_in_time = Authenticator::new(&world).create(&client.start_registration(&tokens).await.expect(200));
    world.advance(MINUTE * 2);
    let refreshed = client.refresh(&tokens).await.expect(200);
    let changes = [
        client.start_registration(&refreshed),
        client.me("POST", "/passkeys", &refreshed).json(begun_in_time),
        client.me("DELETE", &path, &refreshed),
    ];
    for change in changes {
        change.await.expect_problem(403, "reauthentication_required");
    }

    let neighbour = client.sign_in_directly(NEIGHBOUR, "account").await;
    client.me("DELETE", &path, &neighbour).await.expect_problem(404, "not_found");
    client.me("DELETE", &path, &client.sign_in_directly(ADDRESS, "account").await).await.expect(204);
    passkey.sign_in(&client).await.expect_problem(400, "invalid_credential");
}

#[tokio::test]
async fn a_user_has_at_most_twenty_passkeys() {
    let (world, client, _, tokens) = enrolled().await;
    let begun_early = client.start_registration(&tokens).await.expect(200);
    assert_eq!(begun_early["options"]["excludeCredentials"].as_array().map(Vec::len), Some(1));
    for _ in 1..20 {
        Authenticator::new(&world).register(&client, &tokens).await.expect(201);
    }
    client.start_registration(&tokens).await.expect_problem(400, "invalid_request");
    let late = Authenticator::new(&world).create(&begun_early);
    client.me("POST", "/passkeys", &tokens).json(late).await.expect_problem(400, "invalid_request");
    assert_eq!(listed(&client, &tokens).await.len(), 20);
}

#[tokio::test]
async fn the_rp_id_is_chosen_and_then_frozen_by_the_first_passkey() {
    let world = World::start().await;
    world.configure(json!({ "passkey_rp_id": "app.example" })).await;
    let client = world.direct_client().await;
    let (passkey, _) = Authenticator::enrol(&client, ADDRESS).await;
    for rp_id in [json!("other.example"), Value::Null] {
        world.manage("PATCH", "").json(json!({ "passkey_rp_id": rp_id })).await.expect_invalid("/passkey_rp_id");
    }
    world.configure(json!({ "passkey_rp_id": "app.example", "name": "Renamed" })).await;
    assert_eq!(started(&client).await["options"]["rpId"], "app.example");
    passkey.sign_in(&client).await.expect(200);

    let staging = world.another_environment().await;
    Authenticator::enrol(&staging.direct_client().await, ADDRESS).await;
    staging.manage("PATCH", "").json(json!({ "domain": "login.example.test" })).await.expect_invalid("/domain");
}

#[tokio::test]
async fn association_files_are_served_only_on_an_environments_own_domain() {
    let world = World::start().await;
    let fingerprint = ["AB"; 32].join(":");
    let android = json!({ "package_name": "com.example.app", "sha256_cert_fingerprints": [fingerprint] });
    let staging = world.another_environment().await;
    for environment in [&world.environment, &staging] {
        environment.configure(json!({ "apple_app_ids": ["TEAM.com.example.app"], "android_apps": [android] })).await;
        environment.client(json!({ "direct_auth": true, "allowed_origins": ["https://screen.example"] })).await;
        for name in ["webauthn", "apple-app-site-association", "assetlinks.json"] {
            environment.request("GET", &format!("/.well-known/{name}")).await.expect(404);
        }
    }

    staging.configure(json!({ "domain": "login.example.test" })).await;
    let file = async |name: &str| {
        world.request("GET", &format!("/.well-known/{name}")).header("host", "login.example.test").await.expect(200)
    };
    assert_eq!(file("webauthn").await["origins"], json!(["https://login.example.test", "https://screen.example"]));
    assert_eq!(file("apple-app-site-association").await["webcredentials"]["apps"], json!(["TEAM.com.example.app"]));
    let statements = file("assetlinks.json").await;
    for name in ["package_name", "sha256_cert_fingerprints"] {
        assert_eq!(statements[0]["target"][name], android[name]);
    }
}

#[tokio::test]
async fn the_management_api_lists_and_deletes_a_users_passkeys() {
    let (world, client, passkey, tokens) = enrolled().await;
    world.create_user(json!({ "email": NEIGHBOUR })).await;
    let (own, other) = (user_path(&world, ADDRESS).await, user_path(&world, NEIGHBOUR).await);
    let passkeys = world.list_all(&format!("/environments/{}{own}/passkeys", world.id)).await;
    assert_eq!(passkeys, listed(&client, &tokens).await);

    let id = text(&passkeys[0]["id"]);
    world.manage("DELETE", &format!("{other}/passkeys/{id}")).await.expect_problem(404, "not_found");
    world.manage("DELETE", &format!("{own}/passkeys/{id}")).await.expect(204);
    passkey.sign_in(&client).await.expect_problem(400, "invalid_credential");
    assert_eq!(world.events("type=passkey.deleted").await[0]["target_id"], id);
}

/// Signs in by email in a new browser whose script has found that it can make passkeys.
async fn sign_in_capably(client: &Client) -> (Browser, Reply) {
    let browser = Browser::new();
    let address_form = browser.open(&client.authorize_url(&[])).await;
    let (code_form, code) = browser.ask_for_code(&client.environment, &address_form, ADDRESS).await;
    let reply = browser.submit(&code_form, "/login/code", &[("code", &code), ("passkey_capable", "1")]).await;
    (browser, reply)
}

#[tokio::test]
async fn the_hosted_login_offers_a_passkey_and_then_signs_in_with_it() {
    let world = World::start().await;
    let client = world.client(json!({ "allowed_origins": ["https://screen.example"] })).await;
    let (browser, offer) = sign_in_capably(&client).await;
    let mut passkey = Authenticator::new(&world);
    passkey.register_on(&browser, &offer).await.expect(201);
    world.advance(MINUTE * 2);
    let code = browser.submit(&offer, "/login/continue", &[]).await.parameter("code").unwrap();
    client.exchange(&code, &[]).await.expect(200);

    let browser = Browser::new();
    let form = browser.open(&client.authorize_url(&[])).await;
    assert_eq!(form.attributes("#email", "autocomplete"), ["username webauthn"]);
    let from_the_app = Authenticator { origin: "https://screen.example".to_owned(), ..passkey.clone() };
    expect_refusal(&world, from_the_app.sign_in_on(&browser, &form).await, "invalid_credential", "origin").await;

    let callback = text(&passkey.sign_in_on(&browser, &form).await.expect(200)["redirect_to"]);
    assert!(callback.starts_with(CALLBACK));
    let callback = url::Url::parse(&callback).unwrap();
    let (_, code) = callback.query_pairs().find(|(name, _)| name == "code").unwrap();
    let identity = claims(&client.exchange(&code, &[]).await.expect(200)["id_token"]);
    assert!(identity["email"] == ADDRESS && identity["amr"][0] == "hwk", "{identity}");
    assert!(browser.open(&client.authorize_url(&[("prompt", "none")])).await.parameter("code").is_some());
}

#[tokio::test]
async fn a_skipped_offer_rests_for_a_month_and_one_who_has_a_passkey_gets_none() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    let (browser, offer) = sign_in_capably(&client).await;
    assert!(browser.submit(&offer, "/login/continue", &[]).await.parameter("code").is_some());
    world.advance(days(29));
    assert!(sign_in_capably(&client).await.1.parameter("code").is_some());

    world.advance(days(1));
    let (browser, offer) = sign_in_capably(&client).await;
    Authenticator::new(&world).register_on(&browser, &offer).await.expect(201);
    world.mail.next(ADDRESS).await;
    world.advance(days(31));
    assert!(sign_in_capably(&client).await.1.parameter("code").is_some());
}
