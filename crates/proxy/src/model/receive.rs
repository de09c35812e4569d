//! Reads a request's body whole, within limits of size and time.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::HeaderMap;
use hyper::body::{Body, Incoming};
use tokio::time::{Instant, timeout, timeout_at};

use super::Refusal;
use super::budget::{MAX_BODY, Share};
use super::server::blocking;
use tacita_net::coding::{Coding, CodingError};

/// The client is on this machine, so a pause this long is a stall.
const SILENCE: Duration = Duration::from_secs(10);
const WHOLE_BODY: Duration = Duration::from_secs(60);
/// What a compressed body is first given room for. Most need no more, and are decoded once.
const FIRST_TRY: usize = 4 << 20;

const TOO_LARGE: Refusal = Refusal::TooLarge { mebibytes: MAX_BODY >> 20 };

/// The decompressed body.
pub(super) async fn body(headers: &HeaderMap, body: &mut Incoming) -> Result<Bytes, Refusal> {
    let coding = Coding::of(headers)?;
    let (received, share) = read(body).await?;
    match coding {
        Some(coding) if !received.is_empty() => {
            blocking(move || decompress(coding, &received, share)).await
        }
        _ => Ok(share.holding(received)),
    }
}

/// Discards the rest of a refused body. Closing on it would reset the connection before the client read the reason.
pub(super) async fn discard(mut body: Incoming) {
    let _ = timeout(SILENCE, async { while let Some(Ok(_)) = body.frame().await {} }).await;
}

/// Room is taken as bytes arrive, and not on the word of `Content-Length`.
async fn read(body: &mut Incoming) -> Result<(Vec<u8>, Share), Refusal> {
    let most = match body.size_hint().exact() {
        Some(declared) if declared > MAX_BODY as u64 => return Err(TOO_LARGE),
        declared => declared.map_or(MAX_BODY, |declared| declared as usize),
    };
    let (mut bytes, mut share) = (Vec::new(), Share::default());
    let deadline = Instant::now() + WHOLE_BODY;
    loop {
        let next = timeout_at(deadline.min(Instant::now() + SILENCE), body.frame());
        let Some(frame) = next.await.map_err(|_| Refusal::Stalled)? else { break };
        let Ok(piece) = frame.map_err(|_| Refusal::Corrupt)?.into_data() else { continue };
        let needed = bytes.len() + piece.len();
        if needed > most {
            return Err(TOO_LARGE);
        }
        if needed > bytes.capacity() {
            let capacity = (needed * 4).min(most);
            share.resize(capacity)?;
            bytes.reserve_exact(capacity - bytes.len());
        }
        bytes.extend_from_slice(&piece);
    }
    Ok((bytes, share))
}

/// The result takes over the share of `compressed`. With one each, the largest body would never find room.
fn decompress(coding: Coding, compressed: &[u8], mut share: Share) -> Result<Bytes, Refusal> {
    match coding.decode(compressed, FIRST_TRY) {
        Err(CodingError::TooLarge) => {}
        outcome => return hold(outcome?, share),
    }
    // A bomb is measured and never kept.
    let length = measure(coding, compressed)?;
    share.resize(length.max(compressed.len()))?;
    hold(coding.decode(compressed, length)?, share)
}

fn measure(coding: Coding, compressed: &[u8]) -> Result<usize, Refusal> {
    let (mut decoder, mut length) = (coding.decoder()?, 0);
    for piece in compressed.chunks(FIRST_TRY).map(Some).chain([None]) {
        match piece {
            Some(piece) => decoder.push(piece),
            None => decoder.close(),
        }
        while let Some(decoded) = decoder.pull()? {
            length += decoded.len();
            if length > MAX_BODY {
                return Err(TOO_LARGE);
            }
        }
    }
    Ok(length)
}

fn hold(bytes: Vec<u8>, mut share: Share) -> Result<Bytes, Refusal> {
    share.resize(bytes.len())?;
    Ok(share.holding(bytes))
}

impl From<CodingError> for Refusal {
    fn from(error: CodingError) -> Self {
        match error {
            CodingError::Unknown => Self::UnknownEncoding,
            CodingError::Corrupt => Self::Corrupt,
            CodingError::TooLarge => TOO_LARGE,
        }
    }
}
