//! Settings. Each is a flag and a variable; an empty variable counts as unset. They are parsed
//! here and not by clap, whose messages would quote a wrong secret.

use std::fmt::Display;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use auth_domain::client_address::Networks;
use auth_domain::crypto::keyring::MasterKey;
use auth_domain::issuer::{AllowedDomains, PublicUrl};
use auth_domain::rate_limit::Overrides;
use auth_domain::time::days;
use auth_service::Config;
use auth_service::mail::smtp::{Sender, Smtp};
use auth_web::AssociationFiles;
use clap::Args;

use crate::failure::{Failure, Outcome};

const ASSOCIATION_FILES: [&str; 3] = ["webauthn", "apple-app-site-association", "assetlinks.json"];

#[derive(Args, Clone)]
#[command(next_help_heading = "Settings")]
pub(crate) struct Settings {
    /// The address to listen on [default: 127.0.0.1:8080]
    #[arg(long, env = "AUTH_LISTEN", global = true, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Where people and apps reach the server [default: http://localhost:8080]
    #[arg(long, env = "AUTH_PUBLIC_URL", global = true, value_name = "URL")]
    pub public_url: Option<String>,
    /// Holds the SQLite file and a generated master key [default: ./data, or ./dev-data for dev]
    #[arg(long, env = "AUTH_DATA_DIR", global = true, value_name = "DIR")]
    pub data_dir: Option<String>,
    /// postgres://… in place of SQLite
    #[arg(long, env = "AUTH_DATABASE_URL", global = true, value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    /// A file that holds the database URL
    #[arg(long, env = "AUTH_DATABASE_URL_FILE", global = true, value_name = "FILE")]
    database_url_file: Option<String>,
    /// PostgreSQL connections per node [default: 16]
    #[arg(long, env = "AUTH_DATABASE_POOL", global = true, value_name = "COUNT")]
    database_pool: Option<String>,
    /// 32 bytes in base64; required with PostgreSQL [default: generated]
    #[arg(long, env = "AUTH_MASTER_KEY", global = true, value_name = "KEY", hide_env_values = true)]
    master_key: Option<String>,
    /// A file that holds the master key
    #[arg(long, env = "AUTH_MASTER_KEY_FILE", global = true, value_name = "FILE")]
    master_key_file: Option<String>,
    /// smtps://… or smtp://…, which demands STARTTLS unless the host is loopback or ?tls=none is added
    #[arg(long, env = "AUTH_SMTP_URL", global = true, value_name = "URL", hide_env_values = true)]
    smtp_url: Option<String>,
    /// A file that holds the SMTP URL
    #[arg(long, env = "AUTH_SMTP_URL_FILE", global = true, value_name = "FILE")]
    smtp_url_file: Option<String>,
    /// The sender of all mail
    #[arg(long, env = "AUTH_MAIL_FROM", global = true, value_name = "ADDRESS")]
    mail_from: Option<String>,
    /// Proxies whose X-Forwarded-For counts, or "none"; required when a proxy ends https
    #[arg(long, env = "AUTH_TRUSTED_PROXIES", global = true, value_name = "CIDRS")]
    trusted_proxies: Option<String>,
    /// The hosts that Environments may take as their domain; *.example.com is allowed
    #[arg(long, env = "AUTH_ALLOWED_DOMAINS", global = true, value_name = "HOSTS")]
    allowed_domains: Option<String>,
    /// Overrides, as in ip=600/60,otp_verify_challenge=5
    #[arg(long, env = "AUTH_RATE_LIMITS", global = true, value_name = "RULES")]
    rate_limits: Option<String>,
    /// Private networks that webhooks and upstream providers may be on
    #[arg(long, env = "AUTH_OUTBOUND_ALLOW", global = true, value_name = "CIDRS")]
    outbound_allow: Option<String>,
    /// How long audit events are kept [default: 90]
    #[arg(long, env = "AUTH_AUDIT_RETENTION_DAYS", global = true, value_name = "DAYS")]
    audit_retention_days: Option<String>,
    /// How long a signing key signs; 0 turns scheduled rotation off [default: 90]
    #[arg(long, env = "AUTH_KEY_ROTATION_DAYS", global = true, value_name = "DAYS")]
    key_rotation_days: Option<String>,
    /// A PEM certificate chain, to serve https without a proxy; SIGHUP reads it again
    #[arg(long, env = "AUTH_TLS_CERT", global = true, value_name = "FILE")]
    tls_cert: Option<String>,
    /// The certificate's PEM private key
    #[arg(long, env = "AUTH_TLS_KEY", global = true, value_name = "FILE")]
    tls_key: Option<String>,
    /// A separate address for Prometheus metrics
    #[arg(long, env = "AUTH_METRICS_LISTEN", global = true, value_name = "HOST:PORT")]
    metrics_listen: Option<String>,
    /// Holds the shared host's webauthn, apple-app-site-association and assetlinks.json files
    #[arg(long, env = "AUTH_WELL_KNOWN_DIR", global = true, value_name = "DIR")]
    well_known_dir: Option<String>,
    /// error, warn or info, which adds a line per request [default: info]
    #[arg(long, env = "AUTH_LOG", global = true, value_name = "LEVEL")]
    log: Option<String>,
}

pub(crate) fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

fn parsed<T, E: Display>(
    variable: &str,
    text: Option<&str>,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Outcome<Option<T>> {
    text.map(parse).transpose().map_err(|problem| Failure::setting(variable, problem))
}

fn number(variable: &str, value: &Option<String>, range: std::ops::RangeInclusive<u64>, default: u64) -> Outcome<u64> {
    let problem = || format!("must be a whole number from {} to {}", range.start(), range.end());
    Ok(parsed(variable, given(value), |text| {
        text.parse().ok().filter(|number| range.contains(number)).ok_or_else(problem)
    })?
    .unwrap_or(default))
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let addresses = text.to_socket_addrs().into_iter().flatten();
    addresses.min_by_key(SocketAddr::is_ipv6).ok_or("must be an address and a port, such as 127.0.0.1:8080")
}

pub(crate) fn read_trimmed(path: &Path) -> std::io::Result<String> {
    Ok(std::fs::read_to_string(path)?.trim_start_matches('\u{feff}').trim().to_owned())
}

pub(crate) fn secret(variable: &str, value: &Option<String>, file: &Option<String>) -> Outcome<Option<String>> {
    match (given(value), given(file)) {
        (Some(_), Some(_)) => {
            Err(Failure::setting(variable, format!("is set, and so is {variable}_FILE; give only one")))
        }
        (None, Some(path)) => parsed(&format!("{variable}_FILE"), Some(path), |path| {
            read_trimmed(path.as_ref()).map_err(|error| format!("{path}: {error}"))
        }),
        (value, None) => Ok(value.map(str::to_owned)),
    }
}

impl Settings {
    pub fn listen(&self) -> Outcome<SocketAddr> {
        Ok(parsed("AUTH_LISTEN", given(&self.listen), address)?.unwrap_or(([127, 0, 0, 1], 8080).into()))
    }

    pub fn metrics_listen(&self) -> Outcome<Option<SocketAddr>> {
        parsed("AUTH_METRICS_LISTEN", given(&self.metrics_listen), address)
    }

    pub fn data_dir(&self) -> PathBuf {
        given(&self.data_dir).unwrap_or("./data").into()
    }

    pub fn database_url(&self) -> Outcome<Option<String>> {
        secret("AUTH_DATABASE_URL", &self.database_url, &self.database_url_file)
    }

    pub fn database_pool(&self) -> Outcome<usize> {
        Ok(number("AUTH_DATABASE_POOL", &self.database_pool, 2..=1000, 16)? as usize)
    }

    pub fn master_key(&self) -> Outcome<Option<MasterKey>> {
        parsed(
            "AUTH_MASTER_KEY",
            secret("AUTH_MASTER_KEY", &self.master_key, &self.master_key_file)?.as_deref(),
            MasterKey::parse,
        )
    }

    pub fn log_level(&self) -> Outcome<tracing::Level> {
        let level = |text: &str| {
            text.parse().ok().filter(|level| *level <= tracing::Level::INFO).ok_or("must be error, warn or info")
        };
        Ok(parsed("AUTH_LOG", given(&self.log), level)?.unwrap_or(tracing::Level::INFO))
    }

    pub fn config(&self) -> Outcome<Config> {
        let public_url = PublicUrl::parse(given(&self.public_url).unwrap_or("http://localhost:8080"));
        let rotation: Duration = days(number("AUTH_KEY_ROTATION_DAYS", &self.key_rotation_days, 0..=3650, 90)?);
        Ok(Config {
            public_url: public_url.map_err(|problem| Failure::setting("AUTH_PUBLIC_URL", problem))?,
            allowed_domains: parsed("AUTH_ALLOWED_DOMAINS", given(&self.allowed_domains), AllowedDomains::parse)?
                .unwrap_or_default(),
            rate_limits: parsed("AUTH_RATE_LIMITS", given(&self.rate_limits), Overrides::parse)?.unwrap_or_default(),
            audit_retention: days(number("AUTH_AUDIT_RETENTION_DAYS", &self.audit_retention_days, 1..=3650, 90)?),
            key_rotation: Some(rotation).filter(|period| !period.is_zero()),
            outbound_allow: parsed("AUTH_OUTBOUND_ALLOW", given(&self.outbound_allow), Networks::parse)?
                .unwrap_or_default(),
        })
    }

    pub fn smtp(&self) -> Outcome<Option<Smtp>> {
        let Some(url) = secret("AUTH_SMTP_URL", &self.smtp_url, &self.smtp_url_file)? else { return Ok(None) };
        let from = parsed("AUTH_MAIL_FROM", given(&self.mail_from), Sender::parse)?;
        let from = from
            .ok_or_else(|| Failure::setting("AUTH_MAIL_FROM", "is required: the address that codes are sent from"))?;
        parsed("AUTH_SMTP_URL", Some(&url), |url| Smtp::new(url, from))
    }

    pub fn required_smtp(&self) -> Outcome<Smtp> {
        let problem =
            "is required, with AUTH_MAIL_FROM, to send codes. To try the server without mail, run `auth-platform dev`";
        self.smtp()?.ok_or_else(|| Failure::setting("AUTH_SMTP_URL", problem))
    }

    /// The certificate's file and the key's.
    pub fn tls_files(&self) -> Outcome<Option<(PathBuf, PathBuf)>> {
        match (given(&self.tls_cert), given(&self.tls_key)) {
            (Some(certificate), Some(key)) => Ok(Some((certificate.into(), key.into()))),
            (None, None) => Ok(None),
            (Some(_), None) => Err(Failure::setting("AUTH_TLS_KEY", "is required with AUTH_TLS_CERT")),
            (None, Some(_)) => Err(Failure::setting("AUTH_TLS_CERT", "is required with AUTH_TLS_KEY")),
        }
    }

    pub fn trusted_proxies(&self, public_url: &PublicUrl) -> Outcome<Networks> {
        let own_tls = self.tls_files()?.is_some();
        if own_tls && !public_url.is_https() {
            return Err(Failure::setting("AUTH_PUBLIC_URL", "must use https, since AUTH_TLS_CERT is set"));
        }
        match parsed("AUTH_TRUSTED_PROXIES", given(&self.trusted_proxies), Networks::parse)? {
            None if public_url.is_https() && !own_tls => Err(Failure::setting(
                "AUTH_TRUSTED_PROXIES",
                "is required when a proxy ends https, or all visitors would share its address. List its CIDRs, or say none",
            )),
            proxies => Ok(proxies.unwrap_or_default()),
        }
    }

    pub fn association_files(&self) -> Outcome<AssociationFiles> {
        let read_all = |directory: &str| {
            let present = ASSOCIATION_FILES
                .into_iter()
                .map(|name| (name, Path::new(directory).join(name)))
                .filter(|(_, path)| path.exists());
            let files = present.map(|(name, path)| {
                let text = read_trimmed(&path).map_err(|error| format!("{name}: {error}"))?;
                serde_json::from_str::<serde_json::Value>(&text)
                    .map_err(|error| format!("{name} is not JSON: {error}"))?;
                Ok((name, text))
            });
            let files: AssociationFiles = files.collect::<Result<_, String>>()?;
            if files.is_empty() { Err(format!("holds none of {}", ASSOCIATION_FILES.join(", "))) } else { Ok(files) }
        };
        Ok(parsed("AUTH_WELL_KNOWN_DIR", given(&self.well_known_dir), read_all)?.unwrap_or_default())
    }
}
