//! A browser's request: its cookies in and out, its language, and its sign-in flow if it is in one.

use auth_domain::form::Form;
use auth_domain::locale::Locale;
use auth_domain::{Code, Error, Result, TextEnum, uri};
use auth_service::Ctx;
use auth_service::sign_in::browser::Browser;
use auth_service::sign_in::flow::{Destination, Flow};
use auth_service::sign_in::hosted::Login;
use cookie::{Cookie, SameSite};
use hyper::header::{COOKIE, SET_COOKIE};

use super::message::{self, Link};
use super::page::Page;
use crate::exchange::Exchange;
use crate::respond::{self, Headers, Response};

pub(crate) struct Visit<'a> {
    pub exchange: &'a Exchange<'a>,
    pub ctx: Ctx<'a>,
    pub browser: Browser,
    /// From `ui_locales`, which comes before the browser's own preference.
    pub chosen_locale: Option<Locale>,
    pub sealed_flow: String,
    cookie_prefix: String,
}

impl<'a> Visit<'a> {
    pub fn begin(exchange: &'a Exchange<'a>) -> Result<Self> {
        Ok(Self::to(exchange, exchange.ctx()?))
    }

    pub fn to(exchange: &'a Exchange<'a>, ctx: Ctx<'a>) -> Self {
        // Environments can share an origin, so each has cookies of its own.
        let cookie_prefix =
            format!("{}auth_{}_", if ctx.tenant.issuer.is_https() { "__Host-" } else { "" }, ctx.tenant.id());
        let mut browser = Browser::default();
        for line in exchange.head.headers.get_all(COOKIE) {
            for cookie in Cookie::split_parse(String::from_utf8_lossy(line.as_bytes()).as_ref()).flatten() {
                if let Some(name) = cookie.name().strip_prefix(&cookie_prefix) {
                    browser.receive(name, cookie.value());
                }
            }
        }
        Self { exchange, ctx, browser, chosen_locale: None, sealed_flow: String::new(), cookie_prefix }
    }

    pub fn page(&self) -> Page<'a> {
        Page::of(self.exchange, self.chosen_locale.unwrap_or(self.ctx.call.locale))
    }

    pub fn page_with_forms(&mut self) -> Page<'a> {
        let mut page = self.page();
        page.csrf = self.browser.binding(self.ctx);
        page
    }

    /// The request's fields; a POST's only with this browser's CSRF token.
    pub fn checked_form(&self) -> Result<Form<'a>> {
        let form = self.exchange.form()?;
        if self.exchange.is_post() {
            self.browser.check_csrf(self.ctx, form.field("csrf"))?;
        }
        Ok(form)
    }

    pub async fn resume(&mut self, sealed_flow: &str) -> Result<Login<'a>> {
        let flow = Flow::unseal(self.ctx, sealed_flow)
            .ok_or_else(|| Code::LoginExpired.because("the request carries no sign-in flow of this Environment"))?;
        (self.sealed_flow, self.chosen_locale) = (sealed_flow.to_owned(), flow.locale);
        Login::resume(self.ctx, flow, &self.browser).await
    }

    /// Sends the person to sign in, and then to one of our own pages.
    pub fn sign_in_for(&mut self, path: &str, login_hint: Option<&str>) -> Result<Response> {
        let flow = Flow::new(self.ctx, &mut self.browser, Destination::Page(path.to_owned()), None, login_hint);
        self.redirect("/login", [("flow", flow.seal(self.ctx)?.as_str())])
    }

    pub fn url<'p>(&self, path: &str, parameters: impl IntoIterator<Item = (&'p str, &'p str)>) -> String {
        uri::with_query(&format!("{}{path}", self.ctx.tenant.issuer.url), parameters)
    }

    pub fn redirect<'p>(
        &self,
        path: &str,
        parameters: impl IntoIterator<Item = (&'p str, &'p str)>,
    ) -> Result<Response> {
        respond::redirect(self.url(path, parameters))
    }

    pub fn redirect_to_error_page(&self, error: &Error) -> Result<Response> {
        self.ctx.call.note_failure(error);
        let request_id = self.ctx.call.id.to_string();
        let parameters = [
            Some(("reason", error.code.as_str())),
            Some(("request_id", &request_id)),
            self.chosen_locale.map(|locale| ("ui_locales", locale.as_str())),
            (error.code == Code::LoginExpired && !self.sealed_flow.is_empty()).then_some(("flow", &self.sealed_flow)),
        ];
        self.redirect("/error", parameters.into_iter().flatten())
    }

    /// A link to where the flow began.
    pub fn way_back(&self) -> Option<Link> {
        if self.ctx.tenant.is_console() {
            return Some(Link { href: self.url("/", []), label: self.page().t("console-open") });
        }
        let flow = Flow::unseal(self.ctx, &self.sealed_flow)?;
        Some(Link { href: flow.way_back(self.ctx), label: self.page().t("link-back-to-app") })
    }

    pub fn end(self, mut response: Response) -> Result<Response> {
        for change in self.browser.to_set {
            let cookie = Cookie::build((format!("{}{}", self.cookie_prefix, change.name), change.value))
                .path("/")
                .http_only(true)
                .same_site(SameSite::Lax)
                .secure(self.ctx.tenant.issuer.is_https())
                .max_age(change.max_age.try_into().map_err(Error::internal)?);
            response = response.with_text(SET_COOKIE, cookie.to_string())?;
        }
        Ok(response)
    }

    pub fn end_with_page(self, outcome: Result<Response>) -> Result<Response> {
        let response = outcome.or_else(|error| {
            if message::REASONS.contains(&error.code) {
                return self.redirect_to_error_page(&error);
            }
            self.ctx.call.note_failure(&error);
            message::failure(&self.page(), &error, self.ctx.call.id, self.way_back())
        })?;
        self.end(response)
    }
}
