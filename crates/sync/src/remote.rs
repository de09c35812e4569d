//! Where a remote is, and how it is reached.

use std::path::{Component, Path, PathBuf};
use std::{env, fmt};

use rusty_s3::{Bucket, Credentials, UrlStyle};
use serde::{Deserialize, Serialize};
use tacita_api::address::ServerUrl;
use tacita_objects::{Folder, S3};
use zeroize::Zeroize;

use crate::error::Result;
use crate::server::http::{Http, Published};
use crate::{Caller, Connection, Network, Server, SyncError, http_agent};

const LONGEST_NAME: usize = 64;
const USUAL_REGION: &str = "us-east-1";

/// A named place that holds a copy of the home's records and packs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remote {
    name: String,
    address: Address,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Address {
    Folder(PathBuf),
    S3 { bucket: String, prefix: String, access: Box<Access> },
    Server { url: ServerUrl, network: Box<Network>, published: Option<Published> },
}

/// What S3 needs beside a bucket's name. The daemon has no environment, so callers send theirs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Access {
    /// The access key's id.
    pub key_id: Option<String>,
    /// The secret access key.
    pub secret: Option<String>,
    /// The session token of temporary credentials.
    pub token: Option<String>,
    /// The bucket's region.
    pub region: Option<String>,
    /// The server's URL, unless it is Amazon's.
    pub endpoint: Option<String>,
    /// Proxies and private authorities.
    pub network: Network,
}

impl Access {
    /// What this process's variables say. No file is read and no service is asked.
    pub fn from_environment() -> Self {
        let set = |name| Some(env::var(name).ok()?.trim().to_owned()).filter(|it| !it.is_empty());
        Self {
            key_id: set("AWS_ACCESS_KEY_ID"),
            secret: set("AWS_SECRET_ACCESS_KEY"),
            token: set("AWS_SESSION_TOKEN"),
            region: set("AWS_REGION").or_else(|| set("AWS_DEFAULT_REGION")),
            endpoint: set("AWS_ENDPOINT_URL_S3").or_else(|| set("AWS_ENDPOINT_URL")),
            network: Network::from_environment(),
        }
    }

    fn credentials(&self) -> Result<Credentials> {
        match (&self.key_id, &self.secret, &self.token) {
            (Some(id), Some(secret), None) => Ok(Credentials::new(id, secret)),
            (Some(id), Some(secret), Some(token)) => {
                Ok(Credentials::new_with_token(id, secret, token))
            }
            _ => Err(SyncError::NoCredentials),
        }
    }

    fn bucket(&self, name: &str) -> Result<Bucket> {
        let region = self.region.as_deref().unwrap_or(USUAL_REGION);
        if !is_word(region, "-_") {
            return Err(SyncError::BadAddress("the region is not a word such as eu-west-1"));
        }
        let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
        let amazon = format!("https://s3.{region}.{domain}");
        // Amazon's certificates cover no bucket with a dot in its name.
        let by_host = self.endpoint.is_none() && !name.contains('.');
        let style = if by_host { UrlStyle::VirtualHost } else { UrlStyle::Path };
        let endpoint = self.endpoint.as_deref().unwrap_or(&amazon);
        (endpoint.parse().ok().filter(|_| !endpoint.contains(['@', '?'])))
            .and_then(|url| Bucket::new(url, style, name.to_owned(), region.to_owned()).ok())
            .ok_or(SyncError::BadAddress("the endpoint is not a plain http:// or https:// URL"))
    }
}

impl Drop for Access {
    fn drop(&mut self) {
        self.secret.zeroize();
        self.token.zeroize();
    }
}

impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Access").field("region", &self.region).finish_non_exhaustive()
    }
}

impl Remote {
    /// Reads `url`: a folder, `s3://bucket/prefix` or a server's address. A relative folder starts
    /// from this process's.
    pub fn parse(name: &str, url: &str, access: Access) -> Result<Self> {
        if name.len() > LONGEST_NAME || name.starts_with('-') || !is_word(name, "-_.") {
            return Err(SyncError::BadName(LONGEST_NAME));
        }
        let scheme = url.trim_start().split_once("://").filter(|(scheme, _)| is_word(scheme, "+-"));
        let address = match scheme {
            None => Address::folder(url)?,
            Some((scheme, path))
                if scheme.eq_ignore_ascii_case("file") && path.starts_with('/') =>
            {
                Address::folder(path)?
            }
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("s3") => Address::s3(rest, access)?,
            Some((scheme, _)) if ["http", "https"].contains(&&*scheme.to_ascii_lowercase()) => {
                let network = Box::new(access.network.clone());
                Address::Server { url: url.parse()?, network, published: None }
            }
            Some(_) => return Err(SyncError::BadAddress("that kind of URL is not supported")),
        };
        Ok(Self { name: name.to_owned(), address })
    }

    /// Has a server's key log compared with the checkpoint at `place`, a URL or a file.
    pub fn compare_with(&mut self, place: &str) -> Result<()> {
        let Address::Server { published, .. } = &mut self.address else {
            return Err(SyncError::BadAddress("only a server has a key log"));
        };
        *published = Some(Published::parse(place)?);
        Ok(())
    }

    /// What the owner calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its address as [`parse`](Self::parse) reads it. It holds no credential.
    pub fn url(&self) -> String {
        match &self.address {
            Address::Folder(path) => path.display().to_string(),
            Address::Server { url, .. } => url.to_string(),
            Address::S3 { bucket, prefix, .. } => {
                format!("s3://{bucket}/{prefix}").trim_end_matches('/').to_owned()
            }
        }
    }

    /// Whether it takes credentials.
    pub fn is_s3(&self) -> bool {
        self.access().is_some()
    }

    /// Whether it is a Tacita server.
    pub fn is_server(&self) -> bool {
        matches!(self.address, Address::Server { .. })
    }

    /// The S3 server, unless it is Amazon's.
    pub fn endpoint(&self) -> Option<&str> {
        self.access()?.endpoint.as_deref().map(|url| url.trim_end_matches('/'))
    }

    /// The S3 region, if one was given.
    pub fn region(&self) -> Option<&str> {
        self.access()?.region.as_deref()
    }

    /// Its storage. Nothing is contacted yet.
    pub fn open(&self, caller: &Caller<'_>) -> Result<Connection> {
        match &self.address {
            Address::Folder(path) => Ok(Connection::Plain(Box::new(Folder(path.clone())))),
            Address::Server { url, network, published } => {
                let http = Box::new(Http::new(url, network, published.clone())?);
                Ok(Connection::Server(Server::new(&self.name, url.clone(), http, caller)?.into()))
            }
            Address::S3 { bucket, prefix, access } => {
                let bucket = access.bucket(bucket)?;
                Ok(Connection::Plain(Box::new(S3 {
                    agent: http_agent(&access.network, bucket.base_url().as_str())?,
                    bucket,
                    prefix: prefix.clone(),
                    credentials: access.credentials()?,
                })))
            }
        }
    }

    /// The bucket, if it is one, with a client that suits a server's many transfers at once.
    pub fn busy_bucket(&self) -> Result<Option<S3>> {
        let Address::S3 { bucket, prefix, access } = &self.address else { return Ok(None) };
        let (bucket, credentials) = (access.bucket(bucket)?, access.credentials()?);
        let agent = tacita_objects::busy_http_agent(&access.network, bucket.base_url().as_str())?;
        Ok(Some(S3 { agent, bucket, prefix: prefix.clone(), credentials }))
    }

    /// The folder, if it is one, with the links in its existing part followed.
    pub fn real_folder(&self) -> Option<PathBuf> {
        let Address::Folder(path) = &self.address else { return None };
        path.ancestors()
            .find_map(|part| Some(part.canonicalize().ok()?.join(path.strip_prefix(part).ok()?)))
    }

    /// Its folder, or only the parts of that which are Tacita's if it holds anything else.
    pub fn own_folders(&self) -> Vec<PathBuf> {
        self.real_folder().map_or_else(Vec::new, |path| Folder(path).own_folders())
    }

    pub(crate) fn is_at_the_place_of(&self, other: &Self) -> bool {
        match (self.real_folder(), other.real_folder()) {
            (Some(one), Some(other)) => one == other,
            _ => (self.url(), self.endpoint()) == (other.url(), other.endpoint()),
        }
    }

    /// Takes the settings that were not given again from the remote that this replaces.
    pub(crate) fn inherit(&mut self, former: &Self) {
        if let (Address::Server { published, .. }, Address::Server { published: before, .. }) =
            (&mut self.address, &former.address)
        {
            *published = published.take().or_else(|| before.clone());
        }
        if let (Address::S3 { access, .. }, Some(former)) = (&mut self.address, former.access()) {
            access.endpoint = access.endpoint.take().or_else(|| former.endpoint.clone());
            access.region = access.region.take().or_else(|| former.region.clone());
        }
    }

    fn access(&self) -> Option<&Access> {
        match &self.address {
            Address::Folder(_) | Address::Server { .. } => None,
            Address::S3 { access, .. } => Some(access),
        }
    }
}

impl Address {
    fn folder(path: &str) -> Result<Self> {
        if Path::new(path).components().next() == Some(Component::Normal("~".as_ref())) {
            return Err(SyncError::BadAddress("the shell did not expand the `~`"));
        }
        let unusable = SyncError::BadAddress("the folder's path is empty, or is not UTF-8");
        let path = std::path::absolute(path).ok().map(without_detour);
        let path = path.filter(|path| path.to_str().is_some());
        Ok(Self::Folder(path.ok_or(unusable)?.components().collect()))
    }

    fn s3(rest: &str, access: Access) -> Result<Self> {
        let mut parts = rest.split('/');
        let bucket = (parts.next().filter(|bucket| is_word(bucket, "-_.")))
            .ok_or(SyncError::BadAddress("a bucket's name has letters, digits, dots and dashes"))?;
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        if parts.iter().any(|part| matches!(*part, "." | "..") || part.contains(char::is_control)) {
            return Err(SyncError::BadAddress("a prefix has no `.`, `..` or control character"));
        }
        access.credentials()?;
        access.bucket(bucket)?;
        let prefix = parts.iter().map(|part| format!("{part}/")).collect();
        Ok(Self::S3 { bucket: bucket.to_owned(), prefix, access: Box::new(access) })
    }
}

/// `../backup` must outlast the folder that it was typed in. Links after the last `..` are kept.
fn without_detour(path: PathBuf) -> PathBuf {
    let detour = path.ancestors().find(|it| it.ends_with(".."));
    let direct = |it: &Path| Some(it.canonicalize().ok()?.join(path.strip_prefix(it).ok()?));
    detour.and_then(direct).unwrap_or(path)
}

fn is_word(text: &str, punctuation: &str) -> bool {
    !text.is_empty()
        && text.chars().all(|it| it.is_ascii_alphanumeric() || punctuation.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bucket_is_addressed_as_its_server_expects() {
        for (name, region, endpoint, url) in [
            ("b", None, None, "https://b.s3.us-east-1.amazonaws.com/"),
            ("b", Some("eu-west-1"), None, "https://b.s3.eu-west-1.amazonaws.com/"),
            ("b", Some("cn-north-1"), None, "https://b.s3.cn-north-1.amazonaws.com.cn/"),
            ("a.b", None, None, "https://s3.us-east-1.amazonaws.com/a.b/"),
            ("b", None, Some("http://127.0.0.1:9000"), "http://127.0.0.1:9000/b/"),
            ("b", None, Some("http://127.0.0.1:9000/"), "http://127.0.0.1:9000/b/"),
        ] {
            let mut access = Access::default();
            (access.region, access.endpoint) = (region.map(Into::into), endpoint.map(Into::into));
            assert_eq!(access.bucket(name).unwrap().base_url().as_str(), url);
        }
    }

    #[test]
    fn part_of_a_credential_is_none() {
        for [key_id, secret, token] in [[Some("id"), None, Some("t")], [None, Some("s"), None]] {
            let mut access = Access::default();
            [access.key_id, access.secret, access.token] =
                [key_id, secret, token].map(|part| part.map(Into::into));
            let refusal = Remote::parse("r", "s3://bucket", access);
            assert!(matches!(refusal, Err(SyncError::NoCredentials)));
        }
    }
}
