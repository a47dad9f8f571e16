//! The endpoints that a browser is sent to.

use askama::Template;
use auth_domain::form::Form;
use auth_domain::locale::Locale;
use auth_domain::{Code, Result, uri};
use auth_service::oidc::authorize::{self, Authorized, Request};
use auth_service::oidc::logout::{self, Logout};
use hyper::header::ORIGIN;

use crate::exchange::Exchange;
use crate::pages::message::Message;
use crate::pages::{Page, Visit, login};
use crate::respond::{self, Response};

/// Browsers withhold SameSite=Lax cookies from another site's POST, but send them after a redirect
/// to a GET. Without this, such a request would miss the person's session.
fn repeat_as_get(visit: &Visit<'_>, form: &Form<'_>) -> Option<Result<Response>> {
    let exchange = visit.exchange;
    let cross_site = match exchange.header("sec-fetch-site") {
        Some(site) => site == "cross-site",
        None => exchange.header(ORIGIN).is_some_and(|origin| origin != visit.ctx.tenant.issuer.origin),
    };
    (exchange.is_post() && cross_site && !visit.browser.sent_cookies()).then(|| {
        respond::redirect(uri::with_query(&format!("{}{}", visit.ctx.tenant.issuer.url, exchange.route), form.pairs()))
    })
}

pub(super) async fn authorize(exchange: &Exchange<'_>) -> Result<Response> {
    let form = exchange.form()?;
    let request = Request::parse(&form)?;
    let mut visit = Visit::begin(exchange)?;
    if let Some(redirect) = repeat_as_get(&visit, &form) {
        return redirect;
    }
    visit.chosen_locale = request.locale;
    let response = match authorize::authorize(visit.ctx, &request, &mut visit.browser).await {
        Ok(Authorized::Answer(answer)) => login::answer_client(&visit, &answer),
        Ok(Authorized::SignIn(flow)) => visit.redirect("/login", [("flow", flow.as_str())]),
        Err(error) if matches!(error.code, Code::UnknownClient | Code::InvalidRedirectUri) => {
            visit.redirect_to_error_page(&error)
        }
        Err(error) => Err(error),
    };
    visit.end(response?)
}

#[derive(Template)]
#[template(path = "logout_confirm.html")]
struct ConfirmLogout<'a> {
    page: &'a Page<'a>,
    email: &'a str,
    fields: Vec<(&'a str, &'a str)>,
}

pub(super) async fn logout(visit: &mut Visit<'_>) -> Result<Response> {
    let form = visit.exchange.form()?;
    match repeat_as_get(visit, &form) {
        Some(redirect) => redirect,
        None => sign_out(visit, &form, false).await,
    }
}

/// The answer to the confirmation page, and the account page's own button.
pub(crate) async fn confirmed_logout(visit: &mut Visit<'_>) -> Result<Response> {
    let form = visit.checked_form()?;
    sign_out(visit, &form, true).await
}

async fn sign_out(visit: &mut Visit<'_>, form: &Form<'_>, confirmed: bool) -> Result<Response> {
    visit.chosen_locale = Locale::from_list(form.field("ui_locales"));
    match logout::logout(visit.ctx, form, &mut visit.browser, confirmed).await {
        Ok(Logout::Done { redirect_to: Some(target) }) => respond::redirect(target),
        Ok(Logout::Done { redirect_to: None }) => {
            Message::success(&visit.page(), "signed-out").linking(visit.way_back()).respond(200)
        }
        Ok(Logout::Confirm(email)) => {
            let page = visit.page_with_forms();
            let fields = form.pairs().filter(|(name, _)| logout::PARAMETERS.contains(name)).collect();
            page.respond(200, &ConfirmLogout { page: &page, email: email.as_str(), fields })
        }
        Err(error) if error.is_fault() => Err(error),
        Err(error) => {
            visit.ctx.call.note_failure(&error);
            let page = visit.page();
            Message::warning(&page, "invalid-logout", Some(visit.ctx.call.id)).linking_to_account().respond(400)
        }
    }
}
