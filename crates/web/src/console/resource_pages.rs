//! The page of a list, and the page of one object.

use auth_domain::json::Json;
use auth_domain::{Error, Result, uri};
use auth_service::management::Target;

use super::desk::{Desk, text};
use super::forms::{FormView, Values};
use super::resource::{Action, Place, Resource, query};
use super::screen::{Block, Cell, Link, Screen, Table};
use super::{action_page, import_page};
use crate::respond::Response;

const INLINE_ROWS: &str = "10";

pub(super) async fn show(desk: &Desk<'_>) -> Result<Response> {
    let (place, at) = (Place::of(desk)?, desk.target().await?);
    let mut screen = match (place.action, place.object(&at, desk).await?) {
        (Some(action), object) => action_page::first_showing(desk, &at, place, action, object).await?,
        (None, Some(object)) => item(desk, &at, place.resource, &object).await?,
        (None, None) => list(desk, &at, place.resource).await?,
    };
    screen.notice = (!desk.form.field("done").is_empty()).then(|| desk.page.t("console-done"));
    desk.respond(200, &screen)
}

pub(super) fn action_links(
    desk: &Desk<'_>,
    resource: &Resource,
    actions: &[Action],
    path: &str,
    id: &str,
) -> Vec<Link> {
    let link = |action: &Action| Link {
        label: desk.page.t(&format!("{}-{}", resource.name, action.name)),
        href: desk.href(&format!("{path}/{}", action.name), id),
        marked: action.name == "new",
        dangerous: action.is_dangerous(),
    };
    actions.iter().filter(|_| desk.caller.may_write).map(link).collect()
}

fn list_actions(desk: &Desk<'_>, resource: &Resource) -> Vec<Link> {
    let mut links = action_links(desk, resource, resource.list_actions, &resource.list_path(), "");
    if desk.caller.may_write && import_page::PATH.strip_suffix("/import") == Some(&resource.list_path()) {
        links.insert(0, Link::new(desk.page.t("users-import"), desk.href(import_page::PATH, "")));
    }
    links
}

/// A page of a list, and the cursor of the next.
async fn table(desk: &Desk<'_>, at: &Target<'_>, resource: &Resource, query: &Json) -> Result<(Table, Option<String>)> {
    let listing = resource.list.ok_or_else(|| Error::not_found("page"))?(at, query).await?;
    let (objects, item_path) = (listing.get("data").map_or(&[][..], Json::items), resource.item_path());
    let mut table =
        desk.table(resource.columns, objects, |object| resource.get.map(|_| desk.href(&item_path, text(object, "id"))));
    if resource.get.is_none() && desk.caller.may_write {
        table.columns.push(desk.page.t("console-actions"));
        for (row, object) in table.rows.iter_mut().zip(objects) {
            row.push(Cell::Actions(action_links(
                desk,
                resource,
                resource.item_actions,
                &item_path,
                text(object, "id"),
            )));
        }
    }
    table.empty = desk.page.t_if_any(&format!("{}-list-empty", resource.name)).unwrap_or(table.empty);
    Ok((table, listing.get("next_cursor").and_then(Json::as_str).map(str::to_owned)))
}

async fn list(desk: &Desk<'_>, at: &Target<'_>, resource: &Resource) -> Result<Screen> {
    let typed = Values::typed(resource.filters, &desk.form);
    let mut filter = typed.filled(resource.filters);
    let is_filtered = !filter.is_empty();
    filter.extend(desk.form.get("cursor")?.map(|cursor| ("cursor".to_owned(), Json::String(cursor.to_owned()))));
    let (mut table, next) = table(desk, at, resource, &Json::Object(filter)).await?;
    if is_filtered {
        table.empty = desk.page.t("console-no-match");
    }
    let kept = desk.form.pairs().filter(|(name, _)| resource.filters.iter().any(|field| field.0 == *name));
    table.more = next.as_deref().map(|cursor| {
        Link::new(
            desk.page.t("console-next-page"),
            uri::with_query(desk.exchange.head.uri.path(), kept.chain([("cursor", cursor)])),
        )
    });

    let form = (!resource.filters.is_empty()).then(|| Block::Filter(FormView::filter(desk, resource.filters, &typed)));
    Ok(Screen {
        lead: desk.page.t_if_any(&format!("{}-list-lead", resource.name)),
        back: resource.inline.then(|| Link::new(desk.page.t("console-back"), desk.href(&resource.listed_at(), ""))),
        actions: list_actions(desk, resource),
        ..Screen::new(
            desk.page.t(&format!("{}-list", resource.name)),
            form.into_iter().chain([Block::Table(table)]).collect(),
        )
    })
}

fn facts(desk: &Desk<'_>, object: &Json) -> Block {
    let members = if let Json::Object(members) = object { members.as_slice() } else { &[] };
    // What the path names is already on the page.
    let shown = members.iter().filter(|(name, _)| desk.exchange.parameter(name).is_empty() && name != "branding");
    Block::Facts(
        desk.page.t("console-details"),
        shown.map(|(name, value)| (desk.label(name), desk.cell(name, Some(value)))).collect(),
    )
}

async fn item(desk: &Desk<'_>, at: &Target<'_>, resource: &Resource, object: &Json) -> Result<Screen> {
    let extras = match resource.extras {
        Some(extras) => extras(desk, at, object).await?,
        None => Vec::new(),
    };
    // An Environment's page is its overview, whose settings the sidebar leads to.
    let is_overview = resource.name == "environments";
    let (histories, mut blocks): (Vec<_>, Vec<_>) =
        extras.into_iter().partition(|block| matches!(block, Block::Table(_)) && !is_overview);
    let mut lists = Vec::new();
    for child in resource.children().filter(|child| child.inline && text(object, "type") != "public") {
        let (table, next) = table(desk, at, child, &query([("limit", INLINE_ROWS)])).await?;
        let more = next.map(|_| Link::new(desk.page.t("console-show-all"), desk.href(&child.list_path(), "")));
        lists.push(Block::Table(Table {
            title: Some(desk.page.t(&format!("{}-list", child.name))),
            actions: list_actions(desk, child),
            more,
            ..table
        }));
    }
    lists.insert(if resource.name == "users" { 0 } else { lists.len() }, facts(desk, object));
    blocks.extend(lists.into_iter().chain(histories));

    let has_list = resource.list.is_some();
    Ok(Screen {
        back: has_list
            .then(|| Link::new(desk.page.t(&format!("{}-list", resource.name)), desk.href(&resource.listed_at(), ""))),
        actions: if is_overview {
            Vec::new()
        } else {
            action_links(desk, resource, resource.item_actions, &resource.item_path(), "")
        },
        ..Screen::new(text(object, resource.columns[0]).to_owned(), blocks)
    })
}
