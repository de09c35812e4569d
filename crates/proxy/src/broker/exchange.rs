//! One request, from the client to the server and back.

use hyper::body::Incoming;
use hyper::header::{ACCEPT_ENCODING, EXPECT, HOST, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Request, StatusCode, Version};
use tacita_scrub::Scrubber;

use super::connection::Answer;
use super::fill::{Filler, Ledger};
use super::range::Wanted;
use super::response::{self, Asked};
use super::sigv4::{self, Signed};
use super::{Broker, Note, Refusal, Shared, refusal, websocket};
use tacita_net::{Origin, boxed, strip_hop_by_hop};

/// Headers by which a front end may choose another site than the one that was judged.
const REROUTING: [&str; 5] =
    ["forwarded", "x-forwarded-host", "x-forwarded-server", "x-host", "x-http-host-override"];

/// A request whose uses of secrets are receipted, so that it may leave.
struct Cleared {
    head: Parts,
    range: Option<Wanted>,
    ledger: Ledger,
    scrubber: Scrubber,
}

pub(super) async fn forward(
    broker: &Broker,
    origin: Origin,
    mut request: Request<Incoming>,
) -> Result<Answer, Refusal> {
    let socket =
        crate::upgrade::is_websocket(request.headers()).then(|| hyper::upgrade::on(&mut request));
    let (head, body) = request.into_parts();
    let (signed, body, _held) = match sigv4::Claim::of(&head.headers) {
        Some(claim) => {
            let payload = sigv4::payload(&head.headers, body, &broker.0.held_bodies).await?;
            (Some(Signed { claim, payload_hash: payload.hash }), payload.body, payload.slot)
        }
        None => (None, boxed(body), None),
    };

    let (endpoint, is_socket) = (origin.endpoint.clone(), socket.is_some());
    let Cleared { head, range, ledger, scrubber } =
        broker.blocking(move |shared| clear(shared, &origin, head, signed, is_socket)).await?;
    let head_only = head.method == Method::HEAD;
    let reply = broker.0.client.send(Request::from_parts(head, body)).await?;

    let asked = Asked { endpoint, head_only, range, scrubber, grants: ledger.grants };
    let (mut response, sequel) = match reply.status() {
        StatusCode::SWITCHING_PROTOCOLS => {
            websocket::accept(socket.ok_or(Refusal::Upgrade)?, reply, asked)?
        }
        _ => (response::scrub(broker, reply, asked).await?, None),
    };
    for withheld in ledger.withheld {
        response.headers_mut().append(refusal::HEADER, withheld.summary());
    }
    Ok((response, sequel))
}

/// Hands a request to the model proxy, which supplies its own keys and leaves responses alone.
pub(super) async fn pass(
    broker: &Broker,
    mut request: Request<Incoming>,
) -> Result<Answer, Refusal> {
    strip_hop_by_hop(request.headers_mut());
    let mut response = broker.0.client.send(request.map(boxed)).await?;
    strip_hop_by_hop(response.headers_mut());
    Ok((response.map(boxed), None))
}

fn clear(
    shared: &Shared,
    origin: &Origin,
    mut head: Parts,
    signed: Option<Signed>,
    is_socket: bool,
) -> Result<Cleared, Refusal> {
    shared.hosts.judge(&origin.endpoint)?;
    let mut filler = Filler::new(&*shared.keeper, origin);
    // The client signed the request as it wrote it, so this comes before any change.
    let signer = signed.map(|signed| signed.recognise(&head, &mut filler)).transpose()?.flatten();

    address(&mut head, origin)?;
    let range = Wanted::widen(&mut head)?;
    if is_socket {
        websocket::ask(&mut head.headers);
    }
    filler.headers(&mut head.headers)?;
    head.uri = filler.uri(&head.uri)?;
    if let Some(signer) = signer {
        signer.sign(&mut head, &mut filler)?;
    }

    let ledger = filler.finish();
    // Taken after the values, so that it knows each of them.
    let scrubber = shared.keeper.scrubber()?;
    for withheld in &ledger.withheld {
        shared.keeper.record(withheld.note(Some(&origin.endpoint)))?;
    }
    if !ledger.grants.is_empty() {
        for name in REROUTING {
            head.headers.remove(name);
        }
        shared.keeper.record(Note {
            endpoint: Some(origin.endpoint.clone()),
            secrets: ledger.labels(),
            refused_by: None,
        })?;
    }
    Ok(Cleared { head, range, ledger, scrubber })
}

/// Makes the request the broker's own, to `origin` alone.
fn address(head: &mut Parts, origin: &Origin) -> Result<(), Refusal> {
    head.version = Version::HTTP_11;
    strip_hop_by_hop(&mut head.headers);
    head.headers.remove(EXPECT);
    head.headers.insert(
        HOST,
        HeaderValue::try_from(origin.authority()).map_err(|_| Refusal::BadDestination)?,
    );
    // The client gets the body decoded either way.
    head.headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    Ok(())
}
