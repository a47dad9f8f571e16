//! The real binary: its settings, `workspace create`, `serve`, `dev` and the log.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use auth_domain::crypto::keyring::MasterKey;

use crate::email_codes::Attempt;
use crate::support::*;

const ADDRESS: &str = "someone@example.com";

fn set(installation: &mut Installation, variables: &[(&'static str, &str)]) {
    installation.variables.extend(variables.iter().map(|&(name, value)| (name, value.to_owned())));
}

/// Asserts that the command stops under these variables, naming the culprit, and gives its message.
async fn expect_refusal(
    installation: &mut Installation,
    command: &str,
    variables: &[(&'static str, &str)],
    culprit: &str,
) -> String {
    let before = installation.variables.clone();
    set(installation, variables);
    let message = installation.refusal(&[command]).await;
    installation.variables = before;
    assert!(message.contains(&format!("error: {culprit} ")), "{variables:?} gave {message}");
    message
}

/// The value on one of the lines that `dev` prints.
fn printed(process: &Process, label: &str) -> String {
    process.output().lines().find_map(|line| line.strip_prefix(label)).unwrap().trim().to_owned()
}

#[tokio::test]
async fn a_missing_or_wrong_setting_stops_the_start_with_its_name() {
    let mut installation = Installation::new().await;
    let taken = installation.mail.url.replace("smtp://", "");
    for (variable, value) in [
        ("AUTH_LISTEN", "nowhere"),
        ("AUTH_LISTEN", taken.as_str()),
        ("AUTH_PUBLIC_URL", "http://auth.example.test"),
        ("AUTH_PUBLIC_URL", "auth.example.test"),
        ("AUTH_DATABASE_URL", "hunter2 is no URL"),
        ("AUTH_MASTER_KEY", "hunter2"),
        ("AUTH_SMTP_URL", ""),
        ("AUTH_SMTP_URL", "ftp://user:hunter2@localhost"),
        ("AUTH_MAIL_FROM", ""),
        ("AUTH_MAIL_FROM", "nobody"),
        ("AUTH_TRUSTED_PROXIES", "10.0.0.0/33"),
        ("AUTH_ALLOWED_DOMAINS", "https://login.example.test"),
        ("AUTH_LOG", "debug"),
        ("AUTH_RATE_LIMITS", "ip=many"),
        ("AUTH_RATE_LIMITS", "unknown=1/60"),
    ] {
        let message = expect_refusal(&mut installation, "serve", &[(variable, value)], variable).await;
        assert!(!message.contains("hunter2"), "a secret is repeated in {message}");
    }

    fs::write(installation.database.directory.path().join("a-file"), "").unwrap();
    let postgres = format!("postgres://auth@{taken}/auth");
    for (variables, culprit) in [
        (vec![("AUTH_PUBLIC_URL", "https://auth.example.test")], "AUTH_TRUSTED_PROXIES"),
        (vec![("AUTH_DATABASE_URL", postgres.as_str()), ("AUTH_MASTER_KEY", "")], "AUTH_MASTER_KEY"),
        (vec![("AUTH_DATABASE_URL", ""), ("AUTH_DATA_DIR", "a-file")], "AUTH_DATA_DIR"),
    ] {
        expect_refusal(&mut installation, "serve", &variables, culprit).await;
    }
    // A flag comes before its variable, which is right here.
    assert!(installation.refusal(&["serve", "--listen", "nowhere"]).await.contains("--listen"));
}

#[tokio::test]
async fn a_wrong_master_key_stops_the_start_and_harms_nothing() {
    let mut installation = Installation::new().await;
    let workspace = installation.create_workspace().await;
    let wrong = MasterKey::generate().to_base64();
    let message =
        expect_refusal(&mut installation, "serve", &[("AUTH_MASTER_KEY", wrong.as_str())], "AUTH_MASTER_KEY").await;
    assert!(!message.contains(&wrong));
    let _server = installation.start("serve").await;
    workspace.client(json!({})).await.sign_in(ADDRESS).await;
}

#[tokio::test]
async fn the_default_data_directory_and_its_files_are_for_their_owner_only() {
    let mut installation = Installation::new().await;
    set(&mut installation, &[("AUTH_DATA_DIR", ""), ("AUTH_DATABASE_URL", ""), ("AUTH_MASTER_KEY", "")]);
    let _server = installation.start("serve").await;
    let directory = installation.database.directory.path().join("data");
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(&directory), 0o700);
    for name in ["master.key", "auth.db", "auth.db-wal", "auth.db-shm"] {
        assert_eq!(mode(&directory.join(name)), 0o600, "{name}");
    }
}

#[tokio::test]
async fn workspace_create_works_before_the_first_start_and_beside_a_server_that_has_no_demo() {
    let installation = Installation::new().await;
    let made = installation.json(&["workspace", "create", "--name", "First"]).await;
    assert!(text(&made["workspace_id"]).starts_with("ws_") && text(&made["environment_id"]).starts_with("env_"));
    assert_eq!(made["issuer"], installation.url);

    let _server = installation.start("serve").await;
    let second = installation.create_workspace().await;
    assert_eq!(second.issuer, format!("{}/e/{}", installation.url, second.id));
    second.client(json!({})).await.sign_in(ADDRESS).await;
    let first = Environment { api_key: text(&made["api_key"]), ..second };
    assert_eq!(first.api("GET", "/workspace").await.expect(200)["name"], "First");

    for (path, status) in [("/readyz", 200), ("/dev/inbox", 404), ("/dev/demo", 404), ("/dev/settings.json", 404)] {
        Request::get(format!("{}{path}", installation.url)).await.expect(status);
    }
}

#[tokio::test]
async fn sign_ins_survive_a_killed_server() {
    let installation = Installation::new().await;
    let workspace = installation.create_workspace().await;
    let mut server = installation.start("serve").await;
    let client = workspace.client(json!({ "type": "public" })).await;
    let (tokens, unfinished) = (client.sign_in(ADDRESS).await, Attempt::begin(&client, ADDRESS).await);
    server.child.kill().await.unwrap();

    let _server = installation.start("serve").await;
    client.user_info(&tokens).await.expect(200);
    client.refresh(&tokens).await.expect(200);
    unfinished.finish().await;
}

#[tokio::test]
async fn dev_refuses_to_be_reached_from_beyond_loopback() {
    let mut installation = Installation::new().await;
    for (variable, value) in [("AUTH_LISTEN", "0.0.0.0:0"), ("AUTH_PUBLIC_URL", "https://auth.example.test")] {
        assert!(expect_refusal(&mut installation, "dev", &[(variable, value)], variable).await.contains("loopback"));
    }
    let server = installation.start("dev").await;
    Request::get(printed(&server, "Inbox:")).header("host", "rebound.example").await.expect(404);
}

#[tokio::test]
async fn dev_signs_in_to_its_demo_through_its_inbox_and_keeps_its_data() {
    let mut installation = Installation::new().await;
    installation.variables.retain(|name, _| *name == "AUTH_LISTEN");
    let (mut server, browser) = (installation.start("dev").await, Browser::new());
    assert_eq!(printed(&server, "Issuer:"), installation.url);
    assert!(installation.database.directory.path().join("dev-data/auth.db").exists());

    let demo = browser.open(&printed(&server, "Demo app:")).await;
    let sign_in_link = format!("{}{}", installation.url, demo.attributes("a.primary", "href")[0]);
    let code_form = browser.submit(&browser.open(&sign_in_link).await, "/login", &[("email", ADDRESS)]).await;
    let inbox = printed(&server, "Inbox:");
    let code = eventually("a mail", async || Request::get(&inbox).await.texts(".mail-code").pop()).await;
    let page = browser.submit(&code_form, "/login/code", &[("code", code.as_str())]).await;
    assert!(page.texts(".claims td").contains(&ADDRESS.to_owned()), "{page:?}");

    let (api_key, environment) = (printed(&server, "API key:"), printed(&server, "Environment:"));
    server.child.kill().await.unwrap();
    let server = installation.start("dev").await;
    assert_eq!(printed(&server, "API key:"), api_key);
    let users = Request::get(format!("{}/management/v1/environments/{environment}/users", installation.url));
    assert_eq!(users.bearer(&api_key).await.expect(200)["data"][0]["email"], ADDRESS);
    assert!(browser.open(&sign_in_link).await.texts(".claims td").contains(&ADDRESS.to_owned()));
}

#[tokio::test]
async fn the_log_is_one_json_line_per_request_and_holds_no_secret() {
    let installation = Installation::new().await;
    let workspace = installation.create_workspace().await;
    let server = installation.start("serve").await;
    let client = workspace.client(json!({})).await;
    let attempt = Attempt::begin(&client, ADDRESS).await;
    let code = attempt.finish().await;
    let granted = client.exchange(&code, &[]).await;
    let mut secrets = ["access_token", "refresh_token", "id_token"].map(|name| text(&granted.json[name])).to_vec();
    for path in [format!("/oauth2/userinfo?access_token={}", secrets[0]), format!("/nothing/{}", secrets[1])] {
        assert!(workspace.request("GET", &path).await.status >= 400);
    }
    let refused = client.exchange(&code, &[]).await;

    let log = eventually("the last line", async || {
        Some(server.output()).filter(|log| log.contains(&refused.request_id()) && log.ends_with('\n'))
    })
    .await;
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (reply, expected) in [(&granted, json!([200, null])), (&refused, json!([400, "invalid_grant"]))] {
        let request_id = reply.request_id();
        let found: Vec<&Value> = lines.iter().filter(|line| line["request_id"] == request_id).collect();
        assert_eq!(found.len(), 1, "{log}");
        assert_eq!(json!([found[0]["status"], found[0]["code"]]), expected);
        assert_eq!(found[0]["route"], "/oauth2/token");
        assert_eq!(found[0]["client_id"], client.id);
    }
    secrets.extend(attempt.browser.cookies().into_values());
    secrets.extend([attempt.code, code, VERIFIER.to_owned(), workspace.api_key, client.secret.unwrap()]);
    for secret in secrets {
        assert!(!log.contains(&secret), "{secret} is in the log");
    }
}

#[tokio::test]
async fn under_https_cookies_are_secure_and_bound_to_the_host() {
    let mut installation = Installation::new().await;
    set(&mut installation, &[("AUTH_PUBLIC_URL", "https://auth.example.test"), ("AUTH_TRUSTED_PROXIES", "none")]);
    let workspace = installation.create_workspace().await;
    assert_eq!(workspace.issuer, "https://auth.example.test");
    let _server = installation.start("serve").await;

    // The test stands in for the proxy that ends https, so it follows redirects itself.
    let behind_proxy = Environment { issuer: installation.url.clone(), ..workspace.clone() };
    let (client, browser) = (behind_proxy.client(json!({})).await, Browser::new());
    let follow = |reply: &Reply| Request::get(reply.location().replacen(&workspace.issuer, &installation.url, 1));
    let started = browser.send(Request::get(client.authorize_url(&[]))).await;
    let sent = browser.submit(&browser.send(follow(&started)).await, "/login", &[("email", ADDRESS)]).await;
    let (code_form, code) = (browser.send(follow(&sent)).await, workspace.mail.next(ADDRESS).await.code());
    let answer = browser.submit(&code_form, "/login/code", &[("code", code.as_str())]).await;
    assert_eq!(answer.parameter("iss").as_ref(), Some(&workspace.issuer));

    for reply in [started, answer] {
        assert!(reply.header("set-cookie").is_some());
        for line in reply.headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap()) {
            let parts: Vec<&str> = line.split("; ").collect();
            assert!(line.starts_with("__Host-") && !line.contains("Domain="), "{line}");
            assert!(["Secure", "HttpOnly", "SameSite=Lax", "Path=/"].iter().all(|part| parts.contains(part)), "{line}");
        }
    }
}
