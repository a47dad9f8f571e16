//! What happens to every request: an id, routing, limits, the error's form, headers and a log line.

use std::net::IpAddr;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use auth_domain::client_address::Networks;
use auth_domain::id::{EnvironmentId, Id, RequestId};
use auth_domain::issuer::CONSOLE_PATH;
use auth_domain::locale::Locale;
use auth_domain::{Code, Error, Result};
use auth_service::directory::Locator;
use auth_service::failure_log::Failed;
use auth_service::management::Caller;
use auth_service::metrics::RequestLabels;
use auth_service::{App, Call};
use bytes::Bytes;
use futures_util::FutureExt;
use hyper::body::Incoming;
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Request};
use tokio::sync::Semaphore;

use crate::dev::Dev;
use crate::exchange::{Exchange, header};
use crate::respond::Response;
use crate::routes::{self, Route, Surface};
use crate::{body, cors, errors, management};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");
const MAX_USER_AGENT_BYTES: usize = 300;
const MAX_IN_FLIGHT: usize = 2048;
const UNMATCHED: &str = "unmatched";

/// The operator's own `/.well-known` files for the shared host, by name.
pub type AssociationFiles = std::collections::HashMap<&'static str, String>;

#[derive(Default)]
pub struct SiteSettings {
    pub trusted_proxies: Networks,
    pub association_files: AssociationFiles,
    pub dev: Option<Dev>,
}

pub struct Site {
    app: Arc<App>,
    pub(crate) settings: SiteSettings,
    table: matchit::Router<Vec<Route>>,
    in_flight: Semaphore,
    /// API keys have a budget for large bodies that strangers cannot use up.
    keyed_bodies: Semaphore,
    other_bodies: Semaphore,
}

impl Site {
    pub fn new(app: Arc<App>, settings: SiteSettings) -> Self {
        Self {
            table: routes::table(settings.dev.is_some()),
            in_flight: Semaphore::new(MAX_IN_FLIGHT),
            keyed_bodies: Semaphore::new(body::BUDGET_BYTES),
            other_bodies: Semaphore::new(body::BUDGET_BYTES),
            app,
            settings,
        }
    }

    pub async fn handle(&self, peer: IpAddr, request: Request<Incoming>) -> Response {
        let started = Instant::now();
        let (head, incoming) = request.into_parts();
        let call = self.call(peer, &head);
        let (locator, path) = self.locate(&head);
        let matched = self.table.at(path).ok().filter(|matched| matched.value[0].surface.is_served_at(&locator));
        let routes = matched.as_ref().map_or(&[][..], |matched| matched.value);
        let surface = routes.first().map_or_else(|| surface_of_unknown(&locator, path), |route| route.surface);
        let mut exchange = Exchange {
            site: self,
            app: &self.app,
            call: &call,
            head: &head,
            body: Bytes::new(),
            locator,
            route: routes.first().map_or(UNMATCHED, |route| route.path),
            parameters: matched.iter().flat_map(|matched| matched.params.iter()).collect(),
            tenant: None,
        };

        let outcome = AssertUnwindSafe(self.dispatch(&mut exchange, surface, routes, incoming)).catch_unwind().await;
        let outcome = outcome.unwrap_or_else(|_| Err(Error::internal("the handler panicked")));
        let mut response =
            self.apply_ip_limit(&exchange, outcome).unwrap_or_else(|error| errors::render(&exchange, surface, &error));
        if response.status() == 405 {
            response
                .headers_mut()
                .extend(HeaderValue::try_from(allowed_methods(routes)).map(|methods| (header::ALLOW, methods)));
        }
        cors::apply(&exchange, surface, &mut response).await;
        self.conclude(&exchange, surface, &mut response, started);
        response
    }

    /// The answer to bytes that are not HTTP, or whose head is too large, in the form of every other error.
    pub fn refuse_malformed(&self, peer: IpAddr) -> (RequestId, Bytes) {
        let id = self.app.new_id();
        let error =
            Code::InvalidRequest.saying("The request is not valid HTTP/1.1, or its head is larger than 64 KiB.");
        tracing::info!(request_id = %id, status = 400, ip = %peer, code = %error.code, reason = %error, "request");
        (id, errors::problem(&error, id, &self.app.config.public_url).into_body())
    }

    fn call(&self, peer: IpAddr, head: &Parts) -> Call {
        let forwarded = head.headers.get_all(FORWARDED_FOR).into_iter().map(HeaderValue::as_bytes);
        let user_agent =
            header(head, header::USER_AGENT).map(|agent| agent[..agent.len().min(MAX_USER_AGENT_BYTES)].to_owned());
        let locale = header(head, header::ACCEPT_LANGUAGE).and_then(Locale::from_accept_language).unwrap_or_default();
        Call::new(self.app.new_id(), Some(self.settings.trusted_proxies.caller(peer, forwarded)), user_agent, locale)
    }

    /// Splits an address into the Environment's place and the path within it. The `Host` header can
    /// only choose among domains that the operator allows; no issuer is built from it.
    fn locate<'a>(&self, head: &'a Parts) -> (Locator, &'a str) {
        let (path, config) = (head.uri.path(), &self.app.config);
        if !config.allowed_domains.is_empty()
            && let Some(authority) = header(head, header::HOST)
            && let host = authority.split(':').next().unwrap_or_default().trim_end_matches('.').to_ascii_lowercase()
            && config.allowed_domains.contains(&host)
            && host != config.public_url.host()
        {
            return (Locator::Domain(host), path);
        }
        let by_id = |id| EnvironmentId::parse(id).map_or(Locator::Nowhere, Locator::Path);
        if let Some(rest) = path.strip_prefix("/e/") {
            let (id, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            (by_id(id), rest)
        } else if path.starts_with("/.well-known/")
            && let Some((name, id)) = path.split_once("/e/")
        {
            // RFC 8414 section 3.1 puts the issuer's path last.
            (by_id(id), name)
        } else if let Some(rest) =
            path.strip_prefix(CONSOLE_PATH).filter(|rest| rest.is_empty() || rest.starts_with('/'))
        {
            (Locator::Console, if rest.is_empty() { "/" } else { rest })
        } else {
            (Locator::Root, path)
        }
    }

    async fn dispatch(
        &self,
        exchange: &mut Exchange<'_>,
        surface: Surface,
        routes: &[Route],
        incoming: Incoming,
    ) -> Result<Response> {
        let keyed = surface == Surface::Management
            && body::may_be_large(&incoming)
            && Caller::is_live_key(&self.app, exchange.call, exchange.bearer()).await;
        let received = body::read(incoming, if keyed { &self.keyed_bodies } else { &self.other_bodies }).await;
        let is_preflight = cors::is_preflight(exchange, surface) && !routes.is_empty();
        if surface.is_free_of_ip_limit() || is_preflight {
            exchange.call.exempt_from_ip_limit();
        }
        // A load balancer must still see a busy node as alive.
        let _place = match surface {
            Surface::Utility => None,
            _ => Some(self.in_flight.try_acquire().map_err(|_| Error::unavailable("too many requests are in flight"))?),
        };
        let found = if surface.belongs_to_issuer() { self.find_tenant(exchange, surface).await } else { Ok(()) };
        if is_preflight {
            return cors::preflight(allowed_methods(routes));
        }
        found?;

        let method = if exchange.head.method == Method::HEAD { &Method::GET } else { &exchange.head.method };
        let refusal = match (routes.iter().find(|route| route.method == method), received) {
            (Some(route), Ok((body, _budget))) => {
                exchange.body = body;
                return (route.handler)(exchange).await;
            }
            (Some(_), Err(error)) => error,
            (None, _) if routes.is_empty() => Code::NotFound.saying("There is nothing at this path."),
            (None, _) => Code::MethodNotAllowed.saying(format!("This path takes {}.", allowed_methods(routes))),
        };
        // The key says whose failure this is, and the request counts against it like any other.
        if surface == Surface::Management
            && let Err(error) = Caller::with_key(&self.app, exchange.call, exchange.bearer()).await
            && error.limit.is_some()
        {
            return Err(error);
        }
        Err(refusal)
    }

    async fn find_tenant(&self, exchange: &mut Exchange<'_>, surface: Surface) -> Result<()> {
        let located = self.app.locate(&exchange.locator).await;
        exchange.tenant = located.clone().unwrap_or_else(|_| self.app.locate_in_cache(&exchange.locator));
        if let Some(tenant) = &exchange.tenant {
            exchange.call.note_tenant(tenant);
        }
        match (located, &exchange.tenant) {
            (Ok(_), None) => Err(Error::not_found("issuer")),
            (Err(fault), tenant) if surface != Surface::Metadata || tenant.is_none() => Err(fault),
            _ => Ok(()),
        }
    }

    /// Counts a request that turned out to prove nothing. One that writes was counted before it did.
    fn apply_ip_limit(&self, exchange: &Exchange<'_>, outcome: Result<Response>) -> Result<Response> {
        match outcome.as_ref().map_or_else(|error| error.code.status(), |response| response.status().as_u16()) {
            429 => self.app.refund_admission(exchange.call),
            500.. => {}
            _ => self.app.admit_stranger(exchange.call)?,
        }
        outcome
    }

    fn conclude(&self, exchange: &Exchange<'_>, surface: Surface, response: &mut Response, started: Instant) {
        let (call, route, status) = (exchange.call, exchange.route, response.status().as_u16());
        let (failure, environment, client) = {
            let mut notes = call.notes();
            (notes.failure.take(), notes.environment, notes.client)
        };
        let exceeded = failure.as_ref().and_then(|error| error.limit);
        let request_id = call.id.to_string();

        let headers = response.headers_mut();
        headers.extend(HeaderValue::from_str(&request_id).map(|id| (REQUEST_ID, id)));
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
        if let Some(seconds) = exceeded.map(|exceeded| exceeded.retry_after).or((status == 503).then_some(1)) {
            headers.insert(header::RETRY_AFTER, seconds.into());
        }

        let method = method_name(&exchange.head.method);
        let code = failure.as_ref().map(|error| errors::public_code(exchange, surface, error));
        if let Some((error, code)) = failure.as_ref().zip(code) {
            self.app.note_failed_request(call, &Failed { method, route, status, code, error });
        }
        let took = started.elapsed();
        let labels = RequestLabels { method, route, status, code: code.unwrap_or_default() };
        self.app.metrics.count_request(&labels, took, exceeded.map(|exceeded| exceeded.rule));
        // The path and query stay out of the log: they can hold codes and tokens.
        tracing::info!(
            request_id,
            method,
            route,
            status,
            duration_us = took.as_micros() as u64,
            ip = call.ip.map(tracing::field::display),
            environment_id = environment.map(tracing::field::display),
            client_id = client.map(tracing::field::display),
            code,
            reason = failure.as_ref().map(|error| &*error.reason),
            "request"
        );
    }
}

fn surface_of_unknown(locator: &Locator, path: &str) -> Surface {
    match locator {
        Locator::Root if path.starts_with(management::BASE) => Surface::Management,
        Locator::Console => Surface::Page,
        _ if path.starts_with("/auth/") || path.starts_with("/oauth2/") => Surface::PublicApi,
        _ => Surface::Reference,
    }
}

fn allowed_methods(routes: &[Route]) -> String {
    let names =
        routes.iter().map(|route| if route.method == Method::GET { "GET, HEAD" } else { route.method.as_str() });
    names.collect::<Vec<_>>().join(", ")
}

fn method_name(method: &Method) -> &'static str {
    ["GET", "POST", "PATCH", "DELETE", "HEAD", "OPTIONS", "PUT"]
        .into_iter()
        .find(|name| method == *name)
        .unwrap_or("OTHER")
}
