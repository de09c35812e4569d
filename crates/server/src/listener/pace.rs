//! Time-outs for transfers. One may take any time, so long as it moves.
//!
//! A time-out for each read would let a client hold its place with a byte now and then. So a client has an
//! allowance of time to keep the server waiting, and earns it back by the bytes that it moves.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Sleep, sleep};

/// So the slowest transfer is 1,000 bytes a second.
const EARNED_BY_A_BYTE: Duration = Duration::from_millis(1);

struct Pace {
    patience: Duration,
    allowance: Duration,
    /// Set while it is the client's turn.
    waiting: Option<Pin<Box<Sleep>>>,
}

impl Pace {
    fn new(patience: Duration) -> Self {
        Self { patience, allowance: patience, waiting: None }
    }

    fn moved(&mut self, bytes: usize) {
        if let Some(timer) = self.waiting.take() {
            self.allowance = timer.deadline().saturating_duration_since(Instant::now());
        }
        let earned = EARNED_BY_A_BYTE.saturating_mul(bytes.try_into().unwrap_or(u32::MAX));
        self.allowance = self.allowance.saturating_add(earned).min(self.patience);
    }

    /// Ready once the allowance is spent.
    fn poll_spent(&mut self, context: &mut Context<'_>) -> Poll<io::Error> {
        let timer = self.waiting.get_or_insert_with(|| Box::pin(sleep(self.allowance)));
        timer.as_mut().poll(context).map(|()| io::ErrorKind::TimedOut.into())
    }
}

/// Tells whoever answers a request that its body came too slowly.
#[derive(Clone, Default)]
pub(super) struct Stalled(Arc<AtomicBool>);

impl Stalled {
    pub(super) fn happened(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A request's body that fails if it comes too slowly.
pub(super) struct PacedBody {
    body: Incoming,
    pace: Pace,
    stalled: Stalled,
}

impl PacedBody {
    pub(super) fn new(body: Incoming, patience: Duration, stalled: Stalled) -> Self {
        Self { body, pace: Pace::new(patience), stalled }
    }
}

impl Body for PacedBody {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(context) else {
            let error = ready!(self.pace.poll_spent(context));
            self.stalled.0.store(true, Ordering::Relaxed);
            return Poll::Ready(Some(Err(error)));
        };
        let data = frame.as_ref().and_then(|frame| frame.as_ref().ok()?.data_ref());
        self.pace.moved(data.map_or(0, Bytes::len));
        Poll::Ready(frame.map(|frame| frame.map_err(io::Error::other)))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// A connection that fails if the client takes its answers too slowly.
pub(super) struct PacedWrites<S> {
    stream: S,
    pace: Pace,
}

impl<S> PacedWrites<S> {
    pub(super) fn new(stream: S, patience: Duration) -> Self {
        Self { stream, pace: Pace::new(patience) }
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for PacedWrites<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for PacedWrites<S> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        match Pin::new(&mut self.stream).poll_write_vectored(context, slices) {
            Poll::Pending => self.pace.poll_spent(context).map(Err),
            Poll::Ready(written) => Poll::Ready(written.inspect(|&count| self.pace.moved(count))),
        }
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
