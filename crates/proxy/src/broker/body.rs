//! A response's body on its way to the client: decoded, scrubbed and paced.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::HeaderMap;
use tokio::time::{Instant, timeout_at};

use super::Refusal;
use super::sieve::{Cut, Sieve};
use tacita_net::coding::{Coding, CodingError, Decoder};
use tacita_net::{Body, Endpoint, NetError};

/// A body may decode to this much, and to [`MAX_RATIO`] times its own size more.
const FREE_EXPANSION: u64 = 16 << 20;
const MAX_RATIO: u64 = 200;
/// How long a finished line waits for the next, in case a value goes on there.
const LINE_WAIT: Duration = Duration::from_millis(25);

/// How promptly text must reach the client. Whatever the pace, full windows go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pace {
    /// Server-sent events: each line at once.
    Events,
    /// A body of unknown length, which may be a live log.
    Lines,
    /// A body of known length.
    Windows,
}

/// A server's body, decoded.
pub(super) struct Source {
    body: Body,
    from: Endpoint,
    decoder: Option<Decoder>,
    received: u64,
    decoded: u64,
    ended: bool,
    trailers: Option<HeaderMap>,
}

impl Source {
    pub(super) fn new(body: Body, coding: Option<Coding>, from: Endpoint) -> Result<Self, Refusal> {
        let decoder = coding.map(Coding::decoder).transpose()?;
        Ok(Self { body, from, decoder, received: 0, decoded: 0, ended: false, trailers: None })
    }

    /// Loses nothing if it is cancelled.
    async fn next(&mut self) -> Result<Option<Bytes>, Refusal> {
        loop {
            if let Some(piece) = self.decode()? {
                return Ok(Some(piece));
            }
            if self.ended {
                return Ok(None);
            }
            match (self.receive().await?, &mut self.decoder) {
                (Some(bytes), None) => return Ok(Some(bytes)),
                (Some(bytes), Some(decoder)) => decoder.push(&bytes),
                // An empty body is no damaged stream.
                (None, Some(decoder)) if self.received > 0 => decoder.close(),
                (None, _) => {}
            }
        }
    }

    fn decode(&mut self) -> Result<Option<Bytes>, CodingError> {
        let Some(piece) = self.decoder.as_mut().map(Decoder::pull).transpose()?.flatten() else {
            return Ok(None);
        };
        self.decoded += piece.len() as u64;
        if self.decoded > FREE_EXPANSION + self.received * MAX_RATIO {
            Err(CodingError::TooLarge)
        } else {
            Ok(Some(piece.into()))
        }
    }

    async fn receive(&mut self) -> Result<Option<Bytes>, NetError> {
        while let Some(frame) = self.body.frame().await {
            let frame = frame.map_err(|error| NetError::Broken {
                endpoint: self.from.clone(),
                cause: error.to_string(),
            })?;
            match frame.into_data() {
                Ok(bytes) => {
                    self.received += bytes.len() as u64;
                    return Ok(Some(bytes));
                }
                Err(frame) => self.trailers = frame.into_trailers().ok(),
            }
        }
        self.ended = true;
        Ok(None)
    }
}

/// A server's body, scrubbed. After an error, what was held back is never released: it may end in half a value.
pub(super) struct Flow {
    source: Source,
    sieve: Sieve,
    pace: Pace,
    lines_due: Option<Instant>,
    finished: bool,
}

impl Flow {
    pub(super) fn new(source: Source, sieve: Sieve, pace: Pace) -> Self {
        Self { source, sieve, pace, lines_due: None, finished: false }
    }

    /// The next text, which may be empty.
    pub(super) async fn next(&mut self) -> Result<Option<Bytes>, Refusal> {
        if self.finished {
            return Ok(None);
        }
        let cut = self.gather().await?;
        self.lines_due = None;
        self.finished = matches!(cut, Cut::End);
        Ok(Some(self.sieve.release(cut)?.into()))
    }

    /// The server's trailers, not yet scrubbed.
    pub(super) fn take_trailers(&mut self) -> Option<HeaderMap> {
        self.source.trailers.take()
    }

    /// Reads until something can be released.
    async fn gather(&mut self) -> Result<Cut, Refusal> {
        loop {
            // A body that is all there, or expands, would otherwise keep the thread from other clients.
            tokio::task::coop::consume_budget().await;
            if self.sieve.reaches(Cut::Window) {
                return Ok(Cut::Window);
            }
            let piece = match self.pace {
                Pace::Events if self.sieve.reaches(Cut::Line) => return Ok(Cut::Line),
                Pace::Lines if self.sieve.reaches(Cut::Line) => {
                    let due = *self.lines_due.get_or_insert_with(|| Instant::now() + LINE_WAIT);
                    let Ok(piece) = timeout_at(due, self.source.next()).await else {
                        return Ok(Cut::Line);
                    };
                    piece
                }
                _ => self.source.next().await,
            };
            match piece? {
                Some(piece) => self.sieve.push(&piece),
                None => return Ok(Cut::End),
            }
        }
    }
}
