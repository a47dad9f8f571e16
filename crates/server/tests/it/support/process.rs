use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Output, Stdio};

use auth_domain::crypto::keyring::MasterKey;
use serde_json::Value;
use tokio::process::{Child, Command};

use super::{Database, Environment, MailServer, Request, eventually, text};

/// The real binary, with a database, a mail server and a port of its own.
pub struct Installation {
    pub database: Database,
    pub mail: MailServer,
    pub url: String,
    /// The variables that every command gets. An empty one counts as unset.
    pub variables: BTreeMap<&'static str, String>,
}

/// A running command. It is killed when dropped.
pub struct Process {
    pub child: Child,
    output: PathBuf,
}

impl Process {
    /// All that it has written to standard output and standard error.
    pub fn output(&self) -> String {
        fs::read_to_string(&self.output).unwrap()
    }
}

/// A free port below the ephemeral range, so that no connection takes it while its server restarts.
fn free_port() -> u16 {
    std::iter::repeat_with(|| rand::random_range(20_000..32_000))
        .find(|&port| std::net::TcpListener::bind(("127.0.0.1", port)).is_ok())
        .unwrap()
}

impl Installation {
    pub async fn new() -> Self {
        let (database, mail, port) = (Database::new().await, MailServer::start().await, free_port());
        let url = format!("http://localhost:{port}");
        let mut variables = BTreeMap::from([
            ("AUTH_LISTEN", format!("127.0.0.1:{port}")),
            ("AUTH_PUBLIC_URL", url.clone()),
            ("AUTH_DATA_DIR", database.directory.path().display().to_string()),
            ("AUTH_SMTP_URL", mail.url.clone()),
            ("AUTH_MAIL_FROM", "login@example.com".to_owned()),
        ]);
        if let Some(url) = &database.postgres_url {
            variables
                .extend([("AUTH_DATABASE_URL", url.clone()), ("AUTH_MASTER_KEY", MasterKey::generate().to_base64())]);
        }
        Self { database, mail, url, variables }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_auth-platform"));
        command
            .args(arguments)
            .env_clear()
            .envs(&self.variables)
            .current_dir(self.database.directory.path())
            .stdin(Stdio::null())
            .kill_on_drop(true);
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().await.unwrap()
    }

    /// Runs a command that must succeed, with `--json`.
    pub async fn json(&self, arguments: &[&str]) -> Value {
        let output = self.run(&[arguments, &["--json"]].concat()).await;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Runs a command that must fail, and gives its message.
    pub async fn refusal(&self, arguments: &[&str]) -> String {
        let output = tokio::time::timeout(super::MINUTE, self.run(arguments)).await.expect("the command ends");
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    }

    pub async fn create_workspace(&self) -> Environment {
        let made = self.json(&["workspace", "create", "--name", "Acme"]).await;
        let (id, issuer, api_key) = (text(&made["environment_id"]), text(&made["issuer"]), text(&made["api_key"]));
        Environment { id, issuer, api_key, url: self.url.clone(), mail: self.mail.clone() }
    }

    /// Starts `serve` or `dev`, and waits until it answers.
    pub async fn start(&self, command: &str) -> Process {
        let output = self.database.directory.path().join(format!("{:x}.log", rand::random::<u32>()));
        let log = || fs::OpenOptions::new().create(true).append(true).open(&output).unwrap();
        let mut process =
            Process { child: self.command(&[command]).stdout(log()).stderr(log()).spawn().unwrap(), output };
        eventually("the server to answer", async || {
            assert!(process.child.try_wait().unwrap().is_none(), "the server stopped: {}", process.output());
            Request::get(format!("{}/healthz", self.url)).try_send().await.ok()
        })
        .await;
        process
    }
}
