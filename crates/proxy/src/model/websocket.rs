//! A WebSocket, on which each of the client's messages is a request. No frame is passed on as it came.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};

use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::budget::Share;
use super::supplied::Keys;
use super::{Head, Outgoing, Proxy, Refusal, exchange};

/// Lower than a body's limit, since a connection keeps the buffer of its largest message.
const MAX_MESSAGE: usize = 32 << 20;
const BUFFER: usize = 16 << 10;

type ClientSide = WebSocketStream<Metered>;
type UpstreamSide = WebSocketStream<TokioIo<Upgraded>>;

/// Ends when either side does.
pub(super) async fn relay(
    proxy: Proxy,
    path: String,
    keys: Option<Keys>,
    client: OnUpgrade,
    upstream: OnUpgrade,
) {
    let (Ok(client), Ok(upstream)) = tokio::join!(client, upstream) else { return };
    let config = WebSocketConfig::default().read_buffer_size(BUFFER).write_buffer_size(0);
    let config = Some(config.max_message_size(Some(MAX_MESSAGE)).max_frame_size(Some(MAX_MESSAGE)));
    let meter = Arc::default();
    let client = Metered { stream: TokioIo::new(client), meter: Arc::clone(&meter) };
    let mut client = ClientSide::from_raw_socket(client, Role::Server, config).await;
    let mut upstream =
        UpstreamSide::from_raw_socket(TokioIo::new(upstream), Role::Client, config).await;

    let head = Head { path, ..Head::default() };
    if let Err(refusal) =
        carry(&proxy, &head, keys.as_ref(), &meter, &mut client, &mut upstream).await
    {
        let _ = client.send(Message::text(refusal.event())).await;
        let _ = client
            .close(Some(CloseFrame { code: CloseCode::Policy, reason: refusal.code().into() }))
            .await;
    }
    let _ = tokio::join!(SinkExt::close(&mut client), SinkExt::close(&mut upstream));
}

/// Each side's pings are answered here, and a client's reason for closing stays here: both could carry a value.
async fn carry(
    proxy: &Proxy,
    head: &Head,
    keys: Option<&Keys>,
    meter: &Mutex<Meter>,
    client: &mut ClientSide,
    upstream: &mut UpstreamSide,
) -> Result<(), Refusal> {
    let (mut to_client, mut from_client) = client.split();
    let (mut to_upstream, mut from_upstream) = upstream.split();
    let outward = async {
        while let Some(message) = from_client.next().await {
            let message = match message {
                Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                    Some(mask(proxy, head, message).await?)
                }
                Ok(Message::Ping(_) | Message::Pong(_)) => None,
                Err(Error::Capacity(_)) => {
                    return Err(Refusal::TooLarge { mebibytes: MAX_MESSAGE >> 20 });
                }
                Err(Error::Io(error)) if error.kind() == io::ErrorKind::OutOfMemory => {
                    return Err(Refusal::Busy);
                }
                Ok(_) | Err(_) => break,
            };
            let Some(message) = message else { continue };
            if to_upstream.send(message).await.is_err() {
                break;
            }
            meter.lock().unwrap_or_else(PoisonError::into_inner).unsent = 0;
        }
        Ok(())
    };
    let inward = async {
        while let Some(Ok(message)) = from_upstream.next().await {
            let message = match keys {
                _ if message.is_ping() || message.is_pong() => continue,
                Some(keys) => keys.hide_in_message(message),
                None => Some(message),
            };
            let Some(message) = message else { break };
            if to_client.send(message).await.is_err() {
                break;
            }
        }
    };
    tokio::select! {
        outcome = outward => outcome,
        () = inward => Ok(()),
    }
}

async fn mask(proxy: &Proxy, head: &Head, message: Message) -> Result<Message, Refusal> {
    let (is_text, body) = (message.is_text(), message.into_data());
    let mut head = head.clone();
    if body.trim_ascii_start().starts_with(b"{") {
        head.headers.push(("content-type".to_owned(), "application/json".to_owned()));
    }
    let body = exchange::clear(proxy, Outgoing { head, body }).await?.body().clone();
    Ok(if is_text {
        Message::Text(body.try_into().map_err(|_| Refusal::NotUtf8)?)
    } else {
        Message::Binary(body)
    })
}

/// The client's connection, whose reads take room from the budget as a body's do.
struct Metered {
    stream: TokioIo<Upgraded>,
    meter: Arc<Mutex<Meter>>,
}

#[derive(Default)]
struct Meter {
    unsent: usize,
    share: Share,
}

impl AsyncRead for Metered {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let polled = Pin::new(&mut self.stream).poll_read(cx, buffer);
        let meter = &mut *self.meter.lock().unwrap_or_else(PoisonError::into_inner);
        meter.unsent += buffer.filled().len() - before;
        meter.share.resize(meter.unsent).map_err(|_| io::ErrorKind::OutOfMemory)?;
        polled
    }
}

impl AsyncWrite for Metered {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
