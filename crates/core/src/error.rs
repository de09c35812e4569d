/// Why bytes could not be made or believed.
///
/// No variant says which part of a seal or signature failed: that would be an oracle.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The object was written by a later release.
    #[error("the {what} has format version {version}, which is newer than this release reads")]
    NewerVersion {
        /// The kind of object.
        what: &'static str,
        /// Its first byte.
        version: u8,
    },
    /// The object is well formed, but uses something that this release lacks.
    #[error("{0} is unknown to this release")]
    Unknown(String),
    /// The bytes are not an object of the named kind.
    #[error("the {0} is malformed")]
    Malformed(&'static str),
    /// A seal, MAC or checksum does not match.
    #[error("the {0} was altered")]
    Altered(&'static str),
    /// At least one of the two signatures is wrong.
    #[error("the signature on the {0} does not verify")]
    BadSignature(&'static str),
    /// The signatures are right, but no chain of grants from the owner allows the object.
    #[error("the {0} is not authorised by the owner")]
    Unauthorised(&'static str),
    /// The object names an epoch whose key the reader was not given.
    #[error("it is sealed under an epoch whose key this device does not have")]
    NoKey,
    /// The plaintext exceeds [`MAX_PART`](crate::MAX_PART).
    #[error("the {0} is over the limit of {limit} MiB", limit = crate::MAX_PART >> 20)]
    TooLarge(&'static str),
    /// The token that holds the ES256 key gave no signature, for this reason.
    #[error("{0}")]
    Unsigned(String),
    /// The operating system gave no random bytes.
    #[error("the system's random number generator failed")]
    NoRandomness,
}
