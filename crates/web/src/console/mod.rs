//! The console. Its pages are declared in `resources`, and run on the Management API's own use cases.

mod action_page;
mod charts;
mod desk;
mod forms;
mod guides;
mod import_page;
mod messages;
mod messages_ja;
mod resource;
mod resource_pages;
mod resources;
mod screen;
mod search;
mod support;

use auth_domain::Result;
use auth_service::console::Visitor;

use crate::pages::Visit;
use crate::respond::Response;
use crate::routes::{Route, Surface};
use screen::{Block, Cell, Frame, Screen, Table};

/// A page within a Workspace: its handler runs only for a member, and for a POST only with the CSRF token.
macro_rules! at_desk {
    ($function:expr) => {
        page!(async |visit: &mut Visit<'_>| {
            match desk::Desk::take(visit).await? {
                Some(desk) => $function(&desk).await,
                None => desk::sign_in_first(visit),
            }
        })
    };
}

pub(crate) fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::get("/", Surface::Console, page!(home)),
        Route::get("/workspaces/{workspace_id}/search", Surface::Console, at_desk!(search::results)),
        Route::get(import_page::PATH, Surface::Console, at_desk!(import_page::form)),
        Route::post(import_page::PATH, Surface::Console, at_desk!(import_page::submit)),
    ];
    for (path, place) in resource::places() {
        routes.push(Route::get(path, Surface::Console, at_desk!(resource_pages::show)));
        if place.action.is_some() {
            routes.push(Route::post(path, Surface::Console, at_desk!(action_page::submit)));
        }
    }
    routes
}

async fn home(visit: &mut Visit<'_>) -> Result<Response> {
    let Some(visitor) = Visitor::of(visit.ctx, &visit.browser).await? else { return desk::sign_in_first(visit) };
    let memberships = visitor.memberships().await?;
    if let [(_, workspace)] = memberships.as_slice() {
        return visit.redirect(&format!("/workspaces/{}", workspace.id), []);
    }
    let page = visit.page_with_forms();
    let rows = memberships.into_iter().map(|(member, workspace)| {
        vec![
            Cell::Link(screen::Link::new(workspace.name, format!("{}/workspaces/{}", page.base, workspace.id))),
            Cell::Word(member.role.to_string()),
        ]
    });
    let table = Table {
        columns: vec![page.t("field-name"), page.t("field-role")],
        rows: rows.collect(),
        empty: page.t("console-no-workspace"),
        ..Table::default()
    };
    let frame = Frame { member: visitor.email.to_string(), ..Frame::default() };
    Screen::new(page.t("console-workspaces"), vec![Block::Table(table)]).respond(200, &page, &frame)
}
