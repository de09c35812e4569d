//! Reading a database's address. Errors never repeat it, since it may hold a password.

use std::str::FromStr;

use crate::Database;

/// Text that is no database's address.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("that is no database's address: {0}")]
pub struct BadDatabase(&'static str);

impl FromStr for Database {
    type Err = BadDatabase;

    fn from_str(text: &str) -> Result<Self, BadDatabase> {
        let (scheme, rest) = text.trim().split_once(':').unwrap_or_default();
        match (scheme.to_ascii_lowercase().as_str(), rest.strip_prefix("//")) {
            ("sqlite", path) => match path.unwrap_or(rest) {
                "" | ":memory:" => Err(BadDatabase("it names no file")),
                path => Ok(Self::Sqlite(path.into())),
            },
            ("postgres" | "postgresql", Some(rest)) => postgres(rest),
            _ => Err(BadDatabase("it starts with neither postgres:// nor sqlite:")),
        }
    }
}

fn postgres(rest: &str) -> Result<Database, BadDatabase> {
    // The driver lacks these two modes, and here `require` verifies as much as they do.
    let url = (["sslmode=verify-full", "sslmode=verify-ca"].iter())
        .fold(format!("postgres://{rest}"), |url, mode| url.replace(mode, "sslmode=require"));
    if url.contains("sslrootcert=") {
        return Err(BadDatabase("SSL_CERT_FILE takes the place of `sslrootcert`"));
    }
    let config: postgres::Config = url
        .parse()
        .map_err(|_| BadDatabase("its port, an escape or an option is not understood"))?;
    if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
        return Err(BadDatabase("it names no host"));
    }
    Ok(Database::Postgres(Box::new(config)))
}
