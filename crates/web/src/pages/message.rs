//! Pages that say one thing: what went wrong, or that something is done.

use askama::Template;
use auth_domain::id::{Id, RequestId};
use auth_domain::locale::Locale;
use auth_domain::{Code, Error, Result, TextEnum};

use super::{Page, Visit};
use crate::respond::Response;

/// The failures that go to `/error`, each with words of its own.
pub(super) const REASONS: [Code; 3] = [Code::UnknownClient, Code::InvalidRedirectUri, Code::LoginExpired];

pub(crate) struct Link {
    pub href: String,
    pub label: String,
}

#[derive(Template)]
#[template(path = "message.html")]
pub(crate) struct Message<'a> {
    page: &'a Page<'a>,
    title: String,
    body: String,
    success: bool,
    request_id: Option<RequestId>,
    link: Option<Link>,
}

impl<'a> Message<'a> {
    pub fn warning(page: &'a Page<'a>, name: &str, request_id: Option<RequestId>) -> Self {
        let (title, body) = (page.t(&format!("{name}-title")), page.t(&format!("{name}-body")));
        Self { page, title, body, success: false, request_id, link: None }
    }

    pub fn success(page: &'a Page<'a>, name: &str) -> Self {
        Self { success: true, ..Self::warning(page, name, None) }
    }

    pub fn linking(self, link: Option<Link>) -> Self {
        Self { link, ..self }
    }

    pub fn linking_to_account(self) -> Self {
        let link = Link { href: format!("{}/account", self.page.base), label: self.page.t("link-account") };
        self.linking(Some(link))
    }

    pub fn respond(&self, status: u16) -> Result<Response> {
        self.page.respond(status, self)
    }
}

pub(crate) fn failure(page: &Page<'_>, error: &Error, request_id: RequestId, link: Option<Link>) -> Result<Response> {
    let request_id = Some(request_id);
    let message = match error.code {
        Code::RateLimited => {
            let (title, body) = (page.t("rate-limited-title"), page.wait("rate-limited-body", error));
            Message { page, title, body, success: false, request_id, link: None }
        }
        Code::NotFound => Message::warning(page, "not-found", request_id),
        Code::Forbidden => Message::warning(page, "forbidden", request_id),
        Code::ServiceUnavailable => Message::warning(page, "unavailable", request_id),
        Code::InternalError => Message::warning(page, "generic-error", request_id),
        _ => Message::warning(page, "bad-request", request_id),
    };
    message.linking(link).respond(error.code.status())
}

/// Anyone can link here, so nothing of the query is shown but a well-formed request id.
pub(super) async fn error_page(visit: &mut Visit<'_>) -> Result<Response> {
    let query = visit.exchange.query()?;
    visit.chosen_locale = Locale::from_list(query.field("ui_locales"));
    query.field("flow").clone_into(&mut visit.sealed_flow);
    let reason = Code::parse(query.field("reason")).filter(|code| REASONS.contains(code));
    let name = reason.map_or("generic-error".to_owned(), |code| code.as_str().replace('_', "-"));
    let page = visit.page();
    Message::warning(&page, &name, RequestId::parse(query.field("request_id"))).linking(visit.way_back()).respond(200)
}
