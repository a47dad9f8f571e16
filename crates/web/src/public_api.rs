//! The Public Authentication API, for apps that draw their own sign-in screen.

use auth_domain::entity::passkey::Passkey;
use auth_domain::input::Empty;
use auth_domain::{Code, Result};
use auth_service::account::passkeys::NewPasskey;
use auth_service::account::{Holder, Me, OwnSession};
use auth_service::paging::{Listing, Paging};
use auth_service::sign_in::direct::{
    self, ChallengeReference, OtpStart, OtpVerify, PasskeyVerify, SignInStart, SignedIn,
};
use auth_service::sign_in::email_code::EmailChallenge;
use auth_service::sign_in::passkey::PasskeyChallenge;
use hyper::Method;
use hyper::header::LOCATION;

use crate::exchange::Exchange;
use crate::openapi::{Documentation, Security, no_reply, reply};
use crate::respond::{self, Headers, Response};
use crate::routes::{Route, Surface};

/// A sign-in call. Its handler and its documentation share the same two types.
macro_rules! sign_in {
    ($path:literal, $name:literal, $use_case:path, $body:ty => $reply:ty, $summary:literal) => {
        Route::post(concat!("/auth/v1", $path), Surface::PublicApi, |exchange| {
            Box::pin(async move {
                let (ctx, basic) = (exchange.ctx()?, exchange.basic()?);
                direct::recognize(ctx, basic.as_ref()).await?;
                let reply: $reply = $use_case(ctx, basic.as_ref(), exchange.input::<$body>()?).await?;
                respond::json(200, &reply)
            })
        })
        .documented(Documentation::new::<$body>($name, "Signing in", $summary, Security::Client, 200, reply::<$reply>))
        .may_fail_with(&[Code::InvalidClient])
    };
}

pub(crate) fn routes() -> Vec<Route> {
    use Code::{Forbidden, InvalidChallenge, InvalidCode, InvalidCredential, ReauthenticationRequired};
    fn account<I: auth_domain::input::Input>(
        name: &str,
        summary: &'static str,
        status: u16,
        reply: crate::openapi::ReplySchema,
    ) -> Documentation {
        Documentation::new::<I>(name, "The signed-in person", summary, Security::AccessToken, status, reply)
    }
    let route = |method, path, handler| Route::new(method, path, Surface::PublicApi, handler);
    vec![
        sign_in!("/otp/start", "startOtp", direct::start_otp, OtpStart => EmailChallenge, "Send an email code")
            .described("The answer is the same whether or not the address has an account. Limits: otp_start_email, otp_start_ip, otp_start_environment."),
        sign_in!("/otp/resend", "resendOtp", direct::resend_otp, ChallengeReference => EmailChallenge, "Send the same code again")
            .described("It adds neither time nor attempts, and counts like a start.")
            .may_fail_with(&[InvalidChallenge]),
        sign_in!("/otp/verify", "verifyOtp", direct::verify_otp, OtpVerify => SignedIn, "Check an email code")
            .described("Past otp_verify_challenge the answer is 429 with Retry-After 0, and the challenge is dead.")
            .may_fail_with(&[InvalidChallenge, InvalidCode, Forbidden]),
        sign_in!("/passkeys/start", "startPasskeySignIn", direct::start_passkey, SignInStart => PasskeyChallenge, "Start a passkey sign-in"),
        sign_in!("/passkeys/verify", "verifyPasskey", direct::verify_passkey, PasskeyVerify => SignedIn, "Check a passkey")
            .described("A challenge takes one answer, right or wrong. Limit: passkey_verify_credential.")
            .may_fail_with(&[InvalidChallenge, InvalidCredential, Forbidden]),
        route(Method::GET, "/auth/v1/me", handler!(me)).documented(account::<Empty>("getMe", "Get the person", 200, reply::<Me>)),
        route(Method::GET, "/auth/v1/me/passkeys", handler!(passkeys))
            .documented(account::<Paging>("listMyPasskeys", "List passkeys", 200, reply::<Listing<Passkey>>)),
        route(Method::POST, "/auth/v1/me/passkeys/start", handler!(start_passkey))
            .documented(account::<Empty>("startPasskeyRegistration", "Start adding a passkey", 200, reply::<PasskeyChallenge>))
            .described("It needs a sign-in within the last 10 minutes. A user can have 20 passkeys.")
            .may_fail_with(&[ReauthenticationRequired]),
        route(Method::POST, "/auth/v1/me/passkeys", handler!(add_passkey))
            .documented(account::<NewPasskey>("addPasskey", "Add a passkey", 201, reply::<Passkey>))
            .may_fail_with(&[ReauthenticationRequired, InvalidChallenge, InvalidCredential]),
        route(Method::GET, "/auth/v1/me/passkeys/{passkey_id}", handler!(passkey))
            .documented(account::<Empty>("getMyPasskey", "Get a passkey", 200, reply::<Passkey>)),
        route(Method::DELETE, "/auth/v1/me/passkeys/{passkey_id}", handler!(remove_passkey))
            .documented(account::<Empty>("removeMyPasskey", "Remove a passkey", 204, no_reply))
            .may_fail_with(&[ReauthenticationRequired]),
        route(Method::GET, "/auth/v1/me/sessions", handler!(sessions))
            .documented(account::<Paging>("listMySessions", "List sessions", 200, reply::<Listing<OwnSession>>)),
        route(Method::DELETE, "/auth/v1/me/sessions/{session_id}", handler!(end_session))
            .documented(account::<Empty>("endMySession", "End a session", 204, no_reply))
            .described("All of its grants end too, also those with offline_access."),
    ]
}

async fn holder<'a>(exchange: &'a Exchange<'_>) -> Result<Holder<'a>> {
    Holder::of_token(exchange.ctx()?, exchange.bearer(), !exchange.head.method.is_safe()).await
}

async fn me(exchange: &Exchange<'_>) -> Result<Response> {
    respond::json(200, &holder(exchange).await?.me())
}

async fn passkeys(exchange: &Exchange<'_>) -> Result<Response> {
    respond::json(200, &holder(exchange).await?.passkeys(&exchange.input::<Paging>()?).await?)
}

async fn passkey(exchange: &Exchange<'_>) -> Result<Response> {
    respond::json(200, &holder(exchange).await?.passkey(exchange.parameter("passkey_id")).await?)
}

async fn start_passkey(exchange: &Exchange<'_>) -> Result<Response> {
    let holder = holder(exchange).await?;
    exchange.input::<Empty>()?;
    respond::json(200, &holder.start_passkey().await?)
}

async fn add_passkey(exchange: &Exchange<'_>) -> Result<Response> {
    let passkey = holder(exchange).await?.add_passkey(exchange.input::<NewPasskey>()?).await?;
    respond::json(201, &passkey)?.with_text(LOCATION, format!("{}/{}", exchange.head.uri.path(), passkey.id))
}

async fn remove_passkey(exchange: &Exchange<'_>) -> Result<Response> {
    holder(exchange).await?.remove_passkey(exchange.parameter("passkey_id")).await?;
    Ok(respond::empty(204))
}

async fn sessions(exchange: &Exchange<'_>) -> Result<Response> {
    respond::json(200, &holder(exchange).await?.sessions(&exchange.input::<Paging>()?).await?)
}

async fn end_session(exchange: &Exchange<'_>) -> Result<Response> {
    holder(exchange).await?.end_session(exchange.parameter("session_id")).await?;
    Ok(respond::empty(204))
}
