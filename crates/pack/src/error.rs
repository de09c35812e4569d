/// Why a pack could not be made or believed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PackError {
    /// The bytes are not what a writer with this key made.
    #[error("the pack is damaged")]
    Damaged,
    /// A later release wrote the pack.
    #[error("the pack has format version {0}, which is newer than this release reads")]
    Newer(u8),
    /// Compressed data did not decode to what went in.
    #[error("compressed data did not decode to its original")]
    CompressorFault,
    /// Sealing failed.
    #[error(transparent)]
    Seal(tacita_core::Error),
}
