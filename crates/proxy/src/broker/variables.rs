//! The variables that lead a process to the broker.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::Path;

const PROXY: [&str; 6] =
    ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"];
const BUNDLE: [&str; 10] = [
    "SSL_CERT_FILE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "AWS_CA_BUNDLE",
    "CARGO_HTTP_CAINFO",
    "DENO_CERT",
    "PIP_CERT",
    "npm_config_cafile",
];
/// Loopback hosts go through the broker too, and Node ignores the proxy variables unless it is told.
const FIXED: [(&str, &str); 3] = [("NO_PROXY", ""), ("no_proxy", ""), ("NODE_USE_ENV_PROXY", "1")];

/// For a process that reaches the broker at `address`, and finds [`Broker::ca_bundle`](super::Broker::ca_bundle) in
/// the file `bundle`.
pub fn variables(address: SocketAddr, bundle: &Path) -> Vec<(&'static str, OsString)> {
    let proxy = PROXY.map(|name| (name, format!("http://{address}").into()));
    let bundle = BUNDLE.map(|name| (name, bundle.into()));
    proxy.into_iter().chain(bundle).chain(FIXED.map(|(name, value)| (name, value.into()))).collect()
}
