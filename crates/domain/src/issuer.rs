//! The server's public URL, and the issuers that are built from it.

use std::fmt;

use url::Url;

use crate::entity::environment::{Environment, Placement};
use crate::uri;

pub const CONSOLE_PATH: &str = "/console";

/// An origin without a trailing slash.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PublicUrl {
    origin: String,
    host: String,
}

impl PublicUrl {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let url = Url::parse(text.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("must be a URL such as https://auth.example.com")?;
        if url.scheme() == "http" && !uri::is_loopback(&url) {
            return Err("must use https, unless its host is loopback");
        }
        if url.path() != "/" || url.query().is_some() || url.fragment().is_some() || !url.username().is_empty() {
            return Err("must be an origin, without a path, query or user name");
        }
        Ok(Self { origin: url.origin().ascii_serialization(), host: url.host_str().unwrap_or_default().to_owned() })
    }

    pub fn as_str(&self) -> &str {
        &self.origin
    }

    pub fn host(&self) -> &str {
        &self.host
    }

    pub fn is_https(&self) -> bool {
        self.origin.starts_with("https:")
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.origin)
    }
}

#[derive(Debug, Clone)]
pub struct Issuer {
    pub url: String,
    pub origin: String,
    pub host: String,
    /// Empty, or the path that the Environment's routes stand under.
    pub path: String,
}

impl Issuer {
    pub fn of(environment: &Environment, public_url: &PublicUrl) -> Self {
        let (origin, host, path) = match (&environment.domain, environment.placement) {
            (Some(domain), _) => (format!("https://{domain}"), domain.clone(), String::new()),
            (None, placement) => {
                let path = match placement {
                    Placement::Root => String::new(),
                    Placement::Own => format!("/e/{}", environment.id),
                    Placement::Console => CONSOLE_PATH.to_owned(),
                };
                (public_url.origin.clone(), public_url.host.clone(), path)
            }
        };
        Self { url: format!("{origin}{path}"), origin, host, path }
    }

    pub fn is_https(&self) -> bool {
        self.origin.starts_with("https:")
    }
}

/// The hosts that Environments may take; `*.example.com` stands for every name below that one.
#[derive(Debug, Clone, Default)]
pub struct AllowedDomains(Vec<String>);

impl AllowedDomains {
    pub fn parse(text: &str) -> Result<Self, String> {
        let domain = |item: &str| {
            if uri::is_host_name(item.strip_prefix("*.").unwrap_or(item)) {
                Ok(item.to_ascii_lowercase())
            } else {
                Err(format!("`{item}` is not a host name such as login.example.com"))
            }
        };
        let items = text.split(',').map(str::trim).filter(|item| !item.is_empty() && *item != "none");
        items.map(domain).collect::<Result<_, _>>().map(Self)
    }

    pub fn contains(&self, host: &str) -> bool {
        self.0.iter().any(|allowed| allowed.strip_prefix('*').map_or(allowed == host, |suffix| host.ends_with(suffix)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
