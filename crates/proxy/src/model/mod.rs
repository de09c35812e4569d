//! The model proxy: it masks the secrets in each request to one provider, and passes the answer back untouched.
//!
//! A [`Proxy`] speaks HTTP and WebSocket, and holds no values. It reads a request whole, sets the provider's
//! credential aside, and hands the rest to a [`Gate`], which masks it with [`Outgoing::clear`] and writes its receipt.
//! Only the [`Cleared`] request that comes back can be sent.

mod admission;
mod answer;
mod budget;
mod credential;
mod exchange;
mod gate;
mod mask;
mod peer;
mod receive;
mod refusal;
mod server;
mod supplied;
mod upstream;
mod websocket;

pub use gate::{Cleared, Gate, Head, Outgoing};
pub use mask::{Document, Masker, Memo, SecretCommand, json_end};
pub use refusal::Refusal;
pub use server::{Proxy, Settings};
pub use upstream::{Mount, Upstream, UrlError};
