use auth_web::routes::Surface;
use serde_json::{Value, json};

use super::{Authenticator, Browser, Client, Environment, HttpServer, MockProvider, Request, text};

const IN_ENVIRONMENT: &str = "/environments/{environment_id}";

/// How the routes end whose POST takes an empty object.
const ACTIONS: [&str; 4] = ["/secrets", "/rotate", "/revoke", "/redeliver"];

/// Makes a request that would succeed, for any route of the Management API.
pub struct Fixtures {
    environment: Environment,
    app: Client,
    provider: MockProvider,
    receiver: HttpServer,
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

impl Fixtures {
    pub async fn new(environment: &Environment) -> Self {
        Self {
            environment: environment.clone(),
            app: environment.direct_client().await,
            provider: environment.provider(json!({})).await,
            receiver: HttpServer::start().await,
        }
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
        Fixture {
            method: method.to_owned(),
            route,
            path: self.path(method, &short).await,
            body: self.body(method, &short),
        }
    }

    /// Here and in `path`, `~` stands for the Environment's path.
    fn body(&self, method: &str, route: &str) -> Option<Value> {
        Some(match (method, route) {
            ("GET" | "DELETE", _) => return None,
            ("PATCH", "/members/{member_id}") => json!({ "role": "owner" }),
            ("PATCH", "~/webhooks/{webhook_id}") => json!({ "events": ["passkey.deleted"] }),
            ("PATCH", _) => json!({ "name": "Renamed" }),
            ("POST", "/members") => json!({ "email": new_address(), "role": "viewer" }),
            ("POST", "/api-keys") => json!({ "name": "Script", "scopes": ["read"] }),
            ("POST", "/environments") => json!({ "name": "Preview" }),
            ("POST", "~/clients") => json!({ "name": "App", "type": "confidential" }),
            ("POST", "~/users") => json!({ "email": new_address() }),
            ("POST", "~/users/import") => json!({ "users": [{ "email": new_address() }] }),
            ("POST", "~/providers") => {
                json!({ "type": "oidc", "issuer": self.provider.server.url, "client_id": "id", "client_secret": "secret" })
            }
            ("POST", "~/webhooks") => json!({ "url": self.receiver.url, "events": ["user.deleted"] }),
            ("POST", _) if ACTIONS.iter().any(|action| route.ends_with(action)) => json!({}),
            _ => panic!("Fixtures has no body for {method} {route}"),
        })
    }

    async fn path(&self, method: &str, route: &str) -> String {
        match route {
            "/workspace" | "/members" | "/api-keys" | "/environments" | "/audit-events" => route.to_owned(),
            "/members/{member_id}" => self.create("/members").await,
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
            "~"
            | "~/clients"
            | "~/users"
            | "~/users/import"
            | "~/providers"
            | "~/webhooks"
            | "~/signing-keys"
            | "~/signing-keys/rotate" => self.expand(route),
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
            "~/users/{user_id}/identities" => self.linked_user().await + "/identities",
            "~/users/{user_id}/identities/{identity_id}" => self.first(self.linked_user().await + "/identities").await,
            "~/providers/{provider_id}" => self.create("~/providers").await,
            "~/webhooks/{webhook_id}" => self.create("~/webhooks").await,
            "~/webhooks/{webhook_id}/deliveries" => self.deliveries().await,
            "~/webhooks/{webhook_id}/deliveries/{delivery_id}" => self.first(self.deliveries().await).await,
            "~/webhooks/{webhook_id}/deliveries/{delivery_id}/redeliver" => {
                self.first(self.deliveries().await).await + "/redeliver"
            }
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
        let made = self.environment.api("POST", &path).json(self.body("POST", collection).unwrap()).await.expect(201);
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
        self.user_path(&address).await
    }

    /// The path of a new user with an upstream identity.
    async fn linked_user(&self) -> String {
        let address = new_address();
        let person = MockProvider::person(&address, &address);
        self.provider.sign_in(&Browser::new(), &self.app.authorize_url(&[]), person).await.expect(303);
        self.user_path(&address).await
    }

    async fn user_path(&self, address: &str) -> String {
        format!("{}/{}", self.expand("~/users"), text(&self.environment.user(address).await["id"]))
    }

    /// The path of a new webhook's deliveries, of which there is at least one.
    async fn deliveries(&self) -> String {
        let webhook = self.create("~/webhooks").await;
        self.environment.api("DELETE", &self.create("~/users").await).await.expect(204);
        webhook + "/deliveries"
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
