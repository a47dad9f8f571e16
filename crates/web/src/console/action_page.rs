//! The page of a write: its form or confirmation, and what follows from sending it.

use auth_domain::error::FieldError;
use auth_domain::json::Json;
use auth_domain::locale::Locale;
use auth_domain::{Code, Error, Result};
use auth_service::management::Target;
use auth_service::management::write::{self, WriteRequest};

use super::desk::{Desk, text};
use super::forms::{FormView, Values};
use super::messages::Message;
use super::resource::{Action, Place, WriteFn};
use super::resource_pages::action_links;
use super::screen::{Block, Link, Screen};
use crate::respond::{self, Response};

/// Why a write was refused, for its form to show.
pub(super) struct Refusal {
    pub status: u16,
    pub detail: Message,
    pub fields: Vec<FieldError>,
}

impl Refusal {
    pub fn of(desk: &Desk<'_>, error: &Error) -> Self {
        desk.exchange.call.note_failure(error);
        let locale = desk.page.locale;
        let detail = match error.code {
            Code::IdempotencyKeyConflict => Message { text: desk.page.t("console-sent-before"), locale },
            _ => Message::new(locale, error.detail.as_deref().unwrap_or_default()),
        };
        Self { status: error.code.status(), detail, fields: error.fields.clone() }
    }

    /// Where there are fields, `detail` only joins their messages, and so has no translation.
    pub fn messages(&self, locale: Locale) -> Vec<Message> {
        if self.fields.is_empty() {
            return vec![self.detail.clone()];
        }
        self.fields
            .iter()
            .map(|field| Message::about_item(locale, field.pointer.trim_start_matches('/'), &field.detail))
            .collect()
    }
}

/// Runs a write under the form's own idempotency key, so that a double click has one effect.
pub(super) async fn send(desk: &Desk<'_>, run: WriteFn, body: &Json) -> Result<Result<Json, Refusal>> {
    let exchange = desk.exchange;
    let key = Some(desk.form.required("idempotency_key")?.as_bytes());
    let request = WriteRequest {
        method: "POST",
        route: exchange.route,
        path: exchange.head.uri.path(),
        query: "",
        parameters: &exchange.parameters,
        key,
        body,
    };
    let answer = match run(desk, &request).await {
        Err(error) if error.code == Code::IdempotencyKeyConflict => return Ok(Err(Refusal::of(desk, &error))),
        answer => answer?,
    };
    let reply = if answer.body.is_empty() { Json::Null } else { Json::parse(&answer.body)? };
    let field = |error: &Json| FieldError {
        pointer: text(error, "pointer").to_owned(),
        detail: text(error, "detail").to_owned(),
    };
    Ok(match answer.code {
        None => Ok(reply),
        Some(_) => Err(Refusal {
            status: answer.status,
            detail: Message::new(desk.page.locale, text(&reply, "detail")),
            fields: reply.get("errors").map_or(&[][..], Json::items).iter().map(field).collect(),
        }),
    })
}

/// Where one came from, and returns to unless the object is gone.
fn origin(desk: &Desk<'_>, place: Place) -> String {
    let resource = place.resource;
    desk.href(&if place.is_item && resource.get.is_some() { resource.item_path() } else { resource.listed_at() }, "")
}

async fn screen(
    desk: &Desk<'_>,
    at: &Target<'_>,
    place: Place,
    action: &Action,
    object: Option<&Json>,
    form: FormView,
) -> Result<Screen> {
    let (id, origin) = (format!("{}-{}", place.resource.name, action.name), origin(desk, place));
    let submit = desk.page.t(if object.is_some() && !action.fields.is_empty() { "console-save" } else { &id });
    let mut blocks =
        vec![Block::Form(FormView { submit, cancel: origin.clone(), dangerous: action.is_dangerous(), ..form })];
    if let Some((extras, object)) = action.extras.zip(object) {
        blocks.extend(extras(desk, at, object).await?);
    }
    let mut removal = action_links(desk, place.resource, place.resource.item_actions, &place.resource.item_path(), "");
    removal.retain(|link| link.dangerous && action.name == "edit");
    let subject =
        object.map_or_else(|| desk.page.t("console-back"), |object| text(object, place.resource.columns[0]).to_owned());
    Ok(Screen {
        lead: desk.page.t_if_any(&format!("{id}-lead")),
        back: Some(Link::new(subject, origin)),
        actions: removal,
        ..Screen::new(desk.page.t(&id), blocks)
    })
}

/// A viewer may look at an object's settings, in a form that cannot be sent.
pub(super) async fn first_showing(
    desk: &Desk<'_>,
    at: &Target<'_>,
    place: Place,
    action: &Action,
    object: Option<Json>,
) -> Result<Screen> {
    if object.is_none() || action.fields.is_empty() {
        write::check_may_write(&desk.caller)?;
    }
    let values =
        Values::of(action.fields, &object.clone().map_or_else(|| Json::parse(action.defaults.as_bytes()), Ok)?);
    let form = FormView::new(desk, place.resource.name, action.fields, &values, object.as_ref().map(|_| &values), None);
    screen(desk, at, place, action, object.as_ref(), form).await
}

pub(super) async fn submit(desk: &Desk<'_>) -> Result<Response> {
    write::check_may_write(&desk.caller)?;
    let place = Place::of(desk)?;
    let (resource, action) = (place.resource, place.action.ok_or_else(|| Error::not_found("page"))?);
    let typed = Values::typed(action.fields, &desk.form);
    let shown = place.is_item.then(|| Values::as_first_shown(action.fields, &desk.form));
    let outcome = match typed.body(action.fields, shown.as_ref()) {
        Ok(body) => send(desk, action.run, &body).await?,
        Err(error) => Err(Refusal::of(desk, &error)),
    };
    match outcome {
        Ok(reply) if reply.get("secret").is_some() => desk.respond(200, &secret_screen(desk, place, &reply).await?),
        Ok(reply) => {
            let next = match action.name {
                "delete" => desk.href(&resource.listed_at(), ""),
                "new" => desk.href(&resource.item_path(), text(&reply, "id")),
                _ if action.extras.is_some() => desk.exchange.head.uri.path().to_owned(),
                _ => origin(desk, place),
            };
            respond::redirect(format!("{}{next}?done=1", desk.exchange.app.config.public_url))
        }
        Err(refusal) => {
            let at = desk.target().await?;
            let form = FormView::new(desk, resource.name, action.fields, &typed, shown.as_ref(), Some(&refusal));
            desk.respond(
                refusal.status,
                &screen(desk, &at, place, action, place.object(&at, desk).await?.as_ref(), form).await?,
            )
        }
    }
}

/// The secret is on this answer alone, and in no URL.
async fn secret_screen(desk: &Desk<'_>, place: Place, created: &Json) -> Result<Screen> {
    let resource = place.resource;
    let mut blocks = vec![Block::Secret(text(created, "secret").to_owned())];
    if let Some(extras) = resource.extras {
        blocks.extend(extras(desk, &desk.target().await?, created).await?);
    }
    let next = desk
        .href(&if resource.get.is_some() { resource.item_path() } else { resource.listed_at() }, text(created, "id"));
    Ok(Screen {
        actions: vec![Link::new(desk.page.t("console-continue"), next).marked_if(true)],
        ..Screen::new(desk.page.t("console-secret-title"), blocks)
    })
}
