//! The account page, in a browser without JavaScript but for the making of passkeys.

use crate::support::*;

const ADDRESS: &str = "someone@example.com";
const NEW_ADDRESS: &str = "new@example.com";

fn account_url(world: &World) -> String {
    format!("{}/account", world.issuer)
}

/// A new browser that has signed in, and its account page.
async fn visit(world: &World, email: &str) -> (Browser, Reply) {
    let browser = Browser::new();
    let page = browser.sign_in(world, &account_url(world), email).await;
    assert_eq!(page.texts("#address .item-name"), [email]);
    (browser, page)
}

/// The same for someone with a passkey and a second session, so that the page has every form.
async fn visit_with_everything(world: &World) -> (Browser, Reply) {
    Authenticator::enrol(&world.direct_client().await, ADDRESS).await;
    visit(world, ADDRESS).await
}

async fn is_signed_in(world: &World, browser: &Browser) -> bool {
    browser.open(&account_url(world)).await.url == account_url(world)
}

#[track_caller]
fn action(page: &Reply, selector: &str) -> String {
    page.attributes(selector, "action").pop().unwrap_or_else(|| panic!("no {selector} in {page:?}"))
}

#[track_caller]
fn expect_words(page: &Reply, status: u16, words: &str) {
    page.expect(status);
    let shown = page.texts("#error, .banner").join(" ");
    assert!(shown.contains(words), "{words:?} is not in {shown:?}");
}

#[tokio::test]
async fn the_page_is_for_the_signed_in_speaks_japanese_and_cannot_be_framed() {
    let world = World::start().await;
    assert!(!is_signed_in(&world, &Browser::new()).await);
    let (browser, page) = visit(&world, ADDRESS).await;
    assert_eq!((page.header("x-frame-options"), page.header("cache-control")), (Some("DENY"), Some("no-store")));
    assert_eq!(page.texts("h1"), ["Your account"]);
    assert_eq!(browser.sending("accept-language", "ja").open(&page.url).await.texts("h1"), ["アカウント"]);

    browser.submit(&page, "/logout", &[]).await;
    assert!(!is_signed_in(&world, &browser).await);
}

#[tokio::test]
async fn a_passkey_is_added_renamed_and_removed() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let (browser, page) = visit(&world, ADDRESS).await;
    let mut passkey = Authenticator { aaguid: 0xd548826e_79b4db40_a3d81111_6f7e8349, ..Authenticator::new(&world) };
    passkey.register_on(&browser, &page).await.expect(201);
    assert!(world.mail.next(ADDRESS).await.subject.contains("passkey"));
    let page = browser.open(&page.url).await;
    assert_eq!(page.texts("#passkeys .item-name"), ["Bitwarden"]);
    assert!(page.texts("#passkeys .facts")[0].contains("Not used yet"));

    passkey.sign_in(&client).await.expect(200);
    expect_words(&browser.submit(&page, "/rename", &[("name", " ")]).await, 400, "be empty");
    let page = browser.submit(&page, "/rename", &[("name", "<b>Laptop</b>")]).await;
    assert_eq!(page.texts("#passkeys .item-name"), ["<b>Laptop</b>"]);
    let facts = page.texts("#passkeys .facts").remove(0);
    assert!(facts.contains("Bitwarden") && facts.contains("Last used"), "{facts}");

    let remove = action(&page, "#passkeys form[action$='/delete']");
    expect_words(&browser.submit(&page, &remove, &[]).await, 200, "was removed");
    let sent_again = browser.submit(&page, &remove, &[]).await;
    assert!(sent_again.status == 200 && sent_again.texts("#error, #passkeys .item-name").is_empty());
    passkey.sign_in(&client).await.expect_problem(400, "invalid_credential");
}

#[tokio::test]
async fn another_session_is_shown_and_ended_with_its_grants() {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    let lost = Browser::new().sending("user-agent", "Mozilla/5.0 (Android 15) Firefox/140.0");
    let tokens = client.sign_in_with(&lost, ADDRESS, &[("scope", "openid offline_access")]).await;
    let (browser, page) = visit(&world, ADDRESS).await;
    assert_eq!(page.texts("#sessions .item-name"), ["Unknown device This device", "Firefox · Android"]);

    let page = browser.submit(&page, &action(&page, "#sessions form"), &[]).await;
    expect_words(&page, 200, "was ended");
    assert_eq!(page.texts("#sessions li").len(), 1);
    assert!(!is_signed_in(&world, &lost).await);
    client.refresh(&tokens).await.expect_oauth_error(400, "invalid_grant");
}

#[tokio::test]
async fn no_form_works_with_another_browsers_token_or_on_another_persons_things() {
    let world = World::start().await;
    let (browser, page) = visit_with_everything(&world).await;
    let (neighbour, their_page) = visit(&world, "neighbour@example.com").await;
    let their_token = their_page.attributes("input[name=csrf]", "value").remove(0);
    let changes = "audit_events WHERE actor_type = 'user'";
    let before = world.database.count(changes).await;

    let actions = page.attributes("main form", "action");
    assert_eq!(actions.len(), 5);
    for action in &actions {
        let fields = |csrf| [("csrf", csrf), ("email", NEW_ADDRESS), ("name", "Renamed"), ("confirm", ADDRESS)];
        for csrf in ["", their_token.as_str()] {
            browser.submit(&page, action, &fields(csrf)).await.expect(403);
        }
        if action.contains("/passkeys/") || action.contains("/sessions/") {
            neighbour.submit(&page, action, &fields(their_token.as_str())).await.expect(200);
        }
    }
    let start = world.request("POST", "/account/passkeys/start").json(json!({ "csrf": their_token }));
    browser.send(start).await.expect_problem(403, "forbidden");
    assert_eq!(world.database.count(changes).await, before);
}

#[tokio::test]
async fn sensitive_changes_need_a_fresh_sign_in_which_an_old_cookie_does_not_share() {
    let world = World::start().await;
    let (browser, page) = visit_with_everything(&world).await;
    world.advance(MINUTE * 10);
    let remove = action(&page, "#passkeys form[action$='/delete']");
    for action in ["/account/email", "/account/delete", remove.as_str()] {
        let refused = browser.submit(&page, action, &[("email", NEW_ADDRESS), ("confirm", ADDRESS)]).await;
        expect_words(&refused, 403, "sign in again");
        assert!(refused.texts("#passkey-add, #address form, #delete form").is_empty());
    }
    let csrf = page.attributes("#passkey-add", "data-csrf").remove(0);
    let start = world.request("POST", "/account/passkeys/start").json(json!({ "csrf": csrf }));
    browser.send(start).await.expect_problem(403, "reauthentication_required");
    expect_words(&browser.submit(&page, "/rename", &[("name", "Laptop")]).await, 200, "was renamed");

    let copied_before = browser.copy();
    let page = browser.sign_in(&world, &format!("{}/reauthenticate", account_url(&world)), ADDRESS).await;
    expect_words(&browser.submit(&page, &remove, &[]).await, 200, "was removed");
    assert!(!is_signed_in(&world, &copied_before).await);
}

#[tokio::test]
async fn the_address_changes_with_a_code_to_the_new_one_and_a_notice_to_the_old() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let (browser, page) = visit(&world, ADDRESS).await;
    let user = world.user(ADDRESS).await;
    let (open_challenge, its_code) = client.challenge(ADDRESS, json!({})).await;
    for (typed, words) in [("nonsense", "valid email address"), (ADDRESS, "already your")] {
        expect_words(&browser.submit(&page, "/account/email", &[("email", typed)]).await, 400, words);
    }

    let form = browser.submit(&page, "/account/email", &[("email", NEW_ADDRESS)]).await;
    let code = world.mail.next(NEW_ADDRESS).await.code();
    let challenge = form.attributes("input[name=challenge]", "value").remove(0);
    client.verify(&challenge, &code).await.expect_problem(400, "invalid_challenge");
    expect_words(&browser.submit(&form, "/account/email/code", &[("code", "0")]).await, 400, "That code");
    assert!(world.user(NEW_ADDRESS).await.is_null());

    let page = browser.submit(&form, "/account/email/code", &[("code", &code)]).await;
    expect_words(&page, 200, "was changed");
    assert!(world.mail.next(ADDRESS).await.text.contains(NEW_ADDRESS));
    let changed = world.user(NEW_ADDRESS).await;
    assert!(changed["subject"] == user["subject"] && changed["email_verified"] == true, "{changed}");
    client.verify(&open_challenge, &its_code).await.expect_problem(400, "invalid_challenge");
}

#[tokio::test]
async fn only_its_owner_learns_that_an_address_is_taken() {
    let world = World::start().await;
    world.create_user(json!({ "email": NEW_ADDRESS })).await;
    let (browser, page) = visit(&world, ADDRESS).await;
    let form = browser.submit(&page, "/account/email", &[("email", NEW_ADDRESS)]).await;
    assert!(form.status == 200 && form.texts("[role=alert]").iter().all(String::is_empty));
    let code = world.mail.next(NEW_ADDRESS).await.code();
    expect_words(&browser.submit(&form, "/account/email/code", &[("code", &code)]).await, 409, "another account");
    assert_eq!(world.user(ADDRESS).await["email"], ADDRESS);
}

#[tokio::test]
async fn deleting_the_account_needs_its_address_and_ends_every_way_in() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let (passkey, tokens) = Authenticator::enrol(&client, ADDRESS).await;
    let (browser, page) = visit(&world, ADDRESS).await;
    expect_words(&browser.submit(&page, "/account/delete", &[("confirm", NEW_ADDRESS)]).await, 400, "To confirm");
    client.user_info(&tokens).await.expect(200);

    let with_old_cookies = browser.copy();
    let done = browser.submit(&page, "/account/delete", &[("confirm", ADDRESS)]).await;
    assert_eq!(done.texts("h1"), ["Your account was deleted"]);
    assert!(world.user(ADDRESS).await.is_null() && !is_signed_in(&world, &with_old_cookies).await);
    client.refresh(&tokens).await.expect_oauth_error(400, "invalid_grant");
    passkey.sign_in(&client).await.expect_problem(400, "invalid_credential");
    assert_eq!(world.events("type=user.deleted").await[0]["actor_type"], "user");
}
