use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{HeaderMap, Response};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::net::TcpListener;

#[derive(Debug, Clone)]
pub struct Received {
    pub path: String,
    pub headers: HeaderMap,
    pub body: String,
}

impl Received {
    async fn read(request: hyper::Request<Incoming>) -> Self {
        let (head, body) = request.into_parts();
        let body = body.collect().await.map(|body| body.to_bytes()).unwrap_or_default();
        Self { path: head.uri.path().to_owned(), headers: head.headers, body: String::from_utf8_lossy(&body).into() }
    }

    /// Empty if there is no such header.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    pub fn form(&self) -> BTreeMap<String, String> {
        url::form_urlencoded::parse(self.body.as_bytes()).into_owned().collect()
    }
}

#[derive(Debug, Clone)]
pub enum Answer {
    Status(u16),
    Json(Value),
    Redirect(String),
    Hang,
}

impl Answer {
    async fn into_response(self) -> Response<Full<Bytes>> {
        let response = Response::builder();
        match self {
            Self::Status(status) => response.status(status).body(Full::default()),
            Self::Json(body) => response.header("content-type", "application/json").body(body.to_string().into()),
            Self::Redirect(url) => response.status(307).header("location", url).body(Full::default()),
            Self::Hang => std::future::pending().await,
        }
        .unwrap()
    }
}

type Handler = Arc<dyn Fn(&Received) -> Answer + Send + Sync>;

/// A server on loopback for the product to call. It answers 204 until told otherwise.
#[derive(Clone)]
pub struct HttpServer {
    pub url: String,
    handler: Arc<Mutex<Handler>>,
    received: Arc<Mutex<Vec<Received>>>,
}

impl HttpServer {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let handler: Handler = Arc::new(|_: &Received| Answer::Status(204));
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Self { url, handler: Arc::new(Mutex::new(handler)), received: Arc::default() };
        let accepting = server.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let server = accepting.clone();
                let service = service_fn(move |request: hyper::Request<Incoming>| server.clone().respond(request));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        });
        server
    }

    async fn respond(self, request: hyper::Request<Incoming>) -> Result<Response<Full<Bytes>>, Infallible> {
        let received = Received::read(request).await;
        let handler = self.handler.lock().unwrap().clone();
        let answer = handler(&received);
        self.received.lock().unwrap().push(received);
        Ok(answer.into_response().await)
    }

    pub fn handle(&self, handler: impl Fn(&Received) -> Answer + Send + Sync + 'static) {
        *self.handler.lock().unwrap() = Arc::new(handler);
    }

    pub fn answer(&self, answer: Answer) {
        self.handle(move |_| answer.clone());
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    /// Waits until at least this many requests have come, and gives them all.
    pub async fn wait_for(&self, count: usize) -> Vec<Received> {
        let what = format!("{count} requests to {}", self.url);
        super::eventually(&what, async || Some(self.received()).filter(|all| all.len() >= count)).await
    }
}
