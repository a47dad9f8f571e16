//! Signing in through an upstream provider, which is a mock on loopback.

use data_encoding::BASE64;

use crate::authorize::{expect_error_page, is_signed_in};
use crate::support::*;

pub const ADDRESS: &str = "someone@example.com";

/// A server with one app and one provider.
pub struct Scene {
    pub world: World,
    pub client: Client,
    pub provider: MockProvider,
}

impl Scene {
    pub async fn with(provider_fields: Value) -> Self {
        let world = World::start().await;
        Self { client: world.direct_client().await, provider: world.provider(provider_fields).await, world }
    }

    pub async fn depart(&self, browser: &Browser) -> Reply {
        self.provider.depart(browser, &self.client.authorize_url(&[])).await
    }

    /// Where a trip to the provider ends in a new browser.
    pub async fn trip(&self, person: Value) -> Reply {
        self.provider.sign_in(&Browser::new(), &self.client.authorize_url(&[]), person).await
    }

    /// The ID token's claims, from the answer that the app was sent.
    pub async fn claims_at_app(&self, answer: &Reply) -> Value {
        let tokens = self.client.exchange(&answer.parameter("code").unwrap(), &[]).await.expect(200);
        claims(&tokens["id_token"])
    }

    pub async fn sign_in(&self, person: Value) -> Value {
        self.claims_at_app(&self.trip(person).await).await
    }

    /// A trip that has to go on with our own code, which is sent to `email`.
    pub async fn sign_in_with_proof(&self, person: Value, email: &str) -> Value {
        let browser = Browser::new();
        let page = self.provider.sign_in(&browser, &self.client.authorize_url(&[]), person).await;
        expect_call_for_proof(&page);
        let (form, code) = browser.ask_for_code(&self.world, &page, email).await;
        self.claims_at_app(&browser.submit(&form, "/login/code", &[("code", code.as_str())]).await).await
    }

    pub fn token_requests(&self) -> Vec<Received> {
        self.provider.server.received().into_iter().filter(|request| request.path.ends_with("token")).collect()
    }

    async fn user_path(&self, email: &str) -> String {
        format!("/environments/{}/users/{}", self.world.id, text(&self.world.user(email).await["id"]))
    }

    async fn change_user(&self, email: &str, changes: Value) {
        self.world.api("PATCH", &self.user_path(email).await).json(changes).await.expect(200);
    }

    async fn listed_for(&self, email: &str, collection: &str) -> Vec<Value> {
        self.world.list_all(&format!("{}/{collection}", self.user_path(email).await)).await
    }
}

/// Someone with a verified address, and these claims changed.
pub fn someone(changes: Value) -> Value {
    merged(MockProvider::person("upstream-1", ADDRESS), changes)
}

#[track_caller]
pub fn expect_call_for_proof(page: &Reply) {
    page.expect(200);
    assert!(page.texts(".banner").concat().contains("confirm your email address"), "{page:?}");
}

/// The address form again, so that the person can still sign in by email.
#[track_caller]
pub fn expect_refusal(page: &Reply, status: u16) {
    page.expect(status);
    assert_eq!((page.texts("#error").len(), page.texts("input[name=email]").len()), (1, 1), "{page:?}");
}

#[tokio::test]
async fn a_proved_address_creates_or_joins_a_user_and_after_that_only_the_subject_counts() {
    let scene = Scene::with(json!({})).await;
    let first = scene.sign_in(someone(json!({ "name": "Some One" }))).await;
    assert_eq!((&first["amr"], &first["email_verified"]), (&json!(["fed"]), &json!(true)));
    assert_eq!(scene.world.user(ADDRESS).await["name"], "Some One");
    assert_eq!(scene.listed_for(ADDRESS, "identities").await[0]["subject"], "upstream-1");

    scene.world.create_user(json!({ "email": "imported@example.com", "subject": "google-oauth2|2" })).await;
    assert_eq!(scene.sign_in(MockProvider::person("2", "Imported@example.com")).await["sub"], "google-oauth2|2");
    let moved = scene.sign_in(someone(json!({ "email": "imported@example.com" }))).await;
    assert_eq!((&moved["sub"], &moved["email"]), (&first["sub"], &first["email"]));

    let other = scene.world.provider(json!({})).await;
    let namesake = someone(json!({ "email": null }));
    expect_call_for_proof(&other.sign_in(&Browser::new(), &scene.client.authorize_url(&[]), namesake).await);
}

#[tokio::test]
async fn an_unproved_address_opens_no_account_and_the_identity_joins_the_one_that_our_code_proves() {
    let scene = Scene::with(json!({})).await;
    for email in [ADDRESS, "someone@unlisted.example"] {
        scene.world.create_user(json!({ "email": email, "email_verified": true })).await;
    }
    let unproved = [
        json!({ "email_verified": false }),
        json!({ "email_verified": null }),
        json!({ "email": "someone@unlisted.example" }),
        json!({ "email": "newcomer@unlisted.example" }),
    ];
    for changes in unproved {
        expect_call_for_proof(&scene.trip(someone(changes)).await);
    }
    for (table, rows) in [("users", 2), ("identities", 0), ("sessions", 0)] {
        assert_eq!(scene.world.database.count(table).await, rows, "{table}");
    }

    let claimant = someone(json!({ "email_verified": false }));
    let own = scene.sign_in_with_proof(claimant.clone(), "own@example.com").await;
    assert_eq!(own["email"], "own@example.com");
    assert_eq!(scene.sign_in(claimant).await["sub"], own["sub"]);
    assert!(scene.listed_for(ADDRESS, "identities").await.is_empty());
}

#[tokio::test]
async fn a_link_is_named_beforehand_can_be_declined_and_is_reported_to_the_owner() {
    let (scene, browser) = (Scene::with(json!({})).await, Browser::new());
    scene.world.create_user(json!({ "email": ADDRESS, "email_verified": true })).await;
    let stranger = MockProvider::person("stranger", "stranger@unlisted.example");
    let page = scene.provider.sign_in(&browser, &scene.client.authorize_url(&[]), stranger.clone()).await;
    assert!(page.texts(".banner").concat().contains("stranger@unlisted.example"), "{page:?}");
    let without_linking = format!("{}{}", scene.world.url, page.attributes(".card-foot a", "href")[0]);
    scene.claims_at_app(&browser.sign_in(&scene.world, &without_linking, ADDRESS).await).await;
    assert!(scene.listed_for(ADDRESS, "identities").await.is_empty());

    scene.sign_in_with_proof(stranger, ADDRESS).await;
    assert!(scene.world.mail.next(ADDRESS).await.text.contains("stranger@unlisted.example"));
}

#[tokio::test]
async fn an_id_token_that_is_wrong_in_any_way_signs_no_one_in() {
    let scene = Scene::with(json!({})).await;
    let faults = [
        (json!({ "nonce": "another" }), "nonce"),
        (json!({ "nonce": null }), "nonce"),
        (json!({ "iss": format!("{}/another", scene.provider.server.url) }), "another issuer"),
        (json!({ "aud": "another" }), "not valid"),
        (json!({ "aud": [MockProvider::CLIENT_ID, "another"], "azp": "another" }), "another client"),
        (json!({ "exp": 1_000_000_000 }), "not valid"),
        (json!({ "sub": "" }), "subject"),
        (json!({ "signed_with": "another key" }), "not valid"),
        (json!({ "signed_with": "nothing" }), "its ID token"),
        (json!({ "signed_with": MockProvider::SECRET }), "published key"),
        (json!({ "email": null, "userinfo": MockProvider::person("another", ADDRESS) }), "someone else"),
    ];
    let mut refusals = Vec::new();
    for (changes, reason) in faults {
        refusals.push((scene.trip(someone(changes)).await, reason));
    }
    for (page, reason) in refusals {
        expect_refusal(&page, 400);
        scene.world.expect_reason(&page, reason).await;
    }
    assert_eq!(scene.world.database.count("users").await, 0);
}

#[tokio::test]
async fn a_callback_works_once_in_its_own_browser_and_at_its_own_provider() {
    let (scene, browser) = (Scene::with(json!({})).await, Browser::new());
    let callback = scene.provider.callback(&scene.depart(&browser).await, someone(json!({})));
    let neighbour = Browser::new();
    scene.depart(&neighbour).await;
    expect_error_page(&neighbour.open(&callback).await, "login_expired");
    assert!(!is_signed_in(&scene.client, &neighbour).await);
    let other = scene.world.provider(json!({})).await;
    expect_error_page(&browser.open(&callback.replace(&scene.provider.id, &other.id)).await, "login_expired");

    let before = browser.copy();
    scene.claims_at_app(&browser.open(&callback).await).await;
    browser.open(&callback).await.expect(200);
    expect_refusal(&before.open(&callback).await, 400);
    assert_eq!(scene.token_requests().len(), 1);
}

#[tokio::test]
async fn when_the_provider_declines_or_is_down_the_person_can_go_on_by_email() {
    let (scene, browser) = (Scene::with(json!({})).await, Browser::new());
    scene.provider.server.answer(Answer::Status(503));
    expect_refusal(&scene.depart(&browser).await, 400);
    scene.provider.publish(json!({ "issuer": format!("{}/another", scene.provider.server.url) }));
    expect_refusal(&scene.depart(&browser).await, 400);

    scene.provider.publish(json!({}));
    let departure = scene.depart(&browser).await;
    let [back, state] = ["redirect_uri", "state"].map(|name| departure.parameter(name).unwrap());
    let page = browser.open(&format!("{back}?error=access_denied&state={state}")).await;
    expect_refusal(&page, 400);
    let (form, code) = browser.ask_for_code(&scene.world, &page, ADDRESS).await;
    scene.claims_at_app(&browser.submit(&form, "/login/code", &[("code", code.as_str())]).await).await;
}

#[tokio::test]
async fn closed_sign_up_and_a_disabled_user_or_provider_hold() {
    let scene = Scene::with(json!({})).await;
    scene.world.configure(json!({ "signup": "closed" })).await;
    expect_refusal(&scene.trip(someone(json!({}))).await, 403);
    scene.world.create_user(json!({ "email": ADDRESS })).await;
    scene.sign_in(someone(json!({}))).await;

    scene.change_user(ADDRESS, json!({ "disabled": true })).await;
    for subject in ["upstream-1", "not-linked-yet"] {
        expect_refusal(&scene.trip(someone(json!({ "sub": subject }))).await, 403);
    }
    scene.change_user(ADDRESS, json!({ "disabled": false })).await;
    let browser = Browser::new();
    let callback = scene.provider.callback(&scene.depart(&browser).await, someone(json!({})));
    let path = format!("/providers/{}", scene.provider.id);
    scene.world.manage("PATCH", &path).json(json!({ "disabled": true })).await.expect(200);
    let page = browser.open(&callback).await;
    expect_refusal(&page, 400);
    assert!(page.texts("a[href*='/login/upstream/']").is_empty());
}

#[tokio::test]
async fn the_account_page_lists_an_identity_and_unlinks_it() {
    let (scene, browser) = (Scene::with(json!({ "name": "Acme SSO" })).await, Browser::new());
    let page = scene.provider.sign_in(&browser, &format!("{}/account", scene.world.issuer), someone(json!({}))).await;
    assert_eq!(page.texts("#identities .item-name"), ["Acme SSO"]);
    let page = browser.submit(&page, &page.attributes("#identities form", "action")[0], &[]).await;
    assert!(page.texts(".banner").concat().contains("unlinked") && page.texts("#identities").is_empty(), "{page:?}");
    expect_call_for_proof(&scene.trip(someone(json!({ "email_verified": false }))).await);
}

#[tokio::test]
async fn the_first_proof_of_an_address_removes_identities_and_passkeys() {
    let scene = Scene::with(json!({})).await;
    let (passkey, _) = Authenticator::enrol(&scene.client, ADDRESS).await;
    let earlier = scene.sign_in(someone(json!({}))).await;
    scene.change_user(ADDRESS, json!({ "email": "owner@example.com" })).await;

    assert_eq!(scene.sign_in(MockProvider::person("owner", "owner@example.com")).await["sub"], earlier["sub"]);
    let identities = scene.listed_for("owner@example.com", "identities").await;
    assert!(identities.len() == 1 && identities[0]["subject"] == "owner", "{identities:?}");
    passkey.sign_in(&scene.client).await.expect_problem(400, "invalid_credential");
    assert_ne!(scene.sign_in(someone(json!({}))).await["sub"], earlier["sub"]);
}

#[tokio::test]
async fn the_secret_goes_to_the_provider_and_nowhere_else() {
    let scene = Scene::with(json!({})).await;
    let (path, secret) = (format!("/providers/{}", scene.provider.id), "a-replacement-secret");
    let changed = scene.world.manage("PATCH", &path).key("k").json(json!({ "client_secret": secret })).await;
    changed.expect(200);
    scene.sign_in(someone(json!({}))).await;
    let basic = BASE64.encode(format!("{}:{secret}", MockProvider::CLIENT_ID).as_bytes());
    assert_eq!(scene.token_requests()[0].header("authorization"), format!("Basic {basic}"));

    let departure = scene.depart(&Browser::new()).await.location();
    for place in [scene.world.database.dump().await, changed.text, departure] {
        assert!(!place.contains(secret) && !place.contains(MockProvider::SECRET));
    }
}
