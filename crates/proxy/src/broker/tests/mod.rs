//! The broker between a raw client and mock servers, all on loopback.

mod destinations;
mod requests;
mod responses;
mod rig;
mod streams;
mod tls;
