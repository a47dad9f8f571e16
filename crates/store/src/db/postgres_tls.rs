//! `sslmode` and `sslrootcert` as libpq means them. The driver itself knows three of the six modes,
//! and leaves verification to us.

use std::sync::Arc;

use auth_domain::{Code, Error, Result};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::Config;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

fn invalid(problem: impl Into<String>) -> Error {
    Code::InvalidRequest.saying(problem.into())
}

pub(super) fn configure(url: &str) -> Result<(Config, MakeRustlsConnect)> {
    if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
        return Err(invalid("must start with postgres://"));
    }
    let (base, query) = url.split_once('?').unwrap_or((url, ""));
    let (ours, drivers): (Vec<&str>, Vec<&str>) = query
        .split('&')
        .filter(|pair| !pair.is_empty())
        .partition(|pair| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert="));
    let ours = ours.join("&");
    let setting =
        |name: &str| url::form_urlencoded::parse(ours.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value);

    let root_file = setting("sslrootcert");
    let system_roots = root_file.as_deref() == Some("system");
    let mode = setting("sslmode").unwrap_or(if system_roots { "verify-full" } else { "prefer" }.into());
    let (driver_mode, check_chain) = match &*mode {
        "verify-full" => (SslMode::Require, true),
        _ if system_roots => return Err(invalid("sslrootcert=system needs sslmode=verify-full")),
        // Anyone can get a certificate from a public CA, so without the name it would prove nothing.
        "verify-ca" if root_file.is_none() => return Err(invalid("sslmode=verify-ca needs sslrootcert=FILE")),
        "verify-ca" | "require" => (SslMode::Require, root_file.is_some()),
        "prefer" | "allow" => (SslMode::Prefer, false),
        "disable" => (SslMode::Disable, false),
        _ => return Err(invalid("sslmode must be disable, allow, prefer, require, verify-ca or verify-full")),
    };

    let mut config: Config =
        format!("{base}?{}", drivers.join("&")).parse().map_err(|error: tokio_postgres::Error| {
            invalid(std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string))
        })?;
    config.ssl_mode(driver_mode);

    let provider = Arc::new(aws_lc_rs::default_provider());
    let verifier = Verifier {
        roots: check_chain.then(|| roots(root_file.as_deref().filter(|_| !system_roots))).transpose()?,
        check_name: mode == "verify-full",
        algorithms: provider.signature_verification_algorithms,
    };
    let tls = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(Error::internal)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    Ok((config, MakeRustlsConnect::new(tls)))
}

fn roots(file: Option<&str>) -> Result<RootCertStore> {
    let certificates = match file {
        Some(file) => CertificateDer::pem_file_iter(file)
            .and_then(Iterator::collect)
            .map_err(|error| invalid(format!("sslrootcert {file} cannot be read: {error}")))?,
        None => rustls_native_certs::load_native_certs().certs,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    if roots.is_empty() { Err(invalid("sslrootcert holds no certificate")) } else { Ok(roots) }
}

#[derive(Debug)]
struct Verifier {
    roots: Option<RootCertStore>,
    check_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server_name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let certificate = ParsedCertificate::try_from(end_entity)?;
            verify_server_cert_signed_by_trust_anchor(&certificate, roots, intermediates, now, self.algorithms.all)?;
            if self.check_name {
                verify_server_name(&certificate, server_name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
