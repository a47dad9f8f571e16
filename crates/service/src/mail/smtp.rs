//! Sending through a pool of SMTP connections.

use std::time::Duration;

use auth_domain::id::MailId;
use auth_domain::uri;
use lettre::message::header::{HeaderName, HeaderValue};
use lettre::message::{Mailbox, MultiPart};
use lettre::transport::smtp::PoolConfig;
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::{Tls, TlsParameters};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use percent_encoding::percent_decode_str;
use tokio::sync::Semaphore;
use url::{Host, Url};

use super::Envelope;
use super::compose::Composed;

const CONNECTIONS: u32 = 8;
const PATIENCE: Duration = Duration::from_secs(20);

/// Refusals of our own login, which the operator can mend while the mail waits (RFC 4954 section 6).
const LOGIN_REFUSALS: [u16; 4] = [530, 534, 535, 538];

pub(super) enum Undelivered {
    ForNow(String),
    ForGood(String),
}

pub struct Sender(Mailbox);

impl Sender {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        text.trim()
            .parse()
            .map(Self)
            .map_err(|_| "must be an address, such as login@example.com or Example <login@example.com>")
    }
}

pub struct Smtp {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
    connections: Semaphore,
}

impl Smtp {
    /// The error never quotes the URL, which may hold a password.
    pub fn new(url: &str, from: Sender) -> Result<Self, String> {
        const FORM: &str = "must be smtp://host:port or smtps://host:port, with any user:password@ percent-encoded";
        let url = Url::parse(url.trim()).map_err(|_| FORM)?;
        // Only a web URL's host is parsed as an address where it is one.
        let as_web = Url::parse(&format!("http://{}", url.host_str().ok_or(FORM)?)).map_err(|_| FORM)?;
        let host = match as_web.host().ok_or(FORM)? {
            Host::Ipv6(address) => address.to_string(),
            host => host.to_string(),
        };
        let parameters = || TlsParameters::new(host.clone()).map_err(|error| format!("TLS cannot be set up: {error}"));
        let (tls, usual_port) = match (url.scheme(), url.query()) {
            ("smtps", None) => (Tls::Wrapper(parameters()?), 465),
            ("smtp", Some("tls=none")) => (Tls::None, 25),
            ("smtp", None) if uri::is_loopback(&as_web) => (Tls::None, 25),
            ("smtp", None | Some("tls=required")) => (Tls::Required(parameters()?), 587),
            ("smtp" | "smtps", _) => {
                return Err("takes no parameter but tls=required or tls=none, with smtp://".to_owned());
            }
            _ => return Err(FORM.to_owned()),
        };
        let mut builder = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous(host)
            .port(url.port().unwrap_or(usual_port))
            .tls(tls)
            .timeout(Some(PATIENCE))
            .pool_config(PoolConfig::new().max_size(CONNECTIONS));
        if !url.username().is_empty() {
            let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
            builder = builder
                .credentials(Credentials::new(decode(url.username()), decode(url.password().unwrap_or_default())));
        }
        Ok(Self { transport: builder.build(), from: from.0, connections: Semaphore::new(CONNECTIONS as usize) })
    }

    /// Connects, and logs in if the URL says so, without sending anything.
    pub async fn check(&self) -> Result<(), String> {
        match tokio::time::timeout(PATIENCE, self.transport.test_connection()).await {
            Ok(Ok(true)) => Ok(()),
            Ok(Err(error)) => Err(error.to_string()),
            Ok(Ok(false)) | Err(_) => Err("the server does not answer".to_owned()),
        }
    }

    pub(super) async fn send(&self, id: MailId, envelope: &Envelope, composed: Composed) -> Result<(), Undelivered> {
        let unsendable = |error: &dyn std::error::Error| Undelivered::ForGood(error.to_string());
        let name = self.from.name.clone().unwrap_or_else(|| envelope.sender_name.clone());
        let message = Message::builder()
            .from(Mailbox::new(Some(name), self.from.email.clone()))
            .to(Mailbox::new(None, envelope.mail.to.as_str().parse().map_err(|error| unsendable(&error))?))
            .subject(composed.subject)
            // The same on every attempt, so that a mailbox can drop a duplicate.
            .message_id(Some(format!("<{id}@{}>", self.from.email.domain())))
            .raw_header(HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".to_owned()))
            .multipart(MultiPart::alternative_plain_html(composed.text, composed.html))
            .map_err(|error| unsendable(&error))?;

        let _connection = self.connections.acquire().await;
        match tokio::time::timeout(PATIENCE, self.transport.send(message)).await {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error))
                if error.is_permanent()
                    && !error.status().is_some_and(|code| LOGIN_REFUSALS.contains(&code.into())) =>
            {
                Err(unsendable(&error))
            }
            Ok(Err(error)) => Err(Undelivered::ForNow(error.to_string())),
            Err(_) => Err(Undelivered::ForNow("the mail server did not answer in time".to_owned())),
        }
    }
}
