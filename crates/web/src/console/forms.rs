//! Between a form's text and an operation's JSON. Nothing is validated here: the operation does that.

use std::collections::BTreeMap;

use auth_domain::crypto::random_bytes;
use auth_domain::form::Form;
use auth_domain::json::Json;
use auth_domain::{Error, Result};
use data_encoding::HEXLOWER;

use super::action_page::Refusal;
use super::desk::Desk;
use super::messages::Message;

const FIRST_SHOWN: &str = "was.";

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Line,
    /// An item per line.
    Lines,
    Number,
    Flag,
    /// In UTC.
    Time,
    Json,
    /// Never filled in from what is stored; left empty, it stays as it is.
    Secret,
    /// A file's text.
    File,
    Choice(fn() -> Vec<&'static str>),
    Checks(fn() -> Vec<&'static str>),
    Environment,
}

/// A member of the body by its name; `a.b` is a member of the object `a`.
pub(super) struct Field(pub &'static str, pub Kind);

impl Field {
    fn json(&self, text: &str) -> Result<Json> {
        let string = |text: &str| Json::String(text.to_owned());
        let parsed = || {
            Json::parse(text.as_bytes())
                .map_err(|error| Error::invalid_field(format!("/{}", self.0), error.to_string()))
        };
        Ok(match self.1 {
            Kind::Lines | Kind::Checks(_) => {
                Json::Array(text.lines().map(str::trim).filter(|line| !line.is_empty()).map(string).collect())
            }
            Kind::Flag => Json::Bool(!text.is_empty()),
            Kind::Json if text.is_empty() && self.0 == "metadata" => Json::Object(Vec::new()),
            Kind::Json if text.is_empty() => Json::Array(Vec::new()),
            _ if text.is_empty() => Json::Null,
            Kind::Json => parsed()?,
            Kind::Number => parsed().unwrap_or_else(|_| string(text)),
            Kind::Time => string(&format!("{text}Z")),
            _ => string(text),
        })
    }
}

/// Each field's text; a field with several values has a line for each.
pub(super) struct Values(BTreeMap<&'static str, String>);

impl Values {
    pub fn of(fields: &[Field], object: &Json) -> Self {
        let text = |Field(name, kind): &Field| match (kind, name.split('.').try_fold(object, Json::get)) {
            (_, None | Some(Json::Null | Json::Bool(false))) => String::new(),
            (_, Some(Json::String(text))) => text.clone(),
            (Kind::Lines | Kind::Checks(_), Some(list)) => {
                list.items().iter().filter_map(Json::as_str).collect::<Vec<_>>().join("\n")
            }
            (_, Some(other)) => serde_json::to_string_pretty(other).unwrap_or_default(),
        };
        Self(fields.iter().map(|field| (field.0, text(field))).collect())
    }

    fn read(fields: &[Field], form: &Form<'_>, prefix: &str) -> Self {
        let text = |name: &str| {
            form.all(&format!("{prefix}{name}"))
                .flatten()
                .collect::<Vec<_>>()
                .join("\n")
                .replace("\r\n", "\n")
                .trim()
                .to_owned()
        };
        Self(fields.iter().map(|field| (field.0, text(field.0))).collect())
    }

    pub fn typed(fields: &[Field], form: &Form<'_>) -> Self {
        Self::read(fields, form, "")
    }

    pub fn as_first_shown(fields: &[Field], form: &Form<'_>) -> Self {
        Self::read(fields, form, FIRST_SHOWN)
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// The members of a filter.
    pub fn filled(&self, fields: &[Field]) -> Vec<(String, Json)> {
        let filled = fields.iter().filter(|field| !self.get(field.0).is_empty());
        filled.filter_map(|field| Some((field.0.to_owned(), field.json(self.get(field.0)).ok()?))).collect()
    }

    /// A new object's filled fields, or only what differs from how the form was first `shown`: a page
    /// that stayed open must not undo what others changed meanwhile.
    pub fn body(&self, fields: &[Field], shown: Option<&Self>) -> Result<Json> {
        let differs = |field: &Field| match shown {
            // Left out, this one would be cleared by a new address, against what the form shows.
            Some(shown) if field.0 == "email_verified" && self.get("email") != shown.get("email") => true,
            Some(shown) => self.get(field.0) != shown.get(field.0),
            None => !self.get(field.0).is_empty() || matches!(field.1, Kind::Checks(_)),
        };
        let outer = |field: &Field| field.0.split('.').next().unwrap_or(field.0);
        let mut members = Vec::new();
        for group in
            fields.chunk_by(|left, right| outer(left) == outer(right)).filter(|group| group.iter().any(differs))
        {
            // An inner object may be replaced whole, so all of its fields go along.
            let mut inner = Vec::new();
            for field in group {
                inner.push((field.0.rsplit('.').next().unwrap_or_default().to_owned(), field.json(self.get(field.0))?));
            }
            let first = &group[0];
            let value = if first.0.contains('.') { Json::Object(inner) } else { inner.remove(0).1 };
            members.push((outer(first).to_owned(), value));
        }
        Ok(Json::Object(members))
    }
}

pub(super) struct Choice {
    pub value: String,
    pub label: String,
    pub chosen: bool,
}

pub(super) struct FieldView {
    pub name: &'static str,
    pub kind: Kind,
    pub label: String,
    pub hint: Option<String>,
    pub value: String,
    pub choices: Vec<Choice>,
    pub errors: Vec<Message>,
}

#[derive(Default)]
pub(super) struct FormView {
    pub action: String,
    pub hidden: Vec<(String, String)>,
    pub fields: Vec<FieldView>,
    pub refused: bool,
    /// Why it was refused, when no field says so.
    pub errors: Vec<Message>,
    pub submit: String,
    pub cancel: String,
    pub dangerous: bool,
}

impl FieldView {
    fn new(
        desk: &Desk<'_>,
        resource: &str,
        &Field(name, kind): &Field,
        value: &str,
        errors: &[auth_domain::error::FieldError],
    ) -> Self {
        let choice = |own: String, label: &str| Choice {
            chosen: value.lines().any(|line| line == own),
            label: label.to_owned(),
            value: own,
        };
        let choices = match kind {
            Kind::Choice(words) | Kind::Checks(words) => {
                words().into_iter().map(|word| choice(word.to_owned(), word)).collect()
            }
            Kind::Environment => desk
                .environments
                .iter()
                .map(|environment| choice(environment.id.to_string(), &environment.name))
                .collect(),
            _ => Vec::new(),
        };
        let pointer = format!("/{}", name.replace('.', "/"));
        let errors = errors.iter().filter_map(|error| match error.pointer.strip_prefix(&pointer)? {
            "" => Some(Message::about_field(desk.page.locale, &error.detail)),
            inner => {
                let inner = inner.strip_prefix('/')?;
                let item = inner
                    .parse()
                    .ok()
                    .and_then(|index| value.lines().filter(|line| !line.trim().is_empty()).nth(index));
                Some(Message::about_item(desk.page.locale, item.unwrap_or(inner), &error.detail))
            }
        });
        let hint = desk.page.t_if_any(&format!("{resource}-hint-{}", name.replace('.', "-")));
        Self { name, kind, label: desk.label(name), hint, value: value.to_owned(), choices, errors: errors.collect() }
    }
}

impl FormView {
    pub fn new(
        desk: &Desk<'_>,
        resource: &str,
        fields: &[Field],
        values: &Values,
        shown: Option<&Values>,
        refusal: Option<&Refusal>,
    ) -> Self {
        let errors = refusal.map_or(&[][..], |refusal| &refusal.fields);
        let fields: Vec<_> =
            fields.iter().map(|field| FieldView::new(desk, resource, field, values.get(field.0), errors)).collect();
        let first_shown = shown
            .into_iter()
            .flat_map(|shown| &shown.0)
            .map(|(name, text)| (format!("{FIRST_SHOWN}{name}"), text.clone()));
        Self {
            action: desk.exchange.head.uri.path().to_owned(),
            hidden: first_shown
                .chain([("idempotency_key".to_owned(), HEXLOWER.encode(&random_bytes::<16>()))])
                .collect(),
            refused: refusal.is_some(),
            errors: refusal
                .filter(|_| fields.iter().all(|field| field.errors.is_empty()))
                .map_or_else(Vec::new, |refusal| refusal.messages(desk.page.locale)),
            fields,
            ..Self::default()
        }
    }

    pub fn filter(desk: &Desk<'_>, fields: &[Field], values: &Values) -> Self {
        let mut form = Self::new(desk, "filter", fields, values, None, None);
        for field in form.fields.iter_mut().filter(|field| matches!(field.kind, Kind::Choice(_))) {
            field.choices.insert(0, Choice { value: String::new(), label: desk.page.t("console-all"), chosen: false });
        }
        form
    }
}
