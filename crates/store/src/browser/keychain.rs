//! A page cannot reach the operating system's keychain.

use tacita_core::WrappingKey;

use crate::StoreError;
use crate::error::Result;

pub(crate) fn load(_account: &str) -> Result<WrappingKey> {
    Err(StoreError::NotInKeychain)
}
