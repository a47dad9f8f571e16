//! `serve` and `dev`.

use std::net::SocketAddr;
use std::sync::Arc;

use auth_domain::uri;
use auth_service::App;
use auth_service::dev::{self, DEMO_PATH};
use auth_service::jobs::Jobs;
use auth_service::mail::Mailer;
use auth_web::{Dev, Site, SiteSettings};
use tokio::net::{TcpListener, TcpSocket};
use tokio::signal::unix::{SignalKind, signal};

use super::output;
use crate::failure::{Failure, Outcome};
use crate::http::tls::Tls;
use crate::http::{self, metrics};
use crate::settings::{Settings, given};
use crate::storage::Storage;

const SIGXFSZ: i32 = 25;
const BACKLOG: u32 = 4096;

/// With a handler in place, a write past the limit fails as on a full disk, and does not kill the process.
pub(super) fn survive_file_size_limit() -> Outcome {
    Ok(signal(SignalKind::from_raw(SIGXFSZ)).map(drop)?)
}

fn bind(variable: &str, address: SocketAddr) -> Outcome<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().map_err(|error| Failure::setting(variable, format!("cannot listen on {address}: {error}")))
}

fn site_settings(settings: &Settings) -> Outcome<SiteSettings> {
    let trusted_proxies = settings.trusted_proxies(&settings.config()?.public_url)?;
    Ok(SiteSettings { trusted_proxies, association_files: settings.association_files()?, dev: None })
}

pub(super) async fn production(settings: &Settings) -> Outcome {
    let (address, site) = (settings.listen()?, site_settings(settings)?);
    let mailer = Mailer { smtp: Some(settings.required_smtp()?), inbox: None };
    let storage = Storage::open(settings).await?;
    let app = storage.app(settings).await?;
    run(settings, bind("AUTH_LISTEN", address)?, app, site, mailer).await
}

pub(super) async fn dev(mut settings: Settings) -> Outcome {
    const OPEN_INBOX: &str =
        "must be loopback: `dev` shows every code to whoever can reach it. Use `serve` for anything else";
    let address = settings.listen()?;
    if !address.ip().is_loopback() {
        return Err(Failure::setting("AUTH_LISTEN", OPEN_INBOX));
    }
    let listener = bind("AUTH_LISTEN", address)?;
    let own_url = format!("http://localhost:{}", listener.local_addr()?.port());
    settings.public_url = Some(given(&settings.public_url).map_or(own_url, str::to_owned));
    settings.data_dir = Some(given(&settings.data_dir).unwrap_or("./dev-data").to_owned());
    let url = settings.config()?.public_url;
    if !uri::is_loopback(&url.as_str().parse()?) {
        return Err(Failure::setting("AUTH_PUBLIC_URL", OPEN_INBOX));
    }

    let (site, smtp) = (site_settings(&settings)?, settings.smtp()?);
    let storage = Storage::open(&settings).await?;
    let app = storage.app(&settings).await?;
    let setup = dev::prepare(&app).await?;
    let issuer = app.locate(&setup.locator(&app).await?).await?.map(|tenant| tenant.issuer.url.clone());
    let lines = [
        ("Demo app:", format!("{url}{DEMO_PATH}")),
        ("Inbox:", format!("{url}/dev/inbox")),
        ("Console:", format!("{url}/dev/console")),
        ("Issuer:", issuer.unwrap_or_default()),
        ("API key:", setup.api_key.clone()),
        ("Environment:", setup.environment_id.to_string()),
        ("Client:", setup.client_id.map(|id| id.to_string()).unwrap_or_default()),
        ("Reference:", format!("{url}/management/v1/reference")),
    ];
    output::print(&lines.map(|(label, value)| format!("{label:13}{value}")).join("\n"))?;

    let inbox = Arc::default();
    let mailer = Mailer { smtp, inbox: Some(Arc::clone(&inbox)) };
    run(&settings, listener, app, SiteSettings { dev: Some(Dev { setup, inbox }), ..site }, mailer).await
}

async fn run(settings: &Settings, listener: TcpListener, app: Arc<App>, site: SiteSettings, mailer: Mailer) -> Outcome {
    let tls = settings.tls_files()?.map(Tls::new).transpose()?.map(Arc::new);
    if let Some(address) = settings.metrics_listen()? {
        tokio::spawn(metrics::serve(bind("AUTH_METRICS_LISTEN", address)?, Arc::clone(&app)));
    }
    // Without TLS there is nothing to read again, but a service manager's reload must not end the process.
    let (mut hangups, to_reload) = (signal(SignalKind::hangup())?, tls.clone());
    tokio::spawn(async move {
        while hangups.recv().await.is_some() {
            to_reload.iter().for_each(|tls| tls.reload());
        }
    });
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let shutdown = async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("draining");
    };

    tracing::info!(address = %listener.local_addr()?, public_url = %app.config.public_url, version = env!("CARGO_PKG_VERSION"), "listening");
    let jobs = Jobs::start(&app, mailer);
    tokio::spawn(http::serve(listener, Arc::new(Site::new(app, site)), tls, shutdown)).await?;
    jobs.stop().await;
    Ok(())
}
