//! The Hosted Login's forms.

use askama::Template;
use auth_domain::email::Email;
use auth_domain::entity::provider::ProviderKind;
use auth_domain::form::Form;
use auth_domain::id::ProviderId;
use auth_domain::{Code, Error, Result, TextEnum, uri};
use auth_service::sign_in::flow::ClientResponse;
use auth_service::sign_in::hosted::{Login, Step};
use auth_service::upstream::Upstream;

use super::message::Message;
use super::{Page, Visit};
use crate::respond::{self, Response};

struct ProviderLink<'a> {
    id: ProviderId,
    name: &'a str,
    kind: ProviderKind,
}

#[derive(Template)]
#[template(path = "login_email.html")]
struct AddressForm<'a> {
    page: &'a Page<'a>,
    flow: &'a str,
    email: &'a str,
    client_name: Option<&'a str>,
    error: Option<String>,
    notice: Option<String>,
    flow_without_link: Option<String>,
    passkeys: bool,
    providers: Vec<ProviderLink<'a>>,
}

#[derive(Template)]
#[template(path = "login_code.html")]
struct CodeForm<'a> {
    page: &'a Page<'a>,
    flow: &'a str,
    challenge: &'a str,
    email: Email,
    code_length: u32,
    error: Option<String>,
    notice: Option<String>,
}

#[derive(Template)]
#[template(path = "login_passkey_offer.html")]
struct PasskeyOffer<'a> {
    page: &'a Page<'a>,
    flow: &'a str,
}

#[derive(Template)]
#[template(path = "form_post.html")]
struct FormPost<'a> {
    page: &'a Page<'a>,
    answer: &'a ClientResponse,
}

/// A refusal that is shown beside the form it came from.
pub(super) struct Complaint {
    pub status: u16,
    pub text: String,
}

impl Complaint {
    pub fn new(visit: &Visit<'_>, error: &Error, text: String) -> Self {
        visit.ctx.call.note_failure(error);
        Self { status: error.code.status(), text }
    }

    /// Hands back an error that no form has words for.
    pub fn about(visit: &Visit<'_>, error: Error) -> Result<Self> {
        match visit.page().form_error(&error) {
            Some(text) => Ok(Self::new(visit, &error, text)),
            None => Err(error),
        }
    }

    pub fn about_address(visit: &Visit<'_>, problem: &str) -> Self {
        Self::new(visit, &Error::invalid_field("/email", problem), visit.page().t("error-email-invalid"))
    }

    pub fn split(complaint: Option<Self>) -> (u16, Option<String>) {
        complaint.map_or((200, None), |complaint| (complaint.status, Some(complaint.text)))
    }
}

/// Browsers refuse an IP address as an RP ID.
pub(super) fn passkeys_available(visit: &Visit<'_>) -> bool {
    uri::is_host_name(visit.ctx.tenant.passkey_rp_id())
}

/// The flow is checked before the CSRF token, so that a browser without cookies is told to begin again.
pub(super) async fn resume<'a>(visit: &mut Visit<'a>) -> Result<(Login<'a>, Form<'a>)> {
    let login = visit.resume(visit.exchange.form()?.field("flow")).await?;
    Ok((login, visit.checked_form()?))
}

/// On a shared computer, someone else may have left this page open with their upstream account.
fn linking_notice(visit: &Visit<'_>, page: &Page<'_>, login: &Login<'_>) -> Option<String> {
    login
        .flow
        .arrival
        .as_ref()
        .map(|arrival| page.t1("notice-prove-address", "account", arrival.describe(visit.ctx.tenant)))
}

pub(super) fn show_address_form(
    visit: &mut Visit<'_>,
    login: &Login<'_>,
    email: &str,
    complaint: Option<Complaint>,
) -> Result<Response> {
    let page = visit.page_with_forms();
    let (status, error) = Complaint::split(complaint);
    let (awaits_proof, mut unlinked) = (login.flow.arrival.is_some(), login.flow.clone());
    unlinked.login_hint = None;
    let providers = visit.ctx.tenant.providers.iter().filter(|_| !awaits_proof);
    let form = AddressForm {
        page: &page,
        flow: &visit.sealed_flow,
        email,
        client_name: login.client_name(),
        error,
        notice: linking_notice(visit, &page, login),
        flow_without_link: unlinked.arrival.take().map(|_| unlinked.seal(visit.ctx)).transpose()?,
        passkeys: passkeys_available(visit) && !awaits_proof,
        providers: providers
            .map(|Upstream { provider, .. }| ProviderLink {
                id: provider.id,
                name: &provider.settings.name,
                kind: provider.kind,
            })
            .collect(),
    };
    page.respond(status, &form)
}

pub(super) async fn address_form(visit: &mut Visit<'_>) -> Result<Response> {
    let (login, _) = resume(visit).await?;
    show_address_form(visit, &login, login.flow.login_hint.as_deref().unwrap_or_default(), None)
}

pub(super) async fn submit_address(visit: &mut Visit<'_>) -> Result<Response> {
    let (login, form) = resume(visit).await?;
    let typed = form.field("email");
    let complaint = match Email::parse(typed) {
        Err(problem) => Complaint::about_address(visit, problem),
        Ok(email) => match login.send_code(&visit.browser, email).await {
            Ok(sent) => return to_code_form(visit, &sent.challenge_id.to_string(), None),
            Err(error) => Complaint::about(visit, error)?,
        },
    };
    show_address_form(visit, &login, &format!("{typed:.254}"), Some(complaint))
}

fn to_code_form(visit: &Visit<'_>, challenge: &str, notice: Option<&str>) -> Result<Response> {
    let parameters = [("flow", visit.sealed_flow.as_str()), ("challenge", challenge)];
    visit.redirect("/login/code", parameters.into_iter().chain(notice.map(|notice| ("notice", notice))))
}

async fn show_code_form(
    visit: &mut Visit<'_>,
    login: &Login<'_>,
    form: &Form<'_>,
    refusal: Option<Error>,
) -> Result<Response> {
    let complaint = refusal.map(|error| Complaint::about(visit, error)).transpose()?;
    let challenge = form.field("challenge");
    let awaited = match login.awaited_code(challenge).await {
        Ok(awaited) if awaited.used && complaint.is_none() => return follow(visit, Step::AlreadyDone),
        Ok(awaited) => awaited,
        Err(error) => {
            let complaint = Complaint::about(visit, error)?;
            return show_address_form(visit, login, "", Some(complaint));
        }
    };
    let page = visit.page_with_forms();
    let (status, error) = Complaint::split(complaint);
    let notice = (form.field("notice") == "resent")
        .then(|| page.t("notice-code-resent"))
        .or_else(|| linking_notice(visit, &page, login));
    let form = CodeForm {
        page: &page,
        flow: &visit.sealed_flow,
        challenge,
        email: awaited.email,
        code_length: awaited.length,
        error,
        notice,
    };
    page.respond(status, &form)
}

pub(super) async fn code_form(visit: &mut Visit<'_>) -> Result<Response> {
    let (login, form) = resume(visit).await?;
    show_code_form(visit, &login, &form, None).await
}

pub(super) async fn submit_code(visit: &mut Visit<'_>) -> Result<Response> {
    let (login, form) = resume(visit).await?;
    let passkey_capable = form.field("passkey_capable") == "1" && passkeys_available(visit);
    match login.submit_code(&mut visit.browser, form.field("challenge"), form.field("code"), passkey_capable).await {
        Ok(step) => follow(visit, step),
        Err(error) => show_code_form(visit, &login, &form, Some(error)).await,
    }
}

pub(super) async fn resend(visit: &mut Visit<'_>) -> Result<Response> {
    let (login, form) = resume(visit).await?;
    match login.resend_code(&visit.browser, form.field("challenge")).await {
        Ok(_) => to_code_form(visit, form.field("challenge"), Some("resent")),
        Err(error) => {
            let refusal = Some(error).filter(|error| error.code != Code::InvalidChallenge);
            show_code_form(visit, &login, &form, refusal).await
        }
    }
}

pub(super) async fn passkey_offer(visit: &mut Visit<'_>) -> Result<Response> {
    let (login, _) = resume(visit).await?;
    if login.signed_in(&visit.browser).await?.is_none() {
        return follow(visit, Step::SignIn);
    }
    let page = visit.page_with_forms();
    page.respond(200, &PasskeyOffer { page: &page, flow: &visit.sealed_flow })
}

pub(super) async fn proceed(visit: &mut Visit<'_>) -> Result<Response> {
    let (login, _) = resume(visit).await?;
    match login.signed_in(&visit.browser).await? {
        Some(person) => follow(visit, login.continue_as(&person).await?),
        None => follow(visit, Step::SignIn),
    }
}

/// Where a step leads, for those that a plain link can take.
pub(super) fn location(visit: &Visit<'_>, step: &Step) -> String {
    let in_flow = |path| visit.url(path, [("flow", visit.sealed_flow.as_str())]);
    match step {
        Step::Client(answer) => answer.as_url(),
        Step::Page(path) => visit.url(path, []),
        Step::OfferPasskey => in_flow("/login/passkey"),
        Step::Continue | Step::AlreadyDone => in_flow("/login/continue"),
        Step::SignIn => in_flow("/login"),
    }
}

pub(super) fn follow(visit: &Visit<'_>, step: Step) -> Result<Response> {
    match step {
        Step::Client(answer) => answer_client(visit, &answer),
        Step::AlreadyDone => {
            Message::success(&visit.page(), "already-signed-in").linking(visit.way_back()).respond(200)
        }
        step => respond::redirect(location(visit, &step)),
    }
}

pub(crate) fn answer_client(visit: &Visit<'_>, answer: &ClientResponse) -> Result<Response> {
    if answer.form_post {
        let page = visit.page();
        page.respond(200, &FormPost { page: &page, answer })
    } else {
        respond::redirect(answer.as_url())
    }
}
