//! A mail's subject, text and HTML.

use askama::Template;
use auth_domain::entity::environment::text_color_on;
use auth_domain::{Error, Result, TextEnum};

use super::Envelope;
use crate::i18n::{self, Arguments};

const DEFAULT_COLOR: &str = "#4f46e5";

pub(super) struct Composed {
    pub subject: String,
    pub text: String,
    pub html: String,
}

#[derive(Template)]
#[template(path = "mail.txt")]
struct Text<'a> {
    name: &'a str,
    heading: &'a str,
    intro: &'a str,
    code: Option<&'a str>,
    outro: &'a str,
}

#[derive(Template)]
#[template(path = "mail.html")]
struct Html<'a> {
    lang: &'a str,
    name: &'a str,
    logo_url: Option<&'a str>,
    brand: &'a str,
    on_brand: &'a str,
    heading: &'a str,
    intro: &'a str,
    code: Option<&'a str>,
    outro: &'a str,
}

pub(super) fn compose(envelope: &Envelope) -> Result<Composed> {
    let Envelope { mail, sender_name: name, branding, .. } = envelope;
    let code = mail.code.as_deref();
    let arguments =
        Arguments::from_iter([("name", name.as_str()), ("code", code.unwrap_or_default()), ("detail", &mail.detail)]);
    let part = |part: &str| i18n::text(mail.locale, &format!("mail-{}-{part}", mail.kind), Some(&arguments));
    let (heading, intro, outro) = (&part("heading"), &part("intro"), &part("outro"));
    let brand = branding.primary_color.as_deref().unwrap_or(DEFAULT_COLOR);
    let html = Html {
        lang: mail.locale.as_str(),
        name,
        logo_url: branding.logo_url.as_deref(),
        brand,
        on_brand: text_color_on(brand).unwrap_or_default(),
        heading,
        intro,
        code,
        outro,
    };
    Ok(Composed {
        subject: part("subject"),
        text: Text { name, heading, intro, code, outro }.render().map_err(Error::internal)?,
        html: html.render().map_err(Error::internal)?,
    })
}
