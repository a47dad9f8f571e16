//! An OpenAPI 3.1 document from the route table.

use std::collections::BTreeMap;

use auth_domain::problem::{self, Problem};
use auth_domain::rate_limit::Rule;
use auth_domain::{Code, TextEnum};
use hyper::Method;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::{Documentation, Security};
use crate::respond::{JSON, PROBLEM_JSON};
use crate::routes::{self, Route, Surface};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Api {
    Management,
    Public,
}

impl Api {
    pub(super) fn routes(self) -> Vec<(Route, Documentation)> {
        let surface = if self == Self::Management { Surface::Management } else { Surface::PublicApi };
        let own = routes::all().into_iter().filter(|route| route.surface == surface);
        own.filter_map(|mut route| route.documentation.take().map(|documentation| (route, documentation))).collect()
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Management => "auth-platform Management API",
            Self::Public => "auth-platform Public Authentication API",
        }
    }

    pub(super) fn introduction(self) -> Vec<String> {
        use Rule::*;
        let (purpose, rules): (_, &[Rule]) = match self {
            Self::Management => (
                "Send an API key as a Bearer token. Every write takes an Idempotency-Key: a repeat of the same request within 24 hours gets the stored answer, so any write can be retried blindly.",
                &[ManagementKey, ManagementWorkspace, Ip],
            ),
            Self::Public => (
                "For apps that draw their own sign-in screen, through a Client with direct_auth. A sign-in ends in an authorization code, which is exchanged at the issuer's token endpoint.",
                &[OtpStartEmail, OtpStartIp, OtpStartEnvironment, OtpVerifyChallenge, PasskeyVerifyCredential, Ip],
            ),
        };
        let limits: Vec<String> = rules.iter().map(|rule| format!("{rule} {}", rule.default_limit())).collect();
        vec![
            purpose.to_owned(),
            "Errors are RFC 9457 Problem Details; branch on their code. A body is at most 1 MiB and 64 levels deep."
                .to_owned(),
            format!("Default rate limits, as count/seconds: {}.", limits.join(", ")),
        ]
    }
}

pub(super) fn error_codes(route: &Route, documentation: &Documentation) -> Vec<Code> {
    let mut codes =
        vec![Code::InvalidRequest, Code::NotFound, Code::RateLimited, Code::InternalError, Code::ServiceUnavailable];
    let writes = route.method != Method::GET;
    match documentation.security {
        Security::ApiKey if writes => codes.extend([Code::Unauthorized, Code::Forbidden, Code::IdempotencyKeyConflict]),
        Security::ApiKey | Security::AccessToken => codes.extend([Code::Unauthorized, Code::Forbidden]),
        Security::Client => {}
    }
    if writes {
        codes.extend([Code::PayloadTooLarge, Code::UnsupportedMediaType]);
    }
    codes.extend(&documentation.errors);
    codes.sort();
    codes
}

/// `server` is the public URL for the Management API, and an issuer for the other.
pub fn document(api: Api, server: &str) -> Value {
    let settings = SchemaSettings::draft2020_12()
        .for_serialize()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut builder = Builder { generator: settings.into_generator(), bodies: Map::new(), responses: Map::new() };
    let (mut paths, mut tags) = (json!({}), Vec::new());
    for (route, documentation) in api.routes() {
        paths[route.path][route.method.as_str().to_ascii_lowercase()] = builder.operation(&route, &documentation);
        tags.push(json!({ "name": documentation.tag }));
    }
    tags.dedup();
    let mut schemas = builder.generator.take_definitions(true);
    schemas.extend(builder.bodies);

    let header = |description: &str, kind: &str| json!({ "description": description, "schema": { "type": kind } });
    let security_schemes = match api {
        Api::Management => json!({ "apiKey": { "type": "http", "scheme": "bearer", "description": "An API key." } }),
        Api::Public => json!({
            "accessToken": { "type": "http", "scheme": "bearer", "description": "An access token with the scope account and the issuer as its audience." },
            "clientSecret": { "type": "http", "scheme": "basic", "description": "A confidential Client's id and secret." },
        }),
    };
    let mut document = json!({
        "openapi": "3.1.0",
        "info": { "title": api.title(), "version": env!("CARGO_PKG_VERSION"), "description": api.introduction().join("\n\n") },
        "servers": [{ "url": server }],
        "tags": tags,
        "paths": paths,
        "components": {
            "schemas": schemas,
            "responses": builder.responses,
            "securitySchemes": security_schemes,
            "headers": {
                "X-Request-Id": header("This request's id, for the log and the look-up by request id.", "string"),
                "Location": header("The path of what was made.", "string"),
                "Retry-After": header("Seconds to wait. For a 429 it is the window's whole length, and 0 for a dead challenge.", "integer"),
                "Idempotent-Replayed": header("true when this is the stored answer to an earlier request.", "string"),
                "X-Original-Request-Id": header("On a replay, the id of the request that had the effect.", "string"),
            },
        },
    });
    document.sort_all_objects();
    document
}

struct Builder {
    generator: SchemaGenerator,
    bodies: Map<String, Value>,
    responses: Map<String, Value>,
}

fn headers(status: u16, keyed: bool) -> Value {
    let stored = keyed && matches!(status, 200..=400 | 404 | 409);
    let names = [
        ("X-Request-Id", true),
        ("Location", status == 201),
        ("Retry-After", matches!(status, 429 | 503)),
        ("Idempotent-Replayed", stored),
        ("X-Original-Request-Id", stored),
    ];
    names
        .into_iter()
        .filter(|(_, sent)| *sent)
        .map(|(name, _)| (name, json!({ "$ref": format!("#/components/headers/{name}") })))
        .collect()
}

impl Builder {
    fn operation(&mut self, route: &Route, documentation: &Documentation) -> Value {
        let keyed = documentation.security == Security::ApiKey && route.method != Method::GET;
        let input = (documentation.input)();
        let mut operation = json!({
            "operationId": documentation.name,
            "tags": [documentation.tag],
            "summary": documentation.summary,
            "parameters": parameters(route, &input, keyed),
            "responses": self.responses(route, documentation, keyed),
            "security": match documentation.security {
                Security::ApiKey => json!([{ "apiKey": [] }]),
                Security::AccessToken => json!([{ "accessToken": [] }]),
                Security::Client => json!([{}, { "clientSecret": [] }]),
            },
        });
        if !documentation.description.is_empty() {
            operation["description"] = documentation.description.into();
        }
        if matches!(route.method, Method::POST | Method::PATCH) {
            let name = input["title"].as_str().unwrap_or_default().to_owned();
            operation["requestBody"] = json!({ "required": true, "content": { JSON: { "schema": { "$ref": format!("#/components/schemas/{name}") } } } });
            self.bodies.insert(name, input);
        }
        operation
    }

    fn responses(&mut self, route: &Route, documentation: &Documentation, keyed: bool) -> Value {
        let mut success = json!({ "description": "Success.", "headers": headers(documentation.status, keyed) });
        if let Some(schema) = (documentation.reply)(&mut self.generator) {
            success["content"] = json!({ JSON: { "schema": schema } });
        }
        let mut responses = json!({ documentation.status.to_string(): success });

        let mut by_status = BTreeMap::<u16, Vec<Code>>::new();
        error_codes(route, documentation)
            .into_iter()
            .for_each(|code| by_status.entry(code.status()).or_default().push(code));
        for (status, codes) in by_status {
            let words: Vec<&str> = codes.iter().map(|code| code.as_str()).collect();
            let name = words.join("-or-");
            let meanings: Vec<String> =
                codes.iter().filter_map(|&code| Some(format!("`{code}`: {}", problem::explain(code)?.0))).collect();
            let response = json!({
                "description": meanings.join("\n\n"),
                "headers": headers(status, documentation.security == Security::ApiKey),
                "content": { PROBLEM_JSON: { "schema": self.generator.subschema_for::<Problem<'_>>() } },
            });
            responses[status.to_string()] = json!({ "$ref": format!("#/components/responses/{name}") });
            self.responses.insert(name, response);
        }
        responses
    }
}

fn parameters(route: &Route, input: &Value, keyed: bool) -> Vec<Value> {
    let in_path = route.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let mut parameters: Vec<Value> =
        in_path.map(|name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string", "pattern": "^[a-z]+_[0-9a-v]{26}$" } })).collect();
    if route.method == Method::GET {
        let mut query: Vec<_> = input["properties"].as_object().into_iter().flatten().collect();
        query.sort_by_key(|(name, _)| *name);
        parameters
            .extend(query.into_iter().map(|(name, schema)| json!({ "name": name, "in": "query", "schema": schema })));
    }
    if keyed {
        let description = "Makes the write happen once, however often it is sent. Use a new key for each new request.";
        let schema = json!({ "type": "string", "minLength": 1, "maxLength": 255, "description": description });
        parameters.push(json!({ "name": "Idempotency-Key", "in": "header", "schema": schema }));
    }
    parameters
}
