//! Accepting connections, and draining them at shutdown.

mod connection;
pub(crate) mod metrics;
pub mod tls;

use std::sync::Arc;
use std::time::Duration;

use auth_web::Site;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};

const MAX_CONNECTIONS: u64 = 16_384;
const DESCRIPTORS_KEPT_FOR_OTHER_USES: u64 = 1536;
const DRAIN_PATIENCE: Duration = Duration::from_secs(20);

async fn accept(listener: &TcpListener) -> (TcpStream, std::net::SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) => {
                tracing::warn!(reason = %error, "a connection could not be accepted");
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        }
    }
}

/// Serves until `shutdown`, then lets the requests under way finish.
pub async fn serve(
    listener: TcpListener,
    site: Arc<Site>,
    tls: Option<Arc<tls::Tls>>,
    shutdown: impl Future<Output = ()>,
) {
    let descriptors = rlimit::increase_nofile_limit(MAX_CONNECTIONS + DESCRIPTORS_KEPT_FOR_OTHER_USES).unwrap_or(1024);
    let capacity =
        descriptors.saturating_sub(DESCRIPTORS_KEPT_FOR_OTHER_USES).max(descriptors / 2).min(MAX_CONNECTIONS);
    let places = Arc::new(Semaphore::new(capacity as usize));
    let draining = watch::Sender::new(());

    let accept_all = async {
        while let Ok(place) = Arc::clone(&places).acquire_owned().await {
            let (stream, peer) = accept(&listener).await;
            let (site, tls, draining) = (Arc::clone(&site), tls.clone(), draining.subscribe());
            tokio::spawn(async move {
                // A socket that refuses the option is already closed, and ends by itself.
                let _ = stream.set_nodelay(true);
                match tls {
                    None => connection::serve(stream, peer.ip(), site, draining).await,
                    Some(tls) => {
                        if let Some(stream) = Box::pin(tls.accept(stream)).await {
                            Box::pin(connection::serve(stream, peer.ip(), site, draining)).await;
                        }
                    }
                }
                drop(place);
            });
        }
    };
    tokio::select! {
        () = accept_all => {}
        () = shutdown => {}
    }
    drop(listener);
    draining.send_replace(());
    if tokio::time::timeout(DRAIN_PATIENCE, draining.closed()).await.is_err() {
        tracing::warn!(connections = draining.receiver_count(), "some connections did not finish in time");
    }
}
