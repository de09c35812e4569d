//! The Secure Enclave, which only a Mac has. Here each call says so.

use zeroize::Zeroizing;

use crate::{HardwareError, Result};

/// Would encrypt `secret` to a new key.
pub fn wrap(_label: &str, _secret: &[u8]) -> Result<Vec<u8>> {
    Err(absent())
}

/// Would decrypt it.
pub fn unwrap_secret(_label: &str, _wrapped: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
    Err(absent())
}

/// Would destroy the key.
pub fn remove(_label: &str) -> Result<()> {
    Err(absent())
}

fn absent() -> HardwareError {
    HardwareError::Enclave("only a Mac has one".to_owned())
}
