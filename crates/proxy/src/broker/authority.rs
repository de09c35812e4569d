//! The certificate authority with which the broker stands in for bound hosts.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa,
    Issuer, KeyPair, KeyUsagePurpose, SerialNumber,
};
use rustls::ServerConfig;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use tokio_rustls::TlsAcceptor;
use zeroize::Zeroizing;

use tacita_net::{Host, provider};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A wrapped agent reads its bundle once, and may run for years.
const AUTHORITY_DAYS: u32 = 3650;
/// Each connection gets a certificate of its own, which is checked only at the handshake.
const LEAF_DAYS: u32 = 1;

/// A P-256 key, and a root certificate made from it at each start. Only the key needs keeping.
pub struct Authority {
    issuer: Issuer<'static, KeyPair>,
    certificate: CertificateDer<'static>,
}

/// A key or a certificate could not be made or read.
#[derive(Debug, thiserror::Error)]
#[error("the broker's certificate authority failed: {0}")]
pub struct AuthorityError(#[from] rcgen::Error);

impl Authority {
    /// A new key, as PKCS #8.
    pub fn generate_key() -> Result<Zeroizing<Vec<u8>>, AuthorityError> {
        Ok(Zeroizing::new(Zeroizing::new(KeyPair::generate()?).serialize_der()))
    }

    /// The authority of a key from [`Self::generate_key`].
    pub fn from_key(key: &[u8]) -> Result<Self, AuthorityError> {
        let key = KeyPair::try_from(key)?;
        let mut params = valid_for(AUTHORITY_DAYS, CertificateParams::default(), "Tacita broker");
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        // The default comes from the key, and would be the same for certificates that differ in their dates.
        params.serial_number = Some(SerialNumber::from(since_1970().as_secs()));
        let certificate = params.self_signed(&key)?.into();
        Ok(Self { issuer: Issuer::new(params, key), certificate })
    }

    /// This authority's certificate and `others`, as PEM.
    pub(super) fn bundle(&self, others: &[CertificateDer<'static>]) -> String {
        std::iter::once(&self.certificate).chain(others).map(pem).collect()
    }

    /// Answers as `host`, whatever name the client asks for.
    pub(super) fn acceptor(&self, host: &Host) -> Option<TlsAcceptor> {
        let mut params =
            valid_for(LEAF_DAYS, CertificateParams::new([host.bare()]).ok()?, "Tacita bound host");
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate().ok()?;
        let certificate = params.signed_by(&key, &self.issuer).ok()?;
        let mut config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .ok()?
            .with_no_client_auth()
            .with_single_cert(
                vec![certificate.into()],
                PrivatePkcs8KeyDer::from(key.serialize_der()).into(),
            )
            .ok()?;
        config.alpn_protocols = vec![b"http/1.1".to_vec(), b"http/1.0".to_vec()];
        config.send_tls13_tickets = 0;
        Some(Arc::new(config).into())
    }
}

fn valid_for(days: u32, mut params: CertificateParams, name: &str) -> CertificateParams {
    let now = rcgen::date_time_ymd(1970, 1, 1) + since_1970();
    (params.not_before, params.not_after) = (now - DAY, now + DAY * days);
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    params
}

fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn pem(certificate: &CertificateDer<'_>) -> String {
    let lines: String = certificate.chunks(48).map(|line| STANDARD.encode(line) + "\n").collect();
    format!("-----BEGIN CERTIFICATE-----\n{lines}-----END CERTIFICATE-----\n")
}
