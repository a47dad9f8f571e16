//! What the pages' script calls to run a passkey ceremony.

use auth_domain::input::Opaque;
use auth_domain::json::JsonObject;
use auth_domain::{Code, Result, input_object};
use auth_service::account::Holder;
use auth_service::account::passkeys::NewPasskey;
use serde_json::json;

use super::{Visit, login};
use crate::exchange::Exchange;
use crate::respond::{self, Response};

input_object! {
    struct Guarded {
        csrf: Opaque<100>,
    }
}

input_object! {
    struct InFlow {
        csrf: Opaque<100>,
        flow: Opaque<65_536>,
    }
}

input_object! {
    struct Assertion {
        challenge_id: Opaque<200>,
        credential: JsonObject,
        ..within: InFlow,
    }
}

input_object! {
    struct Registration {
        csrf: Opaque<100>,
        ..passkey: NewPasskey,
    }
}

fn guarded<'a>(exchange: &'a Exchange<'a>, csrf: &str) -> Result<Visit<'a>> {
    let visit = Visit::begin(exchange)?;
    visit.browser.check_csrf(visit.ctx, csrf)?;
    Ok(visit)
}

async fn holder<'a>(exchange: &'a Exchange<'a>, csrf: &str) -> Result<Holder<'a>> {
    let visit = guarded(exchange, csrf)?;
    Holder::of_browser(visit.ctx, &visit.browser)
        .await?
        .ok_or_else(|| Code::ReauthenticationRequired.because("nobody is signed in"))
}

pub(super) async fn start_sign_in(exchange: &Exchange<'_>) -> Result<Response> {
    let body = exchange.input::<InFlow>()?;
    let login = guarded(exchange, &body.csrf)?.resume(&body.flow).await?;
    respond::json(200, &login.start_passkey().await?)
}

pub(super) async fn finish_sign_in(exchange: &Exchange<'_>) -> Result<Response> {
    let body = exchange.input::<Assertion>()?;
    let mut visit = guarded(exchange, &body.within.csrf)?;
    let login = visit.resume(&body.within.flow).await?;
    let step = login.submit_passkey(&mut visit.browser, &body.challenge_id, &body.credential).await?;
    let response = respond::json(200, &json!({ "redirect_to": login::location(&visit, &step) }))?;
    visit.end(response)
}

pub(super) async fn start_registration(exchange: &Exchange<'_>) -> Result<Response> {
    respond::json(200, &holder(exchange, &exchange.input::<Guarded>()?.csrf).await?.start_passkey().await?)
}

pub(super) async fn finish_registration(exchange: &Exchange<'_>) -> Result<Response> {
    let body = exchange.input::<Registration>()?;
    respond::json(201, &holder(exchange, &body.csrf).await?.add_passkey(body.passkey).await?)
}
