//! The one search box: a request id, an address, or any object's id.

use auth_domain::email::Email;
use auth_domain::id::{Id, RequestId};
use auth_domain::json::Json;
use auth_domain::{Code, Result};
use auth_service::console;
use auth_service::management::Target;

use super::desk::{Desk, text};
use super::resource::query;
use super::resources::RESOURCES;
use super::screen::{Block, Screen, Table};
use super::support;
use crate::respond::{self, Response};

/// Where an object is, by its id's prefix: directly under the Workspace, or under its Environment.
const IN_WORKSPACE: [(&str, &str); 5] = [
    ("req", "requests"),
    ("key", "api-keys"),
    ("member", "members"),
    ("event", "audit-events"),
    ("env", "environments"),
];
const IN_ENVIRONMENT: [(&str, &str); 5] = [
    ("user", "users"),
    ("client", "clients"),
    ("provider", "providers"),
    ("webhook", "webhooks"),
    ("jwk", "signing-keys"),
];

fn kind_of(kinds: &[(&str, &'static str)], id: &str) -> Option<&'static str> {
    kinds.iter().find(|(prefix, _)| id.split('_').next() == Some(prefix)).map(|(_, name)| *name)
}

pub(super) async fn results(desk: &Desk<'_>) -> Result<Response> {
    // Ids are pasted with the quotes and punctuation around them.
    let wanted = desk.form.field("q").trim_matches(|c: char| c.is_whitespace() || "\"`<>,.;".contains(c));
    let at = desk.target().await?;
    if let Some(path) = page_of(desk, &at, wanted).await? {
        return respond::redirect(format!("{}{}", at.app.config.public_url, desk.in_workspace(&path)));
    }
    let mut blocks = match (Email::parse(wanted), RequestId::parse(wanted)) {
        (Ok(email), _) => person(desk, &at, &email).await?,
        (_, Some(_)) => {
            let events = support::events(&at, &[vec![("request_id", wanted)]]).await?;
            let no_failure = Block::Callout(
                desk.page.t("search-no-failure"),
                vec![desk.page.t("search-no-failure-text")],
                Vec::new(),
            );
            vec![no_failure, support::history(desk, "console-request-events", &events)]
        }
        _ => Vec::new(),
    };
    if blocks.is_empty() {
        blocks.push(Block::Callout(
            desk.page.t("search-nothing"),
            vec![desk.page.t("search-nothing-text")],
            Vec::new(),
        ));
    }
    desk.respond(
        200,
        &Screen { lead: Some(format!("{wanted:.300}")), ..Screen::new(desk.page.t("search-title"), blocks) },
    )
}

/// The path under the Workspace of the page that shows an id.
async fn page_of(desk: &Desk<'_>, at: &Target<'_>, id: &str) -> Result<Option<String>> {
    if id == desk.workspace.id.to_string() {
        return Ok(Some(String::new()));
    }
    let Some(resource) = RESOURCES.iter().find(|resource| Some(resource.name) == kind_of(&IN_WORKSPACE, id)) else {
        let home = console::home_of(at, id).await?;
        return Ok(home.and_then(|(environment, owner)| {
            Some(format!("/environments/{environment}/{}/{owner}", kind_of(&IN_ENVIRONMENT, &owner)?))
        }));
    };
    let parameters = [(resource.id, id)];
    let found = async {
        let at = Target::resolve(at.app, at.call, at.caller, &parameters).await?;
        resource.get.ok_or_else(|| auth_domain::Error::not_found("page"))?(&at, &query([])).await
    };
    match found.await {
        Ok(_) => Ok(Some(format!("/{}/{id}", resource.name))),
        Err(error) if error.code == Code::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

async fn person(desk: &Desk<'_>, at: &Target<'_>, email: &Email) -> Result<Vec<Block>> {
    let users = Json::of(&console::users_with_address(at, email).await?)?;
    let href = |user: &Json| {
        Some(desk.in_workspace(&format!("/environments/{}/users/{}", text(user, "environment_id"), text(user, "id"))))
    };
    let table = desk.table(&["email", "name", "environment_id", "disabled", "last_sign_in_at"], users.items(), href);

    let mut mail = support::events(at, &[vec![("email", email.as_str())]]).await?;
    mail.retain(|event| text(event, "type").starts_with("mail."));
    let filters: Vec<_> = users
        .items()
        .iter()
        .map(|user| vec![("user_id", text(user, "id"))])
        .chain([vec![("email", email.as_str())]])
        .collect();
    Ok(vec![
        Block::Table(Table { title: Some(desk.page.t("users-list")), empty: desk.page.t("search-no-user"), ..table }),
        support::history(desk, "search-mail", &mail),
        support::history(desk, "console-history", &support::events(at, &filters).await?),
    ])
}
