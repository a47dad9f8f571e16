//! How a kind of object is declared, and the pages that follow from the declaration.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use auth_domain::input::Input;
use auth_domain::json::Json;
use auth_domain::{Error, Result};
use auth_service::management::write::{self, Operation, WriteRequest};
use auth_service::management::{Answer, Lookup, Target};
use futures_util::future::BoxFuture;

use super::desk::{Desk, text};
use super::forms::Field;
use super::resources::RESOURCES;
use super::screen::Block;

pub(super) type ReadFn = for<'a> fn(&'a Target<'a>, &'a Json) -> BoxFuture<'a, Result<Json>>;
pub(super) type WriteFn = for<'a> fn(&'a Desk<'a>, &'a WriteRequest<'a>) -> BoxFuture<'a, Result<Answer>>;

/// Blocks that a page shows beyond what is declared, given its object.
pub(super) type ExtrasFn = for<'a> fn(&'a Desk<'a>, &'a Target<'a>, &'a Json) -> BoxFuture<'a, Result<Vec<Block>>>;

pub(super) fn read<'a, L: Lookup>(at: &'a Target<'a>, query: &'a Json) -> BoxFuture<'a, Result<Json>> {
    Box::pin(async move { Json::of(&L::run(at, L::Query::read(query)?).await?) })
}

pub(super) fn write<'a, O: Operation>(
    desk: &'a Desk<'a>,
    request: &'a WriteRequest<'a>,
) -> BoxFuture<'a, Result<Answer>> {
    Box::pin(write::execute::<O>(desk.exchange.app, desk.exchange.call, &desk.caller, request))
}

pub(super) fn query<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Json {
    Json::Object(pairs.into_iter().map(|(name, value)| (name.to_owned(), Json::String(value.to_owned()))).collect())
}

/// A write, with a page that asks for its fields or, if it has none, for confirmation.
/// Its texts are `{resource}-{name}` and `{resource}-{name}-lead`.
pub(super) struct Action {
    pub name: &'static str,
    pub fields: &'static [Field],
    /// The form's first values, as JSON, where there is no object to take them from.
    pub defaults: &'static str,
    pub run: WriteFn,
    pub extras: Option<ExtrasFn>,
}

impl Action {
    pub const fn new(name: &'static str, fields: &'static [Field], run: WriteFn) -> Self {
        Self { name, fields, defaults: "{}", run, extras: None }
    }

    pub fn is_dangerous(&self) -> bool {
        matches!(self.name, "delete" | "revoke")
    }
}

/// Its texts are `{name}-list`, and where they exist `{name}-list-lead` and `{name}-list-empty`.
pub(super) struct Resource {
    /// Its segment of the path, as in the Management API.
    pub name: &'static str,
    pub parent: Option<&'static str>,
    /// The name of its path parameter.
    pub id: &'static str,
    pub list: Option<ReadFn>,
    pub get: Option<ReadFn>,
    /// The first also gives an object its title.
    pub columns: &'static [&'static str],
    pub filters: &'static [Field],
    /// Whether its parent's page lists it.
    pub inline: bool,
    pub list_actions: &'static [Action],
    pub item_actions: &'static [Action],
    pub extras: Option<ExtrasFn>,
}

impl Resource {
    pub const fn new(
        parent: &'static str,
        name: &'static str,
        id: &'static str,
        columns: &'static [&'static str],
    ) -> Self {
        Self {
            name,
            parent: Some(parent),
            id,
            list: None,
            get: None,
            columns,
            filters: &[],
            inline: false,
            list_actions: &[],
            item_actions: &[],
            extras: None,
        }
    }

    pub fn parent(&self) -> Option<&'static Self> {
        RESOURCES.iter().find(|other| Some(other.name) == self.parent)
    }

    pub fn children(&self) -> impl Iterator<Item = &'static Self> + use<> {
        let name = self.name;
        RESOURCES.iter().filter(move |other| other.parent == Some(name))
    }

    pub fn list_path(&self) -> String {
        format!("{}/{}", self.parent().map(Self::item_path).unwrap_or_default(), self.name)
    }

    pub fn item_path(&self) -> String {
        format!("{}/{{{}}}", self.list_path(), self.id)
    }

    /// The page on which people see the list.
    pub fn listed_at(&self) -> String {
        self.parent().filter(|_| self.inline || self.list.is_none()).map_or_else(|| self.list_path(), Self::item_path)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub resource: &'static Resource,
    /// One object, and not the list.
    pub is_item: bool,
    pub action: Option<&'static Action>,
}

static PLACES: LazyLock<BTreeMap<String, Place>> =
    LazyLock::new(|| {
        let mut places = BTreeMap::new();
        for resource in RESOURCES {
            let halves = [
                (false, resource.list_path(), resource.list.is_some(), resource.list_actions),
                (true, resource.item_path(), resource.get.is_some(), resource.item_actions),
            ];
            for (is_item, path, has_page, actions) in halves {
                places.extend(actions.iter().map(|action| {
                    (format!("{path}/{}", action.name), Place { resource, is_item, action: Some(action) })
                }));
                places.extend(has_page.then_some((path, Place { resource, is_item, action: None })));
            }
        }
        places
    });

pub(super) fn places() -> impl Iterator<Item = (&'static str, Place)> {
    PLACES.iter().map(|(path, place)| (path.as_str(), *place))
}

impl Place {
    pub fn of(desk: &Desk<'_>) -> Result<Self> {
        PLACES.get(desk.exchange.route).copied().ok_or_else(|| Error::not_found("page"))
    }

    /// The object that the path names. A kind that cannot be read alone is looked for in its list.
    pub async fn object(self, at: &Target<'_>, desk: &Desk<'_>) -> Result<Option<Json>> {
        let Resource { get, list, id, .. } = self.resource;
        match (get, list) {
            _ if !self.is_item => Ok(None),
            (Some(get), _) => get(at, &query([])).await.map(Some),
            (None, list) => {
                let list = list.ok_or_else(|| Error::not_found("page"))?;
                let mut page = query([("limit", "200")]);
                loop {
                    let listing = list(at, &page).await?;
                    let mut objects = listing.get("data").map_or(&[][..], Json::items).iter();
                    if let Some(object) = objects.find(|object| text(object, "id") == desk.exchange.parameter(id)) {
                        return Ok(Some(object.clone()));
                    }
                    let cursor =
                        listing.get("next_cursor").and_then(Json::as_str).ok_or_else(|| Error::not_found("object"))?;
                    page = query([("limit", "200"), ("cursor", cursor)]);
                }
            }
        }
    }
}
