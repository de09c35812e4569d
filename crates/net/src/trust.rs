//! Which servers' certificates are believed.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{
    CryptoProvider, WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature,
    verify_tls13_signature,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use rustls_native_certs::{load_certs_from_paths, load_native_certs};

use crate::{Egress, NetError};

/// The algorithms of every TLS connection. Its first key exchange is X25519MLKEM768.
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(aws_lc_rs::default_provider())
}

/// The system's roots and the caller's.
#[derive(Clone, Debug)]
pub struct Trust(Vec<CertificateDer<'static>>);

impl Trust {
    /// Reads the system's roots, and the files that `egress` names.
    pub fn load(egress: &Egress) -> Result<Self, NetError> {
        let mut roots = load_native_certs().certs;
        if let Some(path) = &egress.cert_file {
            roots.extend(read_file(path)?);
        }
        for folder in egress.cert_dir.iter().flat_map(std::env::split_paths) {
            roots.extend(load_certs_from_paths(None, Some(&folder)).certs);
        }
        roots.sort_unstable_by(|one, other| one.as_ref().cmp(other.as_ref()));
        roots.dedup();
        Ok(Self(roots))
    }

    /// The certificates.
    pub fn roots(&self) -> &[CertificateDer<'static>] {
        &self.0
    }

    /// A TLS client that believes these roots and asks for HTTP/1.1.
    pub fn into_config(self) -> ClientConfig {
        let provider = provider();
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(self.0.iter().cloned());
        let verifier = Verifier {
            chains: WebPkiServerVerifier::builder_with_provider(
                store.into(),
                Arc::clone(&provider),
            )
            .build()
            .ok(),
            trust: self,
            algorithms: provider.signature_verification_algorithms,
        };
        let mut config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("the provider has suites for the default versions")
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth();
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        config
    }
}

fn read_file(path: &Path) -> Result<Vec<CertificateDer<'static>>, NetError> {
    let unusable = |cause| NetError::BadCertificates { path: path.to_owned(), cause };
    let bytes = fs::read(path).map_err(|error| unusable(error.to_string()))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let found = Vec::from_iter(CertificateDer::pem_slice_iter(text.as_bytes()).flatten());
    if found.is_empty() {
        return Err(unusable("it holds none".to_owned()));
    }
    Ok(found)
}

/// The usual verification, and one case more that curl and Python accept: a server that presents a trusted root
/// itself, as those do whose certificate came from `openssl req -x509`.
#[derive(Debug)]
struct Verifier {
    /// `None` on a machine with no roots, where plain HTTP must still work.
    chains: Option<Arc<WebPkiServerVerifier>>,
    trust: Trust,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let chains = self.chains.as_ref().ok_or(CertificateError::UnknownIssuer)?;
        match chains.verify_server_cert(leaf, intermediates, name, ocsp, now) {
            // The dates are checked before this error is given.
            Err(Error::InvalidCertificate(CertificateError::Other(cause)))
                if matches!(cause.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
                    && self.trust.0.contains(leaf) =>
            {
                verify_server_name(&ParsedCertificate::try_from(leaf)?, name)
                    .map(|()| ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, leaf, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, leaf, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
