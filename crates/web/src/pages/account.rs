//! The account page.

use askama::Template;
use auth_domain::email::Email;
use auth_domain::entity::passkey::Passkey;
use auth_domain::form::Form;
use auth_domain::id::{IdentityId, SessionId};
use auth_domain::input::Input;
use auth_domain::json::Json;
use auth_domain::time::Timestamp;
use auth_domain::{Code, Error, Result};
use auth_service::account::passkeys::PasskeyName;
use auth_service::account::{Holder, OwnSession};
use auth_service::paging::Paging;

use super::login::{Complaint, passkeys_available};
use super::message::Message;
use super::{Page, Visit};
use crate::respond::Response;

const ACCOUNT: &str = "/account";
const NOTICES: [&str; 6] =
    ["passkey-added", "passkey-renamed", "passkey-removed", "session-ended", "email-changed", "identity-unlinked"];

struct SessionRow {
    id: SessionId,
    device: String,
    ip: Option<String>,
    current: bool,
    last_used_at: Timestamp,
}

struct IdentityRow {
    id: IdentityId,
    provider: String,
    email: Option<Email>,
}

#[derive(Template)]
#[template(path = "account.html")]
struct Overview<'a> {
    page: &'a Page<'a>,
    email: &'a Email,
    error: Option<String>,
    notice: Option<String>,
    fresh: bool,
    passkeys_available: bool,
    passkeys: Vec<Passkey>,
    sessions: Vec<SessionRow>,
    identities: Vec<IdentityRow>,
    may_change_email: bool,
}

#[derive(Template)]
#[template(path = "account_email_code.html")]
struct EmailCodeForm<'a> {
    page: &'a Page<'a>,
    challenge: &'a str,
    email: Email,
    code_length: u32,
    error: Option<String>,
}

/// The account's holder and the request's checked fields; whoever is signed out is sent to sign in.
macro_rules! signed_in {
    ($visit:ident) => {
        match Holder::of_browser($visit.ctx, &$visit.browser).await? {
            Some(holder) => (holder, $visit.checked_form()?),
            None => return $visit.sign_in_for(ACCOUNT, None),
        }
    };
}

async fn show(
    visit: &mut Visit<'_>,
    holder: &Holder<'_>,
    notice: Option<&str>,
    complaint: Option<Complaint>,
) -> Result<Response> {
    let passkeys = holder.passkeys(&Paging::largest()).await?.data;
    let mut sessions = holder.sessions(&Paging::largest()).await?.data;
    let identities = holder.identities().await?.into_iter();
    sessions.sort_by_key(|own| !own.current);
    let page = visit.page_with_forms();
    let row = |OwnSession { session, current }| SessionRow {
        id: session.id,
        device: session.device().unwrap_or_else(|| page.t("session-unknown-device")),
        ip: Some(session.ip).filter(|ip| !ip.is_empty()),
        current,
        last_used_at: session.last_used_at,
    };
    let (status, error) = Complaint::split(complaint);
    let overview = Overview {
        page: &page,
        email: &holder.user.email,
        error,
        notice: notice.map(|name| page.t(&format!("notice-{name}"))),
        fresh: holder.check_fresh().is_ok(),
        passkeys_available: passkeys_available(visit),
        passkeys,
        sessions: sessions.into_iter().map(row).collect(),
        identities: identities
            .map(|(identity, provider)| IdentityRow {
                id: identity.id,
                provider: provider.settings.name,
                email: identity.email,
            })
            .collect(),
        may_change_email: !visit.ctx.tenant.is_console(),
    };
    page.respond(status, &overview)
}

/// What is already gone counts as removed, so that a form sent twice shows no error.
async fn after_change(
    visit: &mut Visit<'_>,
    holder: &Holder<'_>,
    outcome: Result<()>,
    notice: &str,
) -> Result<Response> {
    match outcome {
        Ok(()) => visit.redirect(ACCOUNT, [("notice", notice)]),
        Err(error) if error.code == Code::NotFound => visit.redirect(ACCOUNT, []),
        Err(error) => {
            let complaint = Complaint::about(visit, error)?;
            show(visit, holder, None, Some(complaint)).await
        }
    }
}

async fn complain(visit: &mut Visit<'_>, holder: &Holder<'_>, error: Error, text: &str) -> Result<Response> {
    let complaint = Complaint::new(visit, &error, visit.page().t(text));
    show(visit, holder, None, Some(complaint)).await
}

pub(super) async fn overview(visit: &mut Visit<'_>) -> Result<Response> {
    let (holder, query) = signed_in!(visit);
    show(visit, &holder, NOTICES.into_iter().find(|name| *name == query.field("notice")), None).await
}

pub(super) async fn reauthenticate(visit: &mut Visit<'_>) -> Result<Response> {
    let (holder, _) = signed_in!(visit);
    visit.sign_in_for(ACCOUNT, Some(holder.user.email.as_str()))
}

pub(super) async fn start_email_change(visit: &mut Visit<'_>) -> Result<Response> {
    let (holder, form) = signed_in!(visit);
    let email = match Email::parse(form.field("email")) {
        Ok(email) if email != holder.user.email => email,
        Ok(_) => {
            return complain(
                visit,
                &holder,
                Error::invalid_field("/email", "is the present address"),
                "error-email-same",
            )
            .await;
        }
        Err(problem) => {
            return complain(visit, &holder, Error::invalid_field("/email", problem), "error-email-invalid").await;
        }
    };
    match holder.start_email_change(email).await {
        Ok(sent) => visit.redirect("/account/email/code", [("challenge", sent.challenge_id.to_string().as_str())]),
        Err(error) if error.code == Code::Forbidden => complain(visit, &holder, error, "error-email-domain").await,
        Err(error) => after_change(visit, &holder, Err(error), "").await,
    }
}

async fn show_email_code_form(
    visit: &mut Visit<'_>,
    holder: &Holder<'_>,
    form: &Form<'_>,
    complaint: Option<Complaint>,
) -> Result<Response> {
    let challenge = form.field("challenge");
    let awaited = match holder.awaited_code(challenge).await {
        Ok(awaited) if awaited.used => return visit.redirect(ACCOUNT, []),
        Ok(awaited) => awaited,
        Err(error) => return after_change(visit, holder, Err(error), "").await,
    };
    let page = visit.page_with_forms();
    let (status, error) = Complaint::split(complaint);
    page.respond(
        status,
        &EmailCodeForm { page: &page, challenge, email: awaited.email, code_length: awaited.length, error },
    )
}

pub(super) async fn email_code_form(visit: &mut Visit<'_>) -> Result<Response> {
    let (holder, query) = signed_in!(visit);
    show_email_code_form(visit, &holder, &query, None).await
}

pub(super) async fn finish_email_change(visit: &mut Visit<'_>) -> Result<Response> {
    let (holder, form) = signed_in!(visit);
    match holder.finish_email_change(form.field("challenge"), form.field("code")).await {
        Err(error) if matches!(error.code, Code::InvalidCode | Code::RateLimited) => {
            let complaint = Complaint::about(visit, error)?;
            show_email_code_form(visit, &holder, &form, Some(complaint)).await
        }
        outcome => after_change(visit, &holder, outcome, "email-changed").await,
    }
}

pub(super) async fn rename_passkey(visit: &mut Visit<'_>) -> Result<Response> {
    let (holder, form) = signed_in!(visit);
    match PasskeyName::read(&Json::String(form.field("name").trim().to_owned())) {
        Ok(name) => {
            let outcome = holder.rename_passkey(visit.exchange.parameter("id"), name).await.map(drop);
            after_change(visit, &holder, outcome, "passkey-renamed").await
        }
        Err(invalid) => complain(visit, &holder, invalid.into(), "error-passkey-name").await,
    }
}

pub(super) async fn remove_passkey(visit: &mut Visit<'_>) -> Result<Response> {
    let (holder, _) = signed_in!(visit);
    let outcome = holder.remove_passkey(visit.exchange.parameter("id")).await;
    after_change(visit, &holder, outcome, "passkey-removed").await
}

pub(super) async fn end_session(visit: &mut Visit<'_>) -> Result<Response> {
    let (holder, _) = signed_in!(visit);
    let outcome = holder.end_session(visit.exchange.parameter("id")).await;
    after_change(visit, &holder, outcome, "session-ended").await
}

pub(super) async fn unlink_identity(visit: &mut Visit<'_>) -> Result<Response> {
    let (holder, _) = signed_in!(visit);
    let outcome = holder.unlink_identity(visit.exchange.parameter("id")).await;
    after_change(visit, &holder, outcome, "identity-unlinked").await
}

pub(super) async fn delete_account(visit: &mut Visit<'_>) -> Result<Response> {
    let (holder, form) = signed_in!(visit);
    if !Email::parse(form.field("confirm")).is_ok_and(|typed| typed == holder.user.email) {
        return complain(
            visit,
            &holder,
            Error::invalid_field("/confirm", "is not the account's address"),
            "error-delete-confirm",
        )
        .await;
    }
    match holder.delete_account(&mut visit.browser).await {
        Ok(()) => Message::success(&visit.page(), "account-deleted").respond(200),
        refused => after_change(visit, &holder, refused, "").await,
    }
}
