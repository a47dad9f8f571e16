//! Leaving for an upstream provider, and coming back.

use auth_domain::{Code, Error, Result, uri};
use auth_service::sign_in::hosted::{Login, Step};
use auth_service::sign_in::via_provider::{Arrived, Return};

use super::Visit;
use super::login::{self, Complaint};
use crate::respond::{self, Response};

/// Whatever went wrong there, the person can still sign in by email.
fn back_to_address_form(visit: &mut Visit<'_>, login: &Login<'_>, error: Error) -> Result<Response> {
    let complaint = match error.code {
        Code::InvalidCredential | Code::InvalidChallenge => {
            Complaint::new(visit, &error, visit.page().t("error-upstream-failed"))
        }
        Code::AccessDenied => Complaint::new(visit, &error, visit.page().t("error-access-denied")),
        _ => Complaint::about(visit, error)?,
    };
    login::show_address_form(visit, login, "", Some(complaint))
}

pub(super) async fn depart(visit: &mut Visit<'_>) -> Result<Response> {
    let (login, _) = login::resume(visit).await?;
    match login.depart(&visit.browser, visit.exchange.parameter("id")).await {
        Ok(url) => respond::redirect(url),
        Err(error) => back_to_address_form(visit, &login, error),
    }
}

pub(super) async fn arrive(visit: &mut Visit<'_>) -> Result<Response> {
    let (exchange, form) = (visit.exchange, visit.exchange.form()?);
    if exchange.is_post() {
        // Another site's form comes without our SameSite=Lax cookies; a GET has them.
        let answer = form.pairs().filter(|(name, _)| matches!(*name, "code" | "state" | "error"));
        return respond::redirect(uri::with_query(
            &format!("{}{}", visit.ctx.tenant.issuer.origin, exchange.head.uri.path()),
            answer,
        ));
    }
    let from = Return::find(visit.ctx, exchange.parameter("id"), form.field("state")).await?;
    let login = visit.resume(&from.sealed_flow).await?;
    match login.arrive(&mut visit.browser, &from, form.get("code")?.ok_or(form.field("error"))).await {
        Ok(Arrived::SignedIn(step)) => login::follow(visit, step),
        Ok(Arrived::NeedsProof(flow)) => visit.redirect("/login", [("flow", flow.as_str())]),
        Err(error) if error.code == Code::InvalidChallenge && login.signed_in(&visit.browser).await?.is_some() => {
            login::follow(visit, Step::AlreadyDone)
        }
        Err(error) => back_to_address_form(visit, &login, error),
    }
}
