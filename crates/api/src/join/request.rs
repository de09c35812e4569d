//! The request that a joiner leaves in the drop.

use tacita_core::{Error, PublicKeys};

use super::JoinCode;

const WHAT: &str = "request to join";
const CONTEXT: &[u8] = b"join request";
/// The name is padded to this, so that its length does not show.
const NAME: usize = 255;

/// Who asks to join.
#[derive(Clone)]
pub struct JoinRequest {
    /// The keys that the grant will name.
    pub keys: PublicKeys,
    /// What the joiner calls its machine. It is the joiner's word, and has no control character.
    pub machine: String,
}

impl JoinRequest {
    /// No sealed request is longer.
    pub const LARGEST: usize = 8 << 10;

    /// The bytes for the drop that `code` names.
    pub fn seal(&self, code: &JoinCode) -> Result<Vec<u8>, Error> {
        if !is_name(&self.machine) {
            return Err(Error::Malformed(WHAT));
        }
        let mut plain = self.machine.as_bytes().to_vec();
        plain.resize(NAME, 0);
        plain.extend(self.keys.bundle());
        code.key().seal(CONTEXT, &plain)
    }

    /// The request in `sealed`, if someone who has `code` made it.
    pub fn open(code: &JoinCode, sealed: &[u8]) -> Result<Self, Error> {
        let plain = code.key().open(CONTEXT, sealed)?;
        let (name, bundle) = plain.split_at_checked(NAME).ok_or(Error::Malformed(WHAT))?;
        let machine = (str::from_utf8(name).ok().map(|name| name.trim_end_matches('\0')))
            .filter(|name| is_name(name))
            .ok_or(Error::Malformed(WHAT))?;
        Ok(Self { keys: PublicKeys::from_bundle(bundle)?, machine: machine.to_owned() })
    }
}

fn is_name(name: &str) -> bool {
    (1..=NAME).contains(&name.len()) && !name.contains(char::is_control)
}
