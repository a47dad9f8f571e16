use auth_web::routes::Surface;
use serde_json::{Value, json};

use super::{Authenticator, Client, Environment, Request, text};

const IN_ENVIRONMENT: &str = "/environments/{environment_id}";

/// Makes a request that would succeed, for any route of the Management API.
pub struct Fixtures {
    environment: Environment,
    app: Client,
}

/// A request that has not been sent. No two of them write to the same object in ways that clash.
pub struct Fixture {
    pub method: String,
    /// The path template, under `/management/v1`.
    pub route: &'static str,
    pub path: String,
    pub body: Option<Value>,
}

impl Fixture {
    /// The request, with the caller's API key and to the caller's node.
    pub fn by(&self, caller: &Environment) -> Request {
        let request = caller.api(&self.method, &self.path);
        match &self.body {
            Some(body) => request.json(body.clone()),
            None => request,
        }
    }
}

fn new_address() -> String {
    format!("{:016x}@example.com", rand::random::<u64>())
}

/// In both matches, `~` stands for the Environment's path.
fn body(method: &str, route: &str) -> Option<Value> {
    Some(match (method, route) {
        ("GET" | "DELETE", _) => return None,
        ("PATCH", "/workspace" | "/api-keys/{key_id}" | "~" | "~/clients/{client_id}" | "~/users/{user_id}") => {
            json!({ "name": "Renamed" })
        }
        ("POST", "/api-keys") => json!({ "name": "Script", "scopes": ["read"] }),
        ("POST", "/environments") => json!({ "name": "Preview" }),
        ("POST", "~/clients") => json!({ "name": "App", "type": "confidential" }),
        ("POST", "~/users") => json!({ "email": new_address() }),
        ("POST", "~/clients/{client_id}/secrets" | "~/signing-keys/rotate" | "~/signing-keys/{key_id}/revoke") => {
            json!({})
        }
        _ => panic!("Fixtures has no body for {method} {route}"),
    })
}

impl Fixtures {
    pub async fn new(environment: &Environment) -> Self {
        Self { environment: environment.clone(), app: environment.direct_client().await }
    }

    /// The method and template of every route under `/management/v1`, but for its public documents.
    pub fn routes() -> Vec<(String, &'static str)> {
        auth_web::routes::all()
            .into_iter()
            .filter(|route| route.surface != Surface::Reference || route.method.as_str() != "GET")
            .filter_map(|route| Some((route.method.to_string(), route.path.strip_prefix("/management/v1")?)))
            .collect()
    }

    pub fn write_routes() -> Vec<(String, &'static str)> {
        Self::routes().into_iter().filter(|(method, _)| method != "GET").collect()
    }

    pub async fn make(&self, method: &str, route: &'static str) -> Fixture {
        let short = route.replace(IN_ENVIRONMENT, "~");
        Fixture { method: method.to_owned(), route, path: self.path(method, &short).await, body: body(method, &short) }
    }

    async fn path(&self, method: &str, route: &str) -> String {
        match route {
            "/workspace" | "/api-keys" | "/environments" | "/audit-events" => route.to_owned(),
            "/api-keys/{key_id}" => self.create("/api-keys").await,
            "/audit-events/{event_id}" => {
                let events = self.environment.events(&format!("environment_id={}", self.environment.id)).await;
                format!("/audit-events/{}", text(&events[0]["id"]))
            }
            "/requests/{request_id}" => {
                let failed = self.environment.manage("GET", "/users/nobody").await;
                format!("/requests/{}", text(&self.environment.failure(&failed).await["request_id"]))
            }
            "~" if method == "DELETE" => self.create("/environments").await,
            "~" | "~/clients" | "~/users" | "~/signing-keys" | "~/signing-keys/rotate" => self.expand(route),
            "~/clients/{client_id}" => self.create("~/clients").await,
            "~/clients/{client_id}/secrets" => self.create("~/clients").await + "/secrets",
            "~/clients/{client_id}/secrets/{secret_id}" => {
                self.first(self.create("~/clients").await + "/secrets").await
            }
            "~/users/{user_id}" => self.create("~/users").await,
            "~/users/{user_id}/sessions" => self.active_user().await + "/sessions",
            "~/users/{user_id}/sessions/{session_id}" => self.first(self.active_user().await + "/sessions").await,
            "~/users/{user_id}/grants" => self.active_user().await + "/grants",
            "~/users/{user_id}/grants/{grant_id}" => self.first(self.active_user().await + "/grants").await,
            "~/users/{user_id}/passkeys" => self.active_user().await + "/passkeys",
            "~/users/{user_id}/passkeys/{passkey_id}" => self.first(self.active_user().await + "/passkeys").await,
            "~/signing-keys/{key_id}" => self.first(self.expand("~/signing-keys")).await,
            "~/signing-keys/{key_id}/revoke" => {
                self.first(self.create("/environments").await + "/signing-keys").await + "/revoke"
            }
            _ => panic!("Fixtures has no path for {method} {route}"),
        }
    }

    fn expand(&self, route: &str) -> String {
        route.replace('~', &format!("/environments/{}", self.environment.id))
    }

    /// Adds an object to a collection, and gives its path.
    async fn create(&self, collection: &str) -> String {
        let path = self.expand(collection);
        let made = self.environment.api("POST", &path).json(body("POST", collection).unwrap()).await.expect(201);
        format!("{path}/{}", text(&made["id"]))
    }

    /// The path of a collection's first object.
    async fn first(&self, collection: String) -> String {
        format!("{collection}/{}", text(&self.environment.list_all(&collection).await[0]["id"]))
    }

    /// The path of a new user with a session, a grant and a passkey.
    async fn active_user(&self) -> String {
        let address = new_address();
        Authenticator::enrol(&self.app, &address).await;
        format!("{}/{}", self.expand("~/users"), text(&self.environment.user(&address).await["id"]))
    }
}

impl Environment {
    /// A public Client that may use the Public Authentication API.
    pub async fn direct_client(&self) -> Client {
        self.client(json!({ "type": "public", "direct_auth": true })).await
    }

    /// Every page of a list, by its path under `/management/v1`.
    pub async fn list_all(&self, path: &str) -> Vec<Value> {
        let (mut items, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = self.api("GET", &format!("{path}?limit=200{cursor}")).await.expect(200);
            items.extend_from_slice(page["data"].as_array().unwrap());
            let Some(next) = page["next_cursor"].as_str() else { return items };
            cursor = format!("&cursor={next}");
        }
    }
}
