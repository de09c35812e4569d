//! The model proxy and the credential broker.

pub mod net;
