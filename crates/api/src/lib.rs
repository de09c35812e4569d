//! What a server and its clients say to each other. No I/O.

pub mod address;
pub mod cards;
pub mod client;
pub mod keylog;
pub mod messages;
pub mod names;
pub mod passkey;
mod refusal;
pub mod routes;
pub mod signature;

pub use refusal::{Code, Refusal};
pub use routes::Route;

pub mod join;
