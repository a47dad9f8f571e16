//! One HTTP/1.1 connection, with time limits for slow and idle peers.

use std::convert::Infallible;
use std::io;
use std::net::IpAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use auth_web::Site;
use bytes::{Buf, Bytes};
use http_body_util::Full;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::watch;

const MAX_HEAD_BYTES: usize = 64 * 1024;
const CHECK_EVERY: Duration = Duration::from_secs(1);
pub(super) const HEAD_PATIENCE: Duration = Duration::from_secs(10);

/// Longer than the 60 seconds for which common proxies keep a connection, so that they close first.
const IDLE_PATIENCE: Duration = Duration::from_secs(65);

const RECEIVING: u64 = 0;
const SERVING: u64 = 1;
const IDLE: u64 = 2;
const PHASES: u64 = 3;

/// Counts a connection's steps through its three phases. A watchdog that finds the count unchanged
/// knows how long the phase has lasted, without a timer per request.
#[derive(Default)]
struct Progress(AtomicU64);

impl Progress {
    fn enter(&self, phase: u64) {
        self.0.store((self.step() / PHASES + 1) * PHASES + phase, Ordering::Relaxed);
    }

    fn step(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    async fn stalled(&self) {
        let (mut step, mut lasted) = (self.step(), Duration::ZERO);
        while lasted < if step % PHASES == RECEIVING { HEAD_PATIENCE } else { IDLE_PATIENCE } {
            tokio::time::sleep(CHECK_EVERY).await;
            lasted =
                if std::mem::replace(&mut step, self.step()) == step { lasted + CHECK_EVERY } else { Duration::ZERO };
        }
    }
}

pub(super) async fn serve(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    peer: IpAddr,
    site: Arc<Site>,
    mut draining: watch::Receiver<()>,
) {
    let (site, progress) = (&*site, &Progress::default());
    let service = service_fn(|request| async move {
        progress.enter(SERVING);
        let response = site.handle(peer, request).await;
        progress.enter(IDLE);
        Ok::<_, Infallible>(response.map(Full::new))
    });
    let watched = Watched { stream, progress, site, peer, replacement: Bytes::new() };
    // With half_close a handler runs to its end when its caller hangs up.
    let connection = http1::Builder::new()
        .half_close(true)
        .writev(false)
        .header_read_timeout(None)
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(watched), service);
    let (mut connection, mut stalled) = (pin!(connection), pin!(progress.stalled()));
    tokio::select! {
        biased;
        _ = &mut connection => return,
        () = &mut stalled => return,
        _ = draining.changed() => connection.as_mut().graceful_shutdown(),
    }
    tokio::select! {
        _ = connection => {}
        () = stalled => {}
    }
}

/// Notes when a request begins to arrive. It also replaces the bare answer that hyper gives by itself
/// to bytes that are not HTTP, so that this one too has a request id and Problem Details.
struct Watched<'a, S> {
    stream: S,
    progress: &'a Progress,
    site: &'a Site,
    peer: IpAddr,
    replacement: Bytes,
}

fn is_bare_refusal(written: &[u8]) -> bool {
    written.starts_with(b"HTTP/1.1 4")
        && written.ends_with(b"\r\n\r\n")
        && !written.windows(13).any(|name| name == b"x-request-id:")
}

impl<S: AsyncRead + Unpin> AsyncRead for Watched<'_, S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let outcome = ready!(Pin::new(&mut self.stream).poll_read(context, buffer));
        if self.progress.step() % PHASES == IDLE {
            self.progress.enter(RECEIVING);
        }
        Poll::Ready(outcome)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Watched<'_, S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        if !is_bare_refusal(bytes) {
            return Pin::new(&mut self.stream).poll_write(context, bytes);
        }
        let (id, body) = self.site.refuse_malformed(self.peer);
        let head = format!(
            "HTTP/1.1 400 Bad Request\r\nconnection: close\r\ncontent-type: application/problem+json\r\nx-request-id: {id}\r\ncontent-length: {}\r\n\r\n",
            body.len()
        );
        self.replacement = [head.as_bytes(), &body].concat().into();
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        while !this.replacement.is_empty() {
            match ready!(Pin::new(&mut this.stream).poll_write(context, &this.replacement))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                written => this.replacement.advance(written),
            }
        }
        Pin::new(&mut this.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.as_mut().poll_flush(context))?;
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
