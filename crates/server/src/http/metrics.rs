//! The metrics listener. It is apart from the public one, so that a firewall alone keeps it private.

use std::sync::Arc;

use auth_service::App;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use super::connection::HEAD_PATIENCE;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const MAX_SCRAPES_AT_ONCE: usize = 16;

pub(crate) async fn serve(listener: TcpListener, app: Arc<App>) {
    let places = Arc::new(Semaphore::new(MAX_SCRAPES_AT_ONCE));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let (stream, _) = super::accept(&listener).await;
        let app = Arc::clone(&app);
        tokio::spawn(async move {
            let service = service_fn(|request| scrape(&app, request));
            let connection = http1::Builder::new()
                .keep_alive(false)
                .header_read_timeout(None)
                .serve_connection(TokioIo::new(stream), service);
            // A scraper that hangs up or stalls has only itself to tell.
            let _ = tokio::time::timeout(HEAD_PATIENCE, connection).await;
            drop(place);
        });
    }
}

async fn scrape(app: &App, request: Request<Incoming>) -> hyper::http::Result<Response<Full<bytes::Bytes>>> {
    let (status, media_type, body) = match request.uri().path() {
        "/metrics" => match app.render_metrics().await {
            Ok(text) => (200, OPEN_METRICS, text),
            Err(error) => (500, "text/plain", error.to_string()),
        },
        _ => (404, "text/plain", "The metrics are at /metrics.\n".to_owned()),
    };
    Response::builder().status(status).header(CONTENT_TYPE, media_type).body(body.into())
}
