//! The rules of email codes, as the Hosted Login shows them.

use futures_util::future::join_all;

use crate::authorize::is_signed_in;
use crate::support::*;

const ADDRESS: &str = "someone@example.com";
const NEW_ADDRESS: &str = "new@example.com";

/// No code has seven digits.
const WRONG: &str = "1234567";

pub async fn world_with_client() -> (World, Client) {
    let world = World::start().await;
    let client = world.client(json!({})).await;
    (world, client)
}

/// A new browser at the code form.
pub struct Attempt {
    pub browser: Browser,
    pub form: Reply,
    pub code: String,
}

impl Attempt {
    /// Stops before reading the mail, so `code` is empty.
    pub async fn without_mail(client: &Client, typed: &str) -> Self {
        let browser = Browser::new();
        let address_form = browser.open(&client.authorize_url(&[])).await;
        let form = browser.submit(&address_form, "/login", &[("email", typed)]).await;
        form.expect(200);
        Self { browser, form, code: String::new() }
    }

    pub async fn begin(client: &Client, email: &str) -> Self {
        let attempt = Self::without_mail(client, email).await;
        Self { code: client.environment.mail.next(email).await.code(), ..attempt }
    }

    pub async fn enter(&self, typed: &str) -> Reply {
        self.browser.submit(&self.form, "/login/code", &[("code", typed)]).await
    }

    /// Enters the right code, and gives the authorization code.
    pub async fn finish(&self) -> String {
        self.enter(&self.code).await.parameter("code").unwrap()
    }

    pub async fn guess_wrongly(&self, times: usize) {
        for _ in 0..times {
            expect_complaint(&self.enter(WRONG).await, 400, "Check the email");
        }
    }

    async fn resend(&self) -> Reply {
        self.browser.submit(&self.form, "/login/resend", &[]).await
    }
}

#[track_caller]
fn expect_complaint(page: &Reply, status: u16, words: &str) {
    page.expect(status);
    let complaint = page.texts("[role=alert]").concat();
    assert!(complaint.contains(words), "{words:?} is not in {complaint:?}");
}

#[track_caller]
fn expect_dead_challenge(page: &Reply) {
    expect_complaint(page, 429, "Too many wrong codes");
    assert_eq!(page.header("retry-after"), Some("0"));
}

async fn expect_no_more_mail(world: &World, address: &str) {
    eventually("an empty outbox", async || (world.database.count("outbox").await == 0).then_some(())).await;
    assert_eq!(world.mail.unread(address), 0);
}

async fn change_user(world: &World, address: &str, changes: Value) -> Value {
    let path = format!("/users/{}", text(&world.user(address).await["id"]));
    world.manage("PATCH", &path).json(changes).await.expect(200)
}

#[tokio::test]
async fn a_first_sign_in_creates_a_verified_user_under_the_trimmed_lower_case_address() {
    let (world, client) = world_with_client().await;
    let attempt = Attempt::without_mail(&client, "  SomeOne@Example.COM ").await;
    let mail = world.mail.next(ADDRESS).await;
    assert_eq!(mail.code().len(), 8);
    assert!(!mail.text.contains("://") && !mail.html.contains("href"), "a mail scanner finds no link to open");
    assert!(world.user(ADDRESS).await.is_null());

    assert!(attempt.enter(&mail.code()).await.parameter("code").is_some());
    let user = world.user(ADDRESS).await;
    assert_eq!(user["email_verified"], true);
    assert_eq!(claims(&client.sign_in(ADDRESS).await["id_token"])["sub"], user["id"]);
}

#[tokio::test]
async fn a_code_is_accepted_as_people_paste_and_type_it() {
    let (_world, client) = world_with_client().await;
    let spellings: [fn(&str) -> String; 3] = [
        |code| format!(" {} {}\r\n", &code[..4], &code[4..]),
        |code| format!("{}-{}", &code[..4], &code[4..]),
        |code| code.chars().map(|digit| char::from_u32(u32::from(digit) + 0xFEE0).unwrap()).collect(),
    ];
    for spell in spellings {
        let attempt = Attempt::begin(&client, ADDRESS).await;
        assert!(attempt.enter(&spell(&attempt.code)).await.parameter("code").is_some());
    }
}

#[tokio::test]
async fn leading_zeros_are_part_of_the_code() {
    let world = World::limited("otp_start_email=1000/600,otp_start_ip=1000/600,ip=10000/60").await;
    let client = world.client(json!({})).await;
    let mut attempt = Attempt::begin(&client, ADDRESS).await;
    while !attempt.code.starts_with('0') {
        assert_eq!(attempt.code.len(), 8);
        attempt = Attempt::begin(&client, ADDRESS).await;
    }
    attempt.enter(attempt.code.trim_start_matches('0')).await.expect(400);
    attempt.finish().await;
}

#[tokio::test]
async fn a_code_lives_ten_minutes_and_a_resend_adds_none() {
    let (world, client) = world_with_client().await;
    let (prompt, late) = (Attempt::begin(&client, ADDRESS).await, Attempt::begin(&client, ADDRESS).await);
    expect_no_more_mail(&world, ADDRESS).await;
    world.advance(MINUTE * 9);
    prompt.finish().await;
    late.resend().await.expect(200);
    world.advance(MINUTE);
    expect_complaint(&late.enter(&late.code).await, 400, "expired");
}

#[tokio::test]
async fn a_used_code_signs_nobody_in_again() {
    let (world, client) = world_with_client().await;
    let attempt = Attempt::begin(&client, ADDRESS).await;
    let tokens = client.exchange(&attempt.finish().await, &[]).await.expect(200);
    let hint = text(&tokens["id_token"]);
    attempt.browser.send(world.request("POST", "/oauth2/logout").form(&[("id_token_hint", hint.as_str())])).await;
    assert_eq!(attempt.enter(&attempt.code).await.header("location"), None);
    assert!(!is_signed_in(&client, &attempt.browser).await);
}

#[tokio::test]
async fn a_new_start_leaves_an_earlier_challenge_alone_and_their_codes_apart() {
    let (_world, client) = world_with_client().await;
    let (first, second) = (Attempt::begin(&client, ADDRESS).await, Attempt::begin(&client, ADDRESS).await);
    second.enter(&first.code).await.expect(400);
    assert_ne!(second.finish().await, first.finish().await);
}

#[tokio::test]
async fn a_resend_mails_the_same_code_and_adds_no_attempts() {
    let (world, client) = world_with_client().await;
    for guesses_after_resend in [1, 2] {
        let attempt = Attempt::begin(&client, ADDRESS).await;
        attempt.guess_wrongly(3).await;
        attempt.resend().await.expect(200);
        assert_eq!(world.mail.next(ADDRESS).await.code(), attempt.code);
        attempt.guess_wrongly(guesses_after_resend).await;
        if guesses_after_resend == 1 {
            attempt.finish().await;
        } else {
            expect_dead_challenge(&attempt.enter(&attempt.code).await);
            expect_dead_challenge(&attempt.resend().await);
        }
    }
}

#[tokio::test]
async fn a_resend_past_the_limit_is_refused_in_words_and_every_other_sends_a_mail() {
    let (world, client) = world_with_client().await;
    let attempt = Attempt::begin(&client, ADDRESS).await;
    for _ in 0..4 {
        attempt.resend().await.expect(200);
        assert_eq!(world.mail.next(ADDRESS).await.code(), attempt.code);
    }
    let refused = attempt.resend().await;
    expect_complaint(&refused, 429, "10 minutes");
    assert_eq!(refused.header("retry-after"), Some("600"));
    expect_no_more_mail(&world, ADDRESS).await;
    attempt.finish().await;
}

#[tokio::test]
async fn fifty_simultaneous_wrong_guesses_count_as_exactly_five() {
    let (_world, client) = world_with_client().await;
    let attempt = Attempt::begin(&client, ADDRESS).await;
    let replies = join_all((0..50).map(|_| attempt.enter(WRONG))).await;
    let (judged, refused): (Vec<Reply>, Vec<Reply>) = replies.into_iter().partition(|reply| reply.status == 400);
    assert_eq!(judged.len(), 5);
    refused.iter().for_each(expect_dead_challenge);
    expect_dead_challenge(&attempt.enter(&attempt.code).await);

    // The address's history holds five too: it takes five more to lengthen its codes.
    for (guesses, length) in [(4, 8), (1, 8), (0, 12)] {
        let next = Attempt::begin(&client, ADDRESS).await;
        assert_eq!(next.code.len(), length);
        next.guess_wrongly(guesses).await;
    }
}

#[tokio::test]
async fn ten_wrong_guesses_lengthen_one_addresses_codes_for_30_days_whatever_becomes_of_the_user() {
    let (world, client) = world_with_client().await;
    world.configure(json!({ "code_length": 6 })).await;
    for _ in 0..2 {
        Attempt::begin(&client, ADDRESS).await.guess_wrongly(5).await;
    }
    let longer = Attempt::begin(&client, ADDRESS).await;
    assert_eq!(longer.code.len(), 10);
    longer.finish().await;
    assert_eq!(Attempt::begin(&client, NEW_ADDRESS).await.code.len(), 6);
    let elsewhere = world.another_environment().await.client(json!({})).await;
    assert_eq!(Attempt::begin(&elsewhere, ADDRESS).await.code.len(), 8);

    world.manage("DELETE", &format!("/users/{}", text(&world.user(ADDRESS).await["id"]))).await.expect(204);
    for (wait, length) in [(days(29), 10), (days(1), 6)] {
        world.advance(wait);
        world.do_housekeeping().await;
        assert_eq!(Attempt::begin(&client, ADDRESS).await.code.len(), length);
    }
}

#[tokio::test]
async fn with_closed_sign_up_strangers_and_disabled_users_see_the_same_pages_and_get_no_mail() {
    let (world, client) = world_with_client().await;
    world.configure(json!({ "signup": "closed" })).await;
    world.create_user(json!({ "email": ADDRESS })).await;
    world.create_user(json!({ "email": "disabled@example.com", "disabled": true })).await;
    let pages_seen = async |attempt: &Attempt, address: &str| {
        let pages = [attempt.form.clone(), attempt.resend().await, attempt.enter(WRONG).await];
        pages.map(|page| (page.status, page.texts("main").concat().replace(address, "")))
    };
    let member = Attempt::begin(&client, ADDRESS).await;
    let expected = pages_seen(&member, ADDRESS).await;
    for address in ["stranger@example.com", "disabled@example.com"] {
        assert_eq!(pages_seen(&Attempt::without_mail(&client, address).await, address).await, expected);
        expect_no_more_mail(&world, address).await;
    }
    member.finish().await;
}

#[tokio::test]
async fn a_mailed_code_is_worthless_once_its_user_is_disabled_or_sign_up_closes() {
    let ((world, client), browser) = (world_with_client().await, Browser::new());
    client.sign_in_with(&browser, ADDRESS, &[]).await;
    let attempts = [Attempt::begin(&client, ADDRESS).await, Attempt::begin(&client, NEW_ADDRESS).await];
    change_user(&world, ADDRESS, json!({ "disabled": true })).await;
    world.configure(json!({ "signup": "closed" })).await;
    for attempt in attempts {
        expect_complaint(&attempt.enter(&attempt.code).await, 400, "Check the email");
    }
    assert!(!is_signed_in(&client, &browser).await);
    assert!(world.user(NEW_ADDRESS).await.is_null());
}

#[tokio::test]
async fn a_changed_address_ends_open_challenges_and_its_first_proof_puts_earlier_holders_out() {
    let ((world, client), earlier) = (world_with_client().await, Browser::new());
    let tokens = client.sign_in_with(&earlier, ADDRESS, &[("scope", "openid email offline_access")]).await;
    let open = Attempt::begin(&client, ADDRESS).await;
    let user = change_user(&world, ADDRESS, json!({ "email": NEW_ADDRESS })).await;
    assert_eq!(user["email_verified"], false);
    expect_complaint(&open.enter(&open.code).await, 400, "expired");
    assert_eq!(client.user_info(&tokens).await.expect(200)["email_verified"], false);

    let owner = client.sign_in(NEW_ADDRESS).await;
    assert_eq!(claims(&owner["id_token"])["sub"], user["id"]);
    assert_eq!(claims(&owner["id_token"])["email_verified"], true);
    assert!(!is_signed_in(&client, &earlier).await);
    client.refresh(&tokens).await.expect_oauth_error(400, "invalid_grant");

    client.sign_in(NEW_ADDRESS).await;
    client.refresh(&owner).await.expect(200);
}

#[tokio::test]
async fn people_change_their_own_address_with_a_code_to_the_new_one_and_the_old_one_is_told() {
    let ((world, client), browser) = (world_with_client().await, Browser::new());
    let tokens = client.sign_in_with(&browser, ADDRESS, &[]).await;
    let account = browser.send(world.request("GET", "/account")).await;
    let form = browser.submit(&account, "/account/email", &[("email", NEW_ADDRESS)]).await;
    let code = world.mail.next(NEW_ADDRESS).await.code();
    browser.submit(&form, "/account/email/code", &[("code", WRONG)]).await.expect(400);
    assert_eq!(client.user_info(&tokens).await.expect(200)["email"], ADDRESS);

    browser.submit(&form, "/account/email/code", &[("code", code.as_str())]).await.expect(200);
    let person = client.user_info(&tokens).await.expect(200);
    assert_eq!(json!([person["email"], person["email_verified"]]), json!([NEW_ADDRESS, true]));
    assert!(world.mail.next(ADDRESS).await.text.contains(NEW_ADDRESS));
}
