//! Making a server's response fit for the client.
//!
//! The response is built anew from the status code and the scrubbed headers, so the server's reason phrase never passes.

use futures_util::stream::{self, StreamExt};
use http_body_util::StreamBody;
use hyper::body::{Frame, Incoming};
use hyper::header::{
    CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_RANGE, CONTENT_TYPE, HeaderName, HeaderValue,
    TRANSFER_ENCODING,
};
use hyper::{HeaderMap, Response, StatusCode};
use tacita_scrub::Scrubber;

use super::body::{Flow, Pace, Source};
use super::grant::Grant;
use super::range::{Slice, Wanted};
use super::sieve::Sieve;
use super::{Broker, Refusal, refusal};
use tacita_net::coding::{Coding, CodingError};
use tacita_net::{Body, Endpoint, boxed, full, strip_hop_by_hop};

/// A body of known length up to this size is answered whole, with its new length, or refused with a reason.
const WHOLE_BODY: usize = 1 << 20;
/// A value shorter than this is inside too many honest header names.
const SHORTEST_IN_NAME: usize = 8;

/// What the request leaves for its response to know.
pub(super) struct Asked {
    pub(super) endpoint: Endpoint,
    pub(super) head_only: bool,
    pub(super) range: Option<Wanted>,
    pub(super) scrubber: Scrubber,
    pub(super) grants: Vec<Grant>,
}

pub(super) async fn scrub(
    broker: &Broker,
    reply: Response<Incoming>,
    asked: Asked,
) -> Result<Response<Body>, Refusal> {
    let (head, body) = reply.into_parts();
    let mut response = asked.head(head.status, &head.headers);
    if asked.head_only || matches!(head.status, StatusCode::NO_CONTENT | StatusCode::NOT_MODIFIED) {
        return Ok(response);
    }
    let coding = coding(&head.headers)?;
    response.headers_mut().remove(CONTENT_ENCODING);
    response.headers_mut().remove(CONTENT_LENGTH);

    let mut kept = None;
    if head.status == StatusCode::PARTIAL_CONTENT {
        let slice =
            asked.range.filter(|_| coding.is_none()).and_then(|range| range.locate(&head.headers));
        let Slice { kept: part, content_range } = slice.ok_or(Refusal::Range)?;
        response.headers_mut().insert(CONTENT_RANGE, content_range);
        if part.is_empty() {
            *response.status_mut() = StatusCode::RANGE_NOT_SATISFIABLE;
            return Ok(response);
        }
        response.headers_mut().insert(CONTENT_LENGTH, (part.end - part.start).into());
        kept = Some(part);
    }

    let pace = if kept.is_some() { Pace::Windows } else { pace(&head.headers) };
    let mut flow = Flow::new(
        Source::new(boxed(body), coding, asked.endpoint.clone())?,
        Sieve::new(asked.scrubber.clone(), kept),
        pace,
    );
    let mut first = Vec::new();
    while pace == Pace::Windows && first.len() <= WHOLE_BODY {
        match flow.next().await? {
            Some(text) => first.extend_from_slice(&text),
            None => return Ok(response.map(|_| full(first))),
        }
    }
    Ok(response.map(|_| streamed(first, flow, broker.clone(), asked)))
}

/// A body alone, for the model proxy: decoded, scrubbed and released as the broker's are. `None` if it cannot be read.
pub(crate) fn scrub_body(
    headers: &mut HeaderMap,
    body: Body,
    scrubber: Scrubber,
    from: Endpoint,
) -> Option<Body> {
    let source = Source::new(body, coding(headers).ok()?, from).ok()?;
    let flow = Flow::new(source, Sieve::new(scrubber, None), pace(headers));
    headers.remove(CONTENT_ENCODING);
    headers.remove(CONTENT_LENGTH);
    let frames = stream::try_unfold(flow, |mut flow| async move {
        Ok::<_, Refusal>(flow.next().await?.map(|text| (Frame::data(text), flow)))
    });
    Some(boxed(StreamBody::new(frames)))
}

fn coding(headers: &HeaderMap) -> Result<Option<Coding>, CodingError> {
    // The HTTP library undoes chunks, and would hand over any other transfer coding as it is.
    let mut transfer = headers.get_all(TRANSFER_ENCODING).iter();
    match (transfer.next(), transfer.next()) {
        (None, _) => Coding::of(headers),
        (Some(only), None) if only.as_bytes().eq_ignore_ascii_case(b"chunked") => {
            Coding::of(headers)
        }
        _ => Err(CodingError::Unknown),
    }
}

fn pace(headers: &HeaderMap) -> Pace {
    let media_type =
        headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    if media_type.is_some_and(|name| name.trim().eq_ignore_ascii_case("text/event-stream")) {
        Pace::Events
    } else if headers.contains_key(CONTENT_LENGTH) {
        Pace::Windows
    } else {
        Pace::Lines
    }
}

/// The status is sent by then, so a refusal can only cut the connection and leave its receipt.
fn streamed(first: Vec<u8>, flow: Flow, broker: Broker, asked: Asked) -> Body {
    let rest = stream::try_unfold((flow, broker, asked), |(mut flow, broker, asked)| async move {
        let frame = match flow.next().await {
            Ok(Some(text)) => Some(Frame::data(text)),
            Ok(None) => {
                flow.take_trailers().map(|trailers| Frame::trailers(asked.headers(&trailers)))
            }
            Err(refusal) => {
                broker.note_refusal(Some(&asked.endpoint), &refusal).await;
                return Err(refusal);
            }
        };
        Ok(frame.map(|frame| (frame, (flow, broker, asked))))
    });
    boxed(StreamBody::new(stream::iter([Ok(Frame::data(first.into()))]).chain(rest)))
}

impl Asked {
    /// A response with no body yet.
    pub(super) fn head(&self, status: StatusCode, headers: &HeaderMap) -> Response<Body> {
        let mut response = Response::new(full(""));
        *response.status_mut() = status;
        *response.headers_mut() = self.headers(headers);
        strip_hop_by_hop(response.headers_mut());
        // Only the broker speaks in this one.
        response.headers_mut().remove(refusal::HEADER);
        response
    }

    fn headers(&self, headers: &HeaderMap) -> HeaderMap {
        let scrubbed = headers.iter().filter(|(name, _)| !self.spells_a_value(name)).filter_map(
            |(name, value)| {
                Some((
                    name.clone(),
                    HeaderValue::from_bytes(self.scrubber.scrub(value.as_bytes()).text.as_bytes())
                        .ok()?,
                ))
            },
        );
        scrubbed.collect()
    }

    /// Names arrive in lower case, which the scrubber would not take for the value.
    fn spells_a_value(&self, name: &HeaderName) -> bool {
        let name = name.as_str().as_bytes();
        let holds = |value: &[u8]| {
            value.len() >= SHORTEST_IN_NAME
                && name.windows(value.len()).any(|part| part.eq_ignore_ascii_case(value))
        };
        self.grants.iter().any(|grant| holds(grant.expose()))
            || !self.scrubber.scrub(name).findings.is_empty()
    }
}
