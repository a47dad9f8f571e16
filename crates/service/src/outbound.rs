//! The one HTTP client. It follows no redirect, bounds time and size, and connects only to addresses
//! that it has checked, so a name that resolves differently a moment later gains nothing.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use auth_domain::client_address::Networks;
use auth_domain::outbound::check_address;
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::header::{HOST, USER_AGENT};
use hyper::{Method, Request};
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use rustls::{ClientConfig, RootCertStore};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use url::{Host, Position, Url};

const PATIENCE: Duration = Duration::from_secs(10);
const PATIENCE_PER_ADDRESS: Duration = Duration::from_secs(4);
const MAX_REPLY_BYTES: usize = 256 * 1024;

static TLS: LazyLock<TlsConnector> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let builder = ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().expect("the provider supports the default versions");
    Arc::new(builder.with_root_certificates(roots).with_no_client_auth()).into()
});

pub struct Outgoing<'a> {
    pub method: Method,
    pub url: &'a Url,
    pub headers: &'a [(&'a str, &'a str)],
    pub body: Bytes,
    /// Without it the reply's body is left unread.
    pub wants_body: bool,
}

impl<'a> Outgoing<'a> {
    pub fn get(url: &'a Url, headers: &'a [(&'a str, &'a str)]) -> Self {
        Self { method: Method::GET, url, headers, body: Bytes::new(), wants_body: true }
    }

    pub fn post(url: &'a Url, headers: &'a [(&'a str, &'a str)], body: impl Into<Bytes>) -> Self {
        Self { method: Method::POST, body: body.into(), ..Self::get(url, headers) }
    }
}

pub struct Reply {
    pub status: u16,
    pub body: Bytes,
}

/// The error says in plain words what went wrong.
pub async fn send(request: Outgoing<'_>, allowed: &Networks) -> Result<Reply, String> {
    tokio::time::timeout(PATIENCE, attempt(request, allowed))
        .await
        .unwrap_or_else(|_| Err("no answer within 10 seconds".to_owned()))
}

async fn attempt(request: Outgoing<'_>, allowed: &Networks) -> Result<Reply, String> {
    let https = request.url.scheme() == "https";
    let port = request.url.port_or_known_default().ok_or("the URL has no port")?;
    let literal = |address: IpAddr| (ServerName::from(address), vec![SocketAddr::new(address, port)]);
    let (name, addresses) = match request.url.host().ok_or("the URL has no host")? {
        Host::Ipv4(address) => literal(address.into()),
        Host::Ipv6(address) => literal(address.into()),
        Host::Domain(name) => {
            let found = tokio::net::lookup_host((name, port)).await.map_err(|_| format!("{name} does not resolve"))?;
            (ServerName::try_from(name.to_owned()).map_err(|error| error.to_string())?, found.collect())
        }
    };
    let stream = connect(&addresses, https, allowed).await?;
    if https {
        exchange(TLS.connect(name, stream).await.map_err(|error| format!("TLS failed: {error}"))?, request).await
    } else {
        exchange(stream, request).await
    }
}

async fn connect(addresses: &[SocketAddr], https: bool, allowed: &Networks) -> Result<TcpStream, String> {
    let mut problem = "the host has no address".to_owned();
    for address in addresses {
        problem = match check_address(address.ip(), https, allowed) {
            Err(rule) => format!("the URL {rule}"),
            Ok(()) => match tokio::time::timeout(PATIENCE_PER_ADDRESS, TcpStream::connect(address)).await {
                Ok(Ok(stream)) => return stream.set_nodelay(true).map(|()| stream).map_err(|error| error.to_string()),
                Ok(Err(error)) => format!("cannot connect: {}", error.kind()),
                Err(_) => "cannot connect: timed out".to_owned(),
            },
        };
    }
    Err(problem)
}

async fn exchange(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    outgoing: Outgoing<'_>,
) -> Result<Reply, String> {
    let broken = |error: hyper::Error| format!("the exchange failed: {error}");
    let mut request = Request::builder()
        .method(outgoing.method)
        .uri(&outgoing.url[Position::BeforePath..Position::AfterQuery])
        .header(HOST, &outgoing.url[Position::BeforeHost..Position::AfterPort])
        .header(USER_AGENT, concat!("auth-platform/", env!("CARGO_PKG_VERSION")));
    for (name, value) in outgoing.headers {
        request = request.header(*name, *value);
    }
    let request = request.body(Full::new(outgoing.body)).map_err(|error| error.to_string())?;
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.map_err(broken)?;

    let reply = async {
        let response = sender.send_request(request).await.map_err(broken)?;
        let status = response.status().as_u16();
        if !outgoing.wants_body {
            return Ok(Reply { status, body: Bytes::new() });
        }
        let body = http_body_util::Limited::new(response.into_body(), MAX_REPLY_BYTES).collect().await;
        Ok(Reply { status, body: body.map_err(|error| format!("the reply could not be read: {error}"))?.to_bytes() })
    };
    let drive = async {
        // Its failure reaches the reply as an error of its own.
        let _ = connection.await;
        std::future::pending().await
    };
    tokio::select! {
        reply = reply => reply,
        never = drive => never,
    }
}
