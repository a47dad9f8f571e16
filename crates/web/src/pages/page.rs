//! What every template is given, and the headers that every page is sent with.

use std::fmt::Display;

use askama::Template;
use auth_domain::locale::Locale;
use auth_domain::{Code, Error, Result, TextEnum, uri};
use auth_service::i18n::{self, Arguments};
use hyper::header::{
    CONTENT_LANGUAGE, CONTENT_SECURITY_POLICY, REFERRER_POLICY, STRICT_TRANSPORT_SECURITY, X_FRAME_OPTIONS,
};

use crate::assets;
use crate::exchange::Exchange;
use crate::respond::{self, Headers, Response};

const PRODUCT_NAME: &str = "auth-platform";

/// There is no `form-action`: Chromium applies it to every redirect that follows a form, and those
/// lead to the app and wherever the app goes on to.
const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; base-uri 'none'; \
    frame-ancestors 'none'; img-src 'self'";

#[derive(Clone)]
pub(crate) struct Page<'a> {
    pub locale: Locale,
    https: bool,
    pub lang: &'static str,
    pub name: &'a str,
    pub logo_url: Option<&'a str>,
    /// The one image that may come from another origin.
    pub outside_image: Option<&'a str>,
    pub theme_url: Option<String>,
    /// The issuer's path.
    pub base: &'a str,
    pub csrf: String,
}

impl<'a> Page<'a> {
    pub fn of(exchange: &'a Exchange<'_>, locale: Locale) -> Self {
        let tenant = exchange.tenant.as_deref();
        let branding = tenant.map(|tenant| &tenant.environment.settings.branding);
        Self {
            locale,
            https: tenant.map_or(exchange.app.config.public_url.is_https(), |tenant| tenant.issuer.is_https()),
            lang: locale.as_str(),
            name: tenant.map_or(PRODUCT_NAME, |tenant| tenant.environment.display_name()),
            logo_url: branding.and_then(|branding| branding.logo_url.as_deref()),
            outside_image: branding.and_then(|branding| branding.logo_url.as_deref()),
            theme_url: branding.and_then(|branding| branding.primary_color.as_deref()).map(assets::theme_url),
            base: tenant.map_or("", |tenant| &tenant.issuer.path),
            csrf: String::new(),
        }
    }

    pub fn t(&self, id: &str) -> String {
        i18n::text(self.locale, id, None)
    }

    /// A text that need not exist, such as a field's hint.
    pub fn t_if_any(&self, id: &str) -> Option<String> {
        i18n::has_text(id).then(|| self.t(id))
    }

    pub fn t1(&self, id: &str, name: &str, value: impl Display) -> String {
        i18n::text(self.locale, id, Some(&Arguments::from_iter([(name, value.to_string())])))
    }

    /// A text that says how many minutes a rate limit asks to wait.
    pub fn wait(&self, id: &str, error: &Error) -> String {
        let minutes = error.limit.map_or(1, |limit| limit.retry_after.div_ceil(60));
        i18n::text(self.locale, id, Some(&Arguments::from_iter([("minutes", minutes)])))
    }

    /// The words for a refusal that is shown beside a form; `None` for one that ends the visit.
    pub fn form_error(&self, error: &Error) -> Option<String> {
        Some(match (error.code, error.limit) {
            (_, Some(limit)) if limit.retry_after == 0 => self.t("error-code-attempts"),
            (_, Some(_)) => self.wait("error-rate-limited", error),
            (Code::InvalidCode, _) => self.t("error-code-wrong"),
            (Code::InvalidChallenge, _) => self.t("error-code-expired"),
            (Code::AlreadyExists, _) => self.t("error-email-taken"),
            (Code::ReauthenticationRequired, _) => self.t("reauthenticate-lead"),
            _ => return None,
        })
    }

    pub fn asset(&self, name: &str) -> String {
        assets::url(name)
    }

    pub fn respond(&self, status: u16, template: &impl Template) -> Result<Response> {
        self.wrap(status, template.render().map_err(Error::internal)?)
    }

    fn wrap(&self, status: u16, html: String) -> Result<Response> {
        let response = respond::content(status, "text/html; charset=utf-8", html)
            .with(CONTENT_LANGUAGE, self.lang)
            .with(X_FRAME_OPTIONS, "DENY")
            .with(REFERRER_POLICY, "same-origin");
        let response = if self.https { response.with(STRICT_TRANSPORT_SECURITY, "max-age=31536000") } else { response };
        match self.outside_image.and_then(uri::web_origin) {
            Some(origin) => response.with_text(CONTENT_SECURITY_POLICY, format!("{POLICY} {origin}")),
            None => Ok(response.with(CONTENT_SECURITY_POLICY, POLICY)),
        }
    }
}
