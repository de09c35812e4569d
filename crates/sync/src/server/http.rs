//! The way to a server over the network, and to its published checkpoint.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use http::{HeaderValue, Method, Request, Response, header};
use serde::{Deserialize, Serialize};
use tacita_api::address::ServerUrl;
use tacita_objects::unanswered;
use ureq::Agent;

use super::{Result, Transport};
use crate::{Network, Obstacle, SyncError, http_agent};

/// A server refuses before it reads a body. Sent unasked, a larger one would meet a closed
/// connection, and the reason would be lost.
const SENT_UNASKED: usize = 32 << 10;
const LARGEST_NOTE: u64 = 256 << 10;

/// Where a server's operator publishes its checkpoints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Published {
    Url(ServerUrl),
    File(PathBuf),
    /// The owner has taken an earlier place back.
    Nowhere,
}

impl Published {
    pub(crate) fn parse(place: &str) -> std::result::Result<Self, SyncError> {
        if place.eq_ignore_ascii_case("none") {
            return Ok(Self::Nowhere);
        }
        if place.contains("://") {
            return Ok(Self::Url(place.parse()?));
        }
        let path = std::path::absolute(place).ok().filter(|path| path.to_str().is_some());
        path.map(Self::File)
            .ok_or(SyncError::BadAddress("the file's path is empty, or is not UTF-8"))
    }
}

pub(crate) struct Http {
    agent: Agent,
    network: Network,
    published: Option<Published>,
}

impl Http {
    pub(crate) fn new(
        url: &ServerUrl,
        network: &Network,
        published: Option<Published>,
    ) -> std::result::Result<Self, SyncError> {
        // Through a proxy, plain HTTP would leave this machine.
        let network_to_server = if url.is_secure() { network } else { &Network::default() };
        let agent = http_agent(network_to_server, &url.to_string())?;
        Ok(Self { agent, network: network.clone(), published })
    }

    fn download(&self, url: &ServerUrl) -> Result<Vec<u8>> {
        let host =
            Self::new(url, &self.network, None).map_err(|it| Obstacle::Lasting.because(it))?;
        let request = Request::get(url.to_string()).body(&[][..]);
        let request = request.map_err(|error| Obstacle::Lasting.because(error))?;
        match host.send(request, LARGEST_NOTE)? {
            response if response.status().is_success() => Ok(response.into_body()),
            response => Err(Obstacle::Lasting.because(format!("{url} gave {}", response.status()))),
        }
    }
}

impl Transport for Http {
    fn send(&self, mut request: Request<&[u8]>, limit: u64) -> Result<Response<Vec<u8>>> {
        let host = request.uri().authority().map(ToString::to_string).unwrap_or_default();
        if request.body().len() > SENT_UNASKED {
            request.headers_mut().insert(header::EXPECT, HeaderValue::from_static("100-continue"));
        }
        let response = match *request.method() {
            Method::GET | Method::DELETE => self.agent.run(request.map(drop)),
            _ => self.agent.run(request),
        };
        let (head, body) = response.map_err(|error| unanswered(&host, error))?.into_parts();
        let mut bytes = Vec::new();
        (body.into_reader().take(limit).read_to_end(&mut bytes))
            .map_err(|error| unanswered(&host, error.into()))?;
        Ok(Response::from_parts(head, bytes))
    }

    fn published(&self) -> Option<Result<String>> {
        let bytes = match self.published.as_ref()? {
            Published::Nowhere => return None,
            Published::Url(url) => self.download(url),
            Published::File(path) => read_file(path).map_err(|error| {
                Obstacle::Lasting.because(format!("cannot read {}: {error}", path.display()))
            }),
        };
        Some(bytes.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    }
}

fn read_file(path: &Path) -> std::io::Result<Vec<u8>> {
    // Opening a FIFO would wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(std::io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(LARGEST_NOTE).read_to_end(&mut bytes)?;
    Ok(bytes)
}
