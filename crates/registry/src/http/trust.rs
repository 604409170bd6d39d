//! Which servers to trust, by Go's rules for Linux.

use std::path::PathBuf;
use std::sync::Arc;

use ferrospan_terraform::source::{Progress, SourceError, SourceErrorKind};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use rustls_native_certs::load_certs_from_paths;

use crate::Result;
use crate::environment::Environment;

pub(super) fn config(environment: &Environment, progress: &Progress) -> Result<ClientConfig> {
    let unusable = |problem: String| {
        SourceError::new(
            SourceErrorKind::Settings,
            format!("no server's certificate can be checked: {problem}"),
        )
        .with_hint(
            "Install the system's ca-certificates package, or name a PEM file in SSL_CERT_FILE.",
        )
    };
    let crypto = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let trusted = trusted(environment, progress);
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(trusted.iter().cloned());
    let chains = WebPkiServerVerifier::builder_with_provider(roots.into(), Arc::clone(&crypto))
        .build()
        .map_err(|error| unusable(error.to_string()))?;
    Ok(ClientConfig::builder_with_provider(crypto)
        .with_safe_default_protocol_versions()
        .map_err(|error| unusable(error.to_string()))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier { chains, trusted }))
        .with_no_client_auth())
}

/// The certificates of one file and some folders. Each variable replaces only its own half of the
/// system's, and either half has the public authorities.
fn trusted(environment: &Environment, progress: &Progress) -> Vec<CertificateDer<'static>> {
    let in_file = |file: Option<PathBuf>| load_certs_from_paths(file.as_deref(), None).certs;
    let in_folder = |folder: PathBuf| load_certs_from_paths(None, Some(&folder)).certs;
    let named = |variable: &str, found: Vec<_>| {
        if found.is_empty() {
            progress.warn(format!(
                "{variable} names nothing that can be read and holds a PEM certificate."
            ));
        }
        found
    };
    let mut trusted = match environment.path("SSL_CERT_FILE") {
        None => in_file(openssl_probe::probe().cert_file),
        file => named("SSL_CERT_FILE", in_file(file)),
    };
    trusted.extend(match environment.get("SSL_CERT_DIR") {
        None => openssl_probe::candidate_cert_dirs()
            .flat_map(|folder| in_folder(folder.into()))
            .collect(),
        Some(list) => {
            let folders =
                std::env::split_paths(list).filter(|folder| !folder.as_os_str().is_empty());
            named(
                "SSL_CERT_DIR",
                folders
                    .flat_map(|folder| in_folder(environment.resolve(folder)))
                    .collect(),
            )
        }
    });
    trusted
}

/// The usual checks, but a server's certificate that is itself trusted needs no issuer.
#[derive(Debug)]
struct Verifier {
    chains: Arc<WebPkiServerVerifier>,
    trusted: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server_name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.chains.verify_server_cert(
            end_entity,
            intermediates,
            server_name,
            ocsp_response,
            now,
        ) {
            Err(error) if lacks_an_issuer(&error) => {
                if !self.trusted.iter().any(|trusted| trusted == end_entity) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
                verify_server_name(&ParsedCertificate::try_from(end_entity)?, server_name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains
            .verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains
            .verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}

/// Both faults are found only after the dates have been checked. `openssl req -x509` marks its
/// self-signed certificates as authorities, which causes the second.
fn lacks_an_issuer(error: &Error) -> bool {
    match error {
        Error::InvalidCertificate(CertificateError::UnknownIssuer) => true,
        Error::InvalidCertificate(CertificateError::Other(other)) => {
            matches!(
                other.0.downcast_ref(),
                Some(webpki::Error::CaUsedAsEndEntity)
            )
        }
        _ => false,
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn one_variable_adds_to_the_public_authorities_and_both_replace_them() {
        let folder = tempfile::tempdir().unwrap();
        let pem = "-----BEGIN CERTIFICATE-----\nb3Vycw==\n-----END CERTIFICATE-----\n";
        fs_err::create_dir(folder.path().join("own")).unwrap();
        fs_err::write(folder.path().join("own/ca.pem"), pem).unwrap();
        let (file, folders) = (
            ("SSL_CERT_FILE", "own/ca.pem"),
            ("SSL_CERT_DIR", "missing:own"),
        );
        let ours_and_others = |variables: &[(&str, &str)]| {
            let environment = Environment::new(variables.iter().copied()).based_in(folder.path());
            let trusted = trusted(&environment, &Progress::default());
            [true, false].map(|ours| trusted.iter().any(|it| (it.as_ref() == b"ours") == ours))
        };
        assert_eq!(ours_and_others(&[]), [false, true]);
        assert_eq!(ours_and_others(&[file]), [true, true]);
        assert_eq!(ours_and_others(&[folders]), [true, true]);
        assert_eq!(ours_and_others(&[file, folders]), [true, false]);
    }
}
