//! How a caller's network is left.

use std::path::PathBuf;
use std::{env, fmt};

use hyper::Uri;
use hyper::header::HeaderValue;
use hyper_util::client::proxy::matcher::Matcher;
use rustls::pki_types::CertificateDer;
use serde::{Deserialize, Serialize};

use crate::{NetError, Origin, Trust};

/// A company's proxy and private authorities. The daemon has no environment, so callers send theirs.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Egress {
    /// The proxy's URL for TLS and tunnels.
    pub https_proxy: Option<String>,
    /// The proxy's URL for plain HTTP.
    pub http_proxy: Option<String>,
    /// Domains, addresses and networks to reach directly, with commas between them.
    pub no_proxy: Option<String>,
    /// PEM certificates to trust beside the system's.
    pub cert_file: Option<PathBuf>,
    /// Folders of such certificates, joined like `PATH`.
    pub cert_dir: Option<PathBuf>,
}

impl Egress {
    /// What this process's variables say. As in curl, the lower-case ones win.
    pub fn from_environment() -> Self {
        let set = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
        let either_case = |name: &str| set(name).or_else(|| set(&name.to_ascii_uppercase()));
        Self {
            https_proxy: either_case("https_proxy").or_else(|| either_case("all_proxy")),
            http_proxy: either_case("http_proxy").or_else(|| either_case("all_proxy")),
            no_proxy: either_case("no_proxy"),
            cert_file: set("SSL_CERT_FILE").and_then(|path| std::path::absolute(path).ok()),
            cert_dir: set("SSL_CERT_DIR").and_then(|path| std::path::absolute(path).ok()),
        }
    }

    /// Fails unless each proxy's URL can be used.
    pub fn check(&self) -> Result<(), NetError> {
        [&self.https_proxy, &self.http_proxy].into_iter().flatten().try_for_each(|url| {
            let proxy = Matcher::builder()
                .all(url)
                .build()
                .intercept(&Uri::from_static("http://example.com"));
            proxy.and_then(|proxy| Origin::of(proxy.uri()).ok()).map(drop).ok_or(NetError::BadProxy)
        })
    }

    /// For another HTTP client: the URL of the proxy through which `target` is reached, if any.
    pub fn proxy_to(&self, target: &Uri) -> Result<Option<&str>, NetError> {
        let origin = Origin::of(target)?;
        let url = if origin.tls { &self.https_proxy } else { &self.http_proxy };
        Ok(Routes::new(self).proxy_for(&origin)?.and(url.as_deref()))
    }

    /// For another HTTP client: the system's roots and the caller's.
    pub fn roots(&self) -> Result<Vec<CertificateDer<'static>>, NetError> {
        Ok(Trust::load(self)?.roots().to_vec())
    }
}

/// A proxy's URL may hold a password.
impl fmt::Debug for Egress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Egress")
            .field("no_proxy", &self.no_proxy)
            .field("cert_file", &self.cert_file)
            .finish_non_exhaustive()
    }
}

/// Chooses between the direct way and the outer proxy.
pub(crate) struct Routes {
    matcher: Matcher,
    /// The matcher takes a URL that it cannot read for no proxy, and would go round it.
    checked: Result<(), NetError>,
}

pub(crate) struct OuterProxy {
    pub(crate) origin: Origin,
    pub(crate) authorization: Option<HeaderValue>,
}

impl Routes {
    pub(crate) fn new(egress: &Egress) -> Self {
        let text = |setting: &Option<String>| setting.clone().unwrap_or_default();
        let builder =
            Matcher::builder().https(text(&egress.https_proxy)).http(text(&egress.http_proxy));
        Self { matcher: builder.no(text(&egress.no_proxy)).build(), checked: egress.check() }
    }

    /// Loopback is always direct: to another machine it would mean that machine.
    pub(crate) fn proxy_for(&self, origin: &Origin) -> Result<Option<OuterProxy>, NetError> {
        if origin.endpoint.host.is_loopback() {
            return Ok(None);
        }
        self.checked.clone()?;
        let uri = origin.to_string().parse().map_err(|_| NetError::BadAddress)?;
        let Some(proxy) = self.matcher.intercept(&uri) else { return Ok(None) };
        Ok(Some(OuterProxy {
            origin: Origin::of(proxy.uri())?,
            authorization: proxy.basic_auth().cloned(),
        }))
    }
}
