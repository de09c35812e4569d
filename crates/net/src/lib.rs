//! Reaching a server: directly or through a company's proxy, over verified TLS.

mod client;
pub mod coding;
mod dial;
mod egress;
mod endpoint;
mod error;
mod message;
mod trust;

pub use client::Client;
pub use dial::{Dialer, Locate, Stream, look_up};
pub use egress::Egress;
pub use endpoint::{Endpoint, Host};
pub use endpoint::{Origin, split_port};
pub use error::NetError;
pub use message::{Body, BoxError, boxed, full, strip_hop_by_hop};
pub use trust::{Trust, provider};
