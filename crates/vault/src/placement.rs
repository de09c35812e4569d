//! How the broker may use a secret, when it is not in headers alone.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Something that the owner opted a secret into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    /// It may also go into a URL's path.
    Path,
    /// It may also go into a URL's query.
    Query,
    /// It signs AWS requests, and is itself never sent.
    Sigv4,
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::Sigv4 => "sigv4",
        })
    }
}
