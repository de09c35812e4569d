//! How file content is cut, named, compressed and sealed into packs. `docs/format.md` specifies it.
//!
//! The crate does no I/O and starts no thread. Its types keep their buffers between chunks, so a
//! caller makes one of each for a thread and allocates little after that. Keys are wiped on
//! drop; wiping those buffers is left to the program's allocator.
//!
//! ```text
//! bytes ─▶ Splitter ─▶ chunk ─▶ Encoder ─▶ Builder ─▶ pack ─▶ read_index ─▶ Decoder ─▶ chunk
//! ```

mod builder;
mod chunker;
mod decoder;
mod encoder;
mod error;
mod id;
mod layout;
mod splitter;

pub use builder::Builder;
pub use chunker::{Chunker, MAX_CHUNK, MIN_CHUNK};
pub use decoder::Decoder;
pub use encoder::{Compressor, Encoded, Encoder, Zstd};
pub use error::PackError;
pub use id::{ChunkId, IdKey, PackHasher, PackId};
pub use layout::{Entry, HEADER, MAX_PACK, PackKey, epoch_of, read_index};
pub use splitter::{Batch, Splitter};
