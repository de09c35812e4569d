//! The model proxy and the credential broker.

pub mod broker;
pub mod model;
mod upgrade;
