use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use auth_domain::client_address::Networks;
use auth_domain::crypto::keyring::MasterKey;
use auth_domain::issuer::{AllowedDomains, PublicUrl};
use auth_domain::rate_limit::Overrides;
use auth_domain::time::Clock;
use auth_service::jobs::{Jobs, housekeeping};
use auth_service::mail::Mailer;
use auth_service::mail::smtp::{Sender, Smtp};
use auth_service::{App, Config, operator};
use auth_web::{Site, SiteSettings};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::{Database, MailServer, Reply, Request, days, eventually, text};

/// The server's settings, as their variables would spell them.
#[derive(Clone, Copy)]
pub struct Options {
    pub rate_limits: &'static str,
    pub trusted_proxies: &'static str,
    pub allowed_domains: &'static str,
    pub outbound_allow: &'static str,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            rate_limits: "",
            trusted_proxies: "127.0.0.0/8",
            allowed_domains: "*.example.test",
            outbound_allow: "127.0.0.0/8",
        }
    }
}

/// A server in this process, with a Workspace. It stands for that Workspace's first Environment.
pub struct World {
    pub app: Arc<App>,
    pub database: Database,
    pub environment: Environment,
    options: Options,
    master_key: MasterKey,
    jobs: std::sync::Mutex<Vec<Jobs>>,
}

/// One Environment, with an API key for its Workspace.
#[derive(Clone)]
pub struct Environment {
    pub id: String,
    pub issuer: String,
    /// The server's own address, which is also its public URL.
    pub url: String,
    pub api_key: String,
    pub mail: MailServer,
}

async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://localhost:{}", listener.local_addr().unwrap().port());
    (listener, url)
}

async fn open(database: &Database, master_key: &MasterKey, url: &str, options: Options, clock: Arc<Clock>) -> Arc<App> {
    let config = Config {
        public_url: PublicUrl::parse(url).unwrap(),
        allowed_domains: AllowedDomains::parse(options.allowed_domains).unwrap(),
        rate_limits: Overrides::parse(options.rate_limits).unwrap(),
        audit_retention: days(90),
        key_rotation: Some(days(90)),
        outbound_allow: Networks::parse(options.outbound_allow).unwrap(),
    };
    App::open(database.open(), master_key, config, clock).await.unwrap()
}

async fn create_workspace(app: &App, mail: &MailServer) -> Environment {
    let made = operator::create_workspace(app, "Acme", None).await.unwrap();
    let url = app.config.public_url.to_string();
    Environment {
        id: made.environment_id.to_string(),
        issuer: made.issuer,
        url,
        api_key: made.api_key,
        mail: mail.clone(),
    }
}

impl World {
    pub async fn start() -> Self {
        Self::with(Options::default()).await
    }

    pub async fn limited(rate_limits: &'static str) -> Self {
        Self::with(Options { rate_limits, ..Options::default() }).await
    }

    pub async fn with(options: Options) -> Self {
        let (database, master_key, (listener, url)) = (Database::new().await, MasterKey::generate(), listen().await);
        let app = open(&database, &master_key, &url, options, Arc::default()).await;
        let environment = create_workspace(&app, &MailServer::start().await).await;
        let world = Self { app, database, environment, options, master_key, jobs: std::sync::Mutex::default() };
        world.serve(listener, Arc::clone(&world.app));
        world
    }

    fn serve(&self, listener: TcpListener, app: Arc<App>) {
        let smtp = Smtp::new(&self.mail.url, Sender::parse("login@example.com").unwrap()).unwrap();
        self.jobs.lock().unwrap().push(Jobs::start(&app, Mailer { smtp: Some(smtp), inbox: None }));
        let settings = SiteSettings {
            trusted_proxies: Networks::parse(self.options.trusted_proxies).unwrap(),
            ..SiteSettings::default()
        };
        tokio::spawn(auth_platform::http::serve(
            listener,
            Arc::new(Site::new(app, settings)),
            None,
            std::future::pending(),
        ));
    }

    /// Starts a second server on the same database, with nothing in its memory, and gives the first
    /// Environment as it is reached there.
    pub async fn another_node(&self) -> Environment {
        let (listener, url) = listen().await;
        self.serve(
            listener,
            open(&self.database, &self.master_key, &self.url, self.options, Arc::clone(&self.app.clock)).await,
        );
        Environment { issuer: url.clone(), url, ..self.environment.clone() }
    }

    pub async fn another_workspace(&self) -> Environment {
        create_workspace(&self.app, &self.mail).await
    }

    pub fn advance(&self, by: Duration) {
        self.app.clock.advance(by);
    }

    /// Sweeps, purges and rotates keys now.
    pub async fn do_housekeeping(&self) {
        housekeeping::sweep(&self.app).await.unwrap();
        housekeeping::rotate_keys(&self.app).await.unwrap();
    }
}

impl Deref for World {
    type Target = Environment;

    fn deref(&self) -> &Environment {
        &self.environment
    }
}

impl Environment {
    /// A Management API request, by its path under `/management/v1`.
    pub fn api(&self, method: &str, path: &str) -> Request {
        Request::new(method, format!("{}/management/v1{path}", self.url)).bearer(&self.api_key)
    }

    /// A Management API request, by its path under this Environment.
    pub fn manage(&self, method: &str, path: &str) -> Request {
        self.api(method, &format!("/environments/{}{path}", self.id))
    }

    /// A request by its path under the issuer.
    pub fn request(&self, method: &str, path: &str) -> Request {
        Request::new(method, format!("{}{path}", self.issuer))
    }

    pub async fn configure(&self, changes: Value) -> Value {
        self.manage("PATCH", "").json(changes).await.expect(200)
    }

    pub async fn another_environment(&self) -> Self {
        let made = self.api("POST", "/environments").json(json!({ "name": "Staging" })).await.expect(201);
        Self { id: text(&made["id"]), issuer: text(&made["issuer"]), ..self.clone() }
    }

    /// This Environment through a new API key with these fields.
    pub async fn with_key(&self, mut fields: Value) -> Self {
        fields["name"] = "Test".into();
        Self { api_key: text(&self.api("POST", "/api-keys").json(fields).await.expect(201)["secret"]), ..self.clone() }
    }

    pub async fn create_user(&self, fields: Value) -> Value {
        self.manage("POST", "/users").json(fields).await.expect(201)
    }

    /// The user with this address, or null.
    pub async fn user(&self, email: &str) -> Value {
        self.manage("GET", &format!("/users?email={}", email.replace('+', "%2B"))).await.expect(200)["data"][0].clone()
    }

    /// The audit events that a query such as `type=user.created` finds, newest first.
    pub async fn events(&self, query: &str) -> Vec<Value> {
        self.api("GET", &format!("/audit-events?limit=200&{query}")).await.expect(200)["data"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// What the look-up by request id says of a failed request.
    pub async fn failure(&self, reply: &Reply) -> Value {
        let path = format!("/requests/{}", reply.request_id());
        eventually("the failure's record", async || {
            tokio::time::sleep(super::SECOND / 10).await;
            Some(self.api("GET", &path).await).filter(|found| found.status == 200).map(|found| found.json)
        })
        .await
    }

    /// Asserts that the look-up's reason for a failed request holds these words.
    pub async fn expect_reason(&self, reply: &Reply, words: &str) {
        let reason = text(&self.failure(reply).await["reason"]);
        assert!(reason.contains(words), "{words:?} is not in {reason:?}");
    }
}
