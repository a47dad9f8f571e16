//! The whole flow, with the `openidconnect` crate as the app.

use data_encoding::BASE64URL_NOPAD;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreErrorResponseType, CoreJwsSigningAlgorithm, CoreUserInfoClaims,
};
use openidconnect::{
    AccessToken, AuthorizationCode, ClientId, ClientSecret, CsrfToken, HttpRequest, HttpResponse, IssuerUrl,
    JsonWebKey, LogoutRequest, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PostLogoutRedirectUrl,
    ProviderMetadataWithLogout, RedirectUrl, RequestTokenError, Scope, TokenResponse,
};

use crate::support::*;

const ADDRESS: &str = "someone@example.com";
const GOODBYE: &str = "https://app.example/goodbye";

async fn send(request: HttpRequest) -> Result<HttpResponse, reqwest::Error> {
    let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build()?;
    let (head, body) = request.into_parts();
    let response = client.request(head.method, head.uri.to_string()).headers(head.headers).body(body).send().await?;
    let mut reply = HttpResponse::new(Vec::new());
    *reply.status_mut() = response.status();
    reply.headers_mut().extend(response.headers().clone());
    *reply.body_mut() = response.bytes().await?.to_vec();
    Ok(reply)
}

async fn discover(environment: &Environment) -> ProviderMetadataWithLogout {
    let issuer = IssuerUrl::new(environment.issuer.clone()).unwrap();
    ProviderMetadataWithLogout::discover_async(issuer, &send).await.unwrap()
}

fn verify_access_token(
    provider: &ProviderMetadataWithLogout,
    algorithm: &CoreJwsSigningAlgorithm,
    token: &AccessToken,
) {
    let key_id = text(&jwt_header(&json!(token.secret()))["kid"]);
    let key = provider.jwks().keys().iter().find(|key| key.key_id().is_some_and(|id| id.as_str() == key_id)).unwrap();
    let (signed, signature) = token.secret().rsplit_once('.').unwrap();
    key.verify_signature(algorithm, signed.as_bytes(), &BASE64URL_NOPAD.decode(signature.as_bytes()).unwrap()).unwrap();
}

async fn sign_in_refresh_and_sign_out(
    environment: &Environment,
    provider: &ProviderMetadataWithLogout,
    kind: &str,
    algorithm: CoreJwsSigningAlgorithm,
) {
    let settings = json!({
        "type": kind,
        "id_token_alg": algorithm,
        "access_token_alg": algorithm,
        "post_logout_redirect_uris": [GOODBYE],
    });
    let Client { id, secret, .. } = environment.client(settings).await;
    let app = CoreClient::from_provider_metadata(provider.clone(), ClientId::new(id), secret.map(ClientSecret::new))
        .set_redirect_uri(RedirectUrl::new(CALLBACK.to_owned()).unwrap());
    let verifier = app.id_token_verifier().set_allowed_algs([algorithm.clone()]);

    let (pkce_challenge, pkce_verifier) = PkceCodeChallenge::new_random_sha256();
    let (url, state, nonce) = app
        .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
        .add_scope(Scope::new("email".to_owned()))
        .set_pkce_challenge(pkce_challenge)
        .url();
    let browser = Browser::new();
    let answer = browser.sign_in(environment, url.as_str(), ADDRESS).await;
    assert_eq!(answer.parameter("state").as_ref(), Some(state.secret()));
    let exchange = app.exchange_code(AuthorizationCode::new(answer.parameter("code").unwrap())).unwrap();
    let first = exchange.set_pkce_verifier(pkce_verifier).request_async(&send).await.unwrap();
    let person = first.id_token().unwrap().claims(&verifier, &nonce).unwrap();
    assert_eq!((person.email().unwrap().as_str(), person.email_verified()), (ADDRESS, Some(true)));
    verify_access_token(provider, &algorithm, first.access_token());

    let second =
        app.exchange_refresh_token(first.refresh_token().unwrap()).unwrap().request_async(&send).await.unwrap();
    let any_nonce = |_: Option<&Nonce>| Ok::<(), String>(());
    let again = second.id_token().unwrap().claims(&verifier, any_nonce).unwrap();
    assert_eq!((again.subject(), again.auth_time()), (person.subject(), person.auth_time()));

    let question = app.user_info(second.access_token().clone(), Some(person.subject().clone())).unwrap();
    let user_info: CoreUserInfoClaims = question.request_async(&send).await.unwrap();
    assert_eq!(user_info.email(), person.email());

    let logout = LogoutRequest::from(provider.additional_metadata().end_session_endpoint.clone().unwrap())
        .set_id_token_hint(second.id_token().unwrap())
        .set_post_logout_redirect_uri(PostLogoutRedirectUrl::new(GOODBYE.to_owned()).unwrap());
    assert_eq!(browser.open(logout.http_get_url().as_str()).await.location(), GOODBYE);
    match app.exchange_refresh_token(second.refresh_token().unwrap()).unwrap().request_async(&send).await {
        Err(RequestTokenError::ServerResponse(refusal)) => {
            assert_eq!(refusal.error(), &CoreErrorResponseType::InvalidGrant);
        }
        other => panic!("a refresh after the sign-out gave {other:?}"),
    }
}

async fn use_every_algorithm(environment: &Environment, provider: &ProviderMetadataWithLogout, kind: &str) {
    use CoreJwsSigningAlgorithm::{EcdsaP256Sha256, EdDsa, RsaSsaPkcs1V15Sha256};
    for algorithm in [RsaSsaPkcs1V15Sha256, EcdsaP256Sha256, EdDsa] {
        sign_in_refresh_and_sign_out(environment, provider, kind, algorithm).await;
    }
}

#[tokio::test]
async fn a_confidential_app_signs_in_refreshes_and_signs_out_with_each_algorithm() {
    let world = World::start().await;
    use_every_algorithm(&world, &discover(&world).await, "confidential").await;
}

#[tokio::test]
async fn a_public_app_does_the_same_at_an_issuer_with_a_path_and_with_keys_cached_before_a_rotation() {
    let world = World::start().await;
    let staging = world.another_environment().await;
    let cached = discover(&staging).await;
    staging.manage("POST", "/signing-keys/rotate").json(json!({})).await.expect(200);
    use_every_algorithm(&staging, &cached, "public").await;
}
