//! Running a server: its commands, its limits, TLS, a reverse proxy, and several instances.

mod admin;
mod instances;
mod limits;
mod owner;
mod running;
mod tls;
mod wire;
