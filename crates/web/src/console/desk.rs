//! A member at work in one Workspace.

use auth_domain::entity::workspace::Workspace;
use auth_domain::form::Form;
use auth_domain::json::Json;
use auth_domain::time::Timestamp;
use auth_domain::{Result, uri};
use auth_service::console::Visitor;
use auth_service::management::environments::{EnvironmentView, ListEnvironments};
use auth_service::management::{Caller, Lookup, Target};
use auth_service::paging::Paging;

use super::screen::{Cell, Frame, Link, Screen, Table};
use crate::exchange::Exchange;
use crate::pages::{Page, Visit};
use crate::respond::Response;

/// Each is a page's path and the id of its title.
const ENVIRONMENT_LINKS: [(&str, &str); 9] = [
    ("", "console-overview"),
    ("/clients", "clients-list"),
    ("/users", "users-list"),
    ("/providers", "providers-list"),
    ("/webhooks", "webhooks-list"),
    ("/signing-keys", "signing-keys-list"),
    ("/branding", "environments-branding"),
    ("/limits", "environments-limits"),
    ("/edit", "environments-edit"),
];
const WORKSPACE_LINKS: [(&str, &str); 4] = [
    ("", "environments-list"),
    ("/api-keys", "api-keys-list"),
    ("/members", "members-list"),
    ("/audit-events", "audit-events-list"),
];

const WORD_FIELDS: [&str; 10] =
    ["type", "status", "role", "code", "method", "alg", "signup", "actor_type", "access_token_alg", "id_token_alg"];
const COPYABLE_FIELDS: [&str; 5] = ["id", "issuer", "redirect_uri", "subject", "client_id"];

pub(super) struct Desk<'a> {
    pub exchange: &'a Exchange<'a>,
    pub page: Page<'a>,
    pub caller: Caller,
    pub workspace: Workspace,
    pub environments: Vec<EnvironmentView>,
    /// The query of a GET, or the fields of a POST.
    pub form: Form<'a>,
    member: String,
}

pub(super) fn sign_in_first(visit: &mut Visit<'_>) -> Result<Response> {
    let exchange = visit.exchange;
    let asked = exchange
        .head
        .uri
        .path_and_query()
        .and_then(|target| target.as_str().strip_prefix(&visit.ctx.tenant.issuer.path));
    visit.sign_in_for(asked.filter(|path| path.len() < 2000).unwrap_or("/"), None)
}

pub(super) fn text<'a>(object: &'a Json, name: &str) -> &'a str {
    object.get(name).and_then(Json::as_str).unwrap_or_default()
}

impl<'a> Desk<'a> {
    /// `None` when nobody is signed in.
    pub async fn take(visit: &mut Visit<'a>) -> Result<Option<Self>> {
        let Some(visitor) = Visitor::of(visit.ctx, &visit.browser).await? else { return Ok(None) };
        let exchange = visit.exchange;
        let (caller, workspace) = visitor.enter(exchange.parameter("workspace_id")).await?;
        let form = visit.checked_form()?;
        let whole_workspace = Target::resolve(exchange.app, exchange.call, &caller, &[]).await?;
        let environments = ListEnvironments::run(&whole_workspace, Paging::largest()).await?.data;
        Ok(Some(Self {
            exchange,
            page: visit.page_with_forms(),
            caller,
            workspace,
            environments,
            form,
            member: visitor.email.to_string(),
        }))
    }

    pub async fn target(&self) -> Result<Target<'_>> {
        Target::resolve(self.exchange.app, self.exchange.call, &self.caller, &self.exchange.parameters).await
    }

    /// A path template with this request's parameters, and `id` for one that it lacks.
    pub fn href(&self, template: &str, id: &str) -> String {
        let fill = |segment| match str::strip_prefix(segment, '{')
            .map(|name| self.exchange.parameter(name.trim_end_matches('}')))
        {
            Some("") => id,
            value => value.unwrap_or(segment),
        };
        format!("{}{}", self.page.base, template.split('/').map(fill).collect::<Vec<_>>().join("/"))
    }

    pub fn in_workspace(&self, path: &str) -> String {
        format!("{}/workspaces/{}{path}", self.page.base, self.workspace.id)
    }

    pub fn search_for(&self, query: &str) -> String {
        uri::with_query(&self.in_workspace("/search"), [("q", query)])
    }

    /// Fields go by their API name, unless the locale has a better word.
    pub fn label(&self, field: &str) -> String {
        self.page.t_if_any(&format!("field-{}", field.replace('.', "-"))).unwrap_or_else(|| field.to_owned())
    }

    pub fn cell(&self, field: &str, value: Option<&Json>) -> Cell {
        let as_json = |value: &Json| serde_json::to_string_pretty(value).unwrap_or_default();
        match value {
            None | Some(Json::Null) => Cell::Nothing,
            Some(Json::Bool(flag)) => Cell::Text(self.page.t(if *flag { "console-yes" } else { "console-no" })),
            Some(Json::Number(digits)) if WORD_FIELDS.contains(&field) => Cell::Word(digits.get().to_owned()),
            Some(Json::Number(digits)) => Cell::Text(digits.get().to_owned()),
            Some(Json::String(text)) => self.text_cell(field, text),
            Some(Json::Array(items)) if items.is_empty() => Cell::Nothing,
            Some(Json::Object(members)) if members.is_empty() => Cell::Nothing,
            Some(Json::Array(items)) => Cell::List(
                items.iter().map(|item| item.as_str().map_or_else(|| as_json(item), str::to_owned)).collect(),
            ),
            Some(object) => Cell::Json(as_json(object)),
        }
    }

    fn text_cell(&self, field: &str, text: &str) -> Cell {
        let is_id = field.ends_with("_id")
            && text.split_once('_').is_some_and(|(kind, rest)| kind != "mail" && rest.len() == 26);
        let environment = self
            .environments
            .iter()
            .find(|environment| field == "environment_id" && environment.id.to_string() == text);
        if let Some(environment) = environment {
            return Cell::Link(Link::new(&environment.name, self.in_workspace(&format!("/environments/{text}"))));
        }
        match Timestamp::parse(text).filter(|_| field.ends_with("_at") || field.ends_with("_time")) {
            Some(time) => Cell::Time(time),
            None if is_id => Cell::Id(Link::new(text, self.search_for(text))),
            None if WORD_FIELDS.contains(&field) => Cell::Word(text.to_owned()),
            None if COPYABLE_FIELDS.contains(&field) => Cell::Copyable(text.to_owned()),
            None => Cell::Text(text.to_owned()),
        }
    }

    /// A table of objects whose first column leads to `href_of` each.
    pub fn table(&self, columns: &[&str], objects: &[Json], href_of: impl Fn(&Json) -> Option<String>) -> Table {
        let row = |object: &Json| {
            let mut cells: Vec<Cell> = columns.iter().map(|&field| self.cell(field, object.get(field))).collect();
            if let Some(href) = href_of(object) {
                cells[0] = Cell::Link(Link::new(text(object, columns[0]), href));
            }
            cells
        };
        let (columns, rows) =
            (columns.iter().map(|field| self.label(field)).collect(), objects.iter().map(row).collect());
        Table { columns, rows, empty: self.page.t("console-nothing"), ..Table::default() }
    }

    pub fn respond(&self, status: u16, screen: &Screen) -> Result<Response> {
        let here = self.exchange.head.uri.path();
        let links = |base: &str, entries: &[(&str, &str)]| -> Vec<Link> {
            let link = |&(path, title): &(&str, &str)| {
                let href = format!("{base}{path}");
                let is_here = here == href || (!path.is_empty() && here.starts_with(&href));
                Link::new(self.page.t(title), href).marked_if(is_here)
            };
            entries.iter().map(link).collect()
        };
        let home_of = |id: &str| self.in_workspace(&format!("/environments/{id}"));
        let current = self.exchange.parameter("environment_id");
        let switch_to = |environment: &EnvironmentView| {
            let id = environment.id.to_string();
            Link::new(&environment.name, home_of(&id)).marked_if(id == current)
        };
        let environments: Vec<Link> = self.environments.iter().map(switch_to).collect();
        let frame = Frame {
            member: self.member.clone(),
            read_only: !self.caller.may_write,
            workspace: Some(Link::new(&self.workspace.name, self.in_workspace(""))),
            environment: (!current.is_empty())
                .then(|| environments.iter().find(|link| link.marked).map_or(current, |link| &link.label).to_owned()),
            environment_links: if current.is_empty() {
                Vec::new()
            } else {
                links(&home_of(current), &ENVIRONMENT_LINKS)
            },
            workspace_links: links(&self.in_workspace(""), &WORKSPACE_LINKS),
            query: self.form.field("q").to_owned(),
            environments,
        };
        screen.respond(status, &self.page, &frame)
    }
}
