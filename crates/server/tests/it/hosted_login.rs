//! The Hosted Login's pages, forms and cookies.

use std::collections::BTreeSet;

use crate::authorize::expect_error_page;
use crate::email_codes::{Attempt, world_with_client};
use crate::support::*;

const ADDRESS: &str = "someone@example.com";

#[track_caller]
fn expect_way_back_to_the_app(page: &Reply) {
    page.expect(200);
    assert_eq!(page.attributes("main a", "href"), ["https://app.example/"]);
}

#[tokio::test]
async fn no_page_can_be_framed_or_cached_or_loads_anything_from_elsewhere() {
    let (world, client) = world_with_client().await;
    let attempt = Attempt::begin(&client, ADDRESS).await;
    attempt.finish().await;
    let mut pages = vec![attempt.form.clone(), Browser::new().open(&client.authorize_url(&[])).await];
    for path in ["/error", "/oauth2/logout", "/account", "/nothing-here"] {
        pages.push(attempt.browser.send(world.request("GET", path)).await);
    }
    for page in pages {
        let policy = page.header("content-security-policy").unwrap();
        assert!(policy.contains("frame-ancestors 'none'") && policy.contains("default-src 'none'"), "{}", page.url);
        assert!(!policy.contains("unsafe-"));
        assert!(!policy.contains("form-action 'self';"), "Chromium would block the redirect to the app");
        assert_eq!((page.header("x-frame-options"), page.header("cache-control")), (Some("DENY"), Some("no-store")));
        for asset in [page.attributes("link", "href"), page.attributes("script", "src")].concat() {
            assert!(asset.starts_with('/') && !asset.starts_with("//"), "{asset}");
            world.request("GET", &asset).await.expect(200);
        }
    }
}

#[tokio::test]
async fn the_code_field_is_text_with_a_numeric_keyboard_that_cuts_nothing() {
    let (_world, client) = world_with_client().await;
    let form = Attempt::begin(&client, ADDRESS).await.form;
    for (attribute, value) in [("type", "text"), ("inputmode", "numeric"), ("autocomplete", "one-time-code")] {
        assert_eq!(form.attributes("input[name=code]", attribute), [value]);
    }
    assert!(form.attributes("input[maxlength], input[pattern]", "name").is_empty());
}

#[tokio::test]
async fn the_language_comes_from_ui_locales_and_then_from_the_browser() {
    let (world, client) = world_with_client().await;
    for (ui_locales, accepted, expected) in
        [("", "de", "en"), ("", "en;q=0.5, ja-JP", "ja"), ("fr ja", "en", "ja"), ("en", "ja", "en"), ("fr", "ja", "ja")]
    {
        let browser = Browser::new().sending("accept-language", accepted);
        let address_form = browser.open(&client.authorize_url(&[("ui_locales", ui_locales)])).await;
        let code_form = browser.submit(&address_form, "/login", &[("email", ADDRESS)]).await;
        let error_page = browser.open(&client.authorize_url(&[("ui_locales", ui_locales), ("client_id", "x")])).await;
        for page in [address_form, code_form, error_page] {
            assert_eq!(page.attributes("html", "lang"), [expected], "{ui_locales:?} and {accepted:?}");
            assert_eq!(page.texts("h1")[0].contains(|c: char| ('ぁ'..='ヶ').contains(&c)), expected == "ja");
        }
        assert_eq!(world.mail.next(ADDRESS).await.subject.contains("コード"), expected == "ja");
    }
}

#[tokio::test]
async fn branding_names_and_hints_are_shown_as_text() {
    let (world, client) = world_with_client().await;
    let (markup, logo) = ("\"><b>Acme</b>", "https://cdn.example/logo.png");
    world
        .configure(json!({ "branding": { "display_name": markup, "primary_color": "#ffcc00", "logo_url": logo } }))
        .await;
    client.configure(json!({ "name": markup })).await;
    let page = Browser::new().open(&client.authorize_url(&[("login_hint", markup)])).await;
    assert!(page.texts("b").is_empty() && page.texts(".intro p")[0].contains(markup));
    assert_eq!(page.texts(".brand"), [markup]);
    assert_eq!(page.attributes("input[name=email]", "value"), [markup]);
    assert_eq!(page.attributes("img", "src"), [logo]);
    assert!(page.header("content-security-policy").unwrap().contains("img-src 'self' https://cdn.example"));
    let theme = page.attributes("link[rel=stylesheet]", "href").pop().unwrap();
    assert!(world.request("GET", &theme).await.text.contains("#ffcc00"));
}

#[tokio::test]
async fn the_error_page_has_its_own_words_for_each_reason_and_echoes_nothing() {
    let world = World::start().await;
    let mut wordings = BTreeSet::new();
    for reason in ["unknown_client", "invalid_redirect_uri", "login_expired", "call_this_number"] {
        let page = world.request("GET", &format!("/error?reason={reason}&request_id=req_call_us")).await;
        assert!(!page.text.contains(reason) && !page.text.contains("call_us"), "{reason}");
        assert!(wordings.insert(page.texts(".intro")), "{reason}");
    }
}

#[tokio::test]
async fn a_bad_address_is_shown_again_with_a_complaint_and_starts_nothing() {
    let ((world, client), browser) = (world_with_client().await, Browser::new());
    let form = browser.open(&client.authorize_url(&[])).await;
    for typed in ["", "nobody", "Someone <a@example.com>", "a@example.com,b@example.com"] {
        let page = browser.submit(&form, "/login", &[("email", typed)]).await;
        page.expect(400);
        assert_eq!(page.attributes("input[name=email][aria-invalid=true]", "value"), [typed]);
        assert_eq!(page.texts("[role=alert]").len(), 1);
    }
    assert_eq!(world.database.count("challenges").await, 0);
}

#[tokio::test]
async fn a_mistyped_address_can_be_changed_within_the_same_sign_in() {
    let (world, client) = world_with_client().await;
    let attempt = Attempt::begin(&client, "mistyped@example.com").await;
    let link = format!("{}{}", world.url, attempt.form.attributes("main a", "href")[0]);
    let code = attempt.browser.sign_in(&world, &link, ADDRESS).await.parameter("code").unwrap();
    assert_eq!(claims(&client.exchange(&code, &[]).await.expect(200)["id_token"])["email"], ADDRESS);
    assert!(world.user("mistyped@example.com").await.is_null());
}

#[tokio::test]
async fn the_forms_work_only_in_the_browser_that_began_them_and_with_its_csrf_token() {
    let (world, client) = world_with_client().await;
    let (attempt, neighbour) = (Attempt::begin(&client, ADDRESS).await, Attempt::begin(&client, ADDRESS).await);
    let code = ("code", attempt.code.as_str());
    for browser in [&Browser::new(), &neighbour.browser] {
        expect_error_page(&browser.open(&attempt.form.url).await, "login_expired");
        expect_error_page(&browser.submit(&attempt.form, "/login/code", &[code]).await, "login_expired");
    }
    let challenge = attempt.form.attributes("input[name=challenge]", "value").remove(0);
    let borrowed = [code, ("challenge", challenge.as_str())];
    neighbour.browser.submit(&neighbour.form, "/login/code", &borrowed).await.expect(400);

    let neighbours_token = neighbour.form.attributes("input[name=csrf]", "value").remove(0);
    for token in ["", neighbours_token.as_str()] {
        for action in ["/login/code", "/login/resend"] {
            attempt.browser.submit(&attempt.form, action, &[code, ("csrf", token)]).await.expect(403);
        }
    }
    expect_error_page(&Browser::new().open(&format!("{}/login", world.issuer)).await, "login_expired");
    attempt.finish().await;
}

#[tokio::test]
async fn a_code_form_sent_twice_makes_one_sign_in_and_no_error_page() {
    let (world, client) = world_with_client().await;
    let attempt = Attempt::begin(&client, ADDRESS).await;
    let (first, second) = tokio::join!(attempt.finish(), attempt.finish());
    assert_eq!(first, second);
    assert_eq!(attempt.finish().await, first);

    let tokens = client.exchange(&first, &[]).await.expect(200);
    expect_way_back_to_the_app(&attempt.enter(&attempt.code).await);
    client.user_info(&tokens).await.expect(200);
    assert_eq!(world.events("type=user.signed_in").await.len(), 1);
}

#[tokio::test]
async fn back_after_signing_in_and_a_form_left_overnight_lead_back_to_the_app() {
    let (world, client) = world_with_client().await;
    let (finished, forgotten) = (Attempt::begin(&client, ADDRESS).await, Attempt::begin(&client, ADDRESS).await);
    client.exchange(&finished.finish().await, &[]).await.expect(200);
    expect_way_back_to_the_app(&finished.browser.open(&finished.form.url).await);

    world.advance(HOUR * 12);
    world.do_housekeeping().await;
    let page = forgotten.enter(&forgotten.code).await;
    expect_error_page(&page, "login_expired");
    expect_way_back_to_the_app(&page);
}

#[tokio::test]
async fn fifty_abandoned_sign_ins_leave_few_small_cookies_and_spoil_no_tab() {
    let ((world, client), browser) = (world_with_client().await, Browser::new());
    let oldest_tab = browser.open(&client.authorize_url(&[("state", "oldest")])).await;
    let long_state = "s".repeat(2000);
    for _ in 0..50 {
        browser.open(&client.authorize_url(&[("state", long_state.as_str())])).await.expect(200);
    }
    let answer = browser.sign_in(&world, &oldest_tab.url, ADDRESS).await;
    assert_eq!(answer.parameter("state").as_deref(), Some("oldest"));
    let cookies = browser.cookies();
    assert!(cookies.len() <= 3 && cookies.iter().all(|(name, value)| name.len() + value.len() < 1024), "{cookies:?}");
}

#[tokio::test]
async fn a_client_that_changes_during_a_sign_in_gets_no_code() {
    let world = World::start().await;
    for (change, reason) in [
        (json!({ "disabled": true }), "unknown_client"),
        (json!({ "redirect_uris": ["https://app.example/moved"] }), "invalid_redirect_uri"),
    ] {
        let client = world.client(json!({})).await;
        let attempt = Attempt::begin(&client, ADDRESS).await;
        client.configure(change).await;
        expect_error_page(&attempt.enter(&attempt.code).await, reason);
    }
}

#[tokio::test]
async fn the_visitor_is_the_rightmost_forwarded_address_that_is_no_trusted_proxy() {
    for (trusted_proxies, forwarded, expected) in [
        ("127.0.0.1, 10.0.0.0/8", "198.51.100.9, 203.0.113.7, 10.0.0.2", "203.0.113.7"),
        ("127.0.0.1", "198.51.100.9, 203.0.113.7:4711", "203.0.113.7"),
        ("10.0.0.0/8", "198.51.100.9, 203.0.113.7, 10.0.0.2", "127.0.0.1"),
    ] {
        let world = World::with(Options { trusted_proxies, ..Options::default() }).await;
        let browser = Browser::new().sending("x-forwarded-for", forwarded);
        world.client(json!({})).await.sign_in_with(&browser, ADDRESS, &[]).await;
        let sessions = format!("/users/{}/sessions", text(&world.user(ADDRESS).await["id"]));
        assert_eq!(world.manage("GET", &sessions).await.expect(200)["data"][0]["ip"], expected);
    }
}
