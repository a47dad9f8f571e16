//! The documents as they are served: as JSON, as a readable page, and a page for each error code.

use askama::Template;
use auth_domain::locale::Locale;
use auth_domain::{Code, Error, Result, TextEnum, problem};
use serde_json::Value;

use super::document::{Api, document, error_codes};
use crate::exchange::Exchange;
use crate::pages::Page;
use crate::respond::{self, JSON, Response};
use crate::routes::{Route, Surface};

pub(crate) fn routes() -> Vec<Route> {
    vec![
        Route::get("/management/v1/openapi.json", Surface::Reference, handler!(as_json)),
        Route::get("/management/v1/reference", Surface::Reference, handler!(as_page)),
        Route::get("/auth/v1/openapi.json", Surface::PublicApi, handler!(as_json)),
        Route::get("/auth/v1/reference", Surface::PublicApi, handler!(as_page)),
        Route::get("/errors/{name}", Surface::Reference, handler!(error_page)),
    ]
}

fn requested(exchange: &Exchange<'_>) -> Result<(Api, Value)> {
    // Building a document is real work, so the `ip` rule comes first.
    exchange.app.admit_stranger(exchange.call)?;
    Ok(match &exchange.tenant {
        Some(tenant) => (Api::Public, document(Api::Public, &tenant.issuer.url)),
        None => (Api::Management, document(Api::Management, exchange.app.config.public_url.as_str())),
    })
}

async fn as_json(exchange: &Exchange<'_>) -> Result<Response> {
    Ok(respond::content(200, JSON, serde_json::to_string_pretty(&requested(exchange)?.1)? + "\n"))
}

struct Field {
    name: String,
    kind: String,
    required: bool,
    description: String,
}

struct Failure {
    status: u16,
    code: Code,
    href: String,
}

struct Operation {
    anchor: String,
    method: String,
    path: &'static str,
    summary: &'static str,
    description: &'static str,
    parameters: Vec<Field>,
    body: Vec<Field>,
    status: u16,
    reply: Vec<Field>,
    errors: Vec<Failure>,
}

struct Group {
    name: &'static str,
    operations: Vec<Operation>,
}

#[derive(Template)]
#[template(path = "api_reference.html")]
struct Reference<'a> {
    page: &'a Page<'a>,
    title: &'static str,
    intro: Vec<String>,
    document_url: &'static str,
    groups: Vec<Group>,
}

struct Schemas<'a>(&'a Value);

impl Schemas<'_> {
    fn resolve<'s>(&'s self, schema: &'s Value) -> &'s Value {
        schema["$ref"].as_str().and_then(|reference| self.0.pointer(&reference[1..])).unwrap_or(schema)
    }

    fn kind(&self, schema: &Value) -> String {
        let schema = self.resolve(schema);
        let choices = schema["oneOf"].as_array().or(schema["anyOf"].as_array());
        let words: Vec<String> = match (choices, schema["enum"].as_array(), &schema["type"]) {
            (Some(choices), ..) => choices.iter().map(|choice| self.kind(choice)).collect(),
            (_, Some(values), _) => values.iter().map(Value::to_string).collect(),
            _ if !schema["const"].is_null() => vec![schema["const"].to_string()],
            (.., Value::Array(kinds)) => kinds.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            (.., kind) if kind == "array" => vec![format!("array of {}", self.kind(&schema["items"]))],
            (.., kind) => vec![kind.as_str().unwrap_or("any").to_owned()],
        };
        words.join(" | ")
    }

    fn field(&self, name: String, schema: &Value, required: bool) -> Field {
        Field {
            name,
            kind: self.kind(schema),
            required,
            description: schema["description"].as_str().unwrap_or_default().replace('`', ""),
        }
    }

    /// An object's members, each followed by its own.
    fn fields(&self, prefix: &str, schema: &Value, mark_required: bool) -> Vec<Field> {
        let schema = self.resolve(schema);
        if schema["type"] == "array" {
            return self.fields(&format!("{}[].", prefix.trim_end_matches('.')), &schema["items"], mark_required);
        }
        let is_required = |name: &str| {
            mark_required && schema["required"].as_array().is_some_and(|names| names.contains(&name.into()))
        };
        let mut members: Vec<_> = schema["properties"].as_object().into_iter().flatten().collect();
        members.sort_by_key(|(name, _)| !is_required(name));
        let with_nested = |(name, member): (&String, &Value)| {
            let nested = self.fields(&format!("{prefix}{name}."), member, mark_required);
            std::iter::once(self.field(format!("{prefix}{name}"), member, is_required(name))).chain(nested)
        };
        members.into_iter().flat_map(with_nested).collect()
    }
}

async fn as_page(exchange: &Exchange<'_>) -> Result<Response> {
    let (api, document) = requested(exchange)?;
    let schemas = Schemas(&document);
    let mut groups: Vec<Group> = Vec::new();
    for (route, documentation) in api.routes() {
        let described = &document["paths"][route.path][route.method.as_str().to_ascii_lowercase()];
        let parameter = |given: &Value| {
            schemas.field(
                given["name"].as_str().unwrap_or_default().to_owned(),
                &given["schema"],
                given["required"] == true,
            )
        };
        let failure = |code: Code| Failure {
            status: code.status(),
            code,
            href: format!("{}{}", exchange.app.config.public_url, problem::page_path(code)),
        };
        let operation = Operation {
            method: route.method.to_string(),
            path: route.path,
            summary: documentation.summary,
            description: documentation.description,
            parameters: described["parameters"].as_array().into_iter().flatten().map(parameter).collect(),
            body: schemas.fields("", &described["requestBody"]["content"][JSON]["schema"], true),
            status: documentation.status,
            reply: schemas.fields(
                "",
                &described["responses"][documentation.status.to_string()]["content"][JSON]["schema"],
                false,
            ),
            errors: error_codes(&route, &documentation).into_iter().map(failure).collect(),
            anchor: documentation.name,
        };
        match groups.last_mut().filter(|group| group.name == documentation.tag) {
            Some(group) => group.operations.push(operation),
            None => groups.push(Group { name: documentation.tag, operations: vec![operation] }),
        }
    }
    let page = Page::of(exchange, Locale::English);
    page.respond(
        200,
        &Reference { page: &page, title: api.title(), intro: api.introduction(), document_url: "openapi.json", groups },
    )
}

#[derive(Template)]
#[template(path = "error_code.html")]
struct ErrorCode<'a> {
    page: &'a Page<'a>,
    code: Code,
    status: u16,
    title: &'static str,
    meaning: String,
    advice: String,
}

async fn error_page(exchange: &Exchange<'_>) -> Result<Response> {
    let code = Code::parse(&exchange.parameter("name").replace('-', "_"));
    let (code, (meaning, advice)) =
        code.and_then(|code| Some((code, problem::explain(code)?))).ok_or_else(|| Error::not_found("error code"))?;
    let (page, status) = (Page::of(exchange, Locale::English), code.status());
    let title = problem::reason_phrase(status);
    page.respond(
        200,
        &ErrorCode {
            page: &page,
            code,
            status,
            title,
            meaning: meaning.replace('`', ""),
            advice: advice.replace('`', ""),
        },
    )
}
