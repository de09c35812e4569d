//! Taking in a request's body. A slow client holds no thread, and a large body no memory.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};

use axum::body::{Body, HttpBody};
use bytes::Bytes;
use http_body_util::BodyExt;
use tacita_api::Code;
use tacita_objects::Streams;
use tokio::io::AsyncWriteExt;

use super::traffic::Lane;
use crate::error::{Outcome, require};
use crate::{ServerError, Service};

/// The largest body that stays in memory, and the size of the pieces of one that does not.
pub(super) const PIECE: usize = 64 << 10;

/// A whole body, of which nothing is checked yet.
pub(crate) struct Received(Kept);

enum Kept {
    InMemory(Vec<u8>),
    Spooled(File, u64),
}

impl Service {
    /// Reads a body of at most `largest` bytes.
    pub(super) async fn receive(&self, mut body: Body, largest: u64) -> Outcome<Received> {
        let mut size = 0;
        if body.size_hint().upper().unwrap_or(largest).min(largest) <= PIECE as u64 {
            let mut bytes = Vec::with_capacity(body.size_hint().lower() as usize);
            while let Some(piece) = next(&mut body, &mut size, largest).await? {
                bytes.extend_from_slice(&piece);
            }
            return Ok(Received(Kept::InMemory(bytes)));
        }
        let file = self.block(Lane::Quick, |instance| Ok(instance.traffic.spool_file()?)).await?;
        let mut file = tokio::fs::File::from_std(file);
        file.set_max_buf_size(PIECE);
        while let Some(piece) = next(&mut body, &mut size, largest).await? {
            file.write_all(&piece).await.map_err(ServerError::Spool)?;
        }
        file.flush().await.map_err(ServerError::Spool)?;
        Ok(Received(Kept::Spooled(file.into_std().await, size)))
    }
}

async fn next(body: &mut Body, size: &mut u64, largest: u64) -> Outcome<Option<Bytes>> {
    let Some(frame) = body.frame().await else { return Ok(None) };
    let piece = frame.map_err(|_| Code::Malformed)?.into_data().unwrap_or_default();
    *size += piece.len() as u64;
    require(*size <= largest, Code::TooLarge).map(|()| Some(piece))
}

impl Received {
    pub(crate) fn size(&self) -> u64 {
        match &self.0 {
            Kept::InMemory(bytes) => bytes.len() as u64,
            Kept::Spooled(_, size) => *size,
        }
    }

    pub(crate) fn in_memory(&self) -> Option<&[u8]> {
        match &self.0 {
            Kept::InMemory(bytes) => Some(bytes),
            Kept::Spooled(..) => None,
        }
    }

    /// Reads it from its start.
    pub(crate) fn reader(&self) -> Result<Box<dyn BufRead + '_>, ServerError> {
        Ok(match &self.0 {
            Kept::InMemory(bytes) => Box::new(bytes.as_slice()),
            Kept::Spooled(file, _) => Box::new(BufReader::with_capacity(PIECE, rewound(file)?)),
        })
    }

    pub(crate) fn to_vec(&self) -> Result<Vec<u8>, ServerError> {
        let mut bytes = Vec::with_capacity(self.size() as usize);
        self.reader()?.read_to_end(&mut bytes).map_err(ServerError::Spool)?;
        Ok(bytes)
    }

    pub(crate) fn store(&self, store: &dyn Streams, name: &str) -> Result<(), ServerError> {
        Ok(match &self.0 {
            Kept::InMemory(bytes) => store.put(name, bytes),
            Kept::Spooled(file, _) => store.put_file(name, rewound(file)?),
        }?)
    }
}

fn rewound(mut file: &File) -> Result<&File, ServerError> {
    file.rewind().map(|()| file).map_err(ServerError::Spool)
}
