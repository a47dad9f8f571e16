//! `doctor`: checks a deployment from the inside, and changes nothing.

use auth_domain::client_address::Networks;
use auth_service::outbound::{self, Outgoing};
use auth_service::{OpenError, operator};
use serde::Serialize;
use serde_json::{Value, json};

use super::output::Output;
use crate::failure::{Failure, Outcome};
use crate::http::tls::Tls;
use crate::settings::Settings;
use crate::storage::Storage;

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    detail: String,
}

pub(super) async fn run(settings: &Settings, output: Output) -> Outcome {
    let (database, smtp, public_url) = tokio::join!(database(settings), smtp(settings), public_url(settings));
    let checks = [("database", database), ("smtp", smtp), ("public_url", public_url), ("proxy", proxy(settings))].map(
        |(name, outcome)| Check { name, ok: outcome.is_ok(), detail: outcome.unwrap_or_else(|failure| failure.0) },
    );
    let ok = checks.iter().all(|check| check.ok);
    let lines = checks
        .each_ref()
        .map(|check| format!("{:5}{:12}{}", if check.ok { "ok" } else { "FAIL" }, check.name, check.detail));
    output.report(&json!({ "ok": ok, "checks": checks }), &lines.join("\n"))?;
    if ok { Ok(()) } else { Err(Failure("some checks failed".to_owned())) }
}

async fn database(settings: &Settings) -> Outcome<String> {
    let storage = Storage::open_existing(settings).await?;
    let kind = if storage.directory.is_some() { "SQLite" } else { "PostgreSQL" };
    match operator::check_database(&storage.db, &storage.master_key).await {
        Ok(version) => Ok(format!("{kind} answers, has schema version {version}, and opens with the master key")),
        Err(OpenError::Storage(error)) if error.reason.contains("schema_migrations") => {
            Ok(format!("{kind} answers, and is empty; the first start sets it up"))
        }
        Err(error) => Err(storage.explain(error)),
    }
}

async fn smtp(settings: &Settings) -> Outcome<String> {
    settings.required_smtp()?.check().await.map_err(|problem| Failure::setting("AUTH_SMTP_URL", problem))?;
    Ok("the mail server takes our connection and login".to_owned())
}

async fn public_url(settings: &Settings) -> Outcome<String> {
    let url = settings.config()?.public_url;
    let fail = |problem: String| Failure::setting("AUTH_PUBLIC_URL", format!("{url}: {problem}"));
    // This address is the operator's own, so it may well be a private one.
    let anywhere = Networks::parse("0.0.0.0/0,::/0").map_err(Failure)?;
    let document = format!("{url}/management/v1/openapi.json").parse()?;
    let reply = outbound::send(Outgoing::get(&document, &[]), &anywhere)
        .await
        .map_err(|problem| fail(format!("{problem}. Is the server running?")))?;
    match serde_json::from_slice::<Value>(&reply.body).unwrap_or_default()["servers"][0]["url"].as_str() {
        Some(own) if own == url.as_str() => Ok(format!("{url} leads to a server that goes by that name")),
        Some(other) => Err(fail(format!("the server there goes by {other}"))),
        None => Err(fail(format!("it answers {}, and not as auth-platform does", reply.status))),
    }
}

fn proxy(settings: &Settings) -> Outcome<String> {
    let public_url = settings.config()?.public_url;
    let proxies = settings.trusted_proxies(&public_url)?;
    let own_tls = settings.tls_files()?.map(Tls::new).transpose()?.is_some();
    let listen = settings.listen()?.ip();
    let fail = |problem| Err(Failure::setting("AUTH_TRUSTED_PROXIES", problem));
    if proxies.covers_everyone() {
        fail("trusts every address, so any caller can choose its own and escape the limits")
    } else if public_url.is_https() && !own_tls && listen.is_loopback() && !proxies.contains(listen) {
        fail("does not list loopback, where the proxy must connect from, so all visitors share one address")
    } else if proxies.is_empty() {
        Ok("no proxy is trusted: a caller's address is its connection's".to_owned())
    } else {
        Ok("X-Forwarded-For counts from the trusted proxies only".to_owned())
    }
}
