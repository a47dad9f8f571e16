//! The Management API over HTTP. Its routes can be made only by [`read`] and [`write`].

mod table;

use auth_domain::{Code, Result};
use auth_service::management::reply::Reply;
use auth_service::management::write::{self, Operation, WriteRequest};
use auth_service::management::{Answer, Caller, Lookup, Target};
use hyper::Method;
use hyper::header::{HeaderName, LOCATION};
pub(crate) use table::routes;

use crate::exchange::Exchange;
use crate::openapi::{Documentation, Security, reply};
use crate::respond::{self, Headers, JSON, PROBLEM_JSON, Response};
use crate::routes::{Route, Surface};

pub(crate) const BASE: &str = "/management/v1";
const MAX_KEY_CHARACTERS: usize = 255;

fn operation_name<T>() -> String {
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
    name[..1].to_ascii_lowercase() + &name[1..]
}

fn read<L: Lookup>(path: &'static str, tag: &'static str, summary: &'static str) -> Route {
    let documentation =
        Documentation::new::<L::Query>(&operation_name::<L>(), tag, summary, Security::ApiKey, 200, reply::<L::Reply>);
    Route::get(path, Surface::Management, handler!(serve_read::<L>)).documented(documentation)
}

fn write<O: Operation>(method: Method, path: &'static str, tag: &'static str, summary: &'static str) -> Route {
    let documentation = Documentation::new::<O::Body>(
        &operation_name::<O>(),
        tag,
        summary,
        Security::ApiKey,
        O::Reply::STATUS,
        O::Reply::schema,
    );
    Route::new(method, path, Surface::Management, handler!(serve_write::<O>)).documented(documentation)
}

async fn serve_read<L: Lookup>(exchange: &Exchange<'_>) -> Result<Response> {
    let caller = Caller::with_key(exchange.app, exchange.call, exchange.bearer()).await?;
    let target = Target::resolve(exchange.app, exchange.call, &caller, &exchange.parameters).await?;
    respond::json(200, &L::run(&target, exchange.input::<L::Query>()?).await?)
}

async fn serve_write<O: Operation>(exchange: &Exchange<'_>) -> Result<Response> {
    let caller = Caller::with_key(exchange.app, exchange.call, exchange.bearer()).await?;
    write::check_may_write(&caller)?;
    let request = WriteRequest {
        method: exchange.head.method.as_str(),
        route: exchange.route,
        path: exchange.head.uri.path(),
        query: exchange.query_text(),
        parameters: &exchange.parameters,
        key: idempotency_key(exchange)?,
        body: &exchange.json()?,
    };
    render(exchange, write::execute::<O>(exchange.app, exchange.call, &caller, &request).await?)
}

fn idempotency_key<'a>(exchange: &'a Exchange<'_>) -> Result<Option<&'a [u8]>> {
    let mut keys = exchange.head.headers.get_all("idempotency-key").iter().map(|key| key.as_bytes());
    match (keys.next(), keys.next()) {
        (None, _) => Ok(None),
        (Some(key), None) if (1..=MAX_KEY_CHARACTERS).contains(&String::from_utf8_lossy(key).chars().count()) => {
            Ok(Some(key))
        }
        _ => Err(Code::InvalidRequest.saying("The Idempotency-Key must be given once, with 1 to 255 characters.")),
    }
}

fn render(exchange: &Exchange<'_>, answer: Answer) -> Result<Response> {
    let mut response = match (answer.body.is_empty(), answer.code) {
        (true, _) => respond::empty(answer.status),
        (false, None) => respond::content(answer.status, JSON, answer.body),
        (false, Some(_)) => respond::content(answer.status, PROBLEM_JSON, answer.body),
    };
    if let Some(id) = answer.created_id {
        response = response.with_text(LOCATION, format!("{}/{id}", exchange.head.uri.path()))?;
    }
    if answer.request_id == exchange.call.id {
        return Ok(response);
    }
    response
        .with(HeaderName::from_static("idempotent-replayed"), "true")
        .with_text(HeaderName::from_static("x-original-request-id"), answer.request_id.to_string())
}
