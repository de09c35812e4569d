//! Sending an object, or one range of it, a piece at a time.

use std::io::{self, Read};
use std::ops::Range;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::header::{ACCEPT_RANGES, CONTENT_RANGE, CONTENT_TYPE};
use http::{HeaderValue, StatusCode};
use tacita_api::Code;
use tacita_objects::Obstacle;

use super::receive::PIECE;
use super::traffic::Lane;
use crate::Service;
use crate::error::Outcome;
use crate::objects::Content;

type Reader = Box<dyn Read + Send>;

impl Service {
    pub(super) async fn send(
        &self,
        content: Content,
        range: Option<&HeaderValue>,
    ) -> Outcome<Response> {
        let size = match &content {
            Content::Inline(bytes) => bytes.len() as u64,
            Content::Stored { size, .. } => *size,
        };
        let asked = range.and_then(|range| parse_range(range.to_str().ok()?, size));
        let range = asked.clone().unwrap_or(0..size);
        if range.is_empty() {
            return Err(Code::BadRange.into());
        }
        let body = match content {
            Content::Inline(bytes) => {
                Bytes::from(bytes).slice(range.start as usize..range.end as usize).into()
            }
            Content::Stored { stamp, .. } => self.stream(stamp, range).await?,
        };
        let headers = [(CONTENT_TYPE, "application/octet-stream"), (ACCEPT_RANGES, "bytes")];
        Ok(match asked {
            None => (headers, body).into_response(),
            Some(Range { start, end }) => {
                let part = [(CONTENT_RANGE, format!("bytes {start}-{}/{size}", end - 1))];
                (StatusCode::PARTIAL_CONTENT, headers, part, body).into_response()
            }
        })
    }

    /// No length is promised. An object that the store has cut short then ends cleanly, so that
    /// the client finds it damaged and can mend it, where it would otherwise try again for ever.
    async fn stream(&self, stamp: String, range: Range<u64>) -> Outcome<Body> {
        let left = range.end - range.start;
        let (first, rest) = self
            .block(Lane::Slow, move |instance| read_piece((instance.open(&stamp, range)?, left)))
            .await?;
        if rest.is_none() {
            return Ok(first.into());
        }
        let rest = stream::try_unfold((self.clone(), rest), |(service, rest)| async move {
            let Some(rest) = rest else { return Ok(None) };
            match service.block(Lane::Slow, move |_| read_piece(rest)).await {
                Ok((piece, rest)) => Ok(Some((piece, (service, rest)))),
                Err(failure) => {
                    tracing::error!(?failure, "a download broke off");
                    Err(io::Error::other("the object store failed"))
                }
            }
        });
        Ok(Body::from_stream(stream::iter([Ok(first)]).chain(rest)))
    }
}

/// A reader, and how many bytes it has left.
type Rest = (Reader, u64);

fn read_piece((mut reader, left): Rest) -> Outcome<(Bytes, Option<Rest>)> {
    let wanted = left.min(PIECE as u64);
    let mut piece = Vec::with_capacity(wanted as usize);
    (reader.by_ref().take(wanted).read_to_end(&mut piece))
        .map_err(|error| Obstacle::Passing.because(error.kind()))?;
    let goes_on = piece.len() as u64 == wanted && wanted < left;
    if !goes_on {
        // Only a reader that has met its end gives its connection back for another request.
        let _ = reader.read(&mut [0]);
    }
    Ok((piece.into(), goes_on.then_some((reader, left - wanted))))
}

/// One range of bytes, cut to `size`. Any other header is ignored, as RFC 9110 allows.
fn parse_range(header: &str, size: u64) -> Option<Range<u64>> {
    match header.strip_prefix("bytes=")?.split_once('-')? {
        ("", last) => Some(size.saturating_sub(last.parse().ok()?)..size),
        (first, "") => Some(first.parse().ok()?..size),
        (first, last) => {
            let (first, last): (u64, u64) = (first.parse().ok()?, last.parse().ok()?);
            (first <= last).then(|| first..size.min(last.saturating_add(1)))
        }
    }
}
