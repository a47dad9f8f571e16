//! The server's own TLS, for running without a proxy.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::RwLock;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::connection::HEAD_PATIENCE;
use crate::failure::{Failure, Outcome};

pub struct Tls {
    files: (PathBuf, PathBuf),
    acceptor: RwLock<TlsAcceptor>,
}

fn load((certificate, key): &(PathBuf, PathBuf)) -> Outcome<TlsAcceptor> {
    let chain = CertificateDer::pem_file_iter(certificate)
        .and_then(Iterator::collect)
        .map_err(|error| Failure::setting("AUTH_TLS_CERT", format!("{}: {error}", certificate.display())))?;
    let key = PrivateKeyDer::from_pem_file(key)
        .map_err(|error| Failure::setting("AUTH_TLS_KEY", format!("{}: {error}", key.display())))?;
    let mut config = ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, key)
        .map_err(|error| Failure::setting("AUTH_TLS_CERT", error))?;
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(Arc::new(config).into())
}

impl Tls {
    pub(crate) fn new(files: (PathBuf, PathBuf)) -> Outcome<Self> {
        Ok(Self { acceptor: RwLock::new(load(&files)?), files })
    }

    /// A renewed certificate that does not load leaves the present one in use.
    pub(crate) fn reload(&self) {
        match load(&self.files) {
            Ok(acceptor) => {
                *self.acceptor.write() = acceptor;
                tracing::info!("the certificate was read again");
            }
            Err(failure) => tracing::error!(reason = %failure, "the certificate could not be read again"),
        }
    }

    pub(super) async fn accept(&self, stream: TcpStream) -> Option<TlsStream<TcpStream>> {
        let handshake = self.acceptor.read().accept(stream);
        tokio::time::timeout(HEAD_PATIENCE, handshake).await.ok()?.ok()
    }
}
