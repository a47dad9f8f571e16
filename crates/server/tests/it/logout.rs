//! RP-initiated logout.

use auth_domain::uri;

use crate::authorize::{is_signed_in, single_sign_on};
use crate::support::*;

const ADDRESS: &str = "someone@example.com";
const GOODBYE: &str = "https://app.example/goodbye";
const RETURN: (&str, &str) = ("post_logout_redirect_uri", GOODBYE);

/// A browser that is signed in to one Client.
struct Visit {
    world: World,
    client: Client,
    browser: Browser,
    tokens: Value,
    id_token: String,
}

impl Visit {
    async fn begin() -> Self {
        let (world, browser) = (World::start().await, Browser::new());
        let client = world.client(json!({ "post_logout_redirect_uris": [GOODBYE] })).await;
        let tokens = client.sign_in_with(&browser, ADDRESS, &[]).await;
        Self { id_token: text(&tokens["id_token"]), world, client, browser, tokens }
    }

    fn hint(&self) -> (&str, &str) {
        ("id_token_hint", &self.id_token)
    }

    async fn log_out(&self, parameters: &[(&str, &str)]) -> Reply {
        let url = uri::with_query(&format!("{}/oauth2/logout", self.world.issuer), parameters.iter().copied());
        self.browser.open(&url).await
    }

    async fn is_signed_in(&self) -> bool {
        is_signed_in(&self.client, &self.browser).await
    }
}

#[tokio::test]
async fn a_hint_signs_out_at_once_even_when_expired_and_the_old_cookie_is_worthless() {
    let visit = Visit::begin().await;
    let (copy, other_device) = (visit.browser.copy(), Browser::new());
    visit.client.sign_in_with(&other_device, ADDRESS, &[]).await;
    visit.world.advance(days(2));
    for _ in 0..2 {
        let answer = visit.log_out(&[visit.hint(), RETURN, ("state", "a&b")]).await;
        assert_eq!(answer.location(), format!("{GOODBYE}?state=a%26b"));
    }
    assert!(visit.browser.cookies().keys().all(|name| !name.ends_with("session")));
    assert!(!is_signed_in(&visit.client, &copy).await);
    assert!(is_signed_in(&visit.client, &other_device).await);
}

#[tokio::test]
async fn signing_out_ends_the_sessions_codes_and_grants_but_for_offline_access() {
    let visit = Visit::begin().await;
    let other = visit.world.client(json!({ "type": "public" })).await;
    let online = single_sign_on(&other, &visit.browser, &[]).await;
    let offline = single_sign_on(&other, &visit.browser, &[("scope", "openid offline_access")]).await;
    // Signing in again must not put the earlier grants out of the sign-out's reach.
    let code = other.authorization_code(&visit.browser, ADDRESS, &[("prompt", "login")]).await;

    visit.browser.send(visit.world.request("POST", "/oauth2/logout").form(&[visit.hint()])).await.expect(200);
    for (client, tokens) in [(&visit.client, &visit.tokens), (&other, &online)] {
        client.refresh(tokens).await.expect_oauth_error(400, "invalid_grant");
        client.user_info(tokens).await.expect(401);
    }
    other.exchange(&code, &[]).await.expect_oauth_error(400, "invalid_grant");
    other.refresh(&offline).await.expect(200);
}

#[tokio::test]
async fn without_their_own_hint_the_person_is_asked_first() {
    let visit = Visit::begin().await;
    let stranger = visit.client.sign_in("stranger@example.com").await;
    let strangers_hint = text(&stranger["id_token"]);
    for proof in [("client_id", visit.client.id.as_str()), ("id_token_hint", strangers_hint.as_str())] {
        let question = visit.log_out(&[proof, RETURN]).await;
        assert_eq!(question.texts(".address"), [ADDRESS]);
        visit.browser.submit(&question, "/logout", &[("csrf", "forged")]).await.expect(403);
        assert!(visit.is_signed_in().await);

        assert_eq!(visit.browser.submit(&question, "/logout", &[]).await.location(), GOODBYE);
        assert!(!visit.is_signed_in().await);
        visit.client.sign_in_with(&visit.browser, ADDRESS, &[]).await;
    }
    visit.client.refresh(&stranger).await.expect(200);
}

#[tokio::test]
async fn the_hint_of_an_earlier_session_asks_first() {
    let visit = Visit::begin().await;
    assert_eq!(visit.log_out(&[visit.hint(), RETURN]).await.location(), GOODBYE);
    let later = visit.client.sign_in_with(&visit.browser, ADDRESS, &[]).await;

    let question = visit.log_out(&[visit.hint(), RETURN]).await;
    assert_eq!(question.texts(".address"), [ADDRESS]);
    visit.client.user_info(&later).await.expect(200);

    assert_eq!(visit.browser.submit(&question, "/logout", &[]).await.location(), GOODBYE);
    assert!(!visit.is_signed_in().await);
}

#[tokio::test]
async fn a_faulty_request_redirects_nowhere_and_signs_nobody_out() {
    let visit = Visit::begin().await;
    let other = visit.world.client(json!({ "post_logout_redirect_uris": [GOODBYE] })).await;
    let (unsigned, access_token) = (visit.id_token.rsplit_once('.').unwrap().0, text(&visit.tokens["access_token"]));
    let unsigned = format!("{unsigned}.");
    for parameters in [
        vec![RETURN],
        vec![visit.hint(), ("post_logout_redirect_uri", "https://other.example/goodbye")],
        vec![visit.hint(), ("post_logout_redirect_uri", "https://app.example/goodbye?extra=1")],
        vec![visit.hint(), ("post_logout_redirect_uri", CALLBACK)],
        vec![visit.hint(), ("client_id", other.id.as_str()), RETURN],
        vec![("id_token_hint", unsigned.as_str()), RETURN],
        vec![("id_token_hint", access_token.as_str()), RETURN],
    ] {
        let page = visit.log_out(&parameters).await;
        page.expect(400);
        assert_eq!(page.texts(".request-id"), [page.request_id()]);
        assert!(visit.is_signed_in().await, "{parameters:?}");
    }
}

#[tokio::test]
async fn a_hint_ends_its_session_even_when_no_cookie_comes_with_it() {
    let visit = Visit::begin().await;
    assert_eq!(visit.world.request("POST", "/oauth2/logout").form(&[visit.hint(), RETURN]).await.location(), GOODBYE);
    assert!(!visit.is_signed_in().await);
}
