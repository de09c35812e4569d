//! TLS from the operator's files, which are read again when they are renewed.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio_rustls::TlsAcceptor;
use zeroize::Zeroizing;

use super::ListenError;

/// Where the server's certificate is, as PEM.
#[derive(Clone, Debug)]
pub struct TlsFiles {
    /// The server's own certificate, and then those of its issuers.
    pub chain: PathBuf,
    /// Its private key.
    pub key: PathBuf,
}

#[derive(Debug)]
pub(super) struct Certificate {
    files: TlsFiles,
    current: RwLock<Arc<CertifiedKey>>,
}

impl Certificate {
    pub(super) fn load(files: TlsFiles) -> Result<Arc<Self>, ListenError> {
        Ok(Arc::new(Self { current: RwLock::new(Arc::new(files.read()?)), files }))
    }

    /// The provider puts X25519MLKEM768 first, and only TLS 1.3 has it.
    pub(super) fn acceptor(self: Arc<Self>) -> TlsAcceptor {
        let mut config = ServerConfig::builder_with_provider(tacita_net::provider())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .expect("the provider has suites for TLS 1.3")
            .with_no_client_auth()
            .with_cert_resolver(self);
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        TlsAcceptor::from(Arc::new(config))
    }

    /// Whether the files held a new certificate. While they are half renewed, the old one stays.
    pub(super) fn renew(&self) -> Result<bool, ListenError> {
        let found = self.files.read()?;
        let mut current = self.current.write().unwrap_or_else(PoisonError::into_inner);
        let is_new = found.cert != current.cert;
        *current = Arc::new(found);
        Ok(is_new)
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(Arc::clone(&self.current.read().unwrap_or_else(PoisonError::into_inner)))
    }
}

impl TlsFiles {
    fn read(&self) -> Result<CertifiedKey, ListenError> {
        let chain = CertificateDer::pem_slice_iter(&contents(&self.chain)?)
            .collect::<Result<Vec<_>, _>>()
            .ok()
            .filter(|chain| !chain.is_empty())
            .ok_or_else(|| unusable(&self.chain, "it holds no PEM certificate"))?;
        // The parser's errors may quote a line of the key.
        let key = PrivateKeyDer::from_pem_slice(&contents(&self.key)?)
            .map_err(|_| unusable(&self.key, "it holds no unencrypted PEM private key"))?;
        CertifiedKey::from_der(chain, key, &tacita_net::provider()).map_err(|error| match error {
            rustls::Error::InconsistentKeys(_) => {
                unusable(&self.key, "it is not the key of the chain's first certificate")
            }
            rustls::Error::InvalidCertificate(_) => unusable(&self.chain, error),
            _ => unusable(&self.key, error),
        })
    }
}

fn contents(path: &Path) -> Result<Zeroizing<Vec<u8>>, ListenError> {
    let bytes = Zeroizing::new(fs::read(path).map_err(|error| unusable(path, error))?);
    Ok(Zeroizing::new(encoding_rs::UTF_8.decode(&bytes).0.into_owned().into_bytes()))
}

fn unusable(path: &Path, cause: impl ToString) -> ListenError {
    ListenError::Certificate { path: path.to_owned(), cause: cause.to_string() }
}
