//! The table of routes. A route's surface decides where it is served, how its errors look, and who may read it.

use std::pin::Pin;

use auth_domain::Result;
use auth_service::directory::Locator;
use hyper::Method;

use crate::exchange::Exchange;
use crate::openapi::Documentation;
use crate::respond::Response;

pub(crate) type Handler = for<'a> fn(&'a Exchange<'a>) -> Pin<Box<dyn Future<Output = Result<Response>> + Send + 'a>>;

macro_rules! handler {
    ($function:expr) => {
        |exchange| Box::pin($function(exchange))
    };
}

/// A handler for a person in a browser: it gets their cookies, and its errors become pages.
macro_rules! page {
    ($function:expr) => {
        |exchange| {
            Box::pin(async move {
                let mut visit = $crate::pages::Visit::begin(exchange)?;
                let outcome = $function(&mut visit).await;
                visit.end_with_page(outcome)
            })
        }
    };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Surface {
    /// Probes and assets, on every host.
    Utility,
    /// Pages and documents about the APIs.
    Reference,
    Management,
    /// Discovery and key sets.
    Metadata,
    /// The files that tie a host to apps and other origins.
    Association,
    Authorize,
    /// The token, revocation and introspection endpoints.
    Token,
    UserInfo,
    Logout,
    /// The Hosted Login and the account page.
    Page,
    /// What those pages' scripts call.
    PageScript,
    PublicApi,
    Console,
    Dev,
}

impl Surface {
    pub(crate) fn is_served_at(self, locator: &Locator) -> bool {
        match (self, locator) {
            (Self::Page | Self::PageScript, _) => true,
            (Self::Console, locator) => matches!(locator, Locator::Console),
            (_, Locator::Console) => false,
            (Self::Management | Self::Reference | Self::Dev, locator) => matches!(locator, Locator::Root),
            (Self::Utility | Self::Association, locator) => matches!(locator, Locator::Root | Locator::Domain(_)),
            _ => true,
        }
    }

    pub(crate) fn belongs_to_issuer(self) -> bool {
        !matches!(self, Self::Utility | Self::Reference | Self::Management | Self::Association | Self::Dev)
    }

    pub(crate) fn is_free_of_ip_limit(self) -> bool {
        matches!(self, Self::Utility | Self::Metadata | Self::Association | Self::Dev)
    }
}

pub struct Route {
    pub method: Method,
    /// The template, under the issuer for the surfaces that have one.
    pub path: &'static str,
    pub surface: Surface,
    pub(crate) handler: Handler,
    pub(crate) documentation: Option<Documentation>,
}

impl Route {
    pub(crate) fn new(method: Method, path: &'static str, surface: Surface, handler: Handler) -> Self {
        Self { method, path, surface, handler, documentation: None }
    }

    pub(crate) fn get(path: &'static str, surface: Surface, handler: Handler) -> Self {
        Self::new(Method::GET, path, surface, handler)
    }

    pub(crate) fn post(path: &'static str, surface: Surface, handler: Handler) -> Self {
        Self::new(Method::POST, path, surface, handler)
    }
}

pub fn all() -> Vec<Route> {
    let groups = [
        crate::probes::routes(),
        crate::assets::routes(),
        crate::oidc::routes(),
        crate::pages::routes(),
        crate::public_api::routes(),
        crate::management::routes(),
        crate::openapi::routes(),
        crate::console::routes(),
        crate::dev::routes(),
    ];
    groups.into_iter().flatten().collect()
}

/// For each path, its routes: one per method, all of one surface.
pub(crate) fn table(with_dev: bool) -> matchit::Router<Vec<Route>> {
    let mut by_path = std::collections::BTreeMap::<_, Vec<Route>>::new();
    for route in all().into_iter().filter(|route| with_dev || route.surface != Surface::Dev) {
        by_path.entry(route.path).or_default().push(route);
    }
    let mut table = matchit::Router::new();
    for (path, routes) in by_path {
        table.insert(path, routes).expect("no two routes conflict");
    }
    table
}
