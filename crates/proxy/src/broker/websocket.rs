//! WebSockets. The handshake is a request like any other, and then each message from the server is scrubbed whole.

use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use hyper::body::Incoming;
use hyper::header::{CONNECTION, HeaderValue, SEC_WEBSOCKET_EXTENSIONS, UPGRADE};
use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper::{HeaderMap, Response};
use hyper_util::rt::TokioIo;
use tacita_scrub::Scrubber;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::Refusal;
use super::connection::Answer;
use super::response::Asked;

const MAX_MESSAGE: usize = 16 << 20;
/// A larger message is scrubbed off the threads that move bytes.
const SMALL_MESSAGE: usize = 64 << 10;
const MAX_CLOSE_REASON: usize = 123;
/// How long one side has to finish once the other has.
const FAREWELL: Duration = Duration::from_secs(5);

/// Puts the upgrade into headers. It offers no extension: compressed messages could not be read.
pub(super) fn ask(headers: &mut HeaderMap) {
    headers.insert(CONNECTION, HeaderValue::from_static("Upgrade"));
    headers.insert(UPGRADE, HeaderValue::from_static("websocket"));
    headers.remove(SEC_WEBSOCKET_EXTENSIONS);
}

/// Answers a server's 101.
pub(super) fn accept(
    client: OnUpgrade,
    reply: Response<Incoming>,
    asked: Asked,
) -> Result<Answer, Refusal> {
    if !crate::upgrade::is_websocket(reply.headers())
        || reply.headers().contains_key(SEC_WEBSOCKET_EXTENSIONS)
    {
        return Err(Refusal::Upgrade);
    }
    let mut response = asked.head(reply.status(), reply.headers());
    ask(response.headers_mut());
    Ok((response, Some(Box::pin(relay(client, hyper::upgrade::on(reply), asked.scrubber)))))
}

async fn relay(client: OnUpgrade, server: OnUpgrade, scrubber: Scrubber) {
    let (Ok(client), Ok(server)) = (client.await, server.await) else { return };
    let (to_client, from_client) = frame(client, Role::Server).await.split();
    let (to_server, from_server) = frame(server, Role::Client).await.split();
    let (outward, inward) = (
        pin!(pass(from_client, to_server, None)),
        pin!(pass(from_server, to_client, Some(scrubber))),
    );
    let _ = match select(outward, inward).await {
        Either::Left(((), rest)) => timeout(FAREWELL, rest).await,
        Either::Right(((), rest)) => timeout(FAREWELL, rest).await,
    };
}

async fn frame(stream: Upgraded, role: Role) -> WebSocketStream<TokioIo<Upgraded>> {
    let config =
        WebSocketConfig::default().read_buffer_size(16 << 10).max_message_size(Some(MAX_MESSAGE));
    WebSocketStream::from_raw_socket(TokioIo::new(stream), role, Some(config)).await
}

async fn pass(
    mut from: impl Stream<Item = Result<Message, Error>> + Unpin,
    mut to: impl Sink<Message> + Unpin,
    scrubber: Option<Scrubber>,
) {
    while let Some(Ok(message)) = from.next().await {
        let message = match scrubber.clone() {
            // The library answers each side's pings itself.
            _ if message.is_ping() || message.is_pong() => continue,
            None => Some(message),
            Some(scrubber) if message.len() <= SMALL_MESSAGE => scrub_message(&scrubber, message),
            Some(scrubber) => {
                tokio::task::spawn_blocking(move || scrub_message(&scrubber, message))
                    .await
                    .ok()
                    .flatten()
            }
        };
        let Some(message) = message else { break };
        if to.send(message).await.is_err() {
            break;
        }
    }
    let _ = to.close().await;
}

/// `None` for a message that must not pass.
pub(crate) fn scrub_message(scrubber: &Scrubber, message: Message) -> Option<Message> {
    let bytes = |bytes: &[u8]| scrubber.scrub(bytes).text.into_bytes();
    let text = |text: &str| String::from_utf8(bytes(text.as_bytes())).ok();
    match message {
        Message::Text(message) => Some(Message::text(text(&message)?)),
        Message::Binary(message) => Some(Message::binary(bytes(&message))),
        Message::Close(None) => Some(Message::Close(None)),
        Message::Close(Some(CloseFrame { code, reason })) => {
            let reason = text(&reason)?;
            Some(Message::Close(Some(CloseFrame {
                code,
                reason: reason[..reason.floor_char_boundary(MAX_CLOSE_REASON)].into(),
            })))
        }
        Message::Ping(_) | Message::Pong(_) | Message::Frame(_) => None,
    }
}
