//! Keys that stay in a PKCS#11 token or the Secure Enclave.
//!
//! The crate deals in bytes, and needs nothing else of Tacita's and no C compiler. So its macOS
//! part can be type-checked on any machine.

#[cfg_attr(not(target_os = "macos"), path = "no_enclave.rs")]
pub mod enclave;
mod error;
mod token;

pub use error::HardwareError;
pub use token::{KeyUse, MODULE_VARIABLES, OaepHash, Reader, Token};

type Result<T, E = HardwareError> = std::result::Result<T, E>;
