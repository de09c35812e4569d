//! The kinds of argument that several commands take.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

/// A path to write to. Whoever types `-` expects standard output, and would overlook a file of that name.
pub(crate) fn destination() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.as_os_str() == "-" {
        true => Err("this cannot go to standard output, so give a path"),
        false => Ok(path),
    })
}

/// A port alone is one on loopback, so that nothing is opened to others by omission.
pub(crate) fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim();
    let port = text.strip_prefix("localhost:").unwrap_or(text).parse();
    (port.map(|port| (Ipv4Addr::LOCALHOST, port).into()).or_else(|_| text.parse()))
        .map_err(|_| "write an address and a port, such as 127.0.0.1:8470, 0.0.0.0:443 or [::]:443")
}
